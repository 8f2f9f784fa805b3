"""The shapes that meshes have as voxels."""

import numpy as np
import pytest
import trimesh
from trimesh.transformations import rotation_matrix

from engine import Box
from tests.support.meshes import box, glb
from tests.support.models import (
    FACTS,
    PUBLIC,
    SQUARE,
    Gltf,
    fact,
    is_one_piece,
    spread,
)

TILT = rotation_matrix(0.7, (1, 2, 3))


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


def test_concave_faces_keep_their_outline_from_either_side(imported):
    outline = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
    lines = [f"v {x / 5} {y / 5} {z}" for z in (0, 0.2) for x, y in outline]
    lines += ["f 8 7 6 5 4 3 2 1", "f 9 10 11 12 13 14 15 16"]
    lines += [f"f {n + 1} {(n + 1) % 8 + 1} {(n + 1) % 8 + 9} {n + 9}" for n in range(8)]
    expected = np.ones((30, 30, 10), bool)
    expected[10:20, 10:] = False
    assert np.array_equal(imported("a.obj", "\n".join(lines).encode()).filled, expected)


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


def test_a_text_stl_with_normals_that_are_not_numbers_imports_quietly(imported, caplog):
    text = box().export(file_type="stl_ascii").replace("normal", "normal -1.#IND", 1)
    assert imported("a.stl", text.encode()).filled.all() and not caplog.records


def test_an_import_is_one_step_and_leaves_what_is_around_it(empty, tmp_path):
    trimesh.creation.icosphere().export(tmp_path / "ball.stl")
    empty.fill(Box((0, 0, 0), (100, 3, 100)), "brick")
    before = empty.extract((0, 0, 0), (100, 100, 100))
    assert empty.import_model(tmp_path / "ball.stl", (0, 0, 0)) == Box((0, 0, 0), (100, 100, 100))
    after = empty.extract((0, 0, 0), (100, 100, 100))
    assert after[0, 0, 0] == before[0, 0, 0] and after[50, 1, 50] != before[50, 1, 50]
    assert empty.undo() and np.array_equal(empty.extract((0, 0, 0), (100, 100, 100)), before)
