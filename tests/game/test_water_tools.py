"""Pour, Fill, Drain and Spring, in the real game with its drawing turned off."""

import time

import numpy as np
import pytest

from tests.support.builder import LO
from tests.support.water import WATER
from tests.support.window import wait_for

BRICK, SPRING = 22, 124


@pytest.fixture
def trough(builder):
    """Inside, it is 40 × 20 × 40."""
    builder.fill((-22, 0, -22), (22, 22, 22), BRICK)
    builder.fill((-20, 2, -20), (20, 22, 20), 0)
    yield builder
    builder.session.physics.switch(False)


def water_in(builder):
    voxels = builder.voxels()
    return np.where(voxels & 0xFF == WATER, 1 - (voxels >> 8 & 0xFF) / 256, 0)


def click(builder, tool, *target, button="mouse1"):
    builder.take(tool)
    builder.point(*target, eye=(0.5, 110, -45))
    builder.press(button)


def test_the_key_goes_through_the_tools(builder):
    names = [(builder.press("j"), builder.toolbox.tool.name)[1] for _ in range(5)]
    assert sorted(names) == ["Drain", "Fill", "Pour", "Spring", "Torch"]


def test_fill_stops_at_the_height_pointed_at_and_drain_takes_it_all(trough):
    click(trough, "Fill", 0, 11.5, 20.01)
    filled = np.argwhere(water_in(trough)) + LO
    assert len(filled) == 40 * 10 * 40 and filled[:, 1].max() == 11
    click(trough, "Drain", 0, 2, 0)
    assert not water_in(trough).any()


def test_fill_refuses_a_hollow_that_leaks_and_marks_the_hole(trough):
    trough.fill((20, 4, 6), (22, 6, 8), 0)
    click(trough, "Fill", 0, 11.5, 20.01)
    assert "would leak" in trough.game.hud.notices[-1][0] and not water_in(trough).any()
    middle = np.mean(trough.toolbox.tool.preview().alters.bounds(), axis=0)
    assert abs(middle - (21, 5, 7)).max() <= 4


def test_pour_needs_physics_and_is_one_step(trough):
    click(trough, "Pour", 0, 2, 0)
    assert "physics off" in trough.game.hud.notices[-1][0]
    trough.session.physics.switch(True)
    before = trough.voxels()
    click(trough, "Pour", 0, 2, 0)
    wait_for(lambda: (trough.settle(), not trough.session.state.motion)[1])
    assert water_in(trough)[60:100, 72:92, 60:100].sum() == water_in(trough).sum() > 0
    trough.toolbox.undo()
    trough.settle()
    assert np.array_equal(trough.voxels(), before)


def test_a_held_pour_shows_a_stream_in_every_frame(trough):
    trough.session.physics.switch(True)
    trough.take("Pour")
    trough.point(0, 2, 0, eye=(0.5, 110, -45))
    trough.game.keyboard.press("mouse1")
    water = trough.session.world_view.water
    wait_for(
        lambda: (
            trough.game.frame(),
            water.spout and len(water.mesh.streams) + len(water.mesh.sheets),
        )[1]
    )
    for _ in range(100):
        trough.game.frame()
        time.sleep(0.02)
        assert water.mesh.quads[:, :, 0, 1].max() + water.mesh.origin[1] > 18
    trough.game.keyboard.release("mouse1")
    trough.settle()
    assert water.spout is None


def test_a_spring_runs_until_it_is_taken_away(trough):
    trough.session.physics.switch(True)
    click(trough, "Spring", 0, 2, 0, button="mouse3")
    wait_for(lambda: (trough.settle(), "water" in trough.session.state.motion)[1])
    click(trough, "Spring", 3, 2, 3)
    wait_for(lambda: (trough.settle(), not trough.session.state.motion)[1])
    assert water_in(trough).any() and SPRING not in trough.voxels() & 0xFF
