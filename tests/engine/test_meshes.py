"""Meshes become voxels: their shapes, their colors, and what is refused."""

import contextlib
import json
import os
import struct
import tracemalloc

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from trimesh.transformations import rotation_matrix

from engine import Box
from engine.core.errors import Refusal
from engine.core.progress import no_progress
from engine.formats.importing import read_model
from tests.support.fuzz import mutations
from tests.support.models import (
    BLUE,
    FACTS,
    GREEN,
    PUBLIC,
    QUARTERS,
    RED,
    SQUARE,
    SQUARE_UV,
    WHITE,
    Gltf,
    data_uri,
    fact,
    is_one_piece,
    png,
    spread,
)

TILT = rotation_matrix(0.7, (1, 2, 3))
FUZZED = int(os.environ.get("FUZZ_EXAMPLES", "150"))


def box(extents=(1, 1, 1), at=(0, 0, 0)):
    return trimesh.creation.box(extents).apply_translation(np.add(at, np.divide(extents, 2)))


def glb(*meshes):
    gltf = Gltf()
    for mesh in meshes:
        gltf.mesh(mesh.vertices, mesh.faces)
    return gltf.binary()


def linear(rgb):
    return [((level / 255 + 0.055) / 1.055) ** 2.4 for level in rgb]


def plain(rgb, alpha=1, **more):
    return {"pbrMetallicRoughness": {"baseColorFactor": [*linear(rgb), alpha]}, **more}


def quarters_of(model):
    """The colors of a square that faces south, as someone there sees them."""
    return model.rgb[np.ix_((5, -5), (-5, 5), (0,))][:, :, 0].swapaxes(0, 1)


@pytest.mark.parametrize("file", [name for name in FACTS if fact(name, "triangles")])
def test_public_files(file, imported):
    model, (x, y, z) = imported(PUBLIC / file), fact(file, "extents")
    size = (x, z, y) if file.endswith("STL") else (x, y, z)
    assert model.filled.shape == pytest.approx(np.multiply(size, 50), abs=0.51)
    if volume := fact(file, "volume"):
        assert model.filled.sum() / 50**3 == pytest.approx(volume[0], rel=0.01)
    else:
        assert np.ptp(model.rgb[model.filled].astype(int), axis=1).max() > 100  # it has its paint


@pytest.mark.parametrize("height", [20, 45, 130])
@pytest.mark.parametrize("make", ["icosphere", "box", "torus", "cone"])
def test_a_closed_mesh_keeps_its_volume(make, height, imported):
    mesh = getattr(trimesh.creation, make)(*{"torus": (1, 0.3), "cone": (1, 2)}.get(make, ()))
    model = imported("a.glb", glb(mesh.apply_transform(TILT)), height=height)
    assert model.filled.shape[1] == height
    volume = mesh.volume * (height / mesh.extents[1]) ** 3
    assert model.filled.sum() == pytest.approx(volume, rel=0.03)


def test_solids_that_overlap_touch_or_are_wound_badly_are_filled_and_a_cavity_is_not(imported):
    inside_out, cavity, muddled = box(), box((0.4,) * 3, (0.3,) * 3), box()
    inside_out.invert(), cavity.invert()
    muddled.faces[::3] = muddled.faces[::3, ::-1]
    fin = trimesh.Trimesh([(0, 0, 0), (1, 0, 0), (0, 0, -0.5)], [(0, 1, 2)])
    cup = box(at=(1, 0, 0))
    cup.update_faces(cup.face_normals[:, 0] > -1)
    for meshes, volume in (
        ([box(), box(at=(0.5, 0, 0))], 1.5),
        ([box(), box(at=(0, 0, 1))], 2),
        ([box(), box(at=(1, 1, 0))], 2),
        ([inside_out], 1),
        ([muddled], 1),
        ([box(), cavity], 1 - 0.4**3),
        ([box(), fin], 1),
        ([box(), inside_out], 1),  # two-sided
        ([box(), box().submesh([[0]])[0]], 1),  # one face twice
        ([box(), cup], 2),  # two rooms with one wall between
    ):
        filled = imported("a.glb", glb(*meshes)).filled
        assert filled.sum() / 50**3 == pytest.approx(volume, abs=0.006)


@pytest.mark.parametrize("seed", range(4))
def test_an_open_mesh_or_a_thin_wall_is_a_shell_with_no_holes(seed, imported):
    turn = trimesh.transformations.random_rotation_matrix(np.random.default_rng(seed).random(3))
    ball = trimesh.creation.icosphere(1 + seed % 2).apply_transform(turn)
    speck = ball.copy().subdivide_to_size(0.08)
    speck.faces = speck.faces[1:]  # which opens it by less than a voxel
    lining = ball.copy().apply_scale(1 - 0.012 * (1 + seed))
    lining.invert()
    for meshes, diagonally in (([speck], True), ([ball, lining], False)):
        filled = np.pad(imported("a.glb", glb(*meshes), height=24).filled, 1)
        middle = np.zeros_like(filled)
        middle[13, 13, 13] = True
        inside = spread(~filled, middle, diagonally)
        assert inside.sum() > 2500 and not inside[0].any()


def test_a_wire_thinner_than_a_voxel_stays_joined_to_its_body(imported):
    wire = trimesh.creation.cylinder(0.002, segment=[(0.1, 0.1, 0.1), (0.9, 0.7, 0.6)])
    filled = imported("a.glb", glb(box((0.2,) * 3), wire)).filled
    assert filled[-1].any() and is_one_piece(filled)


@pytest.mark.parametrize("suffix", ["glb", "obj", "STL", "text.stl"])
@pytest.mark.parametrize("up", [None, "y", "z"])
def test_nothing_is_mirrored(suffix, up, imported):
    arms = box((0.8, 0.1, 0.1)) + box((0.1, 0.4, 0.1)) + box((0.1, 0.1, 0.2))  # x, y and z
    data = arms.export(file_type="stl_ascii" if "text" in suffix else suffix.lower())
    filled = imported(f"a.{suffix}", data.encode() if isinstance(data, str) else data, up=up).filled
    if (up or ("z" if "stl" in suffix.lower() else "y")) == "y":  # its z points south
        assert filled.shape == (40, 20, 10) and filled[:, 0, -1].all() and filled[0, :, -1].all()
    else:  # its y points north
        assert filled.shape == (40, 10, 20) and filled[:, 0, 0].all() and filled[0, :, 0].all()


def test_a_scene_has_its_transforms_and_instances(imported):
    gltf, cube = Gltf(), box((0.2, 0.2, 0.2))
    mesh = gltf.mesh(cube.vertices, cube.faces, node={"scale": [2, 1, 1]})
    child = gltf.add("nodes", {"mesh": mesh, "translation": [0.4, 0, 0]})
    gltf.root(
        children=[child], camera=0, rotation=[0, 0, 0.5**0.5, 0.5**0.5], translation=[1, 0, 0]
    )
    gltf.root(mesh=mesh, matrix=[-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.5, 0, 0, 1])  # mirrored
    gltf.add("nodes", {"mesh": mesh, "translation": [9, 9, 9]})  # in no scene
    expected = np.zeros((50, 30, 10), bool)
    expected[:25, :10] = expected[40:, 20:] = True
    assert np.array_equal(imported("a.gltf", b"\xef\xbb\xbf" + gltf.text()).filled, expected)


@pytest.mark.parametrize(("mode", "indices"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans(mode, indices, imported):
    (gltf := Gltf()).mesh(faces=indices, mode=mode)
    gltf.mesh(SQUARE * 9, [0, 1], mode=1)  # a line, which has no area
    filled = imported("a.glb", gltf.binary()).filled
    assert filled.shape == (50, 50, 1) and filled.all()


def test_a_texture_is_the_right_way_round_wherever_it_is_kept(imported, tmp_path):
    (tmp_path / "Maps").mkdir()
    (tmp_path / "Maps" / "my tile.PNG").write_bytes(png(QUARTERS))
    (tmp_path / "beside.png").write_bytes(png(QUARTERS))
    uris = (
        data_uri(png(QUARTERS)),
        "Maps/my%20tile.PNG",
        "maps\\My Tile.png",
        "C:/Users/x/beside.png",
    )
    for picture in (QUARTERS, *uris):
        gltf = Gltf()
        gltf.picture(gltf.texture(picture))
        (tmp_path / "a b.bin").write_bytes(gltf.buffer)
        model = imported("a.gltf", gltf.text("a%20b.bin"))
        assert np.array_equal(quarters_of(model), QUARTERS)
        assert [model.colored(each).sum() for each in (RED, GREEN, BLUE, WHITE)] == [625] * 4


def test_texture_transforms_wrapping_and_a_second_set_of_small_coordinates(imported):
    for wrap, top_right in ((10497, RED), (33071, GREEN)):
        gltf = Gltf()
        texture = gltf.texture(QUARTERS, sampler=gltf.add("samplers", {"wrapS": wrap}))
        texture |= {"texCoord": 1, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0]}}}
        uv = gltf.accessor(np.multiply(SQUARE_UV, 65535), "<u2", normalized=True)
        material = {"pbrMetallicRoughness": {"baseColorTexture": texture}}
        gltf.mesh(material=material, TEXCOORD_0=np.zeros((4, 2)), TEXCOORD_1=uv)
        assert np.array_equal(quarters_of(imported("a.glb", gltf.binary()))[0], (GREEN, top_right))


def test_materials_and_vertex_colors_are_linear_and_have_finishes(imported):
    gltf, cube = Gltf(), box((0.2, 0.2, 0.2))
    materials = plain(RED), plain(BLUE, 0.3, alphaMode="BLEND"), {"emissiveFactor": linear(GREEN)}
    for n, material in enumerate(materials):
        gltf.mesh(cube.vertices, cube.faces, material, {"translation": [0.4 * n, 0, 0]})
    gltf.mesh(cube.vertices + np.array((0, 0.4, 0)), cube.faces, COLOR_0=[linear((90, 60, 30))] * 8)
    model = imported("a.glb", gltf.binary())
    for rgb, finish in (
        (RED, "matte"),
        (BLUE, "glass"),
        (GREEN, "glowing"),
        ((90, 60, 30), "matte"),
    ):
        assert (model.colored(rgb) & model.having("finish", finish)).sum() == 1000


def test_a_decal_shows_and_a_cut_out_has_holes_only_in_itself(imported):
    gltf, cube = Gltf(), box()
    leaf = np.dstack([np.broadcast_to(GREEN, (2, 2, 3)), [(255, 0), (0, 0)]])
    gltf.picture(gltf.texture(leaf), alphaMode="MASK")
    alone = imported("a.glb", gltf.binary()).filled[..., 0]
    assert alone[:24, 26:].all() and alone.sum() <= 26 * 26
    gltf.mesh(cube.vertices - (0, 0, 1.002), cube.faces, plain(RED))
    model = imported("a.glb", gltf.binary())
    assert model.filled.all() and model.colored(GREEN)[1:24, 26:-1, 0].all()
    assert model.colored(GREEN).sum() <= 26 * 26 * 2


def test_a_photograph_takes_few_colors_and_still_looks_like_itself(imported, empty):
    rows, columns = np.indices((400, 400))
    photo = np.dstack([rows * 0.6, columns * 0.6, (rows + columns) * 0.2])
    photo[200:204, 200:204] = (0, 0, 255)  # an eye
    gltf = Gltf()
    model = imported("a.glb", gltf.picture(gltf.texture(photo)).binary(), height=200)
    assert 100 < empty._state.palette.count <= 255
    error = np.abs(model.rgb[:, ::-1, 0].swapaxes(0, 1) - photo[::2, ::2])
    assert error.mean() < 5 and error[100, 100].max() < 60


OBJ = """mtllib a.mtl
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
vt 0 0
vt 1 0
vt 1 1
vt 0 1
usemtl tile
f 1/1 2/2 3/3 4/4
"""
MTL = "newmtl tile\nKd 0 0 0\nmap_Kd -s 1 1 1 -clamp on my tile.png\nnewmtl lit\nKe 0 1 0\n"


def test_an_obj_reads_the_same_however_it_was_saved(imported, tmp_path):
    (tmp_path / "my tile.png").write_bytes(png(QUARTERS))
    backwards = OBJ.replace("1/1 2/2 3/3 4/4", "-4/-4/1 -3/-3/1 \\\n-2/-2/1 -1/-1/1") + "v 5 5 5\n"
    for change in (
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: (
            f"# café\n{text}".replace("v ", "  v\t ").replace("4/4", "4/4 # a").encode("cp1252")
        ),
        lambda text: (backwards if text is OBJ else text).encode().rstrip(),
    ):
        (tmp_path / "A.MTL").write_bytes(change(MTL))
        assert np.array_equal(quarters_of(imported("a.obj", change(OBJ))), QUARTERS)


def test_an_obj_has_colors_from_materials_and_from_vertices(imported, tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl tile\nKd 1 0.2 0\nd 0.5\nnewmtl lit\nKe 0 1 0\n")
    model = imported("a.obj", (OBJ + "v 0 0 1\nusemtl lit\nf 1 2 5\n").encode())
    assert (model.colored((255, 51, 0)) & model.having("finish", "glass"))[:, 3:, -1].all()
    assert (model.colored((0, 255, 0)) & model.having("finish", "glowing"))[3, 0, 9:-3].all()
    painted = b"v 0 0 0 1 0 0\nv 1 0 0 0 0 1\nv 0 1 0 1 0 0\nf 1 2 3"
    red, _, blue = imported("a.obj", painted).rgb[:, 0, 0].T.astype(int)
    assert red[0] > 240 and blue[-1] > 240 and (np.diff(blue) >= 0).all()


def test_concave_faces_keep_their_outline_from_either_side(imported):
    outline = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
    lines = [f"v {x / 5} {y / 5} {z}" for z in (0, 0.2) for x, y in outline]
    lines += ["f 8 7 6 5 4 3 2 1", "f 9 10 11 12 13 14 15 16"]
    lines += [f"f {n + 1} {(n + 1) % 8 + 1} {(n + 1) % 8 + 9} {n + 9}" for n in range(8)]
    expected = np.ones((30, 30, 10), bool)
    expected[10:20, 10:] = False
    assert np.array_equal(imported("a.obj", "\n".join(lines).encode()).filled, expected)


def test_masks_deep_pictures_blenders_colors_and_colors_on_some_vertices(imported, tmp_path):
    (tmp_path / "mask.png").write_bytes(png([(0, 255)]))
    Image.fromarray(np.full((2, 2), 0x8080, np.uint16)).save(tmp_path / "deep.png")
    (tmp_path / "a.mtl").write_text("newmtl tile\nmap_Kd deep.png\nmap_d mask.png\nTr 0.5")
    model = imported("a.obj", OBJ.encode())
    assert (model.colored((128,) * 3) & model.having("finish", "glass"))[26:].all()
    assert not model.filled[:24].any()
    (tmp_path / "a.mtl").write_text("newmtl tile\nKd 0.2159 0 1")
    text = f"# Blender 4\n{OBJ}v 0 0 1 0 1 0\nv 1 0 1 0 1 0\nv 0 1 1 0 1 0\nf 5 6 7"
    model = imported("a.obj", text.encode())
    assert model.colored((128, 0, 255))[..., -1].all() and model.colored((0, 255, 0))[5, 5, 0]


def test_materials_that_share_a_texture_do_not_shrink_it(imported):
    stripes, gltf = np.tile(np.array([RED, BLUE]), (1024, 512, 1)), Gltf()
    texture = gltf.texture(stripes)
    for n in range(60):
        base = {"baseColorTexture": texture, "baseColorFactor": [1, 1 - n / 1e4, 1, 1]}
        gltf.mesh(material={"pbrMetallicRoughness": base}, TEXCOORD_0=np.divide(SQUARE_UV, 512))
    assert np.array_equal(quarters_of(imported("a.glb", gltf.binary()))[0], (RED, BLUE))


def test_a_rigged_figure_follows_its_skeleton(imported):
    gltf, figure = Gltf(), box((0.4, 1.8, 0.2))
    mesh = gltf.mesh(figure.vertices, figure.faces, node=None)
    gltf.tree["meshes"][mesh]["primitives"].append({"attributes": {}})
    armature = rotation_matrix(np.pi / 2, (1, 0, 0)) @ np.diag([0.01, 0.01, 0.01, 1])
    children = [gltf.add("nodes", {"mesh": mesh, "skin": 0}), gltf.add("nodes", {})]
    bind = gltf.accessor(np.linalg.inv(armature).T)
    gltf.add("skins", {"joints": children[1:], "inverseBindMatrices": bind})
    gltf.root(children=children, matrix=armature.T.ravel().tolist())
    assert imported("a.glb", gltf.binary()).filled.shape == (20, 90, 10)


def test_binary_stl_may_begin_with_solid_and_end_with_padding(imported):
    data = box().export(file_type="stl")
    assert imported("a.stl", b"solid \xe9" + data[7:] + b"\r\n").filled.all()
    assert imported("a.stl", bytes(84) + data[84:]).filled.all()  # with no count


@pytest.mark.parametrize(
    ("uri", "why"),
    [
        ("gone.png", "no such file"),
        ("../secret.png", "only files beside or below"),
        ("{folder}/secret.png", "only files beside or below"),
        ("file://{folder}/secret.png", "only files beside or below"),
        ("link/secret.png", "only files beside or below"),
        ("https://example.invalid/a.png", "network"),
        ("a.gltf", "damaged"),
        ("vast.png", "limit of 8,192 pixels"),
        ("a\0b", "cannot be read"),
    ],
)
def test_a_texture_that_is_missing_or_out_of_bounds_only_warns(uri, why, imported, tmp_path):
    (tmp_path / "secret.png").write_bytes(png(QUARTERS))
    (inner := tmp_path / "inner").mkdir()
    (inner / "vast.png").write_bytes(png(np.zeros((1, 9000))))
    if "link" in uri:
        try:
            (inner / "link").symlink_to(tmp_path)
        except OSError:
            pytest.skip("links need a privilege on Windows")
    gltf = Gltf()
    gltf.picture(gltf.texture(uri.format(folder=tmp_path.as_posix())))
    with pytest.warns(UserWarning, match=why) as warned:
        model = imported("inner/a.gltf", gltf.text())
    assert len(warned) == 1 and model.filled.all() and not model.colored(RED).any()


def test_a_buffer_or_a_material_file_elsewhere_is_not_read(imported, refused, tmp_path):
    (gltf := Gltf()).mesh()
    (tmp_path / "inner").mkdir()
    (tmp_path / "a.bin").write_bytes(gltf.buffer)
    (tmp_path / "a.mtl").write_text("newmtl tile\nKd 1 0 0\n")
    refused("a.bin.*beside or below", "inner/a.gltf", gltf.text("../a.bin"))
    with pytest.warns(UserWarning, match="material file.*beside or below"):
        model = imported("inner/a.obj", OBJ.replace("a.mtl", "../a.mtl").encode())
    assert not model.colored((255, 0, 0)).any()


def changed(change):
    (gltf := Gltf()).mesh()
    change(gltf.tree)
    return gltf.binary()


def doubling(tree):
    tree["nodes"] = [{"children": [n + 1, n + 1]} for n in range(60)] + [{"mesh": 0}]


STL, DRACO = box().export(file_type="stl"), "KHR_draco_mesh_compression"
BAD = [
    ("a.glb", b"", "empty"),
    ("a.glb", glb(box())[:-9], "cut short"),
    ("a.glb", b"glTF\2", "cut short"),
    ("a.gltf", Gltf().text()[:-9], "cut short"),
    ("a.stl", STL[:-60], "cut short"),
    ("a.stl", box().export(file_type="stl_ascii").encode()[:-200], "cut short"),
    ("a.obj", OBJ[12:-9].encode(), "cut short"),
    ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9", "damaged"),
    ("a.obj", b"v 0 0 0\n", "no triangles"),
    ("a.obj", glb(box()), "looks like binary glTF"),
    ("a.stl", b"<!DOCTYPE html>" + bytes(200), "web page"),
    ("a.glb", b"PK\3\4", "zip"),
    ("a.glb", STL, "not glTF"),
    ("a.fbx", b"Kaydara FBX", r"reads .*\.stl.*convert"),
    ("a.glb", changed(lambda tree: tree.update(extensionsRequired=[DRACO])), "Draco"),
    (
        "a.glb",
        changed(lambda t: t.update(extensionsRequired=["EXT_meshopt_compression"])),
        "meshopt",
    ),
    ("a.glb", changed(lambda tree: tree["accessors"][0].update(count=10**10)), "limit"),
    ("a.glb", changed(lambda tree: tree["accessors"][1].update(count=10**10)), "limit"),
    ("a.glb", changed(lambda tree: tree["nodes"][0].update(children=[0])), "cycle"),
    ("a.glb", changed(lambda tree: tree["nodes"][0].update(mesh=7)), "damaged"),
    ("a.glb", changed(lambda tree: tree["nodes"][0].update(scale=[0, 0, 0])), "one point"),
    ("a.glb", changed(doubling), "node twice"),
    ("a.glb", changed(lambda tree: tree["nodes"].extend([{}] * 2**17)), "limit of 131,072 nodes"),
    ("a.obj", b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3", "NaN"),
    ("a.stl", STL[:96] + struct.pack("<f", np.inf) + STL[100:], "NaN or infinite"),
    ("a.glb", glb(box((100, 100, 100))), "limit.*--height"),
    ("a.glb", glb(box((30, 30, 30))), r"2\^30.*--height"),
    ("a.glb", glb(box((1e30, 1e30, 1e30))), "limit.*--height"),
    ("a.glb", glb(box((0.01, 0.01, 0.01))), "smaller than a voxel.*--height"),
]


@pytest.mark.parametrize(("name", "data", "message"), BAD, ids=[each[2] for each in BAD])
def test_a_bad_file_is_refused_by_its_cause_in_little_memory(name, data, message, refused):
    tracemalloc.start()
    try:
        refused(message, name, data)
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


def test_bad_arguments(refused, empty, tmp_path):
    refused("--scale is for", "a.stl", STL, scale=2)
    refused("at least one voxel", "a.stl", STL, height=0)
    refused("flat", "a.obj", b"v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3", height=9)
    for options, error in (({"up": "x"}, ValueError), ({"height": "9"}, TypeError)):
        with pytest.raises(error, match=next(iter(options))):
            empty.import_model(tmp_path / "a.stl", (0, 0, 0), **options)
    with pytest.raises(ValueError, match="outside the world"):
        empty.import_model(tmp_path / "a.stl", (0, 499_990, 0))
    with pytest.raises(FileNotFoundError):
        empty.import_model(tmp_path / "gone.stl", (0, 0, 0))


def test_an_import_is_one_step_and_leaves_what_is_around_it(empty, tmp_path):
    trimesh.creation.icosphere().export(tmp_path / "ball.stl")
    empty.fill(Box((0, 0, 0), (100, 3, 100)), "brick")
    before = empty.extract((0, 0, 0), (100, 100, 100))
    assert empty.import_model(tmp_path / "ball.stl", (0, 0, 0)) == Box((0, 0, 0), (100, 100, 100))
    after = empty.extract((0, 0, 0), (100, 100, 100))
    assert after[0, 0, 0] == before[0, 0, 0] and after[50, 1, 50] != before[50, 1, 50]
    assert empty.undo() and np.array_equal(empty.extract((0, 0, 0), (100, 100, 100)), before)


def _rich_gltf():
    gltf = Gltf()
    texture = gltf.texture(QUARTERS, sampler=gltf.add("samplers", {"wrapS": 33071}))
    moved = {"KHR_texture_transform": {"offset": [0, 0], "rotation": 1, "scale": [1, 2]}}
    gltf.picture(texture | {"extensions": moved}, alphaMode="MASK", alphaCutoff=0.5)
    material = plain(RED, emissiveFactor=[1, 1, 1], emissiveTexture=gltf.texture("a.png"))
    node = {"rotation": [0, 0, 0, 1], "scale": [1, 1, 1], "children": [0]}
    gltf.mesh(material=material, node=node, COLOR_0=SQUARE, TEXCOORD_0=SQUARE_UV)
    return gltf


def read_or_refused(path, data):
    path.write_bytes(data)
    with contextlib.suppress(Refusal):
        assert read_model(path).volume((6, 5, 4), no_progress).as_clip().size == (6, 5, 4)


SEEDS = {
    "a.glb": _rich_gltf().binary(),
    "a.obj": OBJ.encode(),
    "a.mtl": MTL.encode(),
    "a.stl": STL,
    "text.stl": box().export(file_type="stl_ascii").encode(),
}


@settings(max_examples=FUZZED)
@given(st.data())
def test_a_fuzzed_file_is_read_or_refused(tmp_path_factory, data):
    name, folder = data.draw(st.sampled_from(list(SEEDS))), tmp_path_factory.getbasetemp()
    (folder / "a.mtl").write_bytes(data.draw(mutations(SEEDS["a.mtl"])))
    read_or_refused(folder / name.replace("mtl", "obj"), data.draw(mutations(SEEDS[name])))


def _places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from _places(value[key])


@settings(max_examples=FUZZED)
@given(st.data())
def test_gltf_with_any_value_replaced_is_read_or_refused(tmp_path_factory, data):
    tree = json.loads(_rich_gltf().text())
    holder, key = data.draw(st.sampled_from(list(_places(tree))))
    odd = [None, -1, 0, 1, 2, 3, 10**30, 0.5, float("nan"), "", "VEC4", [], [1], [[1, 2]], {}, True]
    holder[key] = data.draw(st.sampled_from(odd))
    read_or_refused(tmp_path_factory.getbasetemp() / "a.gltf", json.dumps(tree).encode())
