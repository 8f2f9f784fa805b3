"""The compass, the map screen, travelling, and the `map` command."""

import click
import numpy as np
import pytest
from PIL import Image

from engine import Box, World
from engine.core.errors import Refusal
from engine.editing.modes import is_solid
from engine.overview.map_painting import BUILD_MARK
from game.cli.map_picture import map_
from game.errors import GameError
from game.settings.file import load_settings
from game.settings.player_state import Pose
from tests.support.release_1 import copy_of
from tests.support.window import wait_for


def marks_in(pixels):
    return np.argwhere(np.abs(np.asarray(pixels, int) - BUILD_MARK).max(axis=-1) < 45)


@pytest.mark.slow
def test_a_player_pans_zooms_travels_and_goes_back(play, home):
    with World.create(home / "w", terrain="flat") as world:
        world.fill(Box((-5100, 0, 950), (-4900, 200, 1050)), "brick")
    with play() as window:
        screen, mouse = "game.menus.stack[-1]", ("mousemove", "--window", window.id())
        window.keys("y")
        before = window.ask(f"{screen}.view")
        window.do(*mouse, 240, 150)
        window.do("mousedown", 1)
        window.do(*mouse, 200, 170)
        window.do("mouseup", 1)
        assert window.ask(f"{screen}.view.middle") == pytest.approx(
            [40 * before[1], 20 * before[1]]
        )
        window.do("click", 4)
        assert window.ask(f"{screen}.view.voxels_per_pixel") < before[1]
        x, z = window.ask(f"{screen}.view.place_at(*{screen}._pixel_of((200, 170)))")
        assert abs(x) < 2 * before[1]  # that place was dragged along, and zoomed about
        window.do(*mouse, 300, 170)
        x += 100 * window.ask(f"{screen}.view.voxels_per_pixel")
        window.do("click", 1)
        window.wait("not session.arriving")
        assert window.ask("player.pose.feet") == pytest.approx([x, 0, z], abs=1)

        window.keys("y", "Return")
        window.enter("2000000, 0")
        assert "outside the world" in window.ask(f"{screen}.message")
        window.keys("ctrl+BackSpace")
        window.enter("(-100, 20)")
        window.wait("not session.arriving")
        assert window.ask("player.pose.feet") == pytest.approx([-5000, 200, 1000], abs=0.1)
        window.keys("y", "BackSpace")
        window.wait("not session.arriving and not session.scene.root.is_hidden()")
        assert window.ask("player.pose.feet") == pytest.approx([x, 0, z], abs=1)


@pytest.mark.slow
def test_the_open_map_follows_an_edit_and_its_undoing(builder):
    def marks():
        builder.settle()
        wait_for(lambda: game.frame() or screen.tiles.complete)
        return sum(len(marks_in(tile)) for tile in screen.tiles.to_draw(screen.view).values())

    game = builder.game
    builder.press("escape")
    next(target for target in game.menus.canvas.targets if target.name == "Map").on_click()
    screen = game.menus.stack[-1]
    try:
        assert marks() == 0
        builder.fill((0, 0, 0), (1, 1, 1), builder.context.palette.look("brick"))
        assert marks() > 0
        builder.toolbox.undo()
        assert marks() == 0
    finally:
        game.menus.close()


def test_typed_coordinates_lead_onto_a_roof_and_backspace_leads_back(builder):
    builder.fill((50, 100, 50), (100, 102, 100), builder.context.palette.look("brick"))
    player, before = builder.session.player, builder.session.player.pose
    builder.press("y", "enter")
    builder.game.menus.stack[-1].fields[0].text = "1.5, 1.5"
    builder.press("enter")
    assert player.pose.feet == pytest.approx([75, 102, 75], abs=0.1) and not player.pose.flying
    builder.press("y", "backspace")
    assert player.pose.feet == pytest.approx(before.feet, abs=0.1) and not builder.game.menus.stack


def test_the_compass_gives_the_bearings_of_bookmarks(builder, monkeypatch):
    places = {"east": [5000, 0, 0], "north": [0, 0, 5000], "south-west": [-5000, 0, -5000]}
    bookmarks = [Pose(feet, name=name) for name, feet in places.items()]
    monkeypatch.setattr(builder.session, "bookmarks", bookmarks)
    builder.point(100, 0, 100, eye=(0, 100, 0))
    turns = {name: round(turn) for turn, _, name in builder.game.hud.compass.marks}
    assert turns == {"east": 45, "north": -45}


@pytest.mark.parametrize(
    "text", ["", "5", "1,2,3,4", "nan, 0", "1e999 0", "a b", "0, 10001, 0", "9" * 40 + " 0"]
)
def test_bad_coordinates_are_refused(text, app):
    from game.session.travel import parse_place

    with pytest.raises(Refusal):
        parse_place(text)


def test_a_traveller_lands_under_a_tree_and_never_in_the_ground(tmp_path, app):
    from engine.overview.top_view import Edits, top_view
    from game.session.travel import _character_box, _landing

    with World.create(tmp_path / "w", seed=1, terrain="hills") as world:
        state = world._state
        (x, _, z), _ = state.generator.spawn()
        columns = [((x >> 10) + i, (z >> 10) + k) for i in range(-4, 5) for k in range(-4, 5)]
        views = ((column, top_view(state.generator, 5, *column, Edits())) for column in columns)
        column, view = next(
            each
            for each in views
            if (each[1].is_wood & (each[1].heights > each[1].ground + 6)).any()
        )
        cell = np.unravel_index(
            ((view.heights - view.ground) * view.is_wood).argmax(), view.ground.shape
        )
        x, z = (int(32 * (32 * n + i - 1) + 16) for n, i in zip(column, cell, strict=True))
        for height in (None, -5000):
            feet = _landing(state, x, height, z)
            assert abs(feet[1] - 32 * view.ground[cell]) < 60 < world.surface(x, z) - feet[1] - 60
            assert not is_solid(state.cells.box(*_character_box(feet))).any()


def test_the_map_key_gives_way_to_a_player_who_has_bound_it(tmp_path):
    (path := tmp_path / "settings.toml").write_text("[keys]\nfly = 'y'\n")
    assert (load_settings(path).keys["fly"], load_settings(path).keys["map"]) == (("y",), ())


def test_the_command_maps_a_world_that_is_open_and_needs_no_graphics(world, smidgen, home):
    world.fill(Box((10_000, 0, 5000), (10_001, 1, 5001)), "brick")
    world.flush()
    result = smidgen(
        "map", "w", home / "m.png", "--at", "0,0,0", "--span", 1024, PYTHONPROFILEIMPORTTIME="1"
    )
    assert result.returncode == 0 and "ursina" not in result.stderr, result.stderr
    assert marks_in(Image.open(home / "m.png")).mean(axis=0) == pytest.approx([412, 712], abs=2)


@pytest.mark.slow
def test_the_command_maps_a_world_from_release_1_and_leaves_it_alone(smidgen, tmp_path):
    folder = copy_of("world-1-builds", tmp_path / "w")
    before = (folder / "world.db").read_bytes()
    result = smidgen("map", folder, tmp_path / "m.png", "--at", "1610,0,-1397")
    assert (result.returncode, "Warning" in result.stderr) == (0, False), result.stderr
    assert marks_in(Image.open(tmp_path / "m.png")).mean(axis=0) == pytest.approx([512, 512], abs=9)
    assert (folder / "world.db").read_bytes() == before


@pytest.mark.parametrize(
    "arguments",
    [
        "m.png --span 0",
        "m.png --span nan",
        "m.png --span 1e9",
        "m.png --at 2e6,0,0",
        "m.jpg",
        "no/m.png",
    ],
)
def test_the_command_refuses_what_it_cannot_draw(arguments, world, home, monkeypatch):
    monkeypatch.chdir(home)
    with pytest.raises((GameError, click.BadParameter)):
        map_.main(["w", *arguments.split()], standalone_mode=False)
    assert not list(home.glob("m.*"))
