"""What the world is made of: voxels, blocks, chunks and their coordinates."""
