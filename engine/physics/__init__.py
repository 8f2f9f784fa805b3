"""Ray casts and box sweeps against voxels."""
