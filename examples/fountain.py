"""A fountain that runs when you open it: python examples/fountain.py saves/fountain"""

import sys

import numpy as np

from engine import Box, World

RADIUS, HEIGHT = 80, 104  # voxels
MIDDLE = 0, 0, 200

x, y, z = np.ogrid[-RADIUS:RADIUS, 0:HEIGHT, -RADIUS:RADIUS]
distance, angle = np.hypot(x + 0.5, z + 0.5), np.arctan2(z + 0.5, x + 0.5)


def bowl(radius: int, rim: int, depth: int, spouts: int) -> tuple[np.ndarray, np.ndarray]:
    """Its stone and its water. Each spout is a notch in the rim."""
    underside = rim - depth - 3 - (radius - distance) // 4
    hollow = (distance < radius - 4) & (y >= rim - depth)
    notches = (y >= rim - 4) & (abs(np.sin(angle * spouts / 2)) * radius < 1.3 * spouts)
    stone = (distance < radius) & (y < rim) & (y >= underside) & ~hollow & ~notches
    return stone, hollow & (y < rim - 4)


folder = sys.argv[1] if sys.argv[1:] else "saves/fountain"
with World.create(folder, terrain="flat") as world:
    corner = np.subtract(MIDDLE, (RADIUS, 0, RADIUS))
    for stone, water in bowl(RADIUS, 20, 16, 0), bowl(46, 58, 9, 8), bowl(22, 88, 7, 4):
        world.stamp(corner, water, "water")
        world.stamp(corner, stone, "limestone")
    world.stamp(corner, (distance < 12 - y // 12) & (y < HEIGHT - 6), "limestone")
    # The grates take away what the spring gives. They stand just under the water line.
    world.stamp(corner, (abs(distance - 13) < 1) & (y < 15), "grate")

    world.physics = True  # so that placing the spring starts it
    world.fill(Box(np.add(MIDDLE, (-3, 98, -3)), np.add(MIDDLE, (3, 99, 3))), "spring")
    world.simulate(10)
