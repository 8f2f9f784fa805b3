"""What each bound key does when it is pressed. Held keys are read in controls.py."""

import time
from collections.abc import Callable
from functools import partial

from game.rendering.capture import save_png
from game.session.player import FLIGHT_BOOST, FLIGHT_SPEEDS_M_S
from game.session.session import Session
from game.settings import home
from game.settings.preferences import Preferences
from game.settings.quality import VIEWS
from game.tools import clips, modifiers
from game.tools.select import SelectTool
from game.tools.sizes import parse_sizes
from game.tools.stamps import new_stamp_file
from game.tools.toolbox import following
from game.ui.bookmarks import BookmarksScreen
from game.ui.dialogs import Prompt
from game.ui.hud import Hud
from game.ui.palette import PaletteScreen
from game.ui.screen import Field, Menus
from game.ui.tools_screen import ToolsScreen

_Table = dict[str | None, Callable[[], object]]


class Commands:
    def __init__(
        self,
        session: Session,
        preferences: Preferences,
        hud: Hud,
        menus: Menus,
        cap: Callable[[str], str],
    ) -> None:
        self._session, self._preferences, self._hud, self._menus = session, preferences, hud, menus
        self._say, self._cap = hud.say, cap
        self._looking, self._building = self._looking_commands(), self._building_commands()

    def run(self, action: str | None) -> None:
        if action in self._looking:
            self._looking[action]()
        elif action in self._building and self.may_build():
            self._building[action]()

    def may_build(self) -> bool:
        if self._session.visitor:
            self._say("A visitor can only look around")
        return not self._session.visitor

    def _looking_commands(self) -> _Table:
        """Those that a visitor has too."""
        session, world_preferences, menus = (
            self._session,
            self._session.world_preferences,
            self._menus,
        )
        return {
            "slower": partial(self._shift_gear, -1),
            "faster": partial(self._shift_gear, +1),
            "headlamp": partial(_toggle, world_preferences, "headlamp"),
            "earlier": partial(world_preferences.pass_time, -1),
            "later": partial(world_preferences.pass_time, +1),
            "bookmarks": lambda: menus.open(BookmarksScreen(menus, session)),
            "help": partial(_toggle, world_preferences, "help"),
            "screenshot": self._screenshot,
            "statistics": partial(_toggle, self._hud, "show_statistics"),
            "view": self._next_view,
            "fullscreen": self._toggle_full_screen,
        }

    def _building_commands(self) -> _Table:
        session, toolbox, menus = self._session, self._session.toolbox, self._menus
        return {
            "fly": self._toggle_flight,
            "orbit": self._toggle_orbit,
            "unstick": session.spawner.unstick,
            "palette": self._open_palette,
            "tools": lambda: menus.open(ToolsScreen(menus, toolbox, self._cap)),
            "brush": toolbox.next_brush,
            "shape": toolbox.next_shape,
            "select": partial(toolbox.take, SelectTool),
            "mode": toolbox.next_mode,
            "snap": toolbox.next_snap,
            "type_size": self._ask_size,
            "turn": lambda: toolbox.tool.turn(),
            "flip": lambda: toolbox.tool.flip(),
            "plane_lock": lambda: modifiers.toggle_plane(toolbox.tool),
            "mirror": lambda: modifiers.toggle_symmetry(toolbox.tool),
            "mask": lambda: modifiers.toggle_mask(toolbox.tool),
            "undo": toolbox.undo,
            "redo": toolbox.redo,
            "copy": self._copy,
            "cut": partial(self._copy, cut=True),
            "paste": partial(clips.paste, toolbox),
            "export": self._ask_to_export,
            "save_stamp": self._ask_to_save_stamp,
        }

    def _open_palette(self) -> None:
        self._session.toolbox.take_builder()
        self._menus.open(PaletteScreen(self._menus, self._session.context))

    def _toggle_full_screen(self) -> None:
        video = self._preferences.settings.video
        self._preferences.change("video", fullscreen=not video.fullscreen)

    def _toggle_flight(self) -> None:
        character, cap = self._session.player.character, self._cap
        character.flying = not character.flying
        keys = f"{cap('jump')} rises, {cap('crouch')} sinks"
        keys += f", {cap('slower')} and {cap('faster')} set the speed"
        self._say(f"Moving: flying. {keys}" if character.flying else "Moving: on foot")

    def _shift_gear(self, by: int) -> None:
        player = self._session.player
        player.shift_gear(by)
        if not player.orbit:
            speed = FLIGHT_SPEEDS_M_S[player.gear]
            boosted = f"{speed * FLIGHT_BOOST:g} with {self._cap('run')}"
            self._say(f"Flying speed: {speed:g} m/s, or {boosted}")

    def _toggle_orbit(self) -> None:
        player, aim = self._session.player, self._session.toolbox.tool.aim
        if player.orbit:
            player.end_orbit()
        elif aim:
            player.start_orbit(aim.distance)
        else:
            self._say("Point at what you want to circle")

    def _next_view(self) -> None:
        scene = self._session.scene
        scene.set_view(following(VIEWS, scene.view))
        self._say(f"View: {scene.view}")

    def _screenshot(self) -> None:
        session, interface = self._session, self._menus.surface.root
        interface.hide()
        session.previews.show(session.toolbox, visible=False)
        picture = session.scene.capture()
        interface.show()
        folder, stem = home.home() / "screenshots", time.strftime("%Y-%m-%d %H.%M.%S")

        def write() -> str:
            folder.mkdir(parents=True, exist_ok=True)
            save_png(picture, path := home.unused_name(folder, stem, ".png"))
            return f"Saved {path}"

        session.editor.run(write, self._say)

    def _ask(self, title: str, field: Field, accept: Callable[[str], None]) -> None:
        self._menus.open(Prompt(self._menus, title, field, accept))

    def _ask_size(self) -> None:
        tool = self._session.toolbox.tool
        if tool.size_prompt:
            field = Field(tool.size_prompt, longest=40)
            self._ask(tool.name, field, lambda text: tool.type_size(parse_sizes(text)))

    def _copy(self, cut: bool = False) -> None:
        if self._has_selection():
            clips.copy(self._session.context, cut)

    def _ask_to_export(self) -> None:
        if self._has_selection():
            field = Field("A name that ends in .vox or .glb")
            self._ask("Export the selection", field, partial(clips.export, self._session.context))

    def _ask_to_save_stamp(self) -> None:
        def save(name: str) -> None:
            clips.save_stamp(self._session.toolbox, new_stamp_file(name))

        if self._has_selection():
            self._ask("Save as a stamp", Field("Its name"), save)

    def _has_selection(self) -> bool:
        if self._session.context.selection is None:
            self._say(f"Select something first: press {self._cap('select')} and drag")
        return self._session.context.selection is not None


def _toggle(owner: object, name: str) -> None:
    setattr(owner, name, not getattr(owner, name))
