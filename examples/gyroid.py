"""A ball of gyroid, from its formula, in a rainbow: python examples/gyroid.py saves/gyroid"""

import colorsys
import sys

import numpy as np

from engine import World

RADIUS, WAVELENGTH, BANDS = 60, 48, 24  # voxels, voxels, colors

x, y, z = np.ogrid[-RADIUS:RADIUS, -RADIUS:RADIUS, -RADIUS:RADIUS]
a, b, c = (2 * np.pi * axis / WAVELENGTH for axis in (x, y, z))
sheet = abs(np.sin(a) * np.cos(b) + np.sin(b) * np.cos(c) + np.sin(c) * np.cos(a)) < 0.3
ball = sheet & (x**2 + y**2 + z**2 < RADIUS**2)

folder = sys.argv[1] if sys.argv[1:] else "saves/gyroid"
with World.create(folder, terrain="flat") as world:
    corner = (-RADIUS, world.surface(0, 0) - 2, 150)
    for band in range(BANDS):
        red, green, blue = (
            round(255 * n) for n in colorsys.hsv_to_rgb(0.8 * band / BANDS, 0.65, 0.92)
        )
        layer = (y + RADIUS) * BANDS // (2 * RADIUS) == band
        world.stamp(corner, ball & layer, f"#{red:02x}{green:02x}{blue:02x}")
