"""What the player has chosen, for every world and for each one, and where it is kept."""
