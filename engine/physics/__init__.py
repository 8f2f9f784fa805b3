"""What edits set in motion: falling pieces, pouring sand, and damage. Start at simulation.py."""
