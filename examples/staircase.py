"""A spiral staircase from boolean arrays: python examples/staircase.py saves/staircase"""

import sys

import numpy as np

from engine import World

RADIUS, RISE, STEPS, STEPS_A_TURN = 65, 9, 24, 16  # voxels: each step is 18 cm high

x, y, z = np.ogrid[-RADIUS:RADIUS, 0 : RISE * STEPS + 55, -RADIUS:RADIUS]
distance = np.hypot(x + 0.5, z + 0.5)
around = (np.arctan2(z + 0.5, x + 0.5) / (2 * np.pi) + 0.4) % 1 * STEPS_A_TURN

treads = rail = np.zeros((), bool)
for turn in range(2):
    step = around + turn * STEPS_A_TURN  # how many steps up each column is, with its fraction
    top = (step // 1 + 1) * RISE
    treads = treads | (step < STEPS) & (distance < RADIUS) & (y < top) & (y >= top - 3)
    handrail = abs(y - step * RISE - 50) < 1.6
    posts = (abs(step % 1 - 0.5) < 0.045) & (y >= top) & (y < step * RISE + 50)
    rail = rail | (step < STEPS) & (abs(distance - RADIUS + 3) < 1.3) & (handrail | posts)

folder = sys.argv[1] if sys.argv[1:] else "saves/staircase"
with World.create(folder, terrain="flat") as world:
    corner = (-RADIUS, world.surface(0, 0), 200)
    world.stamp(corner, treads, "planks")
    world.stamp(corner, rail, "#30343a")
    world.stamp(corner, (distance < 10) & (y >= 0), "cobble")
