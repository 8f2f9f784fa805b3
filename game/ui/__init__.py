"""Everything drawn over the world."""
