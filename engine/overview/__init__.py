"""The land as seen from above: the map, the far backdrop, and what lives near the player."""
