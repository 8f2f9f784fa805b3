"""Meshes that are damaged, too large or reach outside their folder are refused, or warned of."""

import contextlib
import json
import os
import struct
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.errors import Refusal
from engine.core.progress import no_progress
from engine.formats.importing import read_model
from tests.support.disk import make_link
from tests.support.fuzz import mutations
from tests.support.meshes import MTL, OBJ, box, glb, plain
from tests.support.models import (
    QUARTERS,
    RED,
    SQUARE,
    SQUARE_UV,
    Gltf,
    png,
)

FUZZED = int(os.environ.get("FUZZ_EXAMPLES", "150"))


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
        make_link(inner / "link", tmp_path)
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


def test_texture_coordinates_that_an_obj_lacks_warn_only_if_it_has_a_texture(imported, tmp_path):
    lacking = OBJ.replace("4/4", "4/9").encode()
    (tmp_path / "my tile.png").write_bytes(png(QUARTERS))
    (tmp_path / "a.mtl").write_text(MTL)
    with pytest.warns(UserWarning, match="texture coordinates"):
        assert imported("a.obj", lacking).filled.all()
    (tmp_path / "a.mtl").write_text("newmtl tile\nKd 1 0 0\n")
    assert imported("a.obj", lacking).colored((255, 0, 0)).all()


def changed(change):
    (gltf := Gltf()).mesh()
    change(gltf.tree)
    return gltf.binary()


def doubling(tree):
    tree["nodes"] = [{"children": [n + 1, n + 1]} for n in range(60)] + [{"mesh": 0}]


STL, DRACO = box().export(file_type="stl"), "KHR_draco_mesh_compression"
TEXT_STL = box().export(file_type="stl_ascii").encode()
BAD = [
    ("a.glb", b"", "empty"),
    ("a.glb", glb(box())[:-9], "cut short"),
    ("a.glb", b"glTF\2", "cut short"),
    ("a.gltf", Gltf().text()[:-9], "cut short"),
    ("a.stl", STL[:-60], "cut short"),
    ("a.stl", TEXT_STL[:-200], "cut short"),
    ("a.stl", TEXT_STL + TEXT_STL[:60], "cut short"),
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
    "text.stl": TEXT_STL,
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
