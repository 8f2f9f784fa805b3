"""What is saved in format 2 opens whole."""

import json

import numpy as np
import pytest

from engine import World
from engine.content.table import block_table
from engine.editing.swinging import swing
from engine.formats.stamp import read_stamp
from engine.storage.check import check
from game.settings.file import load_settings
from tests.support.format_2 import (
    DOORWAY,
    FAR_OFF,
    PLATFORM,
    SAND_VOXELS,
    WATER_VOXELS,
    state_of,
)
from tests.support.release_1 import FIXTURES, copy_of
from tests.support.water import amounts

FACTS = json.loads((FIXTURES / "world-2.json").read_text("utf-8"))


@pytest.fixture
def saved(tmp_path):
    folder = copy_of("world-2", tmp_path / "w")
    assert not check(folder).problems
    with World.open(folder) as world:
        yield world


def places_of(world, name, box=PLATFORM):
    return np.argwhere(world.extract(box.lo, box.hi)["material"] == block_table()[name].id)


def test_it_opens_whole_at_every_step_of_its_history(saved):
    assert saved.redo() and len(places_of(saved, "tile")) == 1000 and saved.undo()
    for expected in FACTS["states"]:
        assert state_of(saved, FACTS["ground"]) == expected
        assert saved.undo() == (expected is not FACTS["states"][-1])


def test_what_was_in_motion_goes_on_and_comes_to_rest(saved):
    assert sorted(saved._state.motion) == FACTS["moving"]
    assert {"poses", "sand", "water", "fire"} <= set(FACTS["moving"])
    assert not len(places_of(saved, "brick")) and saved.simulate(120)
    bricks, sand = places_of(saved, "brick"), places_of(saved, "sand")
    assert len(bricks) == pytest.approx(512, rel=0.05) and bricks[:, 1].max() < 20
    assert len(sand) == SAND_VOXELS and sand[:, 1].max() < 20
    assert amounts(saved, PLATFORM.lo, PLATFORM.hi).sum() == WATER_VOXELS
    assert len(places_of(saved, "dark_planks")) < 12 * 16 and not len(places_of(saved, "ember"))


def test_its_open_door_shuts(saved):
    state = saved._state
    (door,) = state.doors.inside(PLATFORM.lo, PLATFORM.hi)
    state.apply(*swing(state.cells, door, FAR_OFF))
    assert door.turn and len(places_of(saved, "planks", DOORWAY)) == 30 * 70 * 3


def test_the_stamp_has_its_hinge_and_the_settings_their_meaning():
    clip, video = (
        read_stamp(FIXTURES / "stamp-2.stamp"),
        load_settings(FIXTURES / "settings-2.toml").video,
    )
    assert clip.size == (30, 70, 3) and [door.hinge for door in clip.doors] == [(-1, 0, 0)]
    assert (video.quality, video.surface) == ("high", "cubes")
