"""The world's database, its background writer, and the pages held in memory."""
