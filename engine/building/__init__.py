"""Shapes and parts of buildings, and the ways to place, repeat and snap them."""
