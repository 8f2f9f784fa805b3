import inspect
import itertools
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine import Box, Sphere, World, WorldError
from engine.content.table import block_table
from engine.state import history
from engine.storage.folder import describe
from tests.support.window import ROOT

STONE, BRICK = block_table()["stone"].id, block_table()["brick"].id
LO, HI = (-48, -48, -48), (48, 48, 48)
points = st.tuples(*[st.integers(-34, 20)] * 3)
shapes = st.builds(Sphere, points, st.floats(0, 13)) | st.builds(
    lambda lo, size: Box(lo, np.add(lo, size)), points, st.tuples(*[st.integers(0, 27)] * 3)
)
edits = st.lists(
    st.tuples(shapes, st.sampled_from(["air", "stone", "glass", "tuft", "#123456"])),
    min_size=1,
    max_size=5,
)


def test_the_public_names():
    assert engine.__all__ == ["Box", "Sphere", "World", "WorldError"]
    methods = {
        name: list(inspect.signature(getattr(World, name)).parameters)
        for name in dir(World)
        if name[0] != "_" and name != "physics"
    }
    assert {name: " ".join(p for p in given if p != "self") for name, given in methods.items()} == {
        "create": "path seed terrain", "open": "path", "close": "", "flush": "", "undo": "", "redo": "", "save_copy": "path", "simulate": "seconds",
        "surface": "x z", "fill": "shape material", "stamp": "lo mask material", "colors": "voxels",
        "extract": "lo hi level", "infuse": "lo voxels", "import_vox": "path lo scale", "export": "path lo hi",
        "ignite": "point", "import_model": "path lo scale height up",
    }  # fmt: skip
    assert [list(inspect.signature(shape).parameters) for shape in (Box, Sphere)] == [
        ["lo", "hi"],
        ["center", "radius"],
    ]


def test_a_plain_script_needs_no_guard_no_window_and_no_close(tmp_path):
    script = f"import sys; from engine import *; w = World.create({str(tmp_path)!r}, terrain='empty'); w.fill(Box((0, 0, 0), (1, 7, 1)), 'stone'); assert not {{'ursina', 'panda3d'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
    with World.open(tmp_path) as world:
        assert (world.surface(0, 0), world.surface(1, 0)) == (7, 0)


def test_all_four_bytes_survive_copying_undoing_and_saving(world, home):
    voxels = world.extract((0, 0, 0), (40, 33, 35))
    random = np.random.default_rng(0)
    for field in ("state", "temperature", "stress"):
        voxels[field] = random.integers(0, 256, voxels.shape)
    voxels["material"] = random.choice([0, STONE, BRICK], voxels.shape)
    world.infuse((-17, -5, 1000), voxels[::-1])
    world.fill(Box((-17, -5, 1000), (0, 9, 1009)), "air")
    world.close()
    with World.open(home / "w") as again:
        assert again.undo()
        assert np.array_equal(again.extract((-17, -5, 1000), (23, 28, 1035)), voxels[::-1])


@given(edits)
def test_fills_match_a_model_and_undo_and_redo_exactly(tmp_path_factory, edits):
    def state():
        return [
            world.extract(np.array(LO) >> level, np.array(HI) >> level, level).tobytes()
            for level in (0, 1, 3)
        ]

    with World.create(folder := tmp_path_factory.mktemp("w"), terrain="flat") as world:
        model = world.colors(world.extract(LO, HI))
        states = [state()]
        cells = np.indices((96, 96, 96)).transpose(1, 2, 3, 0) - 48
        for shape, material in edits:
            world.fill(shape, material)
            if isinstance(shape, Box):
                inside = ((cells >= shape.lo) & (cells < shape.hi)).all(axis=-1)
            else:
                inside = ((cells - shape.center) ** 2).sum(axis=-1) <= shape.radius**2
            model[inside] = (
                (0x12, 0x34, 0x56)
                if material[0] == "#"
                else block_table().colors[block_table()[material].id]
            )
            states += [state()] * (state() != states[-1])
        assert np.array_equal(world.colors(world.extract(LO, HI)), model)
    with World.open(folder) as world:
        for expected in reversed(states[:-1]):
            assert world.undo() and state() == expected
        world.flush()
        assert not world.undo() and describe(folder)["edited_chunks"] == 0
        for expected in states[1:]:
            assert world.redo() and state() == expected
        assert not world.redo()


def test_a_new_edit_ends_what_could_be_redone(world):
    world.fill(Box((0, 0, 0), (1, 1, 1)), "stone")
    world.undo()
    world.fill(Box((0, 0, 0), (1, 2, 1)), "brick")
    assert not world.redo() and world.undo() and not world.undo()


def test_history_holds_a_thousand_strokes_and_keeps_to_its_cap(world, monkeypatch):
    for n in range(1001):
        world.fill(Box((n, 40, 0), (n + 1, 41, 1)), "stone")
    assert sum(iter(world.undo, False)) == 1001
    monkeypatch.setattr(history, "MOST_BYTES", 2000)
    for n in range(100):
        world.fill(Box((0, n, 0), (1, n + 1, 1)), "brick")
    assert 5 < sum(iter(world.undo, False)) < 100


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("terrain", ["flat", "hills"])
def test_a_one_voxel_wall_is_unbroken_at_every_level(tmp_path, axis, terrain):
    with World.create(tmp_path, seed=1, terrain=terrain) as world:
        lo, size = np.array((-256, 8192, 512)), np.full(3, 256)
        lo[axis], size[axis] = lo[axis] + 37, 1
        world.fill(Box(lo, lo + size), "brick")
        for level in range(9):
            assert (
                world.extract(lo >> level, (lo + size - 1 >> level) + 1, level)["material"] == BRICK
            ).all()


def test_specks_do_not_grow_and_untouched_ground_stays_as_generated(tmp_path):
    with World.create(tmp_path, seed=1) as world:
        y = world.surface(5, 5)
        around = [
            (np.array((0, y >> level, 0)) - 6, np.array((0, y >> level, 0)) + 6, level)
            for level in range(4, 14)
        ]
        before = [world.extract(*box) for box in around]
        world.fill(Box((3, y, 3), (8, y + 4, 8)), "#ffffff")
        world.fill(Box((20, y - 12, 20), (23, y + 9, 23)), "air")
        assert all(
            np.array_equal(world.extract(*box), old)
            for box, old in zip(around, before, strict=True)
        )


def test_a_tunnel_and_a_window_stay_open_from_afar(world):
    world.fill(Box((0, -200, 0), (50, -100, 300)), "air")
    world.fill(Box((0, 0, 0), (200, 125, 10)), "brick")
    world.fill(Box((70, 45, 0), (120, 100, 10)), "air")
    assert not world.extract((0, -12, 0), (3, -7, 18), 4)["material"].any()
    wall = world.extract((0, 0, 0), (12, 7, 1), 4)["material"][..., 0]
    assert not wall[5:7, 3:6].any() and wall[:4].all() and wall[8:].all()


def test_custom_colors_are_exact_until_the_table_is_full(world, home):
    palette = world._state.palette
    for n in range(16_384 - 1):
        palette.look(f"#{n * 1000:06x}")
    for x, material in enumerate(["#FEDCBA", "#010203:glass", "#040506:glowing"]):
        world.fill(Box((x, 0, 0), (x + 1, 1, 1)), material)
    with pytest.warns(UserWarning, match="nearest"):
        world.fill(Box((3, 0, 0), (4, 1, 1)), "#fedcbb")
    world.close()
    with World.open(home / "w") as again:
        colors = again.colors(again.extract((0, 0, 0), (5, 1, 1))).reshape(5, 3)
    assert colors.tolist() == [[254, 220, 186], [1, 2, 3], [4, 5, 6], [254, 220, 186], [0, 0, 0]]


def test_stamp_fills_only_where_the_mask_is_true(world):
    mask = np.random.default_rng(1).random((40, 9, 5)) < 0.3
    before = world.extract((-7, -4, 30), (33, 5, 35))["material"]
    world.stamp((-7, -4, 30), mask, "brick")
    assert np.array_equal(
        world.extract((-7, -4, 30), (33, 5, 35))["material"], np.where(mask, BRICK, before)
    )


EDGE, TOP = 50_000_000, 500_000
ONE = Box((0, 0, 0), (1, 1, 1))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda w: w.fill(ONE, "stoen"), ValueError, "did you mean 'stone'"),
        (lambda w: w.fill(ONE, "#12345"), ValueError, "not a color"),
        (lambda w: w.fill(ONE, 3), TypeError, "material"),
        (lambda w: w.fill((0, 0, 0), "stone"), TypeError, "Box or a Sphere"),
        (lambda w: Box((0, 0, 0), (1.5, 1, 1)), TypeError, "whole number"),
        (lambda w: Box((0, 0), (1, 1)), ValueError, "three numbers"),
        (lambda w: Box((5, 0, 0), (1, 1, 1)), ValueError, "below"),
        (lambda w: Sphere((0, 0, 0), -1), ValueError, "negative"),
        (lambda w: Sphere((0, 0, 0), float("nan")), ValueError, "finite"),
        (lambda w: w.fill(Box((0, 0, 0), (1024, 1024, 1025)), "stone"), ValueError, r"2\^30"),
        (lambda w: w.fill(Box((EDGE, 0, 0), (EDGE + 1, 1, 1)), "stone"), ValueError, "1,000 km"),
        (lambda w: w.fill(Box((0, -TOP - 1, 0), (1, -TOP, 1)), "air"), ValueError, "10 km"),
        (lambda w: w.surface(-EDGE - 1, 0), ValueError, "1,000 km"),
        (lambda w: w.extract((0, 0, 0), (1024, 1024, 257)), ValueError, r"2\^28"),
        (lambda w: w.export("x.vox", (0, 0, 0), (1024, 1024, 257)), ValueError, r"2\^28"),
        (
            lambda w: w.infuse(
                (0, 0, 0), np.broadcast_to(w.extract(ONE.lo, ONE.hi), (1024, 1024, 257))
            ),
            ValueError,
            r"2\^28",
        ),
        (lambda w: w.extract((0, 0, 0), (1, 1, 1), level=14), ValueError, "level"),
        (lambda w: w.infuse((0, 0, 0), np.zeros((2, 2, 2))), TypeError, "like those from"),
        (
            lambda w: w.infuse(
                (0, 0, 0), np.full((1, 1, 1), 99, "<u4").view(w.extract(ONE.lo, ONE.hi).dtype)
            ),
            ValueError,
            "99",
        ),
        (lambda w: w.stamp((0, 0, 0), np.ones((2, 2, 2)), "stone"), TypeError, "booleans"),
        (lambda w: World.create("nowhere", terrain="moon"), ValueError, "moon"),
        (lambda w: World.create("nowhere", seed=2**63), ValueError, "seed"),
        (lambda w: World.open("nowhere"), WorldError, "no world"),
        (lambda w: World.create(w._state.folder), WorldError, "already"),
    ],
)
def test_a_wrong_call_is_refused_and_changes_nothing(world, call, error, words):
    with pytest.raises(error, match=words):
        call(world)
    assert not world.undo()


def test_the_corners_of_the_world_can_be_edited(world):
    for lo in itertools.product((-EDGE, EDGE - 1), (-TOP, TOP - 1), (-EDGE, EDGE - 1)):
        world.fill(box := Box(lo, np.add(lo, 1)), "brick")
        assert world.extract(box.lo, box.hi)["material"].item() == BRICK
    assert world.surface(EDGE - 1, EDGE - 1) == TOP


def test_a_closed_world_says_so(world):
    world.close()
    with pytest.raises(WorldError, match="closed"):
        world.surface(0, 0)


@pytest.mark.parametrize(
    ("name", "point", "material"),
    [
        ("cottage", (50, 214, 410), "shingle"),
        ("staircase", (0, 100, 265), "cobble"),
        ("fountain", (0, 98, 200), "spring"),
        ("gyroid", (0, 58, 210), "#"),
    ],
)
def test_the_examples_run(name, point, material, tmp_path, smidgen):
    assert (
        smidgen(
            ROOT / "examples" / f"{name}.py",
            tmp_path,
            program=[sys.executable],
            PYTHONPATH=str(ROOT),
        ).returncode
        == 0
    )
    with World.open(tmp_path) as world:
        assert world._state.palette.name(
            world.extract(point, np.add(point, 1)).view("<u4").item()
        ).startswith(material)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("real", [np.float16, np.float32, np.longdouble, np.uint8, np.int8])
@pytest.mark.parametrize("whole", [np.int8, np.uint8, np.uint64])
def test_a_numpy_number_acts_as_the_equal_python_one(tmp_path, real, whole):
    far = (40_000_001, 0, 0)
    with World.create(tmp_path, whole(127), "empty") as world:
        world.fill(Sphere(far, real(5)), "brick")
        assert world.extract((far[0] - 6, -6, -6), (far[0] + 6, 6, 6))["material"].sum() == 22 * 515
        world.fill(Sphere(np.array([125, 125, 125], real), real(5)), "brick")
        assert world.surface(whole(125), whole(125)) == 131
        corner = np.array([127, 127, 127], whole)
        world.stamp(corner, np.ones((200, 1, 1), bool), "stone")
        world.infuse(corner, world.extract(corner, (400, 128, 128)))
        assert (world.surface(326, whole(127)), world.surface(327, 127)) == (128, 0)
        assert world.extract(corner // 2, corner, whole(1))["material"][100 - 63, 0, 0] == 3


def test_an_edit_that_is_refused_or_changes_nothing_uses_up_no_color(world, tmp_path, monkeypatch):
    spot, outside = Box((0, 0, 0), (1, 1, 1)), Box((0, 10**9, 0), (1, 10**9 + 1, 1))
    with World.create(tmp_path / "other", terrain="empty") as other:
        other.fill(spot, "#abcdef:glass")
        other.export(tmp_path / "pane.vox", spot.lo, spot.hi)
    for n in range(4096):
        with pytest.raises(ValueError, match="outside the world"):
            world.fill(outside, f"#{n:06x}:glass")
    with pytest.raises(ValueError, match="outside the world"):
        world.import_vox(tmp_path / "pane.vox", outside.lo)
    world.stamp((0, 0, 0), np.zeros((2, 2, 2), bool), "#010101:glass")
    with monkeypatch.context() as patch, pytest.raises(ValueError, match="smaller parts"):
        patch.setattr("engine.state.draft.MOST_DRAFT_BYTES", -1)
        world.fill(spot, "#020202:glass")
    world.fill(spot, "#ff8800:glass")
    assert world.colors(world.extract(spot.lo, spot.hi)).ravel().tolist() == [255, 136, 0]
    assert world._state.palette.count == 1
