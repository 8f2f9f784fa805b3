"""What the functions in game/input/actions.py act on: the game's parts, and its commands.

A click goes from `Controls` through `Commands.run` to its action, which calls `Toolbox.press`.
The tool in hand then queues an edit through its `ToolContext`.
"""

from collections.abc import Callable
from functools import partial

from engine.formats.registry import export_suffixes
from game.app.photography import Photography
from game.input.actions import ACTIONS
from game.input.keyboard import Keyboard
from game.session.player import FLIGHT_BOOST, FLIGHT_SPEEDS_M_S
from game.session.session import Session
from game.settings.player_state import WorldPreferences
from game.settings.preferences import Preferences
from game.settings.quality import VIEWS
from game.tools import clips, holding, modifiers, selection
from game.tools.doors import swing_door
from game.tools.registry import Group
from game.tools.select import SelectTool
from game.tools.sizes import following
from game.tools.stamps import new_stamp_file
from game.tools.toolbox import Toolbox
from game.ui.bookmarks import BookmarksScreen
from game.ui.dialogs import Prompt
from game.ui.guide import Guide
from game.ui.hud import Hud
from game.ui.import_screen import ImportScreen
from game.ui.map_screen import MapScreen
from game.ui.palette import PaletteScreen
from game.ui.screen import Field, Menus
from game.ui.stamps_screen import StampsScreen
from game.ui.steps_screen import StepsScreen
from game.ui.tools_screen import ToolsScreen


class Commands:
    def __init__(
        self,
        session: Session,
        preferences: Preferences,
        hud: Hud,
        menus: Menus,
        keyboard: Keyboard,
        photography: Photography,
    ) -> None:
        self.session: Session = session
        self.toolbox: Toolbox = session.toolbox
        self.world_preferences: WorldPreferences = session.world_preferences
        self.preferences: Preferences = preferences
        self.hud: Hud = hud
        self.guide: Guide = hud.guide
        self.menus: Menus = menus
        self.photography: Photography = photography
        self._say, self._keyboard, self._cap = hud.say, keyboard, keyboard.cap

    def run(self, action_id: str) -> None:
        """Do what an action does when its key goes down, if anything."""
        action, photo = ACTIONS[action_id], self.session.photo
        if photo and self.photography.intercept(photo, action_id):
            return
        if action.run and (action.visitor or self._may_build()):
            if action_id not in ("dig", "place"):
                self.session.context.just_edited = False
            action.run(self)

    def release(self, action_id: str) -> None:
        action = ACTIONS[action_id]
        if action.release and (action.visitor or not self.session.visitor):
            action.release(self)

    def _may_build(self) -> bool:
        """False for a visitor, who is told so."""
        if self.session.visitor:
            self._say("A visitor can only look around")
        return not self.session.visitor

    @staticmethod
    def toggle(owner: object, flag: str) -> None:
        setattr(owner, flag, not getattr(owner, flag))

    def unstick(self) -> None:
        self.session.spawner.unstick()

    def take_slot(self, slot: int) -> None:
        self.session.context.slot = slot
        self.toolbox.take_builder()

    def take_next(self, action_id: str) -> None:
        """The next tool of the group that an action cycles through."""
        self.toolbox.take_next(next(group for group in Group if group.action == action_id))

    def hold(self) -> None:
        holding.hold(self.toolbox)

    def pick_up(self) -> None:
        holding.pick_up(self.toolbox)

    def repeat(self) -> None:
        context = self.session.context
        if held := self.toolbox.holding:
            held.confirm()
            if not held.done:  # it was refused, and stays in hand
                return
        if context.built or context.selection:
            self.take_next("repeat")
        else:
            self._say("There is nothing to repeat: build a shape, or select something")

    def change_selection(self, how: str) -> None:
        """Only with the selection on show, so that a slip of the hand changes nothing unseen."""
        if self._has_selection() and isinstance(self.toolbox.tool, SelectTool):
            selection.CHANGES[how](self.toolbox.tool)
        elif self.session.context.selection:
            self.toolbox.take(SelectTool)
            self._say(f"This is the selection. Press {self._cap(how)} again to change it")

    def delete(self) -> None:
        if held := self.toolbox.holding:
            held.delete()
        else:
            self.change_selection("delete")

    def swing_door(self) -> None:
        if self.toolbox.may_edit():
            swing_door(self.toolbox.tool)

    def pick(self) -> None:
        modifiers.pick(self.toolbox)

    def resize(self, by: int) -> None:
        """A visitor has no tool to resize, and changes speed."""
        if self.session.visitor:
            self.shift_gear(by)
        else:
            self.toolbox.tool.scroll(by)

    def toggle_plane(self) -> None:
        modifiers.toggle_plane(self.toolbox.tool)

    def toggle_symmetry(self) -> None:
        modifiers.toggle_symmetry(self.toolbox.tool)

    def toggle_mask(self) -> None:
        modifiers.toggle_mask(self.toolbox.tool)

    def open_bookmarks(self) -> None:
        self.menus.open(BookmarksScreen(self.menus, self.session))

    def open_map(self) -> None:
        self.menus.open(MapScreen(self.menus, self.session, self._keyboard))

    def open_tools(self, page: str = "Tools") -> None:
        pages = {
            "Tools": ToolsScreen,
            "Stamps": StampsScreen,
            "Import": ImportScreen,
            "Steps": StepsScreen,
        }
        self.menus.close()
        self.menus.open(pages[page](self.menus, self.toolbox, self._keyboard, self.open_tools))

    def open_palette(self) -> None:
        self.toolbox.take_builder()
        self.menus.open(PaletteScreen(self.menus, self.session.context, self._keyboard))

    def toggle_full_screen(self) -> None:
        video = self.preferences.settings.video
        self.preferences.change("video", fullscreen=not video.fullscreen)

    def toggle_flight(self) -> None:
        character, cap = self.session.player.character, self._cap
        character.flying = not character.flying
        keys = f"{cap('jump')} rises, {cap('crouch')} sinks"
        keys += f", {cap('slower')} and {cap('faster')} set the speed"
        self._say(f"Moving: flying. {keys}" if character.flying else "Moving: on foot")

    def shift_gear(self, by: int) -> None:
        player = self.session.player
        player.shift_gear(by)
        if self.session.photo or not player.orbit:
            speed = FLIGHT_SPEEDS_M_S[player.gear]
            boosted = f"{speed * FLIGHT_BOOST:g} with {self._cap('run')}"
            self._say(f"Flying speed: {speed:g} m/s, or {boosted}")

    def toggle_orbit(self) -> None:
        player, aim = self.session.player, self.toolbox.tool.aim
        if player.orbit:
            player.end_orbit()
        elif aim:
            player.start_orbit(aim.distance)
        else:
            self._say("Point at what you want to circle")

    def next_view(self) -> None:
        scene = self.session.scene
        scene.set_view(following(VIEWS, scene.view))
        self._say(f"View: {scene.view}")

    def ask_size(self) -> None:
        tool = self.toolbox.tool
        if tool.size_prompt:
            field = Field(tool.size_prompt, longest=80)
            self._ask(tool.name, field, tool.type_text)

    def copy(self, cut: bool = False) -> None:
        if self._has_selection() and self.toolbox.may_edit():
            clips.copy(self.session.context, cut)

    def paste(self) -> None:
        clips.paste(self.toolbox)

    def ask_to_export(self) -> None:
        if self._has_selection():
            field = Field(f"A name that ends in {' or '.join(export_suffixes())}")
            self._ask("Export the selection", field, partial(clips.export, self.session.context))

    def ask_to_save_stamp(self) -> None:
        def save(name: str) -> None:
            clips.save_stamp(self.toolbox, new_stamp_file(name))

        if self._has_selection():
            self._ask("Save as a stamp", Field("Its name"), save)

    def _ask(self, title: str, field: Field, accept: Callable[[str], None]) -> None:
        self.menus.open(Prompt(self.menus, title, field, accept))

    def _has_selection(self) -> bool:
        """If not, the player is told so."""
        if self.session.context.selection is None:
            self._say(f"Select something first: press {self._cap('select')} and drag")
        return self.session.context.selection is not None
