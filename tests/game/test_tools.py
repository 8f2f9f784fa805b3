"""Each tool's exact voxels, in the real game with its drawing turned off."""

import itertools

import numpy as np
import pytest

from engine import Box
from engine.content.atlas import ASSETS
from engine.editing.modes import is_solid
from engine.editing.shapes import mask_anywhere
from game.tools import clips
from game.tools.sizes import parse_sizes
from tests.support.builder import BRICK, GRASS, HI, LO, PLANKS, STONE, WEDGE, X, Y, Z, inside
from tests.support.window import wait_for


@pytest.mark.parametrize(
    ("axis", "place"), list(itertools.product(range(3), (-33, -32, -1, 0, 31, 32)))
)
def test_exactly_the_previewed_voxels_change_and_stay_changed(builder, axis, place):
    voxel = [place if each == axis else 5 for each in range(3)]
    x, y, z = voxel
    builder.fill((x - 20, y + 1, z - 20), (x + 20, max(y + 1, 0), z + 20), 0)
    builder.fill((x - 9, y - 9, z - 9), (x + 9, y + 1, z + 9), STONE)
    tool = builder.take("Cube brush" if place % 2 else "Sphere brush")
    builder.context.brush_size = (1, 4, 7)[place % 3]
    for button in ("mouse3", "mouse1"):
        builder.point(x, y + 1, z, eye=(x + 0.5, 250, z - 3))
        assert button == "mouse1" or list(tool.aim.voxel) == voxel
        preview, solid = tool.preview(), is_solid(builder.voxels())
        shown = (
            mask_anywhere(preview.adds[0].layers()[0].shape, LO, HI) & ~solid
            if button == "mouse3"
            else mask_anywhere(preview.alters, LO, HI) & solid
        )
        assert shown.any() and np.array_equal(builder.changed(lambda: builder.press(button)), shown)  # noqa: B023
    builder.session.save()
    from engine.state.world_state import WorldState

    assert np.array_equal(
        WorldState(builder.session.state.folder, read_only=True).cells.box(LO, HI),
        builder.voxels(),
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Sphere brush", (X**2 + Y**2 + Z**2 <= 4.5**2) & (Y >= 0)),
        ("Cube brush", inside((-4, 0, -4), (5, 9, 5))),
        ("Cylinder brush", (X**2 + Z**2 <= 4.5**2) & (Y >= 0) & (Y < 9)),
    ],
)
def test_brushes(builder, name, expected):
    builder.take(name).type_size([9])
    assert np.array_equal(builder.changed(lambda: builder.drag("mouse3", (0, 0, 0))), expected)


def test_a_held_stroke_is_continuous_and_one_step(builder):
    builder.take("Cube brush").type_size([1])
    dug = builder.changed(lambda: builder.drag("mouse1", (-60, 0, 0), (0, 0, 0), (0, 0, 50)))
    assert np.array_equal(dug, inside((-60, -1, 0), (1, 0, 1)) | inside((0, -1, 0), (1, 0, 51)))
    assert np.array_equal(builder.changed(lambda: (builder.toolbox.undo(), builder.settle())), dug)


@pytest.mark.parametrize("button", ["mouse3", "mouse1"])
def test_holding_a_button_at_your_feet(builder, button):
    builder.take("Cube brush").type_size([40])
    builder.point(0, 0, 0, eye=(0.5, 81, 0.4))
    character = builder.session.player.character
    character.flying = False
    builder.game.keyboard.press(button)
    wait_for(lambda: (builder.settle(), character.grounded)[1])
    for _ in range(30):
        builder.settle()
    builder.game.keyboard.release(button)
    builder.settle()
    solid = is_solid(builder.voxels())
    assert not character.is_stuck(builder.session.state.chunks.peek)
    assert character.feet[1] == pytest.approx(0 if button == "mouse3" else -40)
    assert solid[:, :30].all() and not solid[:, 110:].any() and (solid != (Y < 0)).any()


BOX = inside((-20, 0, -10), (20, 20, 20))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Box", BOX),
        ("Room", BOX & ~inside((-15, 5, -5), (15, 15, 15))),
        ("Cylinder", BOX & (((X + 0.5) / 20) ** 2 + ((Z - 4.5) / 15) ** 2 <= 1)),
        ("Ramp", BOX & (3 * Y < 2 * (Z + 10.5))),
        ("Roof", BOX & (4 * (15 - abs(Z - 4.5)) > 3 * Y)),
    ],
)
def test_dragged_and_typed_shapes(builder, name, expected):
    tool = builder.take(name)
    tool.depth = 20
    assert np.array_equal(
        builder.changed(lambda: builder.drag("mouse3", (19, 0, 19), (-20, 0, -10))), expected
    )
    builder.toolbox.undo()
    builder.settle()
    tool.type_size(parse_sizes("80 x 40 x 60"))
    assert np.array_equal(builder.changed(lambda: builder.drag("mouse3", (-1, 0, 4))), expected)


def test_a_typed_door_is_exact(builder):
    builder.fill((-60, -20, 30), (60, 90, 40), BRICK)
    builder.take("Box").type_size(parse_sizes("80 × 160 cm"))
    builder.point(-1, 0.5, 29.9999, eye=(0, 100, -90))
    assert np.array_equal(
        builder.changed(lambda: builder.press("mouse1")), inside((-20, 0, 30), (20, 80, 40))
    )


def test_a_room_on_a_slope_gets_a_footing(builder):
    builder.fill((0, -9, 0), (9, 0, 9), 0)
    builder.take("Room").type_size([30, 30, 30])
    builder.drag("mouse3", (-1, 0, -1))
    assert (builder.voxels()[inside((0, -9, 0), (9, 0, 9))] == BRICK).all()


def test_digging_with_the_room_makes_a_cellar(builder):
    builder.take("Room").type_size([40, 30, 40])
    builder.point(0, 0, 0)
    assert builder.changed(lambda: builder.press("mouse1")).sum() == 40 * 30 * 40


def test_a_storey_snaps_onto_one_of_its_size_from_well_off_the_middle(builder):
    builder.fill((-60, 0, -60), (60, 20, 60), BRICK)
    tool = builder.take("Room")
    tool.type_size([120, 30, 120])
    builder.point(22, 20, -25)
    assert tool.plan().placement.lo == (-60, 20, -60)


def test_the_riser_of_a_step_in_the_ground_is_not_a_wall(builder):
    builder.fill((-50, 0, 10), (50, 1, 50), GRASS)
    builder.take("Box").type_size([5, 6, 7])
    builder.point(0, 0.5, 9.9999, eye=(0.5, 90, -200))
    assert np.array_equal(
        builder.changed(lambda: builder.press("mouse1")),
        inside((-2, -5, 7), (3, 1, 14)) & ((Y < 0) | (Z >= 10)),
    )


def test_a_pit_in_rising_ground_has_no_lid_but_spares_what_is_built(builder):
    builder.fill((0, 0, 0), (30, 4, 30), GRASS)
    builder.fill((5, 4, 5), (6, 9, 6), BRICK)
    builder.take("Box").type_size([20, 10, 20])
    dug = builder.changed(lambda: builder.drag("mouse1", (-1, 0, -1)))
    assert np.array_equal(
        dug, inside((-10, -10, -10), (10, 0, 10)) | inside((0, 0, 0), (10, 4, 10))
    )


def test_a_beam(builder):
    tool = builder.take("Beam")
    assert np.array_equal(
        builder.changed(lambda: builder.drag("mouse3", (-30, 0, 0), (30, 0, 0))),
        inside((-32, 0, -2), (33, 5, 3)),
    )
    tool.type_size([40, 1])
    assert np.array_equal(
        builder.changed(lambda: builder.drag("mouse3", (9, 0, -40))),
        inside((9, 0, -40), (10, 40, -39)),
    )


def test_snapping_and_mirroring(builder):
    builder.take("Box")
    builder.press("g")
    builder.point(1, 0, 0)
    builder.press("m")
    placed = builder.changed(lambda: builder.drag("mouse3", (12, 0, 3), (27, 0, 8)))
    assert np.array_equal(
        placed, inside((10, 0, 0), (30, 10, 10)) | inside((-30, 0, 0), (-10, 10, 10))
    )


def test_plane_lock_digs_a_level_floor(builder):
    builder.fill((-30, 0, 0), (30, 60, 60), STONE)
    builder.take("Cube brush").type_size([21])
    builder.point(0, 0, -40)
    builder.press("l")
    builder.point(0, 33, -0.0001)
    assert np.array_equal(
        builder.changed(lambda: builder.press("mouse1")), inside((-10, 0, 0), (11, 21, 11))
    )


def test_a_click_on_a_plane_in_the_air_lands_there_though_nothing_below_is_loaded(builder):
    far = 30_000
    builder.fill((far, 299, 0), (far + 9, 300, 9), STONE)
    builder.take("Box").type_size([2, 2, 2])
    builder.point(far + 4, 300, 4, eye=(far, 400, -50))
    builder.press("l")
    builder.point(far + 90, 300, 90, eye=(far, 400, -50))
    builder.press("mouse3")
    corner = (far + 90, 300, 90)
    assert (builder.session.state.cells.box(corner, np.add(corner, 2).tolist()) == BRICK).all()


def test_a_click_that_waits_too_long_for_its_voxels_is_dropped(builder, monkeypatch):
    builder.point(0, 0, 0)
    with monkeypatch.context() as unloaded:
        unloaded.setattr(builder.toolbox.tool, "_world", lambda: lambda key: None)
        builder.press("mouse1")
        wait_for(lambda: builder.game.frame() or "still loading" in str(builder.game.hud.notices))
    builder.settle()
    assert builder.voxels()[:, :70].all()


def test_a_stamp_faces_the_player_stands_on_a_wall_and_is_put_away(builder, home):
    builder.fill((0, 0, 0), (1, 2, 7), PLANKS)
    builder.fill((-40, 0, 50), (40, 60, 55), STONE)
    tool, builder.context.selection = builder.take("Beam"), Box((0, 0, 0), (9, 9, 9))
    builder.point(0, 0, 0, eye=(-200, 90, 0))
    clips.save_stamp(builder.toolbox, path := home.with_name("wide.stamp"))
    builder.point(20, 10.5, 49.9999, eye=(20, 90, -99))
    clips.take_stamp(builder.toolbox, path)
    builder.settle()
    assert builder.toolbox.tool.size_text() == "14 × 4 × 2 cm"
    placed = builder.changed(lambda: builder.press("mouse3", "escape"))
    assert np.array_equal(placed, inside((17, 10, 49), (24, 12, 50)))
    assert builder.toolbox.tool is tool and not builder.game.menus.stack


def test_paint_keeps_shape_and_data_and_a_mask_limits_it(builder):
    builder.fill((-30, -2, -30), (0, 0, 30), STONE | 9 << 16)
    builder.take("Cube brush").type_size([9])
    builder.point(-9, 0, 0)
    builder.press("k", "q")
    assert np.array_equal(
        builder.changed(lambda: builder.drag("mouse3", (0, 0, 0))), inside((-4, -2, -4), (0, 0, 5))
    )
    assert builder.voxels()[79, 69, 80] == BRICK | 9 << 16


def test_smoothing_removes_a_spike_and_fills_a_pit(builder):
    builder.fill((3, 0, 3), (4, 5, 4), STONE)
    builder.fill((-3, -2, -3), (-2, 0, -2), 0)
    builder.take("Cube brush").type_size([20])
    builder.press("q", "q")
    builder.drag("mouse3", (0, 0, -6))
    assert builder.voxels()[:, :70].all() and not builder.voxels()[:, 70:].any()
    assert builder.voxels()[77, 69, 77] == GRASS


def test_the_eyedropper_and_the_turn_key(builder):
    builder.fill((-9, -1, -9), (9, 0, 9), WEDGE | 2 << 8)
    builder.take("Cube brush").type_size([1])
    builder.point(0, 0, 0)
    builder.press("mouse2", "r", "mouse3")
    assert builder.voxels()[80, 70, 80] == WEDGE | 3 << 8


def test_cut_turn_flip_paste_and_stamps(builder, home):
    builder.fill((0, 0, 0), (3, 1, 1), BRICK | 5 << 24)
    builder.fill((0, 1, 0), (1, 2, 1), WEDGE)
    builder.press("v")
    builder.drag("mouse1", (-9, 0, -9), (9, 0, 9))
    clips.save_stamp(builder.toolbox, home.with_name("mine.stamp"))
    clips.copy(builder.context, cut=True)
    clips.paste(builder.toolbox)
    builder.point(40, 0, 40)
    builder.press("r")
    assert not builder.voxels()[:, 70:].any()
    builder.press("mouse3")
    clips.take_stamp(builder.toolbox, home.with_name("mine.stamp"))
    builder.point(-40, 0, 40)
    builder.press("x", "mouse3")
    voxels, brick = builder.voxels() * (Y >= 0), BRICK | 5 << 24
    assert {tuple((p + LO).tolist()): voxels[tuple(p)] for p in np.argwhere(voxels)} == {
        **{(40, 0, z): brick | 1 << 8 for z in (39, 40, 41)},
        (40, 1, 41): WEDGE | 1 << 8,
        **{(x, 0, 40): brick for x in (-41, -40, -39)},
        (-39, 1, 40): WEDGE,
    }


def test_refusals_are_said_and_change_nothing(builder, tmp_path):
    (damaged := tmp_path / "bad.stamp").write_bytes(b"junk")
    builder.take("Box").type_size(parse_sizes("100 x 100 x 100 m"))
    for action, words in (
        (lambda: builder.drag("mouse3", (0, 0, 0)), "limit is 2^30"),
        (lambda: clips.take_stamp(builder.toolbox, damaged), "damaged"),
    ):
        assert not builder.changed(lambda: (action(), builder.settle())).any()  # noqa: B023
        assert words in builder.game.hud.notices[-1][0]


def test_a_ghost_shows_its_colors_and_the_world_gains_them_only_with_a_click(builder):
    context = builder.context
    context.hotbar[context.slot], context.brush_size = "#ff00ff", 40
    builder.point(0, 0, 0)
    before = context.palette.count
    wait_for(lambda: (builder.settle(), builder.session.previews.ghosts[0].ghost.model)[1])
    builder.settle()
    builder.game.app.win.active = True
    picture = builder.session.scene.capture()
    builder.game.app.win.active = False
    red, green, blue = picture.getpixel((picture.width // 2, picture.height // 2 - 6))
    assert min(red, blue) > green + 15
    clips.take_stamp(builder.toolbox, ASSETS / "stamps" / "Teacup.stamp")
    builder.settle()
    assert context.palette.count == before
    builder.press("mouse1")
    assert "#3f6fb5" in map(context.palette.name, np.unique(builder.voxels() & 0xFFFF).tolist())


def test_colors_tried_in_the_picker_do_not_use_up_the_worlds(builder):
    builder.press("e")
    before = builder.context.palette.count
    for shade in range(5):
        builder.game.menus.stack[-1]._pick(0.5, 0.5, shade / 5)
        builder.settle()
    assert builder.context.palette.count == before
    builder.press("escape")


def test_a_buried_player_is_freed(builder):
    builder.point(0, 0, 0, eye=(0, -300, -9))
    builder.press("u")
    assert builder.session.player.character.feet[1] == 0


def test_undoing_the_hole_you_stand_in_lifts_you_out(builder):
    builder.fill((-40, -120, -40), (40, 0, 40), 0)
    builder.point(0, -120, 0, eye=(0, -20, -9))
    builder.toolbox.undo()
    builder.settle()
    assert builder.session.player.character.feet[1] == 0


def test_picking_is_exact_far_from_the_origin(builder):
    far = 49_000_000
    builder.take("Cube brush").type_size([1])
    builder.point(far + 7, 0, -far + 3, eye=(far, 200, -far - 99))
    builder.press("mouse1")
    dug = builder.session.state.cells.box((far, -1, -far), (far + 16, 0, -far + 16)) == 0
    assert np.argwhere(dug).tolist() == [[7, 0, 3]]


@pytest.fixture(params=[False, True], ids=["physics off", "physics on"])
def either_physics(builder, request):
    before = builder.session.physics.on
    builder.session.physics.switch(request.param)
    builder.settle()
    yield
    builder.session.physics.switch(before)


@pytest.mark.usefixtures("either_physics")
@pytest.mark.parametrize("keys", ["mouse1", "ctrl+x"])
def test_placed_water_can_be_dug_or_cut(builder, keys):
    builder.fill((-5, -6, -5), (5, 0, 5), water := builder.context.palette.look("water"))
    builder.context.select(Box((-9, -9, -9), (9, 9, 9)))
    builder.take("Sphere brush").type_size([40])
    builder.point(0, 0, -7)
    builder.press(keys)
    assert water not in builder.voxels() & 0xFF


@pytest.mark.usefixtures("either_physics")
def test_a_poppy_goes_with_its_ground(builder):
    builder.fill((2, 0, 2), (3, 14, 3), builder.context.palette.look("poppy"))
    builder.take("Cube brush").type_size([9])
    builder.drag("mouse1", (0, 0, 0))
    assert not builder.voxels()[:, 70:].any()
