"""The Ursina game: window, player, tools, interface and command line. All of it is internal."""
