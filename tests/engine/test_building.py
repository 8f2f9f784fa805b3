"""Forms, their orientations, and the hinges that are saved with a world."""

from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Box, World
from engine.building.forms import Beam, Room, Solid
from engine.building.joinery import Arch, Doorway, Window
from engine.building.placement import EditOptions, Placement
from engine.building.railing import Railing
from engine.building.roofs import Dome, Roof
from engine.building.solids import Cone
from engine.building.stairs import SpiralStairs, Stairs
from engine.core.boxes import size_of
from engine.core.errors import Refusal
from engine.editing.clipboard import Clip
from engine.editing.orientation import Orientation
from engine.editing.shapes import Coverage
from engine.editing.swinging import swing
from engine.formats.stamp import read_stamp, write_stamp
from engine.state.change import Label
from engine.state.world_state import WorldState

FORMS = st.sampled_from(
    [
        *(Room(), Beam(3, (True, False, True)), Solid(Cone()), Arch(), Window(), Railing()),
        *(Doorway(True), Dome(), Roof(True), Roof(False), Stairs(), SpiralStairs()),
    ]
)
SIZES = st.tuples(*[st.integers(1, 45)] * 3)
ORIENTATIONS = st.builds(Orientation, st.integers(0, 3), st.booleans(), st.booleans())
FAR_OFF = Box((0, 0, -500), (9, 9, -490))
DOOR = Placement(Doorway(arched=True), (0, 0, 0), (56, 112, 7))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(FORMS, SIZES, ORIENTATIONS)
def test_a_turned_form_is_the_same_as_a_turned_copy_of_it(form, size, orientation):
    upright = Placement(form, (0, 0, 0), size).model("planks", 1)
    turned = Placement(form, (0, 0, 0), orientation.size(size), orientation)
    assert np.array_equal(
        turned.model("planks", orientation.rotation(1)).voxels, orientation.clip(upright).voxels
    )


@settings(max_examples=150, derandomize=True, deadline=None)
@given(FORMS, SIZES, ORIENTATIONS, st.randoms(use_true_random=False))
def test_what_a_form_says_of_a_box_agrees_with_its_voxels(form, size, orientation, random):
    for shape, *_ in Placement(form, (0, 0, 0), size, orientation, on_ground=True).layers():
        ends = [
            sorted(random.sample(range(a, b + 1), 2)) for a, b in zip(*shape.bounds(), strict=True)
        ]
        lo, hi = zip(*ends, strict=True)
        mask, coverage = shape.mask(lo, hi), shape.coverage(lo, hi)
        assert mask.shape == size_of(lo, hi)
        assert coverage is Coverage.SOME or (mask == (coverage is Coverage.ALL)).all()


def swing_it(state, character=FAR_OFF):
    (door,) = state.doors.touching((-99, 0, -99), (199, 199, 199))
    state.apply(*swing(state.cells, door, character), label=Label("Swing"))


@pytest.fixture
def folder(tmp_path):
    World.create(tmp_path / "w", terrain="flat").close()
    return tmp_path / "w"


def test_a_hinge_and_the_names_of_steps_are_there_after_a_restart(folder):
    box = (-9, 0, -70), (70, 120, 70)
    with closing(WorldState(folder)) as state:
        state.apply(*EditOptions("brick").edits_of([DOOR]), label=Label("Door", "arched"))
        shut = state.read(*box)
        swing_it(state)
        state.flush()
    with closing(WorldState(folder)) as state:
        assert [(n, label.name) for n, label in state.history.recent()] == [
            (0, "Swing"),
            (-1, "Door"),
        ]
        assert not np.array_equal(state.read(*box), shut)
        swing_it(state)
        assert np.array_equal(state.read(*box), shut)
        for _ in range(3):
            state.undo()
        assert not state.doors.rows and not state.read(*box).any()


def test_a_door_does_not_shut_on_anyone_and_loses_its_hinge_when_it_is_dug_away(folder):
    with World.open(folder) as world:
        world._state.apply(*EditOptions("brick").edits_of([DOOR]))
        swing_it(world._state)
        with pytest.raises(Refusal, match="you are in the way"):
            swing_it(world._state, Box((20, 0, -5), (44, 88, 19)))
        world.fill(Box((-9, 0, -70), (70, 120, 70)), "air")
        assert not world._state.doors.rows


@pytest.mark.parametrize(
    "orientation", [Orientation(1), Orientation(2, True), Orientation(3, True)]
)
def test_a_stamp_of_an_open_door_shuts_however_it_is_turned(folder, tmp_path, orientation):
    lo, hi = (0, 0, -60), (56, 112, 60)
    with closing(WorldState(folder)) as state:
        state.apply(*EditOptions("brick").edits_of([DOOR]))
        shut = Clip.of(state.read(lo, hi), state.palette)
        swing_it(state)
        doors = [door.moved(lo, -1) for door in state.doors.inside(lo, hi)]
        write_stamp(tmp_path / "a.stamp", Clip.of(state.read(lo, hi), state.palette, doors))
        state.undo(), state.undo()
        state.apply(orientation.clip(read_stamp(tmp_path / "a.stamp")).pasted_at((0, 0, 0)))
        swing_it(state)
        found = Clip.of(state.read((-9, 0, -9), (130, 120, 130)), state.palette)
        assert np.array_equal(found.voxels, orientation.clip(shut).voxels)


def test_a_door_that_a_model_is_imported_over_loses_its_hinge(empty, tmp_path):
    lo, hi = (0, 0, 0), DOOR.hi
    empty.fill(Box(lo, hi), "stone")
    empty.export(tmp_path / "block.vox", lo, hi)
    empty.undo()
    empty._state.apply(*EditOptions("brick").edits_of([DOOR]))
    assert empty._state.doors.rows
    empty.import_model(tmp_path / "block.vox", lo)
    assert not empty._state.doors.rows
