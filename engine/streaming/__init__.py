"""Decides what is loaded around each presence, and has worker processes make it."""
