"""The Ursina game: window, player, tools, interface and command line. All of it is internal."""

import gc

__version__ = "0.2.0"

# Importing and compiling make millions of objects, and searching them for garbage slows a launch.
gc.set_threshold(100_000)
