"""From cells to packed vertices."""
