"""What everything else builds on: coordinates, boxes, the voxel, kernels and files."""
