"""The land from above: what the map, the backdrop and the surroundings make of a world."""

from contextlib import closing, contextmanager

import numpy as np
import pytest

from engine import Box, World
from engine.core.coords import TOP_LEVEL
from engine.jobs.overview_jobs import BackdropJob, MapJob, OverviewJobs, SurroundingsJob
from engine.overview.map_painting import (
    BUILD_MARK,
    CAVE_MARK,
    DIG_MARK,
    LANDMARK_MARK,
    NOTHING,
    paint_tile,
)
from engine.overview.map_view import MapView
from engine.overview.surroundings import surroundings
from engine.overview.top_view import Edits, TopView, top_view
from engine.state.world_state import WorldState
from engine.terrain.registry import GENERATORS, make_generator, new_terrain
from tests.support.valleys import VALLEYS, sites


@contextmanager
def jobs_on(world):
    world.close()
    with closing(WorldState(world._state.folder, read_only=True)) as state:
        jobs = OverviewJobs(state.generator, state.database, pytest.fail)
        jobs.paint = lambda *tile: jobs.run(MapJob(tile=tile, palette_rgb=state.palette.rgb)).pixels
        yield jobs


def has(pixels, color):
    return (pixels == color).all(axis=-1)


def test_one_buried_voxel_is_marked_at_every_level_and_a_dig_differently(world):
    world.fill(Box((3, -900, 3), (4, -899, 4)), "brick")
    world.fill(Box((600, -10, 600), (620, 0, 620)), "air")
    with jobs_on(world) as jobs:
        for level in range(1, TOP_LEVEL + 1):
            rows, columns = has(jobs.paint(level, 0, 0), BUILD_MARK).nonzero()
            assert len(rows) >= 4 and rows.min() > 120 and columns.max() < 6, level
        assert has(jobs.paint(8, -1, -1)[:3, -3:], BUILD_MARK).any()  # across the tiles' corner
        assert has(jobs.paint(3, 0, 0)[48:56, 72:80], DIG_MARK).any()


def test_the_map_shows_the_top_of_a_build_and_darker_water_where_it_is_deeper(world):
    world.fill(Box((8, 300, 8), (40, 307, 40)), "#0000ff")
    world.fill(Box((8, 307, 8), (40, 308, 40)), "#ff0000")
    world.fill(Box((48, -8, 8), (80, 0, 40)), "water")
    world.fill(Box((88, -200, 8), (120, 0, 40)), "water")
    with jobs_on(world) as jobs:
        for level in (0, 2):
            row = jobs.paint(level, 0, 0)[127 - (24 >> level)].astype(int)
            roof, shallow, deep = (row[x >> level] for x in (24, 64, 104))
            assert roof.tolist() == [255, 0, 0]
            assert deep[2] > deep[0] + 60 and deep.sum() < shallow.sum() - 15


@pytest.mark.parametrize("terrain", GENERATORS)
def test_every_terrain_has_a_map_a_backdrop_and_surroundings(terrain, tmp_path):
    with jobs_on(World.create(tmp_path / "w", seed=1, terrain=terrain)) as jobs:
        land = terrain != "empty"
        assert (has(jobs.paint(10, 0, 0), NOTHING) != land).all()
        vertices = jobs.run(BackdropJob(middle=(0, 0), view=12_800)).vertices
        assert (vertices["place"][..., 3] == land).all()
        assert np.isfinite(vertices.view("f4")).all()
        around = jobs.run(SurroundingsJob(eye=(0, 80, 0))).surroundings
        assert np.isfinite(around[:8]).all() and (land or not len(around.flocks))


def test_the_sea_is_where_the_ground_is_below_it_even_in_coarse_cells():
    view = top_view(make_generator(new_terrain(1, "hills")), 12, 0, 0, Edits())
    assert 0 < (sea := view.ground < 0).sum() < sea.size
    assert np.allclose(view.depths[sea], -view.ground[sea])


def test_zooming_keeps_the_place_under_the_pointer_and_panning_stays_in_the_world():
    view = MapView((1000, -500), 8, (400, 300))
    assert view.place_at(300, 50) == (1800, 300) == view.zoomed(2, (300, 50)).place_at(300, 50)
    assert view.panned(1e9, 1e9).middle == (50e6, -50e6)
    assert view.scale_bar(150) == (125, "20 m")


def test_life_follows_what_is_built_around_the_player(world):
    world.fill(Box((4000, 0, -500), (5000, 64, 500)), "leaves")
    world.fill(Box((-6850, 0, -950), (-4950, 1, 950)), "stone")
    with jobs_on(world) as jobs:
        meadow, stepped, wood, yard, cave, sky = (
            jobs.run(SurroundingsJob(eye=eye)).surroundings
            for eye in (
                *((0, 80, 0), (100, 80, 0), (4500, 80, 0)),
                *((-5900, 100, 0), (0, -500, 0), (0, 5000, 0)),
            )
        )
    assert meadow.woods == 0 < 0.2 < wood.woods and meadow.greenery > yard.greenery + 0.3
    assert len(meadow.fireflies) > 20 and len(yard.fireflies) == 0
    assert set(map(tuple, meadow.fireflies[:10])) < set(map(tuple, stepped.fireflies))
    assert (cave.buried_m, meadow.buried_m, sky.greenery, round(sky.height_m)) == (10, 0, 0, 100)


def test_water_is_heard_by_its_kind_and_its_distance():
    def heard(east, upstream=5.0, downstream=5.0, current=1.0):
        """A channel runs north, so many cells east of the player."""
        view = TopView(
            np.full((96, 96), 3, np.uint16), *np.zeros((6, 96, 96)), np.zeros((96, 96), bool)
        )
        channel = np.s_[32 + east : 35 + east]
        view.water[:], view.heights[:] = -np.inf, upstream
        view.water[channel] = np.where(np.arange(96) < 32, upstream, downstream)
        view.heights[channel], view.currents[channel] = view.water[channel] - 1, current
        return surroundings(view, (0, 64 * upstream + 80, 0), True, np.zeros((0, 4)))

    brook, fall, shore = heard(2), heard(2, downstream=2), heard(2, 0, 0, current=0)
    assert brook.stream > 2 * heard(15).stream > heard(40).stream == 0
    assert brook.fall == brook.surf == shore.stream == heard(2, current=0).surf == 0
    assert fall.fall > 0.4 and shore.surf > 0.4


def test_the_map_marks_landmarks_and_caves_until_it_is_too_wide():
    site = next(site for site in sites() if site.landmark and site.entrance)

    def color_at(point, level):
        (x, i), (z, k) = (divmod(int(n * 50) >> level, 128) for n in (point.x, point.z))
        return tuple(paint_tile(VALLEYS, (level, x, z), Edits(), np.zeros((1, 3)))[127 - k, i])

    assert color_at(site.landmark[1], 6) == LANDMARK_MARK != color_at(site.landmark[1], 9)
    assert color_at(site.entrance, 6) == CAVE_MARK != color_at(site.entrance, 9)
