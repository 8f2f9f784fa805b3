"""One stay in one world: the player, and the view of it."""
