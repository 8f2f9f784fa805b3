"""Floods and fires, which can be accounted for after a kill."""

import numpy as np

from engine.editing.modes import Edit, Fill
from engine.editing.shapes import Box
from engine.physics.fire.ignition import Ignite
from tests.support.falling import place
from tests.support.water import WATER, amounts

PLANKS, METAL, EMBER = 20, 28, 120
ROOM = 60  # rounds
VOLUME, FUEL = 16 * 30 * 24, 12 * 16


def edits_of(number):
    """Two edits: a tank with a dam, and a board in a stove; and then a breach and a flame."""
    x, z = place(number)

    def box(x0, y0, z0, x1, y1, z1):
        return Box((x + x0, y0, z + z0), (x + x1, y1, z + z1))

    built = (
        (box(-25, 0, -25, 25, 40, 25), METAL),
        (box(-24, 1, -24, 24, 40, 0), 0),
        (box(-24, 1, -24, -8, 31, 0), WATER),
        (box(-8, 1, -24, -7, 40, 0), METAL),
        (box(-24, 1, 10, 24, 39, 24), 0),
        (box(-6, 1, 16, 6, 17, 17), PLANKS),
    )
    breach = Edit(box(-8, 1, -16, -7, 40, -8), Fill(0))
    return [Edit(shape, Fill(look)) for shape, look in built], [
        breach,
        Ignite((x, 3, z + 16)).as_edit(),
    ]


def rounds_made(world):
    """Lets all come to rest. A tank holds all its water, and its fire is out or was never lit."""
    assert world.simulate(300)
    for number in range(ROOM):
        x, z = place(number)
        around = (x - 32, 0, z - 32), (x + 32, 41, z + 32)
        voxels = world.extract(*around)["material"]
        if METAL not in voxels:
            return number
        assert amounts(world, *around).sum() == VOLUME and EMBER not in voxels
        breached = voxels[24, 35, 20] != METAL
        assert (np.count_nonzero(voxels == PLANKS) < FUEL) == breached == (WATER in voxels[40])
    return ROOM
