"""What `valleys` promises. test_terrain.py has more of its golden hashes."""

import hashlib
import itertools
import math
from collections import Counter
from functools import cache
from random import Random

import numba
import numpy as np
import pytest

from engine import Box, World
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
from engine.terrain.valleys_v1 import models, rivers, scatter
from engine.terrain.valleys_v1.features import FINEST, FLOOR, MATERIAL, SQUASH, rasterize_features
from engine.terrain.valleys_v1.landmarks import LANDMARKS
from engine.terrain.valleys_v1.valleys import Valleys

VALLEYS = Valleys(1)
WOODS, UNMARKED = (m.LOG, m.BARK, m.BIRCH_BARK, m.PINE_BARK), np.zeros(scatter.SURFACE_CHUNKS, bool)
HABITATS = {
    "meadow": lambda spot: spot.forest == spot.arid == spot.marsh == 0 < 0.2 - spot.cold,
    "forest": lambda spot: spot.forest == 1 and spot.cold < 0.2,
    "highland": lambda spot: spot.forest == 1 and 0.4 < spot.cold < 0.55,
    "canyon": lambda spot: spot.arid == 1,
    "marsh": lambda spot: spot.marsh > 0.9,
    "snowfield": lambda spot: spot.cold > 1.2,
}
PLACES = {
    **{
        name: lambda spot, fits=fits: fits(spot) and spot.slope < 0.5 and not spot.is_wet
        for name, fits in HABITATS.items()
    },
    "canyon wall": lambda spot: spot.arid == 1 and spot.slope > 4,
    "crag": lambda spot: spot.arid == 0 and spot.slope > 3 and spot.height > 60,
    "sea cliff": lambda spot: spot.slope > 2 and 0 < spot.height < 3 and spot.shore > 30,
    "bank": lambda spot: abs(spot.shore) < 0.5 and spot.height > 1,
    "fall": lambda spot: math.hypot(spot.flow_x, spot.flow_z) > 2.5,
    "lake": lambda spot: -3 < spot.shore < 0 and spot.water > 1 and spot.flow_x == 0,
    "open water": lambda spot: spot.shore < -25 and spot.water > 1,
}


@cache
def spots(place, count, generator=VALLEYS):
    """Some places of a kind, within 4 km of the origin."""
    between = Random(place).uniform
    everywhere = (
        generator.land.at(between(-4000, 4000), between(-4000, 4000), 0.5) for _ in range(2_000_000)
    )
    found = list(itertools.islice(filter(PLACES[place], everywhere), count))
    assert len(found) == count
    return found


@cache
def sites():
    return [VALLEYS.site(i, k, True) for i in range(-6, 6) for k in range(-6, 6)]


def column_at(level, spot):
    return level, int(spot.x * 50) >> level + 5, int(spot.z * 50) >> level + 5


def voxel(x, y, z):
    return int3((x * 50, y * 50, z * 50))


def generated(lo, hi, level=0):
    cells = np.zeros(np.subtract(hi, lo), np.uint8)
    for key, inside, outside in split_box(lo, hi, level):
        cells[outside] = VALLEYS.cells(key)[INTERIOR][inside]
    return cells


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


def on_the_land(land, x, z):
    """The spot that the bending of the rivers takes to a point among the straight reaches."""
    spot = land.at(x, z)
    for _ in range(200):
        east, north = x - spot.x - spot.bend_x, z - spot.z - spot.bend_z
        if abs(east) + abs(north) < 0.01:
            return spot
        spot = land.at(spot.x + 0.7 * east, spot.z + 0.7 * north)
    raise AssertionError("the bending folds the land over")


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, -(2**63)))]
)
def test_a_river_runs_unbroken_and_never_uphill_to_a_lake_or_the_sea(seed):
    land, falls = Valleys(seed).land, 0
    nodes = land.rivers_near(0, 0).reshape(-1, rivers.HASH + 1)
    reaches = {(node[rivers.AX], node[rivers.AZ]): node for node in nodes}
    near = nodes[(abs(nodes[:, [rivers.AX, rivers.AZ]]) < 2500).all(axis=1)]
    wet = near[near[:, rivers.A_WIDTH] > 0]
    for reach in wet[np.argsort(-wet[:, rivers.A_LEVEL])[[0, 7]]]:
        level = math.inf
        while reach[rivers.A_LEVEL] > 0 and reach[rivers.AX] != reach[rivers.BX]:
            a, b = reach[[rivers.AX, rivers.AZ]], reach[[rivers.BX, rivers.BZ]]
            for x, z in np.linspace(a, b, 100).tolist():
                spot = on_the_land(land, x, z)
                assert spot.is_wet and spot.height < spot.water <= level + 1e-9
                falls, level = falls + (spot.water < level - 0.3), spot.water
            reach = reaches[tuple(b)]
        assert level == 0 or reach[rivers.A_LAKE] > 0
    assert falls > 10


@pytest.mark.parametrize("level", [0, 1, 3, 5, 7, 9])
def test_water_never_stands_as_a_wall(level):
    """Beside it is ground, or more water, or the air over the next step down of a fall."""
    for spot in [*spots("bank", 12), *spots("fall", 6), *spots("lake", 3)]:
        _, x, z = column = column_at(level, spot)
        if (water := VALLEYS.water(*column)) is None:
            assert level > 0 or spot.shore > 0
            continue
        surface, ground = (np.floor(plane[0] + 0.5) for plane in (water, VALLEYS.relief(*column)))
        top, speed = np.maximum(surface, ground), np.hypot(*water[1:])
        for shift, axis in itertools.product((1, -1), (0, 1)):
            step = (surface - np.roll(top, shift, axis))[1:-1, 1:-1]
            beside_water = np.isfinite(np.roll(surface, shift, axis))[1:-1, 1:-1]
            assert (step[~beside_water] <= 0).all()
            assert step.max() <= 14 and (level > 1 or (step[speed[1:-1, 1:-1] < 0.56] <= 1).all())
        y = int(spot.height * 50) >> level + 5
        is_water = VALLEYS.cells((level, x, y, z)) == m.WATER
        heights = np.arange(y * CHUNK - 1, (y + 1) * CHUNK + 1)[:, None]
        assert not (is_water & (heights >= surface[:, None])).any()


def test_a_channel_dug_from_a_river_fills_to_its_level_and_the_river_stays(tmp_path):
    spot = next(spot for spot in spots("bank", 40) if spot.shore < -0.3 and spot.slope < 0.05)
    x, y, z = voxel(spot.x, spot.water + 0.01, spot.z)
    with World.create(tmp_path, seed=1, terrain="valleys") as world:
        box = (x - 90, y - 6, z - 90), (x + 90, y + 6, z + 90)
        before = world.extract(*box)["material"]
        world.physics = True
        world.fill(Box((x - 70, y - 8, z - 6), (x + 70, y + 60, z + 6)), "air")
        world.fill(Box((x - 6, y - 8, z - 70), (x + 6, y + 60, z + 70)), "air")
        assert world.simulate(120)
        after = world.extract(*box)["material"]
    assert (before[25:155, 3, 90] != m.WATER).any() or (before[90, 3, 25:155] != m.WATER).any()
    assert (after[25:155, 3, 90] == m.WATER).all() and (after[90, 3, 25:155] == m.WATER).all()
    assert (after[before == m.WATER] != 0).mean() > 0.97 and not (after[:, 8:] == m.WATER).any()


def each_column(levels, count=1):
    points = [spot for place in PLACES for spot in spots(place, count)]
    points += [site.chambers[0][0] for site in sites() if site.chambers][:count]
    points += {site.landmark[0]: site.landmark[1] for site in sites() if site.landmark}.values()
    return [column_at(level, point) for level in levels for point in points]


def chunks_of(level, x, z):
    """From well under the ground to over all that is on it."""
    low = int(VALLEYS.relief(level, x, z)[0].min() - (600 >> level)) // CHUNK - 1
    return [(level, x, y, z) for y in range(low, VALLEYS.ceiling(level, x, z) + 2)]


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
            and math.hypot(site.landmark[1].x - x / 50, site.landmark[1].z - z / 50) < 110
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


def trees_near(spot, width=16.0):
    square, near = (spot.x, spot.z, width), VALLEYS.land.rivers_near(spot.x, spot.z)
    placed = VALLEYS._place(7, square, near, VALLEYS._sites_in(square, 0)[1])
    return placed[:, [scatter.X, scatter.Y, scatter.Z]].tolist()


@pytest.mark.parametrize("count", [1, pytest.param(12, marks=pytest.mark.slow)])
def test_no_limb_comes_near_that_of_another_tree(count):
    for spot in [*spots("forest", count), *spots("highland", count)]:
        square, near = (spot.x, spot.z, 20.0), VALLEYS.land.rivers_near(spot.x, spot.z)
        limbs = []
        for tree in VALLEYS._place(7, square, near, np.zeros((0, 4))).copy():
            rows = VALLEYS._features[
                : VALLEYS._add_models(0, square, tree[None], near, UNMARKED, 0)
            ]
            rows = rows[np.isin(rows[:, MATERIAL], WOODS) & (rows[:, 5] > tree[scatter.Y] + 2)]
            limbs.append(np.linspace(rows[:, :4], rows[:, 4:8], 6).reshape(-1, 4))
        assert sum(len(balls) > 0 for balls in limbs) > 2
        for a, b in itertools.combinations(limbs, 2):
            apart = np.linalg.norm(a[:, None, :3] - b[:, :3], axis=-1)
            assert (apart > a[:, None, 3] + b[:, 3] + 0.05).all()


@pytest.mark.parametrize("count", [1, pytest.param(6, marks=pytest.mark.slow)])
def test_a_tree_in_a_thick_wood_falls_when_it_is_cut(tmp_path, count):
    with World.create(tmp_path, seed=1, terrain="valleys") as world:
        world.physics = True
        for spot in spots("forest", count):
            x, y, z = voxel(*trees_near(spot)[0])
            over_the_cut = (x - 50, y + 110, z - 50), (x + 50, y + 111, z + 50)
            before = world.extract(*over_the_cut)["material"]
            world.fill(Box((x - 50, y + 60, z - 50), (x + 50, y + 100, z + 50)), "air")
            world.simulate(1)
            trunk = np.isin(before, WOODS)
            assert trunk.any() and (world.extract(*over_the_cut)["material"] != before)[trunk].any()


def test_golden_hashes_of_every_model_region_landmark_and_cave():
    """Saved worlds regenerate their pristine chunks. Never change these: add a generator version."""

    def digest(arrays):
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]

    keys = (key for column in each_column((0, 2, 5, 8)) for key in chunks_of(*column))
    assert digest(models.models()) == "806b2e211b11f0dc"
    assert digest(site.features() for site in sites()) == "706d6fb2187c1dc2"
    assert digest(map(VALLEYS.cells, filter(VALLEYS.has_surface, keys))) == "203f99566905ec04"
