"""Water in motion. water.py opens with the theory of operation."""
