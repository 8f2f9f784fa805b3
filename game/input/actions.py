"""Every action that a key, a mouse button or the wheel can be bound to.

A new one is an entry in ACTIONS. It then appears in settings.toml, on the Keys screen and in the
pause menu. Settings are read before there is a window, so this module imports none of the game:
an action reaches it through the `Commands` that its function is given.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from game.app.commands import Commands


class Topic(Enum):
    """The parts of the help, in order."""

    MOVING = auto()
    LOOKING = auto()
    BUILDING = auto()
    ADJUSTING = auto()
    GENERAL = auto()


MOVING, LOOKING, BUILDING, ADJUSTING, GENERAL = Topic


@dataclass(frozen=True)
class Action:
    """In each list of controls, the actions of a topic that have the same words share a line."""

    id: str  # its name in settings.toml
    key: str  # the default; keys.py says how keys are named
    help: str  # in settings.toml and on the Keys screen
    topic: Topic
    run: Callable[["Commands"], object] | None = None  # None if Controls reads it while it is held
    _: KW_ONLY
    second_key: str = ""  # another default, which it needs if a laptop lacks the first
    release: Callable[["Commands"], object] | None = None  # run when its key comes up
    shares_with: str = ""  # an action that may have the same key
    visitor: bool = False  # whether a visitor has it too
    line: str = ""  # its words in the pause menu, if not `help`
    corner_line: str = ""  # its words in the help in the corner of the screen, if it is there
    visitor_line: str = ""  # a visitor's words in place of those two

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.key, self.second_key)))

    @property
    def held(self) -> bool:
        return self.run is None


def _held(id_: str, key: str, help_: str, line: str, visitor_line: str = "") -> Action:
    """An action that moves the player for as long as its key is down."""
    return Action(
        id_,
        key,
        help_,
        MOVING,
        visitor=True,
        line=line,
        corner_line=line,
        visitor_line=visitor_line,
    )


def _look(way: str) -> Action:
    words = "Look, like the mouse"
    return Action(f"look_{way}", f"arrow_{way}", f"Look {way}", LOOKING, visitor=True, line=words)


def _slot(number: int) -> Action:
    def take(commands: "Commands") -> None:
        commands.take_slot(number - 1)

    id_, help_ = f"slot_{number}", f"Hotbar slot {number}"
    return Action(id_, str(number), help_, BUILDING, take, line="Hotbar", corner_line="Hotbar")


def _nudge(way: str, key: str, by: tuple[int, int, int], second_key: str = "") -> Action:
    return Action(
        f"nudge_{way}",
        key,
        f"Nudge {way}",
        ADJUSTING,
        lambda commands: commands.toolbox.nudge(by),
        second_key=second_key,
        line="" if by[1] else "Nudge",
    )


# fmt: off
_ALL = (
    _held("forward", "w", "Forward", "Move"),
    _held("left", "a", "Left", "Move"),
    _held("back", "s", "Back", "Move"),
    _held("right", "d", "Right", "Move"),
    _held("jump", "space", "Jump, or rise", "Jump, crouch, run", "Rise, sink"),
    _held("crouch", "c", "Crouch, or sink", "Jump, crouch, run", "Rise, sink"),
    _held("run", "shift", "Run", "Jump, crouch, run", "Go faster"),
    Action("fly", "f", "Fly or walk", MOVING, lambda c: c.toggle_flight(),
           line="Fly", corner_line="Fly"),
    Action("slower", "-", "Fly slower, or zoom out", MOVING, lambda c: c.shift_gear(-1),
           second_key="ctrl+wheel_down",
           visitor=True, line="Flying speed, zoom", visitor_line="Slower, faster"),
    Action("faster", "=", "Fly faster, or zoom in", MOVING, lambda c: c.shift_gear(+1),
           second_key="ctrl+wheel_up",
           visitor=True, line="Flying speed, zoom", visitor_line="Slower, faster"),
    *map(_look, ("left", "right", "up", "down")),
    Action("orbit", "o", "Orbit camera", LOOKING, lambda c: c.toggle_orbit()),
    Action("orbit_drag", "mouse2", "Hold to turn the orbit", LOOKING,
           second_key="alt", shares_with="pick"),
    Action("unstick", "u", "Get unstuck", MOVING, lambda c: c.unstick()),
    Action("dig", "mouse1", "Dig", BUILDING, lambda c: c.toolbox.press("dig"),
           release=lambda c: c.toolbox.release(), corner_line="Dig"),
    Action("place", "mouse3", "Place", BUILDING, lambda c: c.toolbox.press(c.toolbox.context.mode),
           release=lambda c: c.toolbox.release(), corner_line="Place"),
    Action("pick", "mouse2", "Pick a material", BUILDING, lambda c: c.pick(), second_key="i"),
    Action("smaller", "wheel_down", "Smaller", BUILDING, lambda c: c.resize(-1), second_key=",",
           visitor=True, line="Size", corner_line="Size", visitor_line="Flying speed"),
    Action("bigger", "wheel_up", "Bigger", BUILDING, lambda c: c.resize(+1), second_key=".",
           visitor=True, line="Size", corner_line="Size", visitor_line="Flying speed"),
    *map(_slot, range(1, 10)),
    Action("palette", "e", "Materials", BUILDING, lambda c: c.open_palette(),
           line="Materials, tools", corner_line="Materials, tools"),
    Action("tools", "tab", "Tools and stamps", BUILDING, lambda c: c.open_tools(),
           line="Materials, tools", corner_line="Materials, tools"),
    Action("brush", "b", "Next brush", BUILDING, lambda c: c.take_next("brush"),
           line="Brush, shape, select"),
    Action("shape", "t", "Next shape to drag", BUILDING, lambda c: c.take_next("shape"),
           line="Brush, shape, select"),
    Action("select", "v", "Select", BUILDING, lambda c: c.toolbox.take_named("Select"),
           line="Brush, shape, select"),
    Action("blast", "n", "Blast", BUILDING, lambda c: c.toolbox.take_named("Blast"),
           line="Blast; water and fire"),
    Action("elements", "j", "Next water or fire tool", BUILDING, lambda c: c.take_next("elements"),
           line="Blast; water and fire"),
    Action("parts", "ctrl+t", "Next part of a building", BUILDING, lambda c: c.take_next("parts"),
           line="Parts, land"),
    Action("land", "ctrl+b", "Next land tool", BUILDING, lambda c: c.take_next("land"),
           line="Parts, land"),
    Action("plants", "ctrl+i", "Next kind of plant", BUILDING, lambda c: c.take_next("plants"),
           line="Plants, tape measure"),
    Action("tape", "ctrl+m", "Tape measure", BUILDING,
           lambda c: c.toolbox.take_named("Tape measure"), line="Plants, tape measure"),
    Action("hand", "0", "Empty hand", BUILDING, lambda c: c.toolbox.take_named("Empty hand")),
    Action("use", "z", "Open or shut a door", BUILDING, lambda c: c.swing_door(),
           second_key="ctrl+enter"),
    Action("mode", "q", "Place, paint or smooth", BUILDING, lambda c: c.toolbox.next_mode(),
           line="Place, paint, smooth"),
    Action("type_size", "enter", "Type a size", BUILDING, lambda c: c.ask_size()),
    Action("turn", "r", "Turn a shape or a block", BUILDING, lambda c: c.toolbox.tool.turn(),
           line="Turn, flip"),
    Action("flip", "x", "Flip a shape, tilt a block", BUILDING, lambda c: c.toolbox.tool.flip(),
           line="Turn, flip"),
    Action("snap", "g", "Snapping", BUILDING, lambda c: c.toolbox.next_snap(),
           line="Snap, plane lock"),
    Action("plane_lock", "l", "Plane lock", BUILDING, lambda c: c.toggle_plane(),
           line="Snap, plane lock"),
    Action("mirror", "m", "Mirror symmetry", BUILDING, lambda c: c.toggle_symmetry(),
           line="Mirror, mask"),
    Action("mask", "k", "Mask to one material", BUILDING, lambda c: c.toggle_mask(),
           line="Mirror, mask"),
    Action("undo", "ctrl+z", "Undo", BUILDING, lambda c: c.toolbox.undo(),
           line="Undo, redo", corner_line="Undo"),
    Action("redo", "ctrl+y", "Redo", BUILDING, lambda c: c.toolbox.redo(), line="Undo, redo"),
    Action("steps", "ctrl+h", "Recent steps", BUILDING, lambda c: c.open_tools("Steps")),
    Action("copy", "ctrl+c", "Copy", BUILDING, lambda c: c.copy(), line="Copy, cut"),
    Action("cut", "ctrl+x", "Cut", BUILDING, lambda c: c.copy(cut=True), line="Copy, cut"),
    Action("paste", "ctrl+v", "Paste", BUILDING, lambda c: c.paste()),
    Action("save_stamp", "ctrl+s", "Save as a stamp", BUILDING, lambda c: c.ask_to_save_stamp()),
    Action("import", "ctrl+n", "Import a model", BUILDING, lambda c: c.open_tools("Import")),
    Action("export", "ctrl+e", "Export the selection", BUILDING, lambda c: c.ask_to_export()),
    Action("hold", "ctrl+g", "Hold, to adjust", ADJUSTING, lambda c: c.hold()),
    Action("pick_up", "backspace", "Pick up the last", ADJUSTING, lambda c: c.pick_up()),
    _nudge("left", "ctrl+arrow_left", (-1, 0, 0)),
    _nudge("right", "ctrl+arrow_right", (1, 0, 0)),
    _nudge("ahead", "ctrl+arrow_up", (0, 0, 1)),
    _nudge("back", "ctrl+arrow_down", (0, 0, -1)),
    _nudge("up", "page_up", (0, 1, 0), "ctrl+."),
    _nudge("down", "page_down", (0, -1, 0), "ctrl+,"),
    Action("snap_to_builds", "ctrl+u", "Snap to builds", ADJUSTING,
           lambda c: c.toggle(c.toolbox.context, "snaps_to_builds")),
    Action("repeat", "ctrl+r", "Repeat", ADJUSTING, lambda c: c.repeat()),
    Action("fill", "ctrl+l", "Fill the selection", ADJUSTING, lambda c: c.change_selection("fill"),
           line="Fill, hollow"),
    Action("hollow", "ctrl+o", "Hollow the selection", ADJUSTING,
           lambda c: c.change_selection("hollow"), line="Fill, hollow"),
    Action("replace", "ctrl+k", "Replace a material", ADJUSTING,
           lambda c: c.change_selection("replace"), line="Replace, hinge"),
    Action("hinge", "ctrl+j", "Hinge the selection", ADJUSTING,
           lambda c: c.change_selection("hinge"), line="Replace, hinge"),
    Action("delete", "delete", "Empty the selection", ADJUSTING, lambda c: c.delete(),
           second_key="ctrl+backspace"),
    Action("headlamp", "h", "Headlamp", LOOKING,
           lambda c: c.toggle(c.world_preferences, "headlamp"), visitor=True),
    Action("earlier", "[", "An hour earlier", LOOKING, lambda c: c.world_preferences.pass_time(-1),
           visitor=True, line="Time of day"),
    Action("later", "]", "An hour later", LOOKING, lambda c: c.world_preferences.pass_time(+1),
           visitor=True, line="Time of day"),
    Action("bookmarks", "p", "Bookmarked places", MOVING, lambda c: c.open_bookmarks(),
           visitor=True, line="Places"),
    Action("map", "y", "Map", MOVING, lambda c: c.open_map(),
           visitor=True, corner_line="Map"),
    Action("help", "f1", "Show or hide the help", GENERAL,
           lambda c: c.toggle(c.world_preferences, "help"),
           second_key="/", visitor=True, corner_line="Hide this"),
    Action("guide", "f5", "Show or skip the guide", GENERAL, lambda c: c.guide.toggle(),
           second_key="'"),
    Action("screenshot", "f2", "Screenshot", GENERAL, lambda c: c.photography.screenshot(),
           second_key="ctrl+p", visitor=True),
    Action("photo", "f6", "Photo mode", GENERAL, lambda c: c.photography.enter(),
           second_key=";", visitor=True),
    Action("statistics", "f3", "Statistics", GENERAL, lambda c: c.toggle(c.hud, "show_statistics"),
           second_key="`", visitor=True),
    Action("view", "f4", "Levels and holes views", GENERAL, lambda c: c.next_view(),
           second_key="\\", visitor=True),
    Action("fullscreen", "f11", "Full screen", GENERAL, lambda c: c.toggle_full_screen(),
           second_key="ctrl+f", visitor=True),
)
# fmt: on
ACTIONS = {action.id: action for action in _ALL}
