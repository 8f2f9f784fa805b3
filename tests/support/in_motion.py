"""Kills a script while things move. As a script, it sets them moving, round after round.

A *scene* is `falling` or `flooding`: a module with `edits_of` a round, `rounds_made` and `ROOM`.
"""

import importlib
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from engine import World


def kill_a_script(scene, folder, after_s):
    """Returns whether anything was saved in motion."""
    command = [sys.executable, __file__, scene.__name__, folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as script:
        flushed = int(script.stdout.readline())
        time.sleep(after_s)
        script.kill()
    with World.open(folder) as world:
        in_motion = not world.simulate(0)
        assert scene.rounds_made(world) >= flushed
    return in_motion


def go_on_until_killed(scene, folder):
    world = World.open(folder)
    world.physics, first = True, scene.rounds_made(world)
    for number in range(first, scene.ROOM):
        for edits in scene.edits_of(number):
            world._state.apply(*edits)
        for _ in range(20):
            world.simulate(1 / 60)
            world.flush()
        if number == first:
            print(number + 1, flush=True)
    time.sleep(60)


if __name__ == "__main__":
    go_on_until_killed(importlib.import_module(sys.argv[1]), sys.argv[2])
