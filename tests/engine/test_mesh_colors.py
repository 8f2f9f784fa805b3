"""The colors that a mesh's voxels take from its textures, materials and vertices."""

import numpy as np
import pytest
from PIL import Image

from engine.formats.mesh.materials import PLAIN
from tests.support.meshes import MTL, OBJ, box, linear, plain
from tests.support.models import (
    BLUE,
    GREEN,
    QUARTERS,
    RED,
    SQUARE_UV,
    WHITE,
    Gltf,
    data_uri,
    png,
)


def quarters_of(model):
    """The colors of a square that faces south, as someone there sees them."""
    return model.rgb[np.ix_((5, -5), (-5, 5), (0,))][:, :, 0].swapaxes(0, 1)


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


def test_a_material_with_no_color_is_white_and_a_mesh_with_no_material_is_plain(imported):
    (white := Gltf()).mesh(material={"pbrMetallicRoughness": {"metallicFactor": 0}})
    (bare := Gltf()).mesh()
    assert imported("a.glb", white.binary()).colored((255, 255, 255)).all()
    assert imported("a.glb", bare.binary()).colored(np.multiply(PLAIN, 255)).all()


@pytest.mark.parametrize("library", ['"my a.mtl"', "my a.mtl # colors"])
def test_an_obj_may_have_comments_after_names_and_numbers(imported, tmp_path, library):
    (tmp_path / "my a.mtl").write_text(
        "newmtl Material #1\nKd 1 0 0\nd 0.5 #clear\nnewmtl Material #2\nKd 0 1 0\n"
    )
    text = OBJ.replace("a.mtl", library).replace("tile", "Material #1 # red")
    model = imported("a.obj", text.encode())
    assert model.colored((255, 0, 0)).all() and model.having("finish", "glass").all()


def test_an_obj_has_colors_from_materials_and_from_vertices(imported, tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl tile\nKd 1 0.2 0\nd 0.5\nnewmtl lit\nKe 0 1 0\n")
    model = imported("a.obj", (OBJ + "v 0 0 1\nusemtl lit\nf 1 2 5\n").encode())
    assert (model.colored((255, 51, 0)) & model.having("finish", "glass"))[:, 3:, -1].all()
    assert (model.colored((0, 255, 0)) & model.having("finish", "glowing"))[3, 0, 9:-3].all()
    painted = b"v 0 0 0 1 0 0\nv 1 0 0 0 0 1\nv 0 1 0 1 0 0\nf 1 2 3"
    red, _, blue = imported("a.obj", painted).rgb[:, 0, 0].T.astype(int)
    assert red[0] > 240 and blue[-1] > 240 and (np.diff(blue) >= 0).all()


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
