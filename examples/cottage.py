"""A cottage from boxes: python examples/cottage.py saves/cottage"""

import sys

import numpy as np

from engine import Box, World

WIDTH, HEIGHT, DEPTH, WALL = 300, 130, 220, 10  # voxels: 6 × 2.6 × 4.4 m


def build(world: World, x: int, y: int, z: int) -> None:
    """Build it with its low corner at a voxel. The door faces −z."""

    def fill(material: str, lo: tuple[int, int, int], size: tuple[int, int, int]) -> None:
        corner = np.add((x, y, z), lo)
        world.fill(Box(corner, corner + size), material)

    fill("cobble", (-4, -40, -4), (WIDTH + 8, 44, DEPTH + 8))
    fill("brick", (0, 4, 0), (WIDTH, 36, DEPTH))
    fill("plaster", (0, 40, 0), (WIDTH, HEIGHT - 40, DEPTH))
    for left in (-1, WIDTH - 9):
        for front in (-1, DEPTH - 9):
            fill("dark_planks", (left, 4, front), (10, HEIGHT - 4, 10))
    fill("air", (WALL, 4, WALL), (WIDTH - 2 * WALL, HEIGHT, DEPTH - 2 * WALL))
    fill("planks", (WALL, 3, WALL), (WIDTH - 2 * WALL, 1, DEPTH - 2 * WALL))

    fill("dark_planks", (122, 4, -1), (56, 108, WALL + 2))
    fill("air", (127, 4, -1), (46, 103, WALL + 2))
    for left in (35, 205):
        for front in (-1, DEPTH - WALL - 1):
            fill("dark_planks", (left, 48, front), (60, 58, WALL + 2))
            for across, up in ((4, 4), (31, 4), (4, 30), (31, 30)):
                fill("air", (left + across, 48 + up, front), (25, 24, WALL + 2))
                fill("glass", (left + across, 48 + up, front + 5), (25, 24, 1))

    # The roof is a formula: how far each voxel is below two slopes that meet over the middle.
    along, up, across = np.ogrid[-18 : WIDTH + 18, -16:100, -20 : DEPTH + 20]
    below = 0.75 * (DEPTH / 2 - abs(across + 0.5 - DEPTH / 2)) + 6 - up + 0 * along
    corner = (x - 18, y + HEIGHT - 16, z - 20)
    gables = (abs(abs(along + 0.5 - WIDTH / 2) - WIDTH / 2 + WALL / 2) < WALL / 2) & (up >= 0)
    world.stamp(corner, gables & (below > 6), "planks")
    world.stamp(corner, (below >= 0) & (below <= 7), "shingle")
    fill("brick", (225, HEIGHT + 20, 130), (32, 90, 32))
    fill("lamp", (145, HEIGHT - 10, 105), (10, 10, 10))
    fill("metal", (149, HEIGHT, 109), (2, 82, 2))


if __name__ == "__main__":
    folder = sys.argv[1] if sys.argv[1:] else "saves/cottage"
    with World.create(folder, terrain="flat") as world:
        build(world, -150, world.surface(0, 0), 300)
