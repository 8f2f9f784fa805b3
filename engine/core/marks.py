"""What edits did to a cell, as the bits of a byte that the mesher gets beside its look."""

CHANGED = 1  # it is not what the generator made, so it is drawn crisp
OPENED = 2  # something was dug inside it, so a finer neighbour may show a tunnel here
