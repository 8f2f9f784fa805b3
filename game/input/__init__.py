"""Keys and the pointer."""
