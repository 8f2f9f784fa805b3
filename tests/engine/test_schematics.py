"""Minecraft builds become voxels: each format, each shape, and what is refused."""

import contextlib
import gzip
import os
import struct
import tracemalloc

import nbtlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Box
from engine.collision.character import Character, Intent
from engine.content.table import block_table
from engine.core.errors import Refusal
from engine.core.progress import no_progress
from engine.editing.models import PlacedVolume
from engine.editing.orientation import Orientation
from engine.editing.swinging import swing
from engine.formats.minecraft import table
from engine.formats.minecraft.blocks import State
from engine.formats.minecraft.model import parse_schematic
from engine.formats.minecraft.templates import Templates
from tests.engine.test_collision import run
from tests.support.fuzz import mutations
from tests.support.models import (
    FACTS,
    PUBLIC,
    fact,
    is_one_piece,
    litematic,
    mcedit,
    packed,
    region,
    sponge,
)

# With no symmetry. Minecraft's z runs south.
HOOK = {(0, 0, 0): "stone", (1, 0, 0): "bricks", (2, 0, 0): "bricks", (0, 1, 0): "glass"}
HOOK |= {(0, 0, z): "cobblestone" for z in (1, 2, 3)} | {(2, 1, 3): "cave_air"}
OLD_HOOK = {
    place: {"stone": (1, 0), "bricks": (45, 0), "glass": (20, 0), "cobblestone": (4, 0)}.get(
        name, (0, 0)
    )
    for place, name in HOOK.items()
}
WEST, EAST = ({p: name for p, name in HOOK.items() if (p[0] > 0) == east} for east in (0, 1))
FORMS = {
    "1.schem": sponge(HOOK, 1),
    "2.SCHEM": sponge(HOOK, 2, first=126),
    "3.schem": sponge(HOOK, 3),
    "renamed.schematic": sponge(HOOK, 3),
    "one.litematic": litematic(region(HOOK, (5, -9, 2))),
    "two.litematic": litematic(region(WEST, (-3, 1, 1), True), region(EAST, (-3, 1, 1))),
    "old.schematic": mcedit(OLD_HOOK),
}
SIDES = {"north": (8, 15), "east": (15, 8), "south": (8, 0), "west": (0, 8)}  # x and z, of 16
BEHIND = {"north": "south", "east": "west", "south": "north", "west": "east"}


@pytest.fixture
def block(imported):
    return lambda name, scale=16: imported(
        "a.schem", packed(sponge({(0, 0, 0): name})), scale=scale
    )


def at(cells, side, y):
    return cells[SIDES[side][0], y, SIDES[side][1]]


@pytest.mark.filterwarnings("error")  # none of their blocks is unknown
@pytest.mark.parametrize("file", [name for name in FACTS if fact(name, "non-air")])
def test_public_files(file, imported):
    filled = imported(PUBLIC / file, scale=1).filled
    assert [*filled.shape, filled.sum()] == [*fact(file, "size_xyz"), *fact(file, "non-air")]
    names = {state.name for state in parse_schematic((PUBLIC / file).read_bytes()).states[1:]}
    assert file.endswith(".schematic") or len(names) == fact(file, "kinds")[0]
    assert imported(PUBLIC / file, scale=4).filled.shape == tuple(4 * n for n in filled.shape)


@pytest.mark.parametrize("name", FORMS)
def test_every_format_gives_the_same_build_with_north_to_the_north(name, imported):
    model = imported(name, packed(FORMS[name]), scale=1)
    found = {
        name: sorted(map(tuple, np.argwhere(model.having("name", name)).tolist()))
        for name in ("stone", "brick", "glass", "cobble")
    }
    assert model.filled.shape == (3, 2, 4) and model.filled.sum() == 7
    assert found == {
        "stone": [(0, 0, 3)],
        "brick": [(1, 0, 3), (2, 0, 3)],
        "glass": [(0, 1, 3)],
        "cobble": [(0, 0, 0), (0, 0, 1), (0, 0, 2)],
    }


def test_a_block_is_a_metre_and_a_file_need_not_be_compressed(imported):
    filled = imported("a.schem", gzip.decompress(packed(sponge(HOOK)))).filled
    assert filled.shape == (150, 100, 200) and filled.sum() == 7 * 50**3


@pytest.mark.filterwarnings("error")
def test_every_known_block_is_one_voxel_at_scale_1_in_both_packings(imported):
    names = list(table.entries())
    blocks = {(n % 31, 0, n // 31): name for n, name in enumerate(names)}
    roots = sponge(blocks), litematic(region(blocks))
    one, other = (imported("a.schem", packed(root), scale=1) for root in roots)
    assert one.filled.sum() == len(names) > 700 and np.array_equal(one.voxels, other.voxels)


@pytest.mark.parametrize("side", [2, 5, 16])
def test_every_known_block_shows_at_any_scale(side):
    shapes = "stairs slab wall fence fence_gate door trapdoor button sign wall_sign hanging_sign"
    names = [*table.entries(), *(f"oak_{shape}" for shape in shapes.split()), "potted_fern"]
    names += [
        name
        for row in table.read_table()["mcedit"].values()
        for name in row.split()
        if "_" in name and "{" not in name and name[:6] != "light_"
    ]
    states = [State("air", {}), *map(State.parse, names)]
    for state, cells in list(zip(states, Templates(states, side).cells, strict=True))[1:]:
        entry = table.entry_for(*state)
        assert entry.material != table.STAND_IN and cells.any() == (entry.shape != "nothing"), state


@pytest.mark.parametrize("side", SIDES)
def test_directions(side, block):
    behind = BEHIND[side]
    stairs = block(f"oak_stairs[facing={side},half=bottom,shape=straight]").filled
    assert at(stairs, side, 15) and not at(stairs, behind, 15) and stairs[:, 0].all()
    assert stairs.mean() == pytest.approx(0.75, abs=0.025)
    upside_down = block(f"oak_stairs[facing={side},half=top]").filled
    assert at(upside_down, side, 0) and not at(upside_down, behind, 0) and upside_down[:, 8:].all()
    for name in (
        "oak_door[half=lower,",
        "oak_trapdoor[open=true,",
        "wall_torch[",
        "oak_wall_sign[",
    ):
        filled = block(f"{name}facing={side}]").filled
        assert at(filled, behind, 4) and not filled[8, :, 8].any() and not at(filled, side, 4)
    for name, y in (
        ("oak_fence", 7),
        ("glass_pane", 0),
        ("cobblestone_wall", 3),
        ("iron_bars", 15),
    ):
        filled = block(
            f"{name}[{side}={'low' if 'wall' in name else 'true'},{behind}=false]"
        ).filled
        assert [each for each in SIDES if at(filled, each, y)] == [side] and is_one_piece(filled)


def test_corners_slabs_hinges_and_logs(block):
    def top_quarters(shape):  # west and east, of south and north
        return block(f"stone_stairs[facing=north,shape={shape}]").filled[2::11, 15, 2::11].tolist()

    assert top_quarters("outer_left") == [[False, True], [False, False]]
    assert top_quarters("outer_right") == [[False, False], [False, True]]
    assert top_quarters("inner_left") == [[True, True], [False, True]]
    assert top_quarters("inner_right") == [[False, True], [True, True]]
    for kind, layers in (("bottom", range(25)), ("top", range(25, 50)), ("double", range(50))):
        filled = block(f"oak_slab[type={kind}]", 50).filled
        assert filled[:, layers].all() and filled.sum() == 2500 * len(layers)
    for hinge, side in (("left", "west"), ("right", "east")):
        assert at(block(f"oak_door[facing=north,open=true,hinge={hinge}]").filled, side, 8)
    assert len({block(f"oak_log[axis={axis}]").voxels["state"].item(0) for axis in "xyz"}) == 3


def test_glass_is_clear_and_lights_glow(block):
    for name in ("glass", "red_stained_glass_pane", "ice"):
        assert np.array_equal((model := block(name)).having("finish", "glass"), model.filled)
    for name in ("torch", "lantern", "glowstone", "redstone_lamp[lit=true]", "candle[lit=true]"):
        assert block(name).having("finish", "glowing").any()
    for name in ("redstone_lamp[lit=false]", "campfire[lit=false]", "redstone_torch[lit=false]"):
        assert not block(name).having("finish", "glowing").any()
    red, green, blue = block("green_concrete").rgb[0, 0, 0]
    assert green > red > blue


def test_the_old_format_joins_fences_turns_corners_and_pairs_doors(imported):
    pairs = {
        (0, 0, 0): ((85, 0), "oak_fence[east=true]"),
        (1, 0, 0): ((35, 14), "red_wool"),
        (3, 0, 0): ((53, 3), "oak_stairs[facing=north]"),
        (3, 0, 1): ((0, 0), "air"),
        (5, 0, 0): ((53, 0), "oak_stairs[facing=east]"),
        (5, 0, 1): ((53, 3), "oak_stairs[facing=north,shape=outer_right]"),
        (0, 0, 3): ((64, 1), "oak_door[facing=south,half=lower,hinge=right]"),
        (0, 1, 3): ((64, 9), "oak_door[facing=south,half=upper,hinge=right]"),
        (2, 0, 3): ((50, 2), "wall_torch[facing=west]"),
        (3, 0, 3): ((17, 6), "birch_log[axis=x]"),
        (4, 0, 3): ((126, 9), "spruce_slab[type=top]"),
        (5, 0, 3): ((96, 6), "oak_trapdoor[facing=west,open=true]"),
        (2, 0, 1): ((175, 2), "tall_grass[half=lower]"),
        (2, 1, 1): ((175, 8), "tall_grass[half=upper]"),
        (3, 1, 1): ((99, 10), "mushroom_stem"),
        (4, 1, 1): ((62, 4), "furnace[facing=west,lit=true]"),
        (5, 1, 3): ((65, 5), "ladder[facing=east]"),
    }
    old, new = ({place: pair[n] for place, pair in pairs.items()} for n in range(2))
    a, b = (imported("a.schem", packed(root), scale=16) for root in (mcedit(old), sponge(new)))
    assert np.array_equal(a.voxels, b.voxels)


def test_unknown_blocks_get_a_stand_in_and_are_listed_once(imported):
    blocks = {(n, 0, 0): f"mod:widget[turn={n}]" for n in range(3)}
    blocks |= {(3, 0, 0): "mod:marble_slab", (4, 0, 0): "stone", (5, 0, 0): "odd\x1b[2J"}
    with pytest.warns(UserWarning) as warned:
        filled = imported("a.schem", packed(sponge(blocks)), scale=2).filled
    assert filled.sum() == 5 * 8 + 4 and len(warned) == 1
    assert str(warned[0].message).endswith(": 'mod:marble_slab', 'mod:widget', 'odd?'")


def test_regions_share_their_states_and_a_wet_block_has_its_water(imported):
    wet = region({(n, 0, 0): f"oak_slab[type=top,waterlogged=true,n={n}]" for n in range(300)})
    regions = (wet | {"Position": {"x": 0, "y": 0, "z": z}} for z in range(30))
    model = imported("a.litematic", packed(litematic(*regions)), scale=2)
    assert model.having("name", "water")[:, 0].all() and model.having("name", "planks")[:, 1].all()


def test_a_mods_block_in_an_old_file_is_not_taken_for_lava(imported):
    root = mcedit({(0, 0, 0): (10, 0), (1, 0, 0): (1, 0)}) | {"AddBlocks": b"\1"}
    with pytest.warns(UserWarning, match="from a mod"):
        assert not imported("a.schematic", packed(root), scale=1).having("finish", "glowing").any()


def test_stairs_can_be_walked_up(world, tmp_path):
    blocks = {(0, n, 3 - n): "oak_stairs[facing=north]" for n in range(3)}
    blocks |= {(0, y, 0): "stone" for y in range(6)}
    (tmp_path / "a.schem").write_bytes(packed(sponge(blocks)))
    world.import_model(tmp_path / "a.schem", (-25, 0, 50))
    run(world, character := Character((0, 0, 0)), Intent(north=1), 4)
    assert character.feet[1] == 150


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("hinge", ["left", "right"])
def test_an_open_door_swings_to_where_a_shut_one_stands(side, hinge, imported, empty):
    def doorway(is_open):
        door = f"oak_door[facing={side},hinge={hinge},open={is_open},half="
        blocks = {(0, 0, 0): "stone", (0, 1, 0): f"{door}lower]", (0, 2, 0): f"{door}upper]"}
        return imported("a.schem", packed(sponge(blocks)))

    opened, shut, state = doorway("true"), doorway("false"), empty._state
    (door,) = state.doors.inside(opened.box.lo, opened.box.hi)
    state.apply(*swing(state.cells, door, Box((0, -99, 0), (1, -98, 1))))
    swung = empty.extract(opened.box.lo, opened.box.hi)
    assert np.array_equal(swung["material"], shut.voxels["material"])


@settings(max_examples=25)
@given(st.sets(st.integers(0, 1)), st.integers(0, 3), st.tuples(*[st.integers(1, 90)] * 3))
def test_a_model_turns_and_stretches_as_a_clip_does(flips, quarters, size):
    model = parse_schematic(packed(sponge(HOOK | {(2, 1, 2): "oak_log[axis=x]"})))
    clip = (volume := model.volume(size, no_progress)).as_clip()
    for axis in sorted(flips):
        clip = clip.flipped(axis)
    placed = PlacedVolume(volume, (0, 0, 0), Orientation(quarters, 0 in flips, 1 in flips))
    expected = clip.turned(quarters)
    found = np.zeros_like(expected.voxels)
    for _, *chunk in placed.chunks():
        lo = tuple(32 * n for n in chunk)
        hi = tuple(np.minimum(np.add(lo, 32), found.shape).tolist())
        if min(np.subtract(hi, lo)) > 0:
            found[tuple(map(slice, lo, hi))] = placed(np.zeros(1), lo, hi, None)
    assert np.array_equal(found, expected.voxels)


def test_sand_and_water_arrive_at_rest(empty, tmp_path):
    (tmp_path / "a.schem").write_bytes(packed(sponge({(0, 0, 0): "sand", (0, 1, 0): "water"})))
    empty.physics = True
    empty.import_model(tmp_path / "a.schem", (0, 0, 0), scale=10)
    assert empty.simulate(0)


def test_a_sunken_pond_keeps_its_water_and_sunken_flowers_make_no_holes(world, tmp_path):
    (tmp_path / "a.schem").write_bytes(packed(sponge({(0, 0, 0): "water", (1, 0, 0): "poppy"})))
    before = world.extract((16, -16, 0), (32, 0, 16))
    world.import_model(tmp_path / "a.schem", (0, -16, 0), scale=16)
    assert (world.extract((0, -16, 0), (16, 0, 16))["material"] == block_table().water).all()
    assert np.array_equal(world.extract((16, -16, 0), (32, 0, 16)), before)


def bomb(start, megabytes=200):
    return gzip.compress(b"\x0a\0\0" + start) + gzip.compress(bytes(1 << 20)) * megabytes


GOOD, WIDE = packed(sponge(HOOK)), {key: nbtlib.Short(-1) for key in ("Width", "Height", "Length")}
BAD = [
    (b"", "empty"),
    (GOOD[:60], "cut short"),
    (GOOD[:-3], "cut short"),
    (gzip.decompress(GOOD)[:-9], "cut short"),
    (GOOD[:-8] + bytes(8), "compression is damaged"),
    (b"glTF" + bytes(40), "looks like binary glTF"),
    (gzip.compress(b"hello"), "not a schematic"),
    (packed({"size": [1, 2, 3]}), "not a Sponge"),
    (packed(sponge(HOOK) | {"Version": 4}), "version 4"),
    (packed(sponge(HOOK) | {"BlockData": b"\0\1"}), "2 blocks where its size needs 24"),
    (packed(sponge(HOOK) | {"Palette": {"minecraft:stone": 1}}), "not in its palette"),
    (packed(sponge({(0, 0, 0): "air"})), "nothing but air"),
    (packed(sponge(HOOK) | WIDE), "65,535 x 65,535 x 65,535 blocks; the limit"),
    (packed(litematic(region(HOOK), region(HOOK, (10**9, 0, 0)))), "the limit is 2"),
    (packed(litematic(region(HOOK) | {"BlockStates": nbtlib.LongArray([])})), "fewer blocks"),
    (bomb(b"\x07\0\1a" + struct.pack(">i", 2**31 - 1), 2000), "unpacks to more than"),
    (bomb(b"\x0c\0\1a" + struct.pack(">i", -1)), "damaged"),
    (b"\x0a\0\0\x09\0\1a\0\x7f\xff\xff\xff\0", "damaged"),
    (b"\x0a\0\0" * 9999, "damaged"),
    (packed(sponge(dict.fromkeys(np.ndindex(40, 40, 40), "stone"))), "--scale 40 is the most"),
]


@pytest.mark.parametrize(("data", "message"), BAD, ids=[each[1] for each in BAD])
def test_a_bad_file_is_refused_by_its_cause_in_little_memory(data, message, refused):
    tracemalloc.start()
    try:
        refused(message, "a.schem", data)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_a_list_of_two_billion_values_is_refused(refused):
    refused("too many values", "a.schem", bomb(b"\x09\0\1a\x01" + struct.pack(">i", 2**31 - 1)))


@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "400")))
@given(
    st.sampled_from([gzip.decompress(packed(root)) for root in FORMS.values()]).flatmap(mutations)
)
def test_a_fuzzed_file_is_read_or_refused(data):
    with contextlib.suppress(Refusal):
        assert parse_schematic(data).volume((9, 9, 9), no_progress).as_clip().size == (9, 9, 9)
