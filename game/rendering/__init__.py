"""Draws the world."""
