"""What a click does. Each tool gives a shape and a mode to the engine's one edit operation."""
