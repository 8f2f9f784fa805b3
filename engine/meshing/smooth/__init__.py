"""The mesher that draws natural ground and far leaves with no cubes. Start with net.py."""
