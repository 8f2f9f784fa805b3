"""The running game: its start, its frame, and what its controls do."""
