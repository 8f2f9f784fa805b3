"""Version 1 of `hills`. Saved worlds depend on every cell of its output, so that is frozen."""
