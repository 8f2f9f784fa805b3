"""The ids of the blocks that terrain is made of. Like assets/blocks.toml, they never change."""

GRASS = 1
DIRT = 2
STONE = 3
SAND = 4
GRAVEL = 5
SNOW = 6
LIMESTONE = 7
SLATE = 8
MOSS = 9
WATER = 10
LOG = 11
BIRCH = 12
LEAVES = 13
NEEDLES = 14
GOLDEN_LEAVES = 15
TUFT = 16
POPPY = 17
DAISY = 18
CORNFLOWER = 19
