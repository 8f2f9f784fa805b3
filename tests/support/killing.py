"""Numbered edits that can be checked after a kill. Run as a script, it makes them for ever."""

import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2]))

from engine import World
from engine.editing.modes import Edit, Fill
from engine.editing.shapes import Box

LO, HI = (-40, 10, 100), (40, 50, 140)  # sixteen chunks
PROMISE_S = 2


def voxel(number):
    """Stone or brick by turns, with the number in its temperature and stress."""
    return (3, 22)[number % 2] | number << 16


def numbered_edit(number):
    return [Edit(Box(LO, HI), Fill(voxel(number)))]


def last_number(world):
    """Of the edit that the world shows, which must be whole at the fine and coarse levels."""
    values = np.unique(world.extract(LO, HI).view("<u4"))
    assert len(values) == 1, f"a torn edit: {values}"
    coarse = world.extract((0, 3, 14), (1, 4, 15), level=3)["material"].item()
    assert coarse == values[0] & 0xFF, "the coarse levels are from another edit"
    return int(values[0]) >> 16


def check_after_kill(folder, made, flushed, killed_at):
    """`made` holds the time at which each edit was made. Returns how many were lost."""
    with World.open(folder) as world:
        number = last_number(world)
        assert number >= flushed, "a flushed edit was lost"
        assert all(at > killed_at - PROMISE_S for n, at in made.items() if n > number), (
            "an old edit was lost"
        )
        if number > 1:
            assert world.undo() and last_number(world) == number - 1, (
                "the history is from another edit"
            )
            assert world.redo()
    return sum(n > number for n in made)


def kill_a_script(folder, after_s):
    with subprocess.Popen(
        [sys.executable, __file__, folder], stdout=subprocess.PIPE, text=True
    ) as script:
        lines = [script.stdout.readline()]
        time.sleep(after_s)
        assert script.poll() is None, "the script ended before it was killed"
        killed_at = time.monotonic()
        script.kill()
        lines += script.stdout.readlines()
    events = [line.split() for line in lines if line.endswith("\n")]
    made = {int(number): float(at) for what, number, at in events if what == "made"}
    flushed = max((int(number) for what, number, _ in events if what == "flushed"), default=0)
    return check_after_kill(folder, made, flushed, killed_at)


def edit_for_ever(folder):
    world, flushing = World.open(folder), random.choice((0, 0.05, 0.5))
    for number in range(last_number(world) + 1, 1 << 16):
        block = np.full(np.subtract(HI, LO), voxel(number), "<u4")
        world.infuse(LO, block.view(world.extract(LO, LO).dtype))
        print("made", number, time.monotonic(), flush=True)
        if random.random() < flushing:
            world.flush()
            print("flushed", number, 0, flush=True)


if __name__ == "__main__":
    edit_for_ever(sys.argv[1])
