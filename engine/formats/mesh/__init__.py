"""Turns triangle meshes into voxels, whatever file they came from."""
