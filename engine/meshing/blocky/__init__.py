"""The meshers that draw each voxel as a cube, a wedge or a sprite."""
