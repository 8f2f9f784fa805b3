"""Ray casts, box sweeps, and the character that they move."""
