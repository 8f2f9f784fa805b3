"""Importing in the game and from the command line."""

import os
import sys

import numpy as np
import pytest
import trimesh

from engine import World
from game.tools import clips
from game.tools.stamps import stamp_files
from tests.support.builder import BRICK, GRASS, STONE, inside
from tests.support.cycles import leaving_no_cycles
from tests.support.models import packed, sponge

HUT = {(x, y, z): "bricks" for x, y, z in np.ndindex(3, 3, 3) if (x, y, z) != (1, 1, 1)}


@pytest.fixture
def files(tmp_path):
    (folder := tmp_path / "my $models").mkdir()
    trimesh.creation.box((400, 200, 100)).export(folder / "Crate.STL")  # in millimetres
    (folder / "hut.schem").write_bytes(packed(sponge(HUT)))
    (folder / "odd.schem").write_bytes(packed(sponge({(0, 0, 0): "mod:widget"})))
    (folder / "broken.glb").write_bytes(b"glTF")
    (folder / "notes.txt").touch()
    return folder


def take(builder, path):
    builder.point(0, 0, 0)
    clips.take_model(builder.toolbox, path)
    builder.settle()


def built(builder):
    return (builder.voxels() != 0) & inside((-80, 0, -80), (80, 90, 80))


@pytest.mark.parametrize("name", ["Crate.STL", "hut.schem"])
def test_a_model_is_freed_once_it_is_placed(builder, files, name):
    with leaving_no_cycles():
        take(builder, files / name)
        builder.press("mouse3")
        assert built(builder).any()


def test_a_mesh_is_chosen_from_a_list_sized_stood_up_and_undone(builder, files):
    builder.point(0, 0, 0)
    builder.press("ctrl+n")
    screen = builder.game.menus.stack[-1]
    screen.fields[0].text = f'"{files}"'
    builder.press("enter")
    names = [target.name for target in builder.game.menus.canvas.targets if "." in target.name]
    assert names == ["broken.glb", "Crate.STL", "hut.schem", "odd.schem"]
    screen.fields[0].text = "crat"
    builder.press("enter")
    assert "2 × 0.5 × 1 m" in builder.status and not built(builder).any()
    builder.press("wheel_down", "x")
    assert "1.5 × 0.76 × 0.38 m" in builder.status
    assert "limit" in builder.type("9000") and not builder.type("40")
    builder.press("r", "mouse3")
    assert np.array_equal(built(builder), inside((-4, 0, -19), (6, 20, 21)))
    assert builder.toolbox.tool.name != "Import"
    builder.press("ctrl+z")
    assert not built(builder).any()


def test_a_sunken_house_has_no_ground_in_its_rooms_and_can_be_picked_up(builder, files):
    take(builder, files / "hut.schem")
    builder.type("20")
    builder.press("page_down", "page_down", "mouse3")
    voxels, hut = builder.voxels() & 0xFF, inside((-14, -20, -14), (16, 10, 16))
    room = inside((-4, -10, -4), (6, 0, 6))
    assert np.array_equal(voxels == BRICK, hut & ~room) and not voxels[room].any()
    assert (voxels[:, 69][~hut[:, 69]] == GRASS).all()
    builder.press("backspace", "page_up", "mouse3")
    assert np.array_equal(builder.voxels() & 0xFF == BRICK, np.roll(hut & ~room, 1, axis=1))


def test_cancelling_keeps_a_new_model_in_hand_and_puts_a_moved_one_back(builder, files):
    def click_and_cancel():
        with builder.session.state.lock:  # so that the writer has not begun
            builder.toolbox.press("place")
            builder.context.editor.cancel()
        builder.settle()

    take(builder, files / "hut.schem")
    builder.type("20")
    click_and_cancel()
    assert not built(builder).any() and builder.toolbox.tool.name == "Import"
    builder.press("mouse3")
    before = builder.voxels()
    builder.press("backspace", "page_up")
    assert not builder.type("1 m") and "100 × 100 × 100 cm" in builder.status
    click_and_cancel()
    assert built(builder).any() and np.array_equal(builder.voxels(), before)


def test_a_large_model_stands_clear_of_the_player_and_can_be_aimed_far(builder, files):
    take(builder, files / "hut.schem")
    builder.point(0, 0, 30, eye=(0.5, 80, 0.5))
    assert builder.toolbox.tool.plan().placement.lo[2] > 50
    builder.point(0, 0, 2000, eye=(0.5, 300, 0.5))
    assert builder.toolbox.tool.plan().placement.lo == pytest.approx((-75, 0, 1925), abs=40)
    builder.press("escape")
    assert builder.toolbox.tool.name != "Import" and not builder.game.menus.stack


def test_a_bad_file_and_an_unknown_block_are_told(builder, files):
    builder.fill((0, 0, 0), (1, 1, 1), STONE)
    take(builder, files / "broken.glb")
    assert "broken.glb: it is cut short" in builder.notice and builder.toolbox.tool.name != "Import"
    take(builder, files / "odd.schem")
    assert "mod:widget" in builder.notice and builder.toolbox.tool.name == "Import"


def test_the_command_line_imports_warns_refuses_and_prints(smidgen, home, files):
    World.create(home / "w", terrain="empty").close()
    refusal = smidgen("import", "w", files / "Crate.STL")
    assert refusal.returncode and "--height" in refusal.stderr and "Traceback" not in refusal.stderr
    placed = smidgen(
        "import", "w", files / "Crate.STL", "--height", 0.4, "--up", "y", "--at", "1,0,0"
    )
    assert placed.stdout == "Placed Crate.STL, 0.8 x 0.4 x 0.2 m, at 1,0,0\n"
    odd = smidgen("import", "w", files / "odd.schem", "--scale", 2, "--at", "0,0,0")
    assert odd.returncode == 0 and odd.stderr.count("mod:widget") == 1
    smidgen("export", "w", files / "out.stl", "--from", "0,0,0", "--to", "2,1,1")
    assert trimesh.load(files / "out.stl").volume == pytest.approx(800 * 400 * 200 + 40**3)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always text")
@pytest.mark.parametrize("take_file", [clips.take_model, clips.take_stamp])
def test_a_file_whose_name_is_not_utf_8_does_not_stop_the_world_saving(builder, files, take_file):
    is_model = take_file is clips.take_model
    source = files / "hut.schem" if is_model else stamp_files()[0]
    (path := files / os.fsdecode(b"caf\xe9" + source.suffix.encode())).write_bytes(
        source.read_bytes()
    )
    builder.point(0, 0, 0)
    take_file(builder.toolbox, path)
    builder.settle()
    builder.press("mouse3")
    builder.session.save()
    assert builder.session.state.history.label().name == "caf?"
