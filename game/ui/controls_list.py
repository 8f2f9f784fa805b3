"""The controls, in the words and with the key caps that the player will recognise."""

from collections.abc import Callable

from game.ui import theme
from game.ui.canvas import Canvas, Rect

# Each line: the actions whose keys to show, or the keys in so many words; then what they do.
ESSENTIALS = (
    ("forward left back right", "Move"),
    ("jump run crouch", "Jump, run, crouch"),
    ("fly", "Fly"),
    ("Left click", "Dig"),
    ("Right click", "Place"),
    ("Wheel", "Size"),
    ("1–9", "Hotbar"),
    ("palette tools", "Materials, tools"),
    ("undo", "Undo"),
    ("Esc", "Menu and all controls"),
    ("help", "Hide this"),
)
VISITING = (
    ESSENTIALS[0],
    ("jump crouch", "Rise, sink"),
    ("run", "Go faster"),
    ("Wheel", "Flying speed"),
    *ESSENTIALS[-2:],
)
EVERYTHING = (
    *ESSENTIALS[:3],
    ("slower faster", "Flying speed, zoom"),
    ("Arrows", "Look, like the mouse"),
    ("orbit", "Orbit camera"),
    ("unstick bookmarks", "Get unstuck, places"),
    ("headlamp", "Headlamp"),
    ("earlier later", "Time of day"),
    ("help screenshot", "Help, screenshot"),
    ("statistics view", "Statistics, views"),
    ("fullscreen", "Full screen"),
    ("undo redo", "Undo, redo"),
    ("copy cut", "Copy, cut"),
    ("paste", "Paste"),
    *ESSENTIALS[3:5],
    ("Middle click", "Pick a material"),
    *ESSENTIALS[5:8],
    ("brush shape select", "Brush, shape, select"),
    ("mode", "Place, paint, smooth"),
    ("type_size", "Type a size"),
    ("turn flip", "Turn, flip"),
    ("snap plane_lock", "Snap, plane lock"),
    ("mirror mask", "Mirror, mask"),
    ("save_stamp", "Save a stamp"),
    ("export", "Export"),
)
EVERYTHING_VISITING = (*VISITING[:4], ("bookmarks", "Places"), *EVERYTHING[7:12])
LINE = 21


def draw_controls(
    canvas: Canvas, area: Rect, lines: tuple[tuple[str, str], ...], cap: Callable[[str], str]
) -> None:
    """`cap` gives the label of an action's key."""
    labels = ("  ".join(map(cap, keys.split())) if keys[0].islower() else keys for keys, _ in lines)
    y, meanings = area.y + LINE / 2, (meaning for _, meaning in lines)
    canvas.text(area.x + 92, y, "\n".join(labels), theme.SMALL, theme.ACCENT, "right", pitch=LINE)
    canvas.text(area.x + 102, y, "\n".join(meanings), theme.SMALL, pitch=LINE)
