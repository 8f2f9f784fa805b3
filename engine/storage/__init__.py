"""A world's files: the codec, the database, and the thread that saves."""
