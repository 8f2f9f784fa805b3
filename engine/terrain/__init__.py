"""Generators: pure functions from a seed, a level and a position to cells."""
