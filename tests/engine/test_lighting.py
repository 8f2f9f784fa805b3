import itertools

import numpy as np
import pytest

from engine import Box
from engine.content.table import block_table
from engine.editing.modes import Fill
from engine.lighting import grid, shadows
from engine.lighting.lamps import lamps_in
from engine.streaming.skylight import Skylight
from tests.support.rig import Rig


@pytest.mark.parametrize(("frame_s", "boxes"), [(1 / 64, 20), (1 / 8, 5)])
def test_the_light_keeps_up_with_a_long_run_of_edits_at_any_frame_rate(world, frame_s, boxes):
    rig, shown, edits = Rig(world), [], itertools.count()
    rig.settle()
    lighting = Skylight(rig.state, rig.streamer.queue, shown.append)
    for frame in range(round(5 / frame_s)):
        if frame * frame_s % 0.25 == 0:
            rig.edit((0, 0, 0), (40, 40, 40), Fill((3, 22)[next(edits) % 2]))
        lighting.follow(rig.here, rig.now, rig.streamer.showing_edit)
        rig.frame(frame_s)
        [rig.finish(job) for job in rig.running]
    assert len(shown) == boxes


BRICK = block_table().named["brick"].id


def lamps_of(world, lo=(-64, 0, -64), hi=(64, 128, 64)):
    return lamps_in(lo, hi, world._state.cells.chunk)


def test_each_lump_is_a_lamp_a_larger_is_brighter_and_a_long_one_is_several(world):
    world.fill(Box((-5, 27, -5), (6, 38, 6)), "lamp")  # across eight chunks
    world.fill(Box((20, 50, 20), (23, 53, 23)), "#ff0000:glowing")
    large, small = lamps_of(world)
    assert large["place"].tolist() == [0.5, 32.5, 0.5] and large["power"] > 2 * small["power"]
    assert small["place"].tolist() == [21.5, 51.5, 21.5]
    world.fill(Box((-64, 100, 0), (64, 102, 2)), "lamp")
    assert 3 <= np.count_nonzero(lamps_of(world)["place"][:, 1] > 99) <= 5


@pytest.mark.parametrize("seed", range(5))
def test_a_shadow_map_holds_the_distance_to_the_walls_of_any_box(seed):
    random = np.random.default_rng(seed)
    lo, hi = random.integers(0, 30, 3), random.integers(98, 127, 3)
    voxels = np.zeros((128,) * 3, np.uint32)
    voxels[*map(slice, lo, hi + 1)] = BRICK
    voxels[*map(slice, lo + 1, hi)] = 0
    edited = {
        (0, *chunk): shadows.edited_bits(voxels[*(slice(32 * n, 32 * n + 32) for n in chunk)])
        for chunk in np.ndindex(4, 4, 4)
    }
    blockers = shadows.gather(((-8,) * 3, (16,) * 3), edited, lambda _: None)
    place = tuple(random.integers(60, 68, 3) + 0.5)
    nearness, _ = shadows.cast(blockers, place, np.zeros((6, 3)), 200, 256)
    ways = random.normal(size=(500, 3))
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    exact = ((np.where(ways > 0, hi, lo + 1) - place) / ways).min(axis=1)
    found = 0xFFFF * shadows.NEAREST / nearness[shadows.texel_towards(ways, 256)]
    assert nearness.min() > 0 and abs(found - exact).max() < 2


@pytest.mark.parametrize("seed", range(5))
def test_the_grid_lists_every_lamp_that_reaches_a_point(seed):
    random = np.random.default_rng(seed)
    places = random.uniform(-1500, 1500, (200, 3)) + random.uniform(-4e7, 4e7, 3) * (1, 0.01, 1)
    reaches = random.uniform(50, 400, 200)
    boxes = places[:, None] + reaches[:, None, None] * np.array([[-1], [1]])
    cells, listed = grid.sort_into_grid(np.arange(200), places, reaches, boxes)
    for point in places + random.uniform(-200, 200, places.shape):
        start, count = divmod(int(cells[*(point // grid.CELL).astype(int) % grid.SHAPE]), 64)
        reaching = np.flatnonzero(np.linalg.norm(places - point, axis=1) < reaches)
        assert set(reaching) <= set(listed[start : start + count]) and count < 30
