"""Decides what is loaded around each presence, and when it is shown."""
