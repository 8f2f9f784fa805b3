"""Files that hold voxels outside a world: stamps, MagicaVoxel and glTF."""
