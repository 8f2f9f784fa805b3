"""The live world: its voxels, their one writer, the feed of changes, and who follows it."""
