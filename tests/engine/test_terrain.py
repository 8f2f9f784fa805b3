import hashlib
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from opensimplex import OpenSimplex

from engine import World
from engine.content.table import block_table
from engine.core.coords import OCTANTS
from engine.editing.modes import is_solid
from engine.terrain import materials
from engine.terrain.hills_v1.features import AX, AZ, BX, BZ
from engine.terrain.hills_v1.hills import Hills
from engine.terrain.noise import permutation, simplex
from engine.terrain.registry import GENERATORS
from engine.terrain.valleys_v1 import models
from tests.support.valleys import (
    VALLEYS,
    chunks_of,
    each_column,
    sites,
)

HILLS = Hills(1)
places = st.tuples(
    st.integers(0, 12), st.integers(-200_000, 200_000), st.integers(-200_000, 200_000)
)


def surface_chunks(generator, level, x, z):
    i, k = x >> level + 5, z >> level + 5
    top = generator.ceiling(level, i, k)
    return [key for y in range(top - 200, top) if generator.has_surface(key := (level, i, y, k))]


def digest(generator):
    spots = (
        (0, 0),
        (80_500, -70_000),
        (84_000, -69_000),
        (-49_999_000, 49_999_000),
        (35_000, -40_000),
    )
    keys = [
        key
        for level in range(14)
        for spot in spots
        for key in surface_chunks(generator, level, *spot)
    ]
    chunks = (generator.cells(key).astype("<u2").tobytes() for key in [*keys, (0, 0, -900, 0)])
    return hashlib.sha256(b"".join(chunks)).hexdigest()[:16]


# Saved worlds regenerate their pristine chunks. Never change a hash: add a generator version.
@pytest.mark.parametrize(
    ("name", "version", "seed", "golden"),
    [
        ("hills", 1, 1, "c5e73f0841398edb"),
        ("hills", 1, -(2**63), "ebf1f2323abd2455"),
        ("valleys", 1, 1, "2f45056d586b8f40"),
        ("valleys", 1, -(2**63), "c1f9a4e74f61dc68"),
        ("flat", 1, 0, "f12a972f871e9800"),
    ],
)
def test_golden_hashes(name, version, seed, golden):
    assert (GENERATORS[name].version, digest(GENERATORS[name](seed))) == (version, golden)


def test_golden_hashes_of_valleys_for_every_model_region_landmark_and_cave():
    def hashed(arrays):
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]

    keys = (key for column in each_column((0, 2, 5, 8)) for key in chunks_of(*column))
    assert hashed(models.models()) == "806b2e211b11f0dc"
    assert hashed(site.features() for site in sites()) == "706d6fb2187c1dc2"
    assert hashed(map(VALLEYS.cells, filter(VALLEYS.has_surface, keys))) == "203f99566905ec04"


@given(st.integers(-(2**63), 2**63 - 1), st.floats(-1e4, 1e4), st.floats(-1e4, 1e4))
def test_private_noise_matches_the_public_api(seed, x, z):
    assert simplex(x, z, permutation(seed)) == OpenSimplex(seed).noise2(x, z)


def test_material_numbers_match_the_table():
    numbers = {name.lower(): value for name, value in vars(materials).items() if name.isupper()}
    assert numbers == {name: block_table()[name].id for name in numbers}


@given(places)
def test_padding_is_the_neighbours_own_cells(place):
    for level, *position in surface_chunks(HILLS, *place)[-6:]:
        for axis in range(3):
            here = HILLS.cells((level, *position))
            there = Hills.cells(
                HILLS, (level, *(n + (axis == each) for each, n in enumerate(position)))
            )
            assert np.array_equal(here.take((32, 33), axis), there.take((0, 1), axis))


@given(places)
def test_no_level_hides_a_surface_of_the_next_finer_one(place):
    for level, x, y, z in surface_chunks(HILLS, *place):
        kinds = np.unique(np.sign(HILLS.cells((level, x, y, z))[1:-1, 1:-1, 1:-1]))
        assert len(kinds) == 1 or HILLS.has_surface((level + 1, x >> 1, y >> 1, z >> 1))
    level, x, y, z = surface_chunks(HILLS, place[0] + 1, *place[1:])[-1]
    assert not any(
        HILLS.cells((level - 1, 2 * x + i, 2 * y + 2 + j, 2 * z + k))[1:-1, 1:-1, 1:-1].any()
        for i, j, k in OCTANTS
    )


@given(places)
def test_levels_agree_on_the_ground(place):
    level, x, z = place
    fine = HILLS.relief(level, (x >> level + 6) * 2, (z >> level + 6) * 2)[0, 1:-1, 1:-1]
    coarse = HILLS.relief(level + 1, x >> level + 6, z >> level + 6)[0, 1:17, 1:17]
    assert np.abs(fine.reshape(16, 2, 16, 2).mean(axis=(1, 3)) / 2 - coarse).mean() < 1


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_spawn_is_dry_level_and_near_every_kind_of_land(seed, tmp_path):
    hills = Hills(seed)
    (x, y, z), _ = hills.spawn()
    with World.create(tmp_path, seed=seed) as world:
        heights = [
            world.surface(x + i, z + k) for i, k in itertools.product((-100, 0, 100), repeat=2)
        ]
        room = world.extract((x - 12, y, z - 12), (x + 12, y + 88, z + 12)).view("<u4")
    assert min(heights) > 0 and np.ptp(heights) < 70 and not is_solid(room).any()
    spots = itertools.product(
        range(x - 200_000, x + 200_000, 33_000), range(z - 200_000, z + 200_000, 33_000)
    )
    seen = {
        look
        for spot in spots
        for key in surface_chunks(hills, 9, *spot)
        for look in np.unique(hills.cells(key))
    }
    wanted = ("grass", "sand", "water", "stone", "snow", "leaves", "needles")
    assert seen >= {block_table()[name].id for name in wanted}


def test_a_cave_is_open_from_its_mouth_to_its_end(tmp_path):
    cave = next(cave for i in range(40) if len(cave := HILLS.caves.in_square(i, 0)) == 12)
    with World.create(tmp_path, seed=1) as world:
        for start, end in zip(cave[:, AX : AZ + 1] * 50, cave[:, BX : BZ + 1] * 50, strict=True):
            for point in np.linspace(start, end, 4).astype(int):
                assert not is_solid(
                    world.extract(point - (12, 38, 12), point + np.array((12, 50, 12))).view("<u4")
                ).any()
        assert world.surface(point[0], point[2]) > point[1] + 150
