"""What each bound key does when it is pressed. Keys that are held are read in game/controls.py."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine.formats.export import SUFFIXES
from game import home
from game.player import FLIGHT_BOOST, FLIGHT_SPEEDS_M_S
from game.quality import VIEWS
from game.rendering.capture import capture, save_png
from game.tools.select import SelectTool
from game.tools.sizes import parse_sizes
from game.tools.stamps import new_stamp_file
from game.ui.bookmarks import BookmarksScreen
from game.ui.dialogs import Prompt
from game.ui.palette import PaletteScreen
from game.ui.screen import Field
from game.ui.tools_screen import ToolsScreen

if TYPE_CHECKING:
    from game.app import Game

Commands = dict[str, Callable[[], object]]


def looking_commands(game: "Game") -> Commands:
    """Those that a visitor has too."""
    session, scene = game.session, game.session.scene
    return {
        "slower": partial(_shift_gear, game, -1),
        "faster": partial(_shift_gear, game, +1),
        "headlamp": partial(_toggle, scene, "headlamp"),
        "earlier": lambda: setattr(scene, "hour", (scene.hour - 1) % 24),
        "later": lambda: setattr(scene, "hour", (scene.hour + 1) % 24),
        "bookmarks": lambda: game.menus.open(BookmarksScreen(game.menus, session)),
        "help": partial(_toggle, session, "show_help"),
        "screenshot": partial(_screenshot, game),
        "statistics": partial(_toggle, game.hud, "show_statistics"),
        "view": partial(_next_view, game),
        "fullscreen": lambda: game.change_settings(
            "video", fullscreen=not game.settings.video.fullscreen
        ),
    }


def building_commands(game: "Game") -> Commands:
    session, box, menus = game.session, game.session.toolbox, game.menus
    return {
        "fly": partial(_toggle_flight, game),
        "orbit": partial(_toggle_orbit, game),
        "unstick": session.unstick,
        "palette": lambda: menus.open(PaletteScreen(menus, session.bench)),
        "tools": lambda: menus.open(ToolsScreen(menus, box, game.cap)),
        "brush": box.next_brush,
        "shape": box.next_shape,
        "select": partial(box.take, SelectTool),
        "mode": box.next_mode,
        "type_size": partial(_ask_size, game),
        "turn": box.turn,
        "flip": box.flip,
        "snap": box.next_snap,
        "plane_lock": box.toggle_plane,
        "mirror": box.toggle_symmetry,
        "mask": box.toggle_mask,
        "undo": partial(box.travel, -1),
        "redo": partial(box.travel, +1),
        "copy": box.copy,
        "cut": partial(box.copy, cut=True),
        "paste": box.paste,
        "export": partial(
            _ask_about_selection,
            game,
            "Export the selection",
            "A name that ends in .vox or .glb",
            lambda name: box.export(_export_file(name)),
        ),
        "save_stamp": partial(
            _ask_about_selection,
            game,
            "Save as a stamp",
            "Its name",
            lambda name: box.save_stamp(new_stamp_file(name)),
        ),
    }


def _toggle(owner: object, name: str) -> None:
    setattr(owner, name, not getattr(owner, name))


def _toggle_flight(game: "Game") -> None:
    body, cap = game.session.player.body, game.cap
    body.flying = not body.flying
    keys = f"{cap('jump')} rises, {cap('crouch')} sinks"
    keys += f", {cap('slower')} and {cap('faster')} set the speed"
    game.hud.say(f"Moving: flying. {keys}" if body.flying else "Moving: on foot")


def _shift_gear(game: "Game", by: int) -> None:
    player = game.session.player
    player.shift_gear(by)
    if not player.orbit:
        speed = FLIGHT_SPEEDS_M_S[player.gear]
        game.hud.say(
            f"Flying speed: {speed:g} m/s, or {speed * FLIGHT_BOOST:g} with {game.cap('run')}"
        )


def _toggle_orbit(game: "Game") -> None:
    player, aim = game.session.player, game.session.toolbox.tool.aim
    if player.orbit:
        player.end_orbit()
    elif aim:
        player.start_orbit(aim.distance)
    else:
        game.hud.say("Point at what you want to circle")


def _next_view(game: "Game") -> None:
    game.view = VIEWS[(VIEWS.index(game.view) + 1) % len(VIEWS)]
    game.apply_settings()
    game.hud.say(f"View: {game.view}")


def _ask_size(game: "Game") -> None:
    tool = game.session.toolbox.tool
    if tool.size_prompt:
        field = Field(tool.size_prompt, longest=40)
        game.menus.open(
            Prompt(
                game.menus,
                tool.name,
                field,
                lambda text: tool.type_size(parse_sizes(text) if text else []),
            )
        )


def _ask_about_selection(
    game: "Game", title: str, asking: str, accept: Callable[[str], None]
) -> None:
    if game.session.bench.selection is None:
        game.hud.say(f"Select something first: press {game.cap('select')} and drag")
    else:
        game.menus.open(Prompt(game.menus, title, Field(asking), accept))


def _export_file(name: str) -> Path:
    path = Path(home.checked_name(name))
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(
            "end the name in .vox for MagicaVoxel, or .glb for Blender and game engines"
        )
    (folder := home.home() / "exports").mkdir(parents=True, exist_ok=True)
    return home.unused_name(folder, path.stem, path.suffix)


def _screenshot(game: "Game") -> None:
    game.surface.root.hide()
    game.session.previews.show(game.session.toolbox, visible=False)
    picture = capture(game.app)
    game.surface.root.show()
    folder, stem = home.home() / "screenshots", time.strftime("%Y-%m-%d %H.%M.%S")

    def write() -> str:
        folder.mkdir(parents=True, exist_ok=True)
        save_png(picture, path := home.unused_name(folder, stem, ".png"))
        return f"Saved {path}"

    game.session.editor.run(write, game.hud.say)
