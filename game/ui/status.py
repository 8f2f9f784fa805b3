"""The lines at the foot of the screen: the tool in hand, or in photo mode the camera."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from game.input.keyboard import Keyboard
from game.session.photo import PhotoMode
from game.session.session import Session
from game.text import capitalized, clock
from game.tools.context import ToolContext
from game.tools.sizes import describe
from game.ui import theme
from game.ui.canvas import Canvas
from game.ui.hotbar import SLOT
from game.ui.icons import material_label

_SIDE_MARGIN = 240  # left free for the tool's keys in the corner


class Status(NamedTuple):
    """From the top line down."""

    hint: str
    modifiers: str
    hand: str


def with_keys(words: str, keyboard: Keyboard) -> str:
    """Replace each {action} with its key, and {one other} with the keys of both."""
    return re.sub(r"{([\w ]+)}", lambda ids: keyboard.cap(*ids[1].split()), words)


def status_of(session: Session, keyboard: Keyboard) -> Status:
    if session.visitor:
        return Status("", "", "Visiting: you can fly through everything, and change nothing")
    tool = session.toolbox.tool
    material = _material_in_use(session.context) if tool.uses_material else ""
    return Status(
        hint=with_keys(tool.hint, keyboard) if session.world_preferences.help else "",
        modifiers=theme.SEPARATOR.join(_modifiers(session, keyboard)),
        hand=theme.SEPARATOR.join(filter(None, (tool.name, tool.size_text(), material))),
    )


def draw_status(canvas: Canvas, status: Status) -> None:
    x, y = canvas.whole.middle[0], canvas.whole.bottom - SLOT - 48
    width = canvas.whole.width
    canvas.pill(x, y, canvas.shortened(status.hand, width - 2 * _SIDE_MARGIN - 24))
    wrap = min(width - 2 * _SIDE_MARGIN - 20, width * 0.7)
    for words, color in ((status.modifiers, theme.ACCENT), (status.hint, theme.INK)):
        if words:
            y -= canvas.height_of(words, wrap, theme.SMALL) + 12
            canvas.pill(x, y, words, theme.SMALL, color, _SIDE_MARGIN)


def camera_status(photo: PhotoMode, keyboard: Keyboard) -> tuple[str, str]:
    """Photo mode's keys, and its settings."""
    keys = "{dig} focuses, {place} takes the photo, {smaller bigger} zooms, {tools} has more"
    settings = ["Photo", clock(photo.hour), f"{photo.field_of_view}°"]
    if photo.blur:
        settings.append(f"focus {photo.focus_m:.3g} m")
    return with_keys(keys, keyboard) + ", Esc leaves", theme.SEPARATOR.join(settings)


def draw_camera_status(canvas: Canvas, lines: tuple[str, str]) -> None:
    keys, settings = lines
    x, y = canvas.whole.middle[0], canvas.whole.bottom - 38
    canvas.pill(x, y, settings)
    canvas.pill(x, y - 29, keys, theme.SMALL)


def _modifiers(session: Session, keyboard: Keyboard) -> Iterator[str]:
    """Whatever would make a click do other than the player may expect."""
    context, tool, physics = session.context, session.toolbox.tool, session.physics
    if session.player.orbit:
        turns, leaves = keyboard.all_caps("orbit_drag"), keyboard.cap("orbit")
        yield f"Orbit: hold {turns} to turn, {leaves} leaves"
    if physics and not physics.on:
        yield "Physics off"
    if physics and physics.paused:
        yield "Physics paused until the next edit"
    if context.snap > 1:
        yield f"Snap {describe(context.snap)}"
    if not context.snaps_to_builds:
        yield "No snapping to builds"
    if context.plane:
        yield "Plane locked"
    if context.symmetry:
        yield "Mirrored"
    if context.mask is not None:
        yield f"Only {material_label(context.palette.name(context.mask))}"
    if tool.aim and session.state.doors.at(tool.aim.voxel):
        yield f"{keyboard.cap('use')} opens or shuts it"
    if problem := tool.problem():
        yield capitalized(problem)


def _material_in_use(context: ToolContext) -> str:
    """Like "brick", "paint log, turned 90°" or "smooth"."""
    name = material_label(context.material)
    words = {"place": name, "paint": f"paint {name}", "smooth": "smooth"}[context.mode]
    tilt, turn = divmod(context.rotation, 4) if context.block.oriented else (0, 0)
    if turn:
        words += f", turned {90 * turn}°"
    if tilt:
        words += f", tilted {tilt} of 5"
    return words
