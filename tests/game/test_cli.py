import json
import sys

import click
import pytest
from PIL import Image

from engine import Box, World
from game.cli import commands as cli
from game.errors import GameError
from game.settings import home
from tests.support.window import ROOT


def test_the_public_commands_and_flags():
    def signature(command):
        return " ".join(
            p.opts[0] if isinstance(p, click.Option) else p.name.upper() for p in command.params
        )

    assert {name: signature(command) for name, command in cli.smidgen.commands.items()} == {
        "play": "WORLD --seed --terrain --quality --size --at --visitor",
        "new": "WORLD --seed --terrain",
        "worlds": "",
        "info": "WORLD --json",
        "render": (
            "WORLD OUT --at --look-at --quality --surface --size --view --hour --headlamp --samples"
        ),
        "map": "WORLD OUT --at --span",
        "import": "WORLD FILE --at --scale --height --up",
        "export": "WORLD OUT --from --to",
        "check": "WORLD --repair",
        "backup": "WORLD OUT",
        "bench": "--json --only --long-flight --plot --dump-chunks --against",
    }


def test_a_world_from_creation_to_backup(smidgen, home, tmp_path):
    name, model = "Thế giới 1", tmp_path / "m.vox"
    assert smidgen("new", name, "--seed", "-5", "--terrain", "flat").returncode == 0
    with World.open(home / name) as world:
        world.fill(Box((-29, 0, 0), (-27, 3, 4)), "#123456")
    assert (
        smidgen("export", name, model, "--from", "-0.54,0,0", "--to", "-0.58,1,1").returncode == 0
    )
    assert (
        "0.08 x 0.12 x 0.16 m"
        in smidgen("import", name, model, "--at", "-10,0.58,0", "--scale", "2").stdout
    )
    assert smidgen("backup", name, "copy").returncode == smidgen("check", "copy").returncode == 0
    facts = json.loads(smidgen("info", "copy", "--json").stdout)
    assert (facts["seed"], facts["terrain"], facts["edited_chunks"]) == (-5, "flat", 3)
    assert name in smidgen("worlds").stdout
    with World.open(home / "copy") as world:
        assert world.surface(-500, 0) == 29 + 6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["play", "fresh"], "no display"),
        (["info", "nowhere"], "no world named 'nowhere'"),
        (["new", "w"], "already"),
        (["w", "--visitor"], "put `play` before it"),
        (["--quality", "low"], "put `play` before it"),
        (["new", "x", "--seed", "1.5"], "--seed"),
        (["play", "x", "--size", "big"], "WxH"),
        (["play", "x", "--at", "1,nan,3"], "outside the world"),
        (["play", "w", "--seed", "99"], "already exists, with seed 1"),
        (["render", "w", "missing/x.png"], "no folder"),
        (["render", "w", "x.png", "--hour", "nan"], "--hour"),
        (["import", "w", ROOT / "main.py"], "not a MagicaVoxel"),
        (["export", "w", "x.obj", "--from", "0,0,0", "--to", "1,1,1"], ".vox or .glb"),
    ],
)
def test_bad_input_gets_a_short_message_and_changes_nothing(smidgen, world, home, arguments, cause):
    if cause == "no display" and sys.platform != "linux":
        pytest.skip("there is always a display")
    world.close()
    result = smidgen(*arguments)
    assert result.returncode and cause in result.stderr and len(result.stderr.splitlines()) <= 4
    assert [path.name for path in home.iterdir()] == ["w"]


@pytest.mark.parametrize(
    ("variables", "cause"),
    [({"MESA_GL_VERSION_OVERRIDE": "2.1"}, "OpenGL 3.2"), ({"DISPLAY": ":4093"}, "display :4093")],
)
def test_a_window_that_cannot_open(smidgen, display, home, variables, cause):
    result = smidgen("play", "fresh", **{"DISPLAY": display, **variables})
    assert result.returncode and cause in result.stderr and len(result.stderr.splitlines()) == 1
    assert not home.exists()


@pytest.mark.parametrize(
    "name", ["<red>a", "..", "CON", "nul.txt", "W", "", " a", "a.", "a\nb", "stamps", "x" * 61]
)
def test_a_name_that_is_not_safe_is_refused_with_the_reason(world, name):
    with pytest.raises(GameError, match=r"cannot be a|letter case"):
        home.locate(name)


@pytest.mark.parametrize("name", ["Thế giới 1", "a'; DROP TABLE chunks; --", "100% #1 [x]", "{a}"])
def test_any_other_name_stays_text_inside_the_saves_folder(name):
    World.create(folder := home.locate(name), terrain="flat").close()
    assert home.worlds() == [folder] == [home.home() / name]


@pytest.mark.slow
def test_the_wheel_renders_outside_the_checkout(smidgen, tmp_path, opengl):
    pip = {"program": [sys.executable, "-m", "pip"]}
    installing = smidgen("install", "--no-deps", "--target", site := tmp_path / "site", ROOT, **pip)
    assert installing.returncode == 0, installing.stderr
    installed = {
        "program": [site / "bin" / "smidgen"],
        "cwd": tmp_path,
        "PYTHONPATH": str(site),
        "SMIDGEN_HOME": "",
        "XDG_DATA_HOME": str(tmp_path / "data"),
    }
    assert str(tmp_path / "data") in smidgen("new", "w", "--terrain", "flat", **installed).stdout
    assert smidgen("render", "w", "out.png", "--size", "96x64", **installed).returncode == 0
    (sky_red, _, sky_blue), (_, grass_green, grass_blue) = (
        Image.open(tmp_path / "out.png").getpixel((48, y)) for y in (12, 60)
    )
    assert sky_blue > sky_red and grass_green > grass_blue + 30


@pytest.mark.skipif(sys.platform == "win32", reason="Windows makes up a folder for any user")
def test_a_tilde_that_names_nobody_is_a_plain_error(smidgen):
    assert smidgen("info", "~nobody-here/w").stderr.startswith(
        "Error: '~nobody-here/w' begins with ~"
    )


def test_an_import_lands_on_the_floor_before_a_player_who_is_under_a_roof(smidgen, home):
    with World.create(home / "w", terrain="flat") as world:
        world.fill(Box((-200, 120, -200), (200, 125, 200)), "stone")
        world.fill(Box((-200, 0, -200), (200, 5, 200)), "planks")
        world.fill(Box((900, 0, 0), (902, 2, 2)), "brick")
        world.export(model := home / "cube.vox", (900, 0, 0), (902, 2, 2))
        world._state.remember("player", {"feet": [0, 5, 0]})
    assert smidgen("import", "w", model).returncode == 0
    with World.open(home / "w") as world:
        found = world.extract((-9, 5, 0), (9, 120, 200)).view("<u4").reshape(18, 115, 200)
        assert found[:, :2].astype(bool).sum() == found.astype(bool).sum() == 8
