"""The benchmark runs, scaled down. What it measures here is never compared with a target."""

import json
import math
import shutil
import sys

import pytest

from engine import Box, World
from game.bench import route
from game.bench.checkout import THIS_CHECKOUT, Checkout, find_checkout
from game.bench.figures import Figure, compared, print_table
from game.bench.flooding import seconds_to_level
from game.bench.forest import find_forest
from game.bench.options import Options
from game.bench.processes import in_window
from game.bench.run import run
from game.bench.turns import medians_by_turns
from game.errors import GameError
from tests.conftest import needs


def targets_of(part, against=None):
    """Runs a part, checks that it measured every figure, and returns each figure's target."""
    figures = run([part], None, lambda *_: None, against, scale=0.02)
    for figure in figures:
        assert figure.value is not None and 0 <= figure.value < math.inf, figure
        assert list(json.loads(json.dumps(figure.as_json()))) == [
            "name",
            "value",
            "unit",
            "target",
            "met",
        ]
    return {figure.name: figure.target for figure in figures}


def against_another(name, target):
    return {
        name: None,
        f"{name}, in the other checkout": None,
        f"{name}, over the other checkout": target,
    }


@pytest.fixture
def no_screen(monkeypatch):
    needs("Linux and Xvfb", sys.platform == "linux" and shutil.which("Xvfb"))
    monkeypatch.delenv("DISPLAY", raising=False)


@pytest.fixture
def other_checkout(tmp_path):
    """The least that passes for a checkout."""
    for name, text in {
        "main.py": "",
        "engine/__init__.py": "World = 'the other'",
        "game/__init__.py": "",
        "game/cli.py": "main = None",
    }.items():
        (path := tmp_path / "other" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "other"


@pytest.mark.parametrize(
    ("value", "limit", "met"),
    [
        (2, {"at_most": 2}, True),
        (2.01, {"at_most": 2}, False),
        (95, {"at_least": 95}, True),
        (94.9, {"at_least": 95}, False),
        (math.nan, {"at_most": 2}, False),
        (None, {"at_most": 2}, False),
        (None, {"at_least": 2}, False),
        (None, {}, None),
        (1, {}, None),
    ],
)
def test_a_target_is_met_only_by_a_measured_value_within_it(value, limit, met, capsys):
    figure = Figure("Row", value, "x", **limit)
    print_table([figure])
    table = capsys.readouterr().out
    assert figure.as_json()["met"] is met
    assert ("MISSED" in table, "not measured" in table) == (met is False, value is None)


@pytest.mark.parametrize(
    ("ours", "theirs", "over", "met"),
    [(1, 10, 0.1, True), (10, 1, 10, False), (1, None, None, False), (None, 1, None, False)],
)
def test_the_target_is_on_our_value_over_the_other_checkouts(ours, theirs, over, met):
    other, ratio = compared(Figure("Row", ours, "s"), theirs, at_most=0.2)
    assert (other.value, other.met, ratio.value, ratio.met) == (theirs, None, over, met)


def test_subjects_take_turns_and_each_gets_its_own_median():
    order, values = [], iter([1, 10, 9, 30, 2, 20])

    def measure(subject):
        order.append(subject)
        return {"s": next(values)}

    assert medians_by_turns(measure, "ab", 3) == [{"s": 2}, {"s": 20}]
    assert "".join(order) == "ababab"


def test_a_folder_that_is_not_a_checkout_is_refused(smidgen, tmp_path):
    refused = smidgen("bench", "--against", tmp_path)
    assert refused.returncode == 1
    assert f"{tmp_path} is not a checkout of Smidgen" in refused.stderr


def test_another_checkout_runs_its_own_engine_and_is_left_unchanged(other_checkout):
    before = set(other_checkout.rglob("*"))
    assert find_checkout(other_checkout).output("print(engine.World)") == "the other\n"
    assert set(other_checkout.rglob("*")) == before


def test_our_engine_never_stands_in_for_another_checkouts(other_checkout, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(THIS_CHECKOUT.root))
    shutil.rmtree(other_checkout / "engine")
    with pytest.raises(GameError, match="engine was imported from"):
        Checkout(other_checkout).output("")


def test_something_in_the_way_of_a_flight_is_noticed(home):
    course = route.LONG_MEADOWS
    with World.create(home / "w", seed=route.SEED) as world:
        route.check_clear(world, course, 4)
        x, z = (round(50 * metres) for metres in course.at(3))
        y = world.surface(x, z) + 150
        world.fill(Box((x - 10, y, z - 10), (x + 10, y + 1, z + 10)), "leaves")
        with pytest.raises(GameError, match="course is blocked"):
            route.check_clear(world, course, 4)


def test_the_forest_is_the_nearest_place_that_leaves_cover(world):
    world.fill(Box((-200, 200, -200), (200, 201, 200)), "leaves")  # a lone tree
    assert find_forest(world, (0, 0, 0), 2) is None
    for x in (-8000, 4000):
        world.fill(Box((x - 400, 200, -400), (x + 400, 201, 50)), "leaves")
    assert find_forest(world, (0, 0, 0), 2) == (4000, 0, 150)


def test_water_that_rests_without_spreading_never_counts_as_level(world):
    world.fill(Box((-1, 0, -1), (21, 30, 21)), "stone")
    world.fill(basin := Box((0, 0, 0), (20, 30, 20)), "air")
    world.fill(heap := Box((0, 0, 0), (10, 20, 10)), "water")
    world.physics = True
    assert seconds_to_level(world, basin, 5) is None
    world.fill(heap, "air")
    world.fill(heap, "water")
    assert seconds_to_level(world, basin, 5) > 0.1


def test_a_part_that_times_out_is_a_miss_and_the_others_are_kept(monkeypatch):
    def measure(name, options):
        if name.startswith("walking"):
            raise TimeoutError("too slow")
        return [Figure(name, 1, "s", at_most=2)]

    monkeypatch.setattr("game.bench.run.apart", measure)
    figures = run(["kernels", "walking", "clicking"], None, lambda *_: None)
    assert [figure.met for figure in figures] == [True, False, True]
    assert "walking: too slow" in figures[1].name


def test_editing_through_the_api_against_a_checkout():
    assert targets_of("api-editing", find_checkout(THIS_CHECKOUT.root)) == {
        **against_another("2,000 fills of one voxel, each", "<= 0.2"),
        **against_another("50 cm digs, each", "<= 0.4"),
        **against_another("A 10 m cube", "<= 0.2"),
        **against_another("Undoing a 10 m cube", "<= 0.2"),
        **against_another("A 50 x 0.4 x 50 m slab", "<= 0.3"),
    }


@pytest.mark.slow
def test_flying_offscreen(opengl):
    assert targets_of("flying")["Frames of that flight with ground missing"] == "<= 0"


@pytest.mark.slow
def test_ticks_are_timed(no_screen, tmp_path):
    tick_ms, frames = in_window("falling.ticks_and_frames", Options(tmp_path, scale=0.02), "pieces")
    assert 0 < tick_ms < math.inf and 0 < frames < math.inf


@pytest.mark.parametrize("part", ["burning", "flooding"])
@pytest.mark.slow
def test_a_fire_and_a_flood_are_timed(no_screen, tmp_path, part):
    tick_ms, frames = in_window(f"{part}.ticks_and_frames", Options(tmp_path, scale=0.02))
    assert 0 < tick_ms < math.inf and 0 < frames < math.inf


@pytest.mark.slow
def test_every_preset(opengl):
    assert len(targets_of("presets")) == 8


@pytest.mark.slow
def test_every_pass(opengl):
    names = {name.removeprefix("Pass at high: ") for name in targets_of("passes")}
    assert names >= {"sun shadows 4", "opaque", "occlusion", "blended", "antialias", "bloom"}


@pytest.mark.slow
def test_a_live_world(opengl):
    assert list(targets_of("live").values()) == [None, None]


@pytest.mark.slow
def test_walking(no_screen):
    assert targets_of("walking") == {
        "Frame time running through woods, median": None,
        "Frame time running through woods, p99 over median": "<= 1.5",
        "Frame time digging while walking, median": None,
        "Frame time digging while walking, p99 over median": "<= 1.5",
    }


@pytest.mark.slow
def test_models():
    assert list(targets_of("models").values()) == ["<= 10", "<= 1000", "<= 12"] * 2


@pytest.mark.slow
def test_town(no_screen):
    assert list(targets_of("town").values()) == ["<= 1.3"] * 3


@pytest.mark.slow
def test_clicking(no_screen):
    assert targets_of("clicking") == {"Click to changed pixels, p95": "<= 3"}


@pytest.mark.slow
def test_low_flight(no_screen):
    assert targets_of("low-flight") == {
        name: target
        for ground in ("flat ground", "hills")
        for name, target in (
            (f"Distance flown at 100 m/s over {ground}", ">= 95"),
            (f"Off course at 100 m/s over {ground}", "<= 1"),
            (f"Distance flown at 20 m/s over {ground}, cores busy", ">= 90"),
            (f"Off course at 20 m/s over {ground}, cores busy", None),
        )
    }


@pytest.mark.slow
def test_frame_time_alone_has_no_target(no_screen):
    assert targets_of("frame-time") == {"Frame time at high on software OpenGL": None}
