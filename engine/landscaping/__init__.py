"""Terrain brushes and planting: edits that know the ground from what stands on it."""
