"""Fire: what is lit, how heat spreads from it, and what it leaves."""
