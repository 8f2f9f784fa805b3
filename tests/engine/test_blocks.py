import shutil
import sys

import numpy as np
import pytest

from engine.content.atlas import ASSETS
from engine.content.blocks import read_blocks
from engine.content.table import block_table
from engine.core.errors import AssetError
from engine.core.rotations import MIRRORED, ROTATIONS, TURNED
from tests.support.window import ROOT

TABLE = (ASSETS / "blocks.toml").read_text()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('id = 3\ntexture = "stone"', "already belongs to 'stone'"),
        ('id = 160\ntexture = "stone"', "id must be"),
        ("id = 99", "needs a texture"),
        ('id = 99\ntexture = "marble"', "'marble' is neither in the atlas"),
        ('id = 99\ntexture = { top = "stone" }', "no texture for the east face"),
        ('id = 99\ntexture = "stone"\nshape = "ball"', "shape must be one of"),
        ('id = 99\ntexture = "stone"\ncolides = false', "unknown key 'colides'"),
        ('id = 99\ntexture = "stone"\ncollides = "no"', "true or false"),
        (
            'id = 99\ntexture = "stone"\nshape = "wedge"\nhides = ["top"]',
            "faces that the block fills",
        ),
        ('id = 99\ntexture = "stone"\nlight = 2', "light must be"),
        ('id = 99\ntexture = "stone"\nfrom_afar = "mist"', "names no block"),
        ('id = 99\ntexture = "stone"\nburns_as = "smoke"', "burns_as names no block"),
        ('id = 99\ntexture = "stone"\nburns_as = "log"', "itself burns or melts"),
        ('id = 99\ntexture = "stone"\nburns_as = "ember"\nmelts_to = "water"', "not both"),
    ],
)
def test_a_mistake_names_the_block_and_the_cause(tmp_path, entry, cause):
    (path := tmp_path / "blocks.toml").write_text(f"{TABLE}\n[odd]\n{entry}\n")
    with pytest.raises(AssetError, match=f"block 'odd'.*{cause}"):
        read_blocks(path)


@pytest.mark.slow
def test_a_block_is_added_with_one_entry(tmp_path, smidgen, opengl):
    for name in ("engine", "game", "assets"):
        shutil.copytree(ROOT / name, tmp_path / name)
    table = tmp_path / "assets" / "blocks.toml"
    table.write_text(TABLE + '\n[ruby]\nid = 99\ntexture = "#ff0000"\n')
    build = "from engine import *; World.create('w', terrain='flat').fill(Box((-99, 0, 50), (99, 200, 60)), 'ruby')"
    assert smidgen("-c", build, program=[sys.executable], cwd=tmp_path).returncode == 0
    game = {"program": [sys.executable, "-c", "import game.cli; game.cli.main()"], "cwd": tmp_path}
    smidgen(
        "render", "./w", "out.png", "--at", "0,2,0", "--look-at", "0,2,1", "--size", "64x64", **game
    )
    from PIL import Image

    red, green, blue = Image.open(tmp_path / "out.png").getpixel((32, 32))
    assert red > 150 and green < 20 and blue < 20
    table.write_text(TABLE + "\n[ruby]\nid = 99\n")
    assert "block 'ruby' in blocks.toml" in smidgen("play", **game).stderr


def test_drawing_and_colliding_are_separate():
    table = block_table()
    assert [(table[name].drawn, table[name].collides) for name in ("water", "tuft", "glass")] == [
        (True, False),
        (True, False),
        (True, True),
    ]


def test_rotations_are_the_24_of_a_cube_and_compose():
    assert len({r.tobytes() for r in ROTATIONS}) == 24 and np.allclose(np.linalg.det(ROTATIONS), 1)
    assert TURNED[TURNED[TURNED[TURNED]]].tolist() == list(range(24)) != TURNED[TURNED].tolist()
    assert all(mirror[mirror].tolist() == list(range(24)) for mirror in MIRRORED)
