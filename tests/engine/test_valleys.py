"""What the land of `valleys` promises. Its golden hashes are in test_terrain.py."""

import itertools
import math
from collections import Counter
from random import Random

import numba
import numpy as np
import pytest

from engine import World
from engine.content.table import LEAVES, block_table
from engine.core.coords import CHUNK, int3, split_box
from engine.editing.modes import is_solid
from engine.terrain import materials as m
from engine.terrain.generator import (
    AIR_BOTTOM,
    FEATURES_BOTTOM,
    FEATURES_TOP,
    GROUND_TOP,
    INTERIOR,
)
from engine.terrain.valleys_v1 import models, scatter
from engine.terrain.valleys_v1.features import FINEST, FLOOR, MATERIAL, SQUASH, rasterize_features
from engine.terrain.valleys_v1.landmarks import LANDMARKS
from engine.terrain.valleys_v1.valleys import Valleys
from tests.support.valleys import (
    PLACES,
    VALLEYS,
    chunks_of,
    column_at,
    each_column,
    generated,
    sites,
    spots,
    voxel,
)


@numba.njit
def _clear_what_is_held(filled, queue, count):
    (width, height, depth), n = filled.shape, 0
    while n < count:
        x, y, z = queue[n, 0], queue[n, 1], queue[n, 2]
        n += 1
        for i in range(max(x - 1, 0), min(x + 2, width)):
            for j in range(max(y - 1, 0), min(y + 2, height)):
                for k in range(max(z - 1, 0), min(z + 2, depth)):
                    if filled[i, j, k]:
                        filled[i, j, k] = False
                        queue[count, 0], queue[count, 1], queue[count, 2] = i, j, k
                        count += 1


def hanging(cells):
    """How many cells of each block are not joined to a side of their box. Water holds nothing."""
    filled = (cells != 0) & (cells != m.WATER)
    queue, sides = np.empty((np.count_nonzero(filled), 3), np.int16), filled.copy()
    sides[INTERIOR] = False
    queue[: np.count_nonzero(sides)] = starts = np.argwhere(sides)
    filled &= ~sides
    _clear_what_is_held(filled, queue, len(starts))
    return Counter(block_table().by_material[look].name for look in cells[filled].tolist())


def hanging_around(middle, half=110):
    return hanging(generated(int3(n - half for n in middle), int3(n + half for n in middle)))


def test_the_search_for_what_hangs_finds_it():
    cells = np.zeros((9, 9, 9), np.uint8)
    cells[:, 0], cells[4, 1:3, 4], cells[5, 3, 5], cells[2, 5, 2] = m.STONE, m.LOG, m.LOG, m.LEAVES
    assert hanging(cells) == {"leaves": 1}


@pytest.mark.parametrize("count", [1, pytest.param(12, marks=pytest.mark.slow)])
def test_nothing_hangs_in_any_kind_of_land(count):
    for place in PLACES:
        for spot in spots(place, count):
            assert not hanging_around(voxel(spot.x, spot.height + 1, spot.z)), (place, spot)


@pytest.mark.slow
def test_nothing_hangs_in_landmarks_and_caves():
    landmarks = {site.landmark[0]: site.landmark[1].raised(3) for site in sites() if site.landmark}
    caves = [site for site in sites() if site.chambers][:4]
    places = [point for site in caves for point in (site.entrance, site.chambers[0][0])]
    for point in [*landmarks.values(), *places]:
        assert not hanging_around(voxel(point.x, point.y, point.z), 250), point


@pytest.mark.slow
@pytest.mark.parametrize("variant", range(models.VARIANTS))
def test_every_model_is_whole_and_within_its_reach(variant):
    extents, rows = models.models()
    for first, end, reach, top in extents[variant :: models.VARIANTS]:
        own = rows[int(first) : int(end)]
        own, width = own[own[:, FINEST] == 0], int(50 * reach) + 8
        lo, hi = (-width, -1, -width), (width, int(50 * top) + 8, width)
        cells = np.zeros(np.subtract(hi, lo), np.uint8)
        for (_, x, y, z), inside, outside in split_box(lo, hi):
            chunk = np.zeros((CHUNK + 2,) * 3, np.uint16)
            rasterize_features(0, x * CHUNK - 1, y * CHUNK - 1, z * CHUNK - 1, own, chunk)
            cells[outside] = chunk[INTERIOR][inside]
        assert not (cells[[0, -1]].any() or cells[:, -1].any() or cells[..., [0, -1]].any())
        cells[:, 0] = m.STONE
        assert cells[:, 1:].any() and not hanging(cells), first


def test_no_model_reaches_farther_than_its_layer_is_searched():
    widest = models.models().extents[:, models.REACH].reshape(-1, models.VARIANTS).max(axis=1)
    layers = {
        scatter.TREES: range(models.BOULDER),
        scatter.BULK: range(models.BOULDER, models.BUSH),
        scatter.SHRUBS: range(models.BUSH, models.PEBBLES),
        scatter.LITTER: range(models.PEBBLES, len(widest)),
    }
    for layer, kinds in layers.items():
        assert widest[kinds].max() * scatter.LARGEST_SCALE <= scatter.REACH_M[layer]
    assert (
        models.models().extents[:, models.TOP].max() * scatter.LARGEST_SCALE
        < scatter.TALLEST_TREE_M
    )


@pytest.mark.parametrize("count", [1, pytest.param(10, marks=pytest.mark.slow)])
def test_padding_is_the_neighbours_own_cells(count):
    for column in each_column((0, 1, 2, 4, 5, 7, 8, 10, 13), count):
        for level, *place in filter(VALLEYS.has_surface, chunks_of(*column)):
            here = VALLEYS.cells((level, *place))
            for axis in range(3):
                there = VALLEYS.cells((level, *(n + (axis == a) for a, n in enumerate(place))))
                assert np.array_equal(here.take((32, 33), axis), there.take((0, 1), axis))


@pytest.mark.parametrize("count", [1, pytest.param(10, marks=pytest.mark.slow)])
def test_no_level_hides_a_surface_of_its_own_or_a_finer_one(count):
    open_to_view = np.where(block_table().collides, 0, 1) + (np.arange(256) == m.WATER)
    for column in each_column(range(13), count):
        for level, x, y, z in chunks_of(*column):
            cells = VALLEYS.cells((level, x, y, z))[INTERIOR]
            assert y < VALLEYS.ceiling(*column) or not cells.any()
            if np.ptp(open_to_view[cells]):
                for up in range(14 - level):
                    assert VALLEYS.has_surface((level + up, x >> up, y >> up, z >> up))


def test_levels_agree_on_the_ground_the_water_and_the_woods():
    for level, x, z in each_column(range(1, 13)):
        fine = VALLEYS.relief(level - 1, 2 * x, 2 * z)[:, 1:-1, 1:-1]
        fine = fine.reshape(3, 16, 2, 16, 2).mean(axis=(2, 4))
        apart = abs(fine[0] / 2 - VALLEYS.relief(level, x, z)[0, 1:17, 1:17])
        assert (apart / np.hypot(1, np.hypot(*fine[1:]))).mean() < 1  # cells, across the surface
    for spot in spots("fall", 6):
        waters = [VALLEYS.water(*column_at(level, spot))[0] * (1 << level) for level in range(4)]
        assert all(plane.max() >= spot.water * 50 - 2 for plane in waters[1:])
    shaded = np.zeros(4)  # the share of the ground that is under leaves, at levels 3 to 6
    for spot, n in itertools.product(spots("forest", 4), range(4)):
        lo = int3(each // 64 * 64 for each in voxel(spot.x, spot.height, spot.z))
        cells = generated(*(int3((a + more) >> n + 3 for a in lo) for more in (0, 1024)), n + 3)
        shaded[n] += (block_table().roles[cells] == LEAVES).any(axis=1).mean() / 4
    assert shaded.min() > 0.3 and np.ptp(shaded) < 0.15


@pytest.mark.parametrize("count", [1, pytest.param(6, marks=pytest.mark.slow)])
def test_the_bounds_are_never_wrong(count):
    ground, pick = np.isin(range(256), VALLEYS.ground_materials), Random(1).randrange
    for _, x, z in each_column([0], count):
        bounds = VALLEYS.bounds(x >> 5, z >> 5)
        others = [(x & -32 | pick(32), z & -32 | pick(32)) for _ in range(6 * count)]
        for (i, k), level in itertools.product([(x, z), *others], (0, 2)):
            planes, width = bounds[:, i % 32, k % 32], CHUNK >> level
            column, place = (level, i >> level, k >> level), (i % (1 << level), k % (1 << level))
            for key in chunks_of(*column):
                part = VALLEYS.cells(key)[INTERIOR][place[0] * width :, :, place[1] * width :]
                part = part[:width, :, :width]
                y = (key[2] * CHUNK + np.arange(CHUNK)) // width
                featured = (y >= planes[FEATURES_BOTTOM]) & (y < planes[FEATURES_TOP])
                assert ground[part[:, y < planes[GROUND_TOP]]].all()
                assert not part[:, (y >= planes[AIR_BOTTOM]) & ~featured].any()


def test_each_region_has_ground_and_trees_of_its_own():
    def blocks_of(place):
        keys = (key for spot in spots(place, 4) for key in chunks_of(*column_at(6, spot)))
        looks = {look for key in keys for look in np.unique(VALLEYS.cells(key)).tolist()}
        return {block_table().by_material[look].name for look in looks}

    assert {"meadow"} <= blocks_of("meadow") and {"snow"} <= blocks_of("snowfield")
    assert {"leaf_litter", "moss", "leaves"} <= blocks_of("forest")
    assert {"needle_litter", "needles"} <= blocks_of("highland")
    assert {"red_sand", "red_rock", "ochre_rock"} <= blocks_of("canyon")
    assert {"sedge", "mud", "water"} <= blocks_of("marsh")


def test_cliffs_overhang():
    for place in ("canyon wall", "crag"):
        deepest = 0
        for spot in spots(place, 4):
            lo = int3((n >> 2) - 40 for n in voxel(spot.x, spot.height, spot.z))
            cells = generated(lo, int3(n + 80 for n in lo), 2)
            rock = np.isin(cells, (m.STONE, m.SLATE, m.LIMESTONE, m.RED_ROCK, m.OCHRE_ROCK))
            under_rock = np.maximum.accumulate(rock[:, ::-1], axis=1)[:, ::-1] & (cells == 0)
            deepest = max(deepest, under_rock.sum(axis=1).max())
        assert deepest * 0.08 > 1


def test_there_are_landmarks_of_every_kind_every_few_hundred_metres():
    kinds = Counter(site.landmark[0] for site in sites() if site.landmark)
    assert kinds.keys() == LANDMARKS.keys() and kinds.total() > 0.4 * len(sites())
    for site in sites():
        rows = site.features()[:, [0, 2, 4, 6]] - (site.middle.x, site.middle.z) * 2
        assert abs(rows).max(initial=0) < 120  # or another square would lack a part of it


def test_a_cave_can_be_walked_to_chambers_with_pools_dripstone_and_crystals():
    site = next(site for site in sites() if len(site.chambers) > 2)
    rows = site.features()
    passages = rows[(rows[:, MATERIAL] == 0) & (rows[:, FLOOR] < 2) & (rows[:, SQUASH] == 1)]
    for start, end in zip(passages[:, :3], passages[:, 4:7], strict=True):
        for x, y, z in (np.linspace(start, end, 3) * 25).astype(int).tolist():
            body = generated((x - 6, y - 20, z - 6), (x + 6, y + 20, z + 6), 1)
            assert np.isin(body, (0, m.DRIPSTONE, m.CRYSTAL, m.AMETHYST)).all()
    for middle, _ in site.chambers:
        lo = int3(
            (n >> 2) - half
            for n, half in zip(voxel(middle.x, middle.y, middle.z), (100, 40, 100), strict=True)
        )
        cells = generated(lo, (lo[0] + 200, lo[1] + 80, lo[2] + 200), 2)
        found, water = set(np.unique(cells)), cells == m.WATER
        assert found > {m.WATER, m.DRIPSTONE} and found & {m.CRYSTAL, m.AMETHYST}
        for shift, axis in ((1, 0), (-1, 0), (1, 1), (1, 2), (-1, 2)):
            assert np.roll(cells, shift, axis)[water].all()  # the pool is held


def test_spawns_differ_and_each_has_room_and_faces_a_landmark(tmp_path):
    seen = set()
    for seed in range(8):
        generator = Valleys(seed)
        (x, y, z), yaw = generator.spawn()
        near = (
            generator.site((x // 12800) + i, (z // 12800) + k)
            for i in (-1, 0, 1)
            for k in (-1, 0, 1)
        )
        ways = {
            site.landmark[0]: (site.landmark[1].x - x / 50, site.landmark[1].z - z / 50)
            for site in near
            if site.landmark
            and math.hypot(site.landmark[1].x - x / 50, site.landmark[1].z - z / 50) < 95
        }
        ahead = [
            name
            for name, way in ways.items()
            if abs((math.degrees(math.atan2(*way)) - yaw + 180) % 360 - 180) < 2
        ]
        assert ahead
        seen.add(ahead[0])
        with World.create(tmp_path / str(seed), seed=seed, terrain="valleys") as world:
            room = world.extract((x - 12, y - 15, z - 12), (x + 12, y + 88, z + 12))
            solid = is_solid(room.view("<u4"))
            assert solid[12, :15, 12].any() and not solid[:, 15:].any()
    assert len(seen) >= 3
