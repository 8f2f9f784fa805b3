"""Terrain brushes on generated land."""

from contextlib import closing

import numpy as np
import pytest

from engine import World
from engine.content.table import PLANT, block_table
from engine.core.coords import int3, shifted
from engine.core.errors import Cancelled, Refusal
from engine.editing.modes import is_solid
from engine.landscaping import brushes
from engine.landscaping.land import Land
from engine.landscaping.planting import Planting, plant
from engine.landscaping.reshaping import reshape
from engine.state.world_state import WorldState
from engine.terrain.registry import BUSHES


@pytest.fixture(params=["hills", "valleys"])
def state(request, tmp_path):
    World.create(tmp_path / "w", seed=1, terrain=request.param).close()
    with closing(WorldState(tmp_path / "w")) as opened:
        yield opened


def spawn(state):
    x, _, z = int3(state.generator.spawn()[0])
    return x, Land(state).height(x, z), z


def around(state, centre):
    return state.read(shifted(centre, (-70, -60, -70)), shifted(centre, (70, 120, 70)))


@pytest.mark.parametrize("lift", [25, -25])
def test_plants_move_with_their_ground_and_undo_gives_the_generated_land_back(state, lift):
    def plants(voxels):
        return block_table().roles[voxels & 0xFF] == PLANT

    before = around(state, centre := spawn(state))
    reshape(state, brushes.Raise(centre=centre, width=130, lift=lift))
    after = around(state, centre)
    assert Land(state).height(*centre[::2]) == centre[1] + lift
    assert (
        plants(after).sum() == pytest.approx(plants(before).sum(), rel=0.02) and plants(after).any()
    )
    assert not (plants(after)[:, 1:] & (after[:, :-1] == 0)).any()
    state.undo()
    state.flush()
    assert np.array_equal(around(state, centre), before)
    assert not state.edited_chunks(
        0, *[shifted(int3(n // 32 for n in centre), (9,) * 3, way) for way in (-1, 1)]
    )


def test_a_scattering_stands_on_the_ground_and_is_one_step(state):
    centre = spawn(state)
    box = shifted(centre, (-160, -80, -160)), shifted(centre, (160, 120, 160))
    before = state.read(*box)
    plant(state, Planting([BUSHES["fern"]], centre, 250, seed=3))
    grown = (after := state.read(*box)) != before
    assert grown.any(axis=1).sum() > 1000 and not is_solid(before[grown]).any()
    assert (grown[:, 1:] & is_solid(before)[:, :-1]).any() and after[grown].all()
    state.undo()
    assert np.array_equal(state.read(*box), before)


def test_a_dab_that_is_cancelled_or_refused_changes_nothing(state):
    def call_off(share):
        raise Cancelled("Cancelled")

    centre = spawn(state)
    with pytest.raises(Cancelled):
        reshape(state, brushes.Raise(centre=centre, width=300, lift=20), progress=call_off)
    with pytest.raises(Refusal, match="limit of 40 m"):
        reshape(state, brushes.Flatten(centre=centre, width=50, level=centre[1] + 2500))
    with pytest.raises(Refusal, match="at most 500 m long"):
        reshape(state, brushes.Path(points=np.add(centre, [(0.0, 0, 0), (30_000, 0, 0)]), width=20))
    assert state.undo() is None
