"""Things that are always falling, and can be counted after a kill."""

import numpy as np

from engine.editing.modes import Edit, Fill
from engine.editing.shapes import Box

PLANKS, SAND, METAL = 20, 4, 28
ROOM = 60  # rounds


def place(number):
    """Across the corner of four chunks."""
    return 128 + number % 10 * 64, 128 + number // 10 * 64


def edits_of(number):
    """Two edits: a block on a post with sand beside it; and then the post's removal."""
    x, z = place(number)
    post = Box((x, 0, z), (x + 1, 70, z + 1))
    block, sand = (Box((x + dx, 70, z - 4), (x + dx + 8, 78, z + 4)) for dx in (-4, 28))
    return [Edit(post, Fill(METAL)), Edit(block, Fill(PLANKS)), Edit(sand, Fill(SAND))], [
        Edit(post, Fill(0))
    ]


def rounds_made(world):
    """Lets all come to rest. Each round must be there once and whole, or not at all."""
    assert world.simulate(60)
    voxels = world.extract((64, 0, 64), (832, 80, 576))["material"]
    made, odd_grains = divmod(np.count_nonzero(voxels == SAND), 512)
    planks = np.argwhere(voxels == PLANKS)
    # A block that tumbles lands within 5% of its volume. One lost or doubled is 512 voxels.
    assert odd_grains == 0 and abs(len(planks) - 512 * made) <= min(25 * made, 200), len(planks)
    standing = sum(voxels[x - 64, 30, z - 64] == METAL for x, z in map(place, range(made)))
    assert np.count_nonzero(planks[:, 1] > 30) == 512 * standing, "a block hangs in the air"
    return int(made)
