"""Shapes, the one edit operation, and its reduction into the coarse levels."""
