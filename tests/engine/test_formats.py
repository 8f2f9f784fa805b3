import contextlib
import csv
import io
import os
import struct
import tracemalloc
import zlib

import msgpack
import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Box, World
from engine.content.atlas import ASSETS
from engine.content.palette import Palette
from engine.content.table import block_table
from engine.core.errors import Refusal
from engine.editing.clipboard import Clip
from engine.formats import stamp
from engine.formats.vox import reader as vox_reader
from engine.formats.vox.reader import parse_vox
from engine.formats.vox.writer import _chunk as chunk
from tests.support.disk import full_disk
from tests.support.fuzz import mutations
from tests.support.window import ROOT

PUBLIC = ROOT.parent / "shared" / "vox"
ROWS = (
    list(csv.DictReader((PUBLIC / "expected.tsv").read_text().splitlines(), delimiter="\t"))
    if PUBLIC.is_dir()
    else []
)
HOOK = [
    (0, 0, 0, 1),
    (1, 0, 0, 2),
    (2, 0, 0, 2),
    (0, 1, 0, 3),
    (0, 0, 1, 4),
    (0, 0, 2, 4),
    (0, 0, 3, 4),
]


def vox(*chunks, version=150):
    body = b"".join(chunks)
    return b"VOX " + struct.pack("<i4sii", version, b"MAIN", 0, len(body)) + body


def model(rows=HOOK, size=(3, 2, 4)):
    return chunk("SIZE", *size) + chunk("XYZI", len(rows), np.array(rows, np.uint8).tobytes())


def move(number, child, layer=0, attributes=None, **frame):
    return chunk("nTRN", number, attributes or {}, child, -1, layer, 1, frame)


def group(number, *children):
    return chunk("nGRP", number, {}, len(children), *children)


def shape(number, model_number):
    return chunk("nSHP", number, {}, 1, model_number, {})


def voxels_of(data):
    """{(x, y, z) in the game's axes: color number}"""
    sparse = parse_vox(data).model
    colors, lo = sparse.box(*sparse.bounds()), sparse.bounds()[0]
    return {tuple((place + lo).tolist()): colors[tuple(place)] for place in np.argwhere(colors)}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_public_files(row, empty):
    box = empty.import_vox(PUBLIC / row["file"], (-5, 3, 7))
    voxels = empty.extract(box.lo, box.hi)
    filled, (x, y, z) = voxels[voxels["material"] != 0], voxels.shape
    found = (len(filled), f"{x},{z},{y}", len(np.unique(empty.colors(filled), axis=0)))
    assert found == (int(row["voxels"]), row["bbox_xyz"], int(row["colours"])) and box.lo == (
        -5,
        3,
        7,
    )


@pytest.mark.parametrize("scale", [1, 3])
def test_axes_scale_the_default_palette_and_one_undo_step(world, tmp_path, scale):
    (path := tmp_path / "hook.vox").write_bytes(vox(chunk("WHAT", b"?" * 9), model()))
    before = world.extract((-9, -9, -9), (40, 40, 40))
    world.import_vox(path, (30, -scale, 30), scale)
    expected = world.colors(before)
    for x, north, up, color in HOOK:
        a, b, c = 39 + x * scale, 9 + (up - 1) * scale, 39 + north * scale
        expected[a : a + scale, b : b + scale, c : c + scale] = (255, 255, 306 - 51 * color)
    assert np.array_equal(world.colors(world.extract((-9, -9, -9), (40, 40, 40))), expected)
    assert world.undo() and not world.undo()


@pytest.mark.parametrize(
    "code", [c for c in range(128) if sorted([c & 3, c >> 2 & 3]) in ([0, 1], [0, 2], [1, 2])]
)
def test_every_rotation_and_mirror_composes(code):
    columns = [code & 3, code >> 2 & 3, 3 - (code & 3) - (code >> 2 & 3)]
    turn = np.eye(3)[columns] * [[1 - 2 * (code >> bit & 1)] for bit in (4, 5, 6)]
    data = vox(
        model(),
        move(0, 1, _r=str(code), _t="5 -7 9"),
        group(1, 2),
        move(2, 3, _t="1 2 3"),
        shape(3, 0),
    )
    landed = [
        np.floor(turn @ (np.add(row[:3], 0.5) - (1, 1, 2) + (1, 2, 3)) + (5, -7, 9)) for row in HOOK
    ]
    assert voxels_of(data) == {
        (x, z, y): row[3] for (x, y, z), row in zip(landed, HOOK, strict=True)
    }


def test_frames_empty_models_hidden_parts_and_overlaps():
    one, two = (model([(255, 0, 0, color)], (256, 1, 1)) for color in (1, 2))
    assert voxels_of(vox(chunk("PACK", 2), one, two)) == {(127, 0, 0): 1}
    animated = chunk("nSHP", 1, {}, 2, 1, {"_f": "9"}, 2, {"_f": "0"})
    assert voxels_of(vox(model([], (0, 0, 0)), one, two, move(0, 1), animated)) == {(127, 0, 0): 2}
    scene = [
        one,
        two,
        move(0, 1),
        group(1, 2, 3, 4, 5),
        move(2, 6, layer=99),
        move(3, 7),
        shape(6, 0),
        shape(7, 1),
    ]
    scene += [
        move(4, 6, 1, _t="9 9 9"),
        move(5, 6, 0, {"_hidden": "1"}, _t="5 5 5"),
        chunk("LAYR", 1, {"_hidden": "1"}, -1),
    ]
    assert [voxels_of(vox(*scene, version=version)) for version in (150, 200)] == [
        {(127, 0, 0): 2},
        {(127, 0, 0): 1},
    ]


def test_a_scene_may_be_far_wider_than_one_fill(empty, tmp_path):
    (path := tmp_path / "far.vox").write_bytes(
        vox(model(), group(0, 1, 2), move(1, 3), move(2, 3, _t="9000 9000 9000"), shape(3, 0))
    )
    empty.import_vox(path, (0, 0, 0))
    assert (empty.surface(0, 0), empty.surface(9000, 9000)) == (4, 9004)


def chain(depth):
    return vox(model(), *(move(n, n + 1) for n in range(depth - 1)), shape(depth - 1, 0))


def doubling(times, rows=HOOK):
    return vox(model(rows), *(group(n, n + 1, n + 1) for n in range(times)), shape(times, 0))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        (b"\x89PNG and so on", "not a MagicaVoxel"),
        (vox(model())[:-5], "cut short"),
        (vox(chunk("SIZE", 1, 1, 1), chunk("XYZI", 2**31 - 1)), "false length"),
        (vox(chunk("SIZE", 1, 1, 1), chunk("XYZI", -1)), "false length"),
        (vox(model(), chunk("nGRP", 0, {}, 2**30)), "false length"),
        (vox(model(size=(257, 1, 1))), "from 1 to 256"),
        (vox(model(), move(0, 1), group(1, 0)), "cycle"),
        (vox(model(), move(0, 7)), "missing"),
        (vox(model(), move(0, 1, _r="0"), shape(1, 0)), "rotation"),
        (vox(chunk("SIZE", 1, 1, 1), chunk("TDCZ", 0)), "Teardown"),
        (vox(model([])), "no visible voxels"),
        (chain(257), "256 levels"),
        (doubling(200), r"2\^27"),
        (doubling(200, []), "no visible voxels"),
        (doubling(20), "nodes after instancing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name_in_little_memory(world, tmp_path, data, words):
    (path := tmp_path / "bad.vox").write_bytes(data)
    tracemalloc.start()
    with pytest.raises(Refusal, match=f"bad.vox: .*{words}"):
        world.import_vox(path, (0, 0, 0))
    assert tracemalloc.get_traced_memory()[1] < 8 << 20 and not world.undo()
    tracemalloc.stop()


def test_either_side_of_the_limits(tmp_path):
    assert len(voxels_of(chain(256))) == len(HOOK)
    dot = vox(model([(0, 0, 0, 1)]))
    assert parse_vox(dot, 512).size == (512, 512, 512)
    with pytest.raises(Refusal, match=r"2\^27"):
        parse_vox(dot, 513)
    (path := tmp_path / "big.vox").write_bytes(dot)
    os.truncate(path, 256 << 20)
    assert vox_reader.read_vox(path).model
    os.truncate(path, (256 << 20) + 1)
    with pytest.raises(Refusal, match="256 MB"):
        vox_reader.read_vox(path)


@pytest.mark.parametrize(
    ("strength", "finish"),
    [
        ({}, "matte"),
        ({"_emit": "0"}, "matte"),
        ({"_emit": "0.00", "_weight": "1"}, "matte"),
        ({"_weight": "0"}, "matte"),
        ({"_emit": "0.05"}, "glowing"),
        ({"_weight": "1"}, "glowing"),
    ],
)
def test_an_emitting_material_glows_only_if_it_has_some_strength(strength, finish):
    scene = parse_vox(vox(model(), chunk("MATL", 1, {"_type": "_emit", **strength})))
    assert scene.materials[1].endswith(finish)


def test_import_model_takes_a_vox_by_any_name(imported, refused):
    refused("for meshes", "hook.vox", vox(model()), height=5)
    for name in ("hook.VOX", "hook.dat"):
        assert imported(name, vox(model()), scale=3).filled.sum() == 27 * len(HOOK)


SEED_FILE = vox(
    model(),
    move(0, 1, _r="17", _t="1 2 3"),
    group(1, 2),
    move(2, 3),
    shape(3, 0),
    chunk("LAYR", 0, {"_hidden": "0"}, -1),
    chunk("MATL", 1, {"_type": "_glass"}),
)


@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "500")))
@given(mutations(SEED_FILE))
def test_a_fuzzed_file_is_read_or_refused(data):
    try:
        assert parse_vox(data).materials
    except Refusal as error:
        assert str(error).startswith(("it", "a ", "the "))  # ours, and not a library's


@settings(max_examples=300)
@given(st.data())
def test_a_fuzzed_stamp_is_read_or_refused(tmp_path_factory, data):
    whole = (ASSETS / "stamps" / "Teacup.stamp").read_bytes()
    magic, version, _, contents = msgpack.unpackb(whole)
    contents = data.draw(mutations(contents))
    path = tmp_path_factory.getbasetemp() / "fuzz.stamp"
    for damaged in (
        data.draw(mutations(whole)),
        msgpack.packb([magic, version, zlib.crc32(contents), contents]),
    ):
        path.write_bytes(damaged)
        with contextlib.suppress(Refusal):
            edit = stamp.read_stamp(path).pasted_at((0, 0, 0)).in_palette(Palette({}))
            assert edit.mode.voxels.ndim == 3


def test_a_stamp_keeps_its_colors_in_another_world(tmp_path, world):
    here, there = Palette({}), world._state
    world.fill(Box((9, 0, 0), (10, 1, 1)), "#000001")
    stamp.write_stamp(
        path := tmp_path / "s.stamp",
        Clip.of(np.full((1, 1, 1), here.look("#ff8800") | 7 << 24, np.uint32), here),
    )
    there.apply(stamp.read_stamp(path).pasted_at((0, 0, 0)))
    voxel = there.read((0, 0, 0), (1, 1, 1)).item()
    assert (there.palette.name(voxel & 0xFFFF), voxel >> 24) == ("#ff8800", 7)


@settings(max_examples=12)
@given(
    st.integers(0, 2**32),
    st.sampled_from([(5, 6, 7), (257, 3, 2), (2, 300, 3), (3, 2, 513)]),
    st.integers(1, 255),
)
def test_export_then_import_returns_the_same_voxels_and_colors(tmp_path_factory, seed, size, count):
    random, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("w")
    with World.create(folder, terrain="empty") as world:
        looks = [
            world._state.palette.look(
                f"#{random.integers(1 << 24):06x}:{random.choice(['matte', 'glass', 'glowing'])}"
            )
            for _ in range(count)
        ]
        voxels = random.choice(looks, size).astype("<u4") * (random.random(size) < 0.5)
        voxels[0, 0, 0] = voxels[-1, -1, -1] = looks[0]
        world.infuse((-3, -4, -5), voxels.view(world.extract((0, 0, 0), (0, 0, 0)).dtype))
        world.export(folder / "out.vox", (-9, -9, -9), np.add(size, 3))
        box = world.import_vox(folder / "out.vox", (1000, 0, 0))
        assert np.array_equal(world.extract(box.lo, box.hi).view("<u4"), voxels)


def test_textures_export_as_seen_and_extra_colors_are_reduced_aloud(empty, tmp_path):
    empty.fill(Box((0, 0, 0), (128, 128, 1)), "brick")
    empty.fill(Box((0, 0, 0), (1, 1, 1)), "#00ff7f")
    with pytest.warns(UserWarning, match="255 colors"):
        empty.export(tmp_path / "wall.vox", (0, 0, 0), (128, 128, 1))
    box = empty.import_vox(tmp_path / "wall.vox", (0, 0, 50))
    colors, table = empty.colors(empty.extract(box.lo, box.hi))[:, :, 0].astype(int), block_table()
    texels = table.textures[table.texture_names.index("brick"), ::-1, :, :3].swapaxes(0, 1)
    assert colors[0, 0].tolist() == [0, 255, 127] and np.abs(colors - texels)[1:].mean() < 2


def test_glb_is_closed_in_metres_right_handed_and_linear(world, tmp_path):
    world.fill(Box((10, 0, 10), (30, 5, 15)), "#808080")
    world.fill(Box((10, 5, 10), (12, 50, 11)), "#ff0000:glowing")
    world.fill(Box((40, 0, 40), (44, 1, 41)), "wedge")
    world.export(path := tmp_path / "out.glb", (0, -2, 0), (100, 98, 50))
    parts = trimesh.load(path).geometry
    whole = trimesh.util.concatenate(
        [trimesh.Trimesh(part.vertices, part.faces) for part in parts.values()]
    )
    assert (
        whole.volume == pytest.approx((100 * 2 * 50 + 500 + 90 + 2) * 0.02**3, rel=1e-4)
        and len(whole.faces) < 150
    )
    assert np.allclose(
        parts["glowing colors"].bounds, [(0.2, 0.14, 0.78), (0.24, 1.04, 0.8)]
    )  # north is −z
    assert np.allclose(
        parts["matte colors"].visual.vertex_attributes["color"][0, :3], 0.2158, atol=1e-3
    )
    assert all(part.visual.material.metallicFactor == 0 for part in parts.values())
    assert parts["grass"].visual.material.baseColorTexture.size == (128, 128)
    assert all(
        np.allclose(part.face_normals, part.vertex_normals[part.faces[:, 0]], atol=1e-4)
        for part in parts.values()
    )


@pytest.mark.parametrize("name", ["old.vox", "old.glb"])
def test_a_failed_export_leaves_what_was_there(world, tmp_path, name):
    (folder := tmp_path / "out").mkdir()
    (folder / name).write_text("old")
    with pytest.raises(Refusal, match="nothing but air"):
        world.export(folder / name, (0, 0, 0), (9, 9, 9))
    with (
        pytest.raises(OSError, match=name),
        full_disk(None),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        world.export(folder / name, (0, -30, 0), (12, 0, 12))
    assert {path.name: path.read_text() for path in folder.iterdir()} == {name: "old"}
