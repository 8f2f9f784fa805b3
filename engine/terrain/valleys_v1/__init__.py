"""Version 1 of `valleys`. Once released it is frozen: saved worlds regenerate their land with it."""
