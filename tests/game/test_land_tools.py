"""The voxels that the terrain brushes and the planting tools change, in the real game."""

import numpy as np
import pytest

from engine.content.table import block_table
from engine.editing.modes import is_solid
from tests.support.builder import BRICK, GRASS, STONE, X, Y, Z, inside

DIRT, SAND, POPPY = (block_table()[name].id for name in ("dirt", "sand", "poppy"))
RADIUS = np.hypot(X, Z)[:, 0]


def heights(builder):
    return is_solid(builder.voxels()).sum(axis=1) - 70


def skin(builder):
    tops = heights(builder)[:, None] + 69
    return np.take_along_axis(builder.voxels(), tops, axis=1)[:, 0] & 0xFF


def dab(builder, name, size, *target, button="mouse3"):
    builder.take(name)
    assert not builder.type(size)
    builder.drag(button, target or (0, 0, 0))


@pytest.mark.parametrize(("button", "way"), [("mouse3", 1), ("mouse1", -1)])
def test_a_mound_or_a_hollow_has_soft_edges_and_grass_over_soil(builder, button, way):
    before = builder.voxels()
    dab(builder, "Raise, lower", "300 x 60", button=button)
    ground = way * heights(builder)
    assert ground.max() == pytest.approx(30, abs=1) and not ground[RADIUS > 76].any()
    assert abs(np.diff(ground, axis=0)).max() == 1 and ground[RADIUS > 68].max() <= 2
    assert (skin(builder) == GRASS).all() and builder.voxels()[
        80, 70 + 30 * way - 7, 80
    ] & 0xFF == DIRT
    builder.press("ctrl+z")
    assert np.array_equal(builder.voxels(), before)


def test_a_held_brush_builds_up_as_one_step(builder):
    builder.take("Raise, lower").type_size([120])
    builder.point(0, 0, 0)
    builder.game.keyboard.press("mouse3")
    for _ in range(7):
        builder.settle()
        builder.now += 0.1
    builder.game.keyboard.release("mouse3")
    builder.settle()
    assert heights(builder).max() == pytest.approx(30, abs=1)
    builder.press("ctrl+z")
    assert not heights(builder).any()


def test_a_brush_reaches_beyond_100_m(builder):
    builder.take("Raise, lower").type_size([400, 50])
    builder.point(0, 0, 0, eye=(0, 2500, -5500))
    builder.press("mouse3")
    assert heights(builder).max() == pytest.approx(50, abs=3)


def test_a_plot_that_is_levelled_into_a_slope_is_flat_and_green(builder):
    dab(builder, "Raise, lower", "6 x 1.4 m", 0, 0, 70)
    level = int(heights(builder)[80, 80])
    dab(builder, "Flatten", "2 m", 0, level, 0)
    ground = heights(builder)
    assert np.ptp(ground[RADIUS < 25]) == 0 and ground[80, 80] == pytest.approx(level, abs=2)
    assert (skin(builder) == GRASS).all()


def test_a_slope_is_an_even_grade_between_two_points(builder):
    builder.fill((40, 0, -80), (200, 30, 80), GRASS)
    dab(builder, "Slope", "80", -60, 0, 0)
    builder.drag("mouse3", (60, 30, 0))
    assert heights(builder)[20:140, 65:95] == pytest.approx(
        np.tile(np.arange(120)[:, None] / 4, 30), abs=1.5
    )


def bumpiness(ground):
    """The height of all the steps between neighbouring columns. A level plateau adds little."""
    return sum(abs(np.diff(ground, axis=axis)).sum() for axis in (0, 1))


@pytest.mark.parametrize("seed", range(4))
def test_roughening_makes_bumps_and_smoothing_takes_them_away(builder, seed):
    builder.context.random.seed(seed)
    dab(builder, "Roughen", "3 m")
    rough = heights(builder)
    assert np.ptp(rough) >= 3 and not rough[RADIUS > 77].any() and (skin(builder) == GRASS).all()
    dab(builder, "Smooth", "8 m")
    smooth = heights(builder)
    assert bumpiness(smooth) < bumpiness(rough) / 4 and smooth.std() < rough.std() / 2


def test_builds_are_left_alone_and_only_the_ground_is_painted(builder):
    builder.fill((20, 0, -9), (30, 20, 9), STONE)
    builder.context.hotbar[1] = "sand"
    build = inside((20, -5, -9), (30, 60, 9))
    before = builder.voxels()[build]
    dab(builder, "Paint ground", "3 m")
    painted = skin(builder) == SAND
    assert painted[(RADIUS < 40) & (X[:, 0] < 20)].all() and not painted[RADIUS > 76].any()
    assert heights(builder).sum() == 10 * 20 * 18
    dab(builder, "Raise, lower", "300 x 60")
    assert heights(builder)[70, 80] > 15 and np.array_equal(builder.voxels()[build], before)


def test_a_path_is_laid_through_its_points(builder):
    points = (-60, 0, -50), (0, 0, 30), (60, 0, -50)
    dab(builder, "Path", "40", *points[0], button="mouse1")
    builder.drag("mouse1", points[1])
    assert (skin(builder) == GRASS).all()
    builder.drag("mouse3", points[2])
    paved = skin(builder) == BRICK
    assert all(paved[80 + x, 80 + z] for x, _, z in points) and paved[20:140].any(axis=1).all()
    assert not paved[80, :85].any() and not heights(builder).any()


@pytest.mark.parametrize(
    ("name", "material"), [("Trees", "bark"), ("Bushes", "leaves"), ("Boulders", "stone")]
)
def test_each_plant_is_different_and_is_one_step(builder, name, material):
    builder.take(name)
    builder.press("r")
    grown = []
    for _ in range(2):
        builder.drag("mouse3", (0, 0, 0))
        grown.append(builder.voxels() * (Y >= 0) & 0xFF)
        builder.press("ctrl+z")
    assert all(block_table()[material].id in each for each in grown)
    assert not np.array_equal(*grown) and not heights(builder).any()


def test_flowers_are_scattered_on_the_ground(builder):
    builder.take("Flowers")
    builder.press("r")
    builder.type("2 m")
    sown = builder.changed(lambda: builder.drag("mouse3", (0, 0, 0)))
    assert set(builder.voxels()[sown] & 0xFF) == {POPPY} and sown[:, 70].sum() > 50
    assert np.array_equal(sown.any(axis=1), sown[:, 70]) and not sown[:, 70][RADIUS > 51].any()


@pytest.mark.parametrize(
    ("name", "size", "why"),
    [
        ("Flatten", "33 m", "from 20 cm to 32 m"),
        ("Smooth", "18", "from 20 cm to 32 m"),
        ("Raise, lower", "20 x 17 m", "at most 16 m"),
        ("Trees", "40 m", "up to 32 m"),
    ],
)
def test_a_size_past_the_limits_is_refused_by_name(builder, name, size, why):
    tool = builder.take(name)
    before = tool.size_text()
    assert why in builder.type(size) and tool.size_text() == before
