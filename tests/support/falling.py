"""Things that are always falling, and can be counted after a kill. As a script, it drops them."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2]))

from engine import World
from engine.editing.modes import Edit, Fill
from engine.editing.shapes import Box

PLANKS, SAND, METAL = 20, 4, 28
ROOM = 60  # drops


def place(number):
    """Across the corner of four chunks."""
    return 128 + number % 10 * 64, 128 + number // 10 * 64


def drop(number):
    """Two edits: a block on a post with sand beside it; and then the post's removal."""
    x, z = place(number)
    post = Box((x, 0, z), (x + 1, 70, z + 1))
    block, sand = (Box((x + dx, 70, z - 4), (x + dx + 8, 78, z + 4)) for dx in (-4, 28))
    return [Edit(post, Fill(METAL)), Edit(block, Fill(PLANKS)), Edit(sand, Fill(SAND))], [
        Edit(post, Fill(0))
    ]


def drops_made(world):
    """Lets all come to rest. Each drop must be there once and whole, or not at all."""
    assert world.simulate(60)
    voxels = world.extract((64, 0, 64), (832, 80, 576))["material"]
    made, odd_grains = divmod(np.count_nonzero(voxels == SAND), 512)
    planks = np.argwhere(voxels == PLANKS)
    # A block that tumbles lands within 5% of its volume. One lost or doubled is 512 voxels.
    assert odd_grains == 0 and abs(len(planks) - 512 * made) <= min(25 * made, 200), len(planks)
    standing = sum(voxels[x - 64, 30, z - 64] == METAL for x, z in map(place, range(made)))
    assert np.count_nonzero(planks[:, 1] > 30) == 512 * standing, "a block hangs in the air"
    return int(made)


def kill_a_script(folder, after_s):
    """Returns whether anything was saved in motion."""
    with subprocess.Popen([sys.executable, __file__, folder], stdout=subprocess.PIPE) as script:
        flushed = int(script.stdout.readline())
        time.sleep(after_s)
        script.kill()
    with World.open(folder) as world:
        in_motion = not world.simulate(0)
        assert drops_made(world) >= flushed
    return in_motion


def drop_until_killed(folder):
    world = World.open(folder)
    world.physics, first = True, drops_made(world)
    for number in range(first, ROOM):
        for edits in drop(number):
            world._state.apply(*edits)
        for _ in range(20):
            world.simulate(1 / 60)
            world.flush()
        if number == first:
            print(number + 1, flush=True)
    time.sleep(60)


if __name__ == "__main__":
    drop_until_killed(sys.argv[1])
