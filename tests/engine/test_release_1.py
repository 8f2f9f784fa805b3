"""What release 1 saved opens whole."""

import numpy as np

from engine import World
from engine.formats.stamp import read_stamp
from engine.storage.check import check
from tests.support.release_1 import BUILDS, FIXTURES, UPGRADED_STATES, builds_state, copy_of, digest


def test_the_first_world_opens_whole(tmp_path):
    def state(level):
        return digest(world, np.subtract(corner, 64) >> level, np.add(corner, 128) >> level, level)

    corner, folder = (80_500, 400, -70_000), copy_of("world-1", tmp_path / "w")
    assert not check(folder).problems
    with World.open(folder) as world:
        seen = [state(0), state(3)]
        assert world.redo() and not world.redo()
        seen.append(state(0))
        assert sum(iter(world.undo, False)) == 6
        assert [*seen, state(0)] == ["090b6e8b9010", "cd3a57edf408", "b1404e28520c", "1a2696987970"]


def test_floating_builds_water_and_sand_open_whole_at_every_step_of_their_history(tmp_path):
    with World.open(copy_of("world-1-builds", tmp_path / "w")) as world:
        assert builds_state(world) == UPGRADED_STATES[BUILDS["now"]]
        assert world._state.meta.items() >= BUILDS["meta"].items()
        assert sum(iter(world.redo, False)) == 2
        for expected in reversed(UPGRADED_STATES):
            assert builds_state(world) == expected
            assert world.undo() == (expected != UPGRADED_STATES[0])


def test_the_stamp_opens_whole():
    clip = read_stamp(FIXTURES / "stamp-1.stamp")
    assert clip.voxels.tolist() == [[[0x0201_0514, 0]], [[0xA0, 0xE0]]]
    assert clip.colors == {0xA0: "#123456", 0xE0: "#abcdef:glass"}
