"""Version 1 of `valleys`. Once released it is frozen, since saved worlds regenerate from it."""
