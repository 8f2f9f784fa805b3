"""What voxels can be: the block table, its textures, and custom colors."""
