"""The Ursina game: window, player, tools, interface and command line. All of it is internal."""

from game import garbage

garbage.collect_seldom()  # before the heavy imports
