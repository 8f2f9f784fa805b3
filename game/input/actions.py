"""Every action that a key can be bound to.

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
    GENERAL = auto()


MOVING, LOOKING, BUILDING, GENERAL = Topic


@dataclass(frozen=True)
class Action:
    """In each list of controls, the actions of a topic that have the same words share a line."""

    id: str  # its name in settings.toml
    key: str  # the default; bindings.py says how keys are named
    help: str  # in settings.toml and on the Keys screen
    topic: Topic
    run: Callable[["Commands"], object] | None = None  # None if it is held: see Controls._steering
    _: KW_ONLY
    visitor: bool = False  # whether a visitor has it too
    line: str = ""  # its words in the pause menu, if not `help`
    corner_line: str = ""  # its words in the help in the corner of the screen, if it is there
    visitor_line: str = ""  # a visitor's words in place of those two


def _held(id_: str, key: str, help_: str, line: str, visitor_line: str = "") -> Action:
    """An action that moves the player for as long as its key is down."""
    words = {"line": line, "corner_line": line, "visitor_line": visitor_line}
    return Action(id_, key, help_, MOVING, None, visitor=True, **words)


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
           visitor=True, line="Flying speed, zoom", visitor_line="Slower, faster"),
    Action("faster", "=", "Fly faster, or zoom in", MOVING, lambda c: c.shift_gear(+1),
           visitor=True, line="Flying speed, zoom", visitor_line="Slower, faster"),
    Action("orbit", "o", "Orbit camera", LOOKING, lambda c: c.toggle_orbit()),
    Action("unstick", "u", "Get unstuck", MOVING, lambda c: c.unstick(),
           line="Get unstuck, places"),
    Action("palette", "e", "Materials", BUILDING, lambda c: c.open_palette(),
           line="Materials, tools", corner_line="Materials, tools"),
    Action("tools", "tab", "Tools and stamps", BUILDING, lambda c: c.open_tools(),
           line="Materials, tools", corner_line="Materials, tools"),
    Action("brush", "b", "Next brush", BUILDING, lambda c: c.toolbox.next_brush(),
           line="Brush, shape, select"),
    Action("shape", "t", "Next shape to drag", BUILDING, lambda c: c.toolbox.next_shape(),
           line="Brush, shape, select"),
    Action("select", "v", "Select", BUILDING, lambda c: c.toolbox.take_named("Select"),
           line="Brush, shape, select"),
    Action("mode", "q", "Place, paint or smooth", BUILDING, lambda c: c.toolbox.next_mode(),
           line="Place, paint, smooth"),
    Action("type_size", "enter", "Type a size", BUILDING, lambda c: c.ask_size()),
    Action("turn", "r", "Turn a block or a paste", BUILDING, lambda c: c.toolbox.tool.turn(),
           line="Turn, flip"),
    Action("flip", "x", "Tilt a block, flip a paste", BUILDING, lambda c: c.toolbox.tool.flip(),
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
    Action("copy", "ctrl+c", "Copy", BUILDING, lambda c: c.copy(), line="Copy, cut"),
    Action("cut", "ctrl+x", "Cut", BUILDING, lambda c: c.copy(cut=True), line="Copy, cut"),
    Action("paste", "ctrl+v", "Paste", BUILDING, lambda c: c.paste()),
    Action("save_stamp", "ctrl+s", "Save as a stamp", BUILDING, lambda c: c.ask_to_save_stamp()),
    Action("export", "ctrl+e", "Export the selection", BUILDING, lambda c: c.ask_to_export()),
    Action("headlamp", "h", "Headlamp", LOOKING,
           lambda c: c.toggle(c.world_preferences, "headlamp"), visitor=True),
    Action("earlier", "[", "An hour earlier", LOOKING, lambda c: c.world_preferences.pass_time(-1),
           visitor=True, line="Time of day"),
    Action("later", "]", "An hour later", LOOKING, lambda c: c.world_preferences.pass_time(+1),
           visitor=True, line="Time of day"),
    Action("bookmarks", "p", "Bookmarked places", MOVING, lambda c: c.open_bookmarks(),
           visitor=True, line="Get unstuck, places", visitor_line="Places"),
    Action("help", "f1", "Show or hide the help", GENERAL,
           lambda c: c.toggle(c.world_preferences, "help"),
           visitor=True, line="Help, screenshot", corner_line="Hide this"),
    Action("screenshot", "f2", "Screenshot", GENERAL, lambda c: c.screenshot(),
           visitor=True, line="Help, screenshot"),
    Action("statistics", "f3", "Statistics", GENERAL, lambda c: c.toggle(c.hud, "show_statistics"),
           visitor=True, line="Statistics, views"),
    Action("view", "f4", "Levels and holes views", GENERAL, lambda c: c.next_view(),
           visitor=True, line="Statistics, views"),
    Action("fullscreen", "f11", "Full screen", GENERAL, lambda c: c.toggle_full_screen(),
           visitor=True),
)
# fmt: on
ACTIONS = {action.id: action for action in _ALL}


def default_keys() -> dict[str, str]:
    return {action.id: action.key for action in ACTIONS.values()}
