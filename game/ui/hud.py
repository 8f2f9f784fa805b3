"""What is drawn over the world during play. Each part is redrawn only when it changes."""

import re
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from game.input.keyboard import Keyboard
from game.session.photo import PhotoMode
from game.session.session import Session
from game.tools.sizes import describe
from game.ui import compass, controls_list, theme
from game.ui.canvas import Canvas, Rect
from game.ui.icons import material_icon, material_label
from game.ui.loading import draw_loading
from game.ui.photo_screen import clock
from game.ui.statistics import resident_bytes, statistics
from game.ui.surface import Surface

_SLOT = 46
_STATISTICS_WIDTH = 280
_SLOW_EDIT_S = 0.5
_STATISTICS_EVERY_S = 0.5


class Part:
    def __init__(self, surface: Surface, draw: Callable[[Canvas, Any], None]) -> None:
        self.canvas, self._draw = Canvas(surface), draw
        self._shown: object = None

    def show(self, content: object) -> None:
        """Draw this content, or nothing if it is empty."""
        if (content, self.canvas.surface.pixels) != self._shown:
            self._shown = content, self.canvas.surface.pixels
            self.canvas.clear()
            if content:
                self._draw(self.canvas, content)


class Hud:
    def __init__(self, surface: Surface, keyboard: Keyboard) -> None:
        self.show_statistics = False
        self._frames_s: deque[float] = deque(maxlen=60)
        self.notices: deque[tuple[str, float]] = deque(maxlen=3)  # and when each goes
        self._keyboard = keyboard
        self._idle_at = self._measured_at = 0.0
        self._help_width = 0.0  # as it was last drawn
        self._measurer = ThreadPoolExecutor(1, "statistics")  # listing processes reads many files
        self._resident = self._measurer.submit(int)
        self._crosshair = Part(surface, _draw_crosshair)
        self.compass = compass.Compass(surface)
        self._hotbar = Part(surface, self._draw_hotbar)
        self._status = Part(surface, _draw_status)
        self._camera = Part(surface, _draw_camera)
        self._help = Part(surface, self._draw_help)
        self._statistics = Part(surface, _draw_statistics)
        self._saving = Part(surface, _draw_saving)
        self._progress = Part(surface, _draw_progress)
        self._loading = Part(surface, draw_loading)
        self._notices = Part(surface, _draw_notices)
        self._notices.canvas.root.reparent_to(surface.root, sort=1)  # over the menus

    def say(self, words: str) -> None:
        """Show a notice for long enough to read it."""
        words = words[:1].upper() + words[1:]
        if self.notices and self.notices[-1][0].split(":")[0] == words.split(":")[0]:
            self.notices.pop()
        self.notices.append((words, time.perf_counter() + 2 + len(words) / 14))

    def update(self, session: Session, frame_s: float, in_menu: bool) -> None:
        self._frames_s.append(frame_s)
        now, context, state = time.perf_counter(), session.context, session.state
        photo = session.photo
        playing = not (session.arriving or in_menu or photo)
        building = playing and not session.visitor
        loading = session.arriving and session.world_view.loading_progress()
        self._loading.show(loading or (photo and photo.progress))
        framing = photo and not (photo.progress or in_menu)
        self._crosshair.show(framing or (building and not session.player.orbit))
        self.compass.show(session.player.viewpoint if playing else None, session.bookmarks)
        keys = self._keyboard.bindings, self._keyboard.layout  # what names a key changes with them
        self._hotbar.show(building and (tuple(context.hotbar), context.slot, keys))
        self._status.show(playing and self._status_lines(session))
        self._camera.show(photo and framing and self._photo_lines(photo))
        helping = playing and session.world_preferences.help
        self._help.show(helping and (session.visitor, keys))
        self._saving.show(session.edits_unsaved and not state.failure)
        if context.caught_up or session.visitor or session.toolbox.tool.action:
            self._idle_at = now
        slow = now > self._idle_at + _SLOW_EDIT_S
        self._progress.show(playing and slow and (round(session.progress, 2),))
        failure = state.failure
        warning = failure and f"Saving has failed: {failure}. Your edits are kept; trying again."
        notices = warning, *(words for words, until in self.notices if until > now)
        measuring = self.show_statistics and playing
        corner_width = max(self._help_width * helping, _STATISTICS_WIDTH * measuring)
        top_is_taken = (
            playing or session.scene.root.is_hidden()
        )  # by the compass, or the map's title
        self._notices.show((notices, corner_width, compass.BOTTOM + 4 if top_is_taken else 14))
        if not measuring:
            self._statistics.show(None)
        elif now > self._measured_at + _STATISTICS_EVERY_S and self._resident.done():
            self._statistics.show(statistics(session, self._frames_s, self._resident.result()))
            self._measured_at, self._resident = now, self._measurer.submit(resident_bytes)

    def _status_lines(self, session: Session) -> tuple[str, str, str]:
        """A hint, the modifiers that are on, and the tool in hand."""
        context, tool, keyboard = session.context, session.toolbox.tool, self._keyboard
        if session.visitor:
            return "", "", "Visiting: you can fly through everything, and change nothing"
        modifiers = [
            session.player.orbit and self._orbit_hint(),
            session.physics and not session.physics.on and "Physics off",
            session.physics and session.physics.paused and "Physics paused until the next edit",
            context.snap > 1 and f"Snap {describe(context.snap)}",
            context.plane and "Plane locked",
            context.symmetry and "Mirrored",
            context.mask is not None
            and f"Only {material_label(context.palette.name(context.mask))}",
        ]
        doing = {"place": "", "paint": "paint ", "smooth": "smooth"}[context.mode]
        doing += material_label(context.material) if context.mode != "smooth" else ""
        hand = [tool.name, tool.size_text(), *([doing] if tool.uses_material else [])]
        hint = tool.hint if session.world_preferences.help else ""
        hint = re.sub(r"{([\w ]+)}", lambda actions: keyboard.cap(*actions[1].split()), hint)
        return (
            hint,
            "   ·   ".join(str(aid) for aid in modifiers if aid),
            "   ·   ".join(filter(None, hand)),
        )

    def _photo_lines(self, photo: PhotoMode) -> tuple[str, str]:
        cap = self._keyboard.cap
        keys = (
            f"{cap('dig')} focuses, {cap('place')} takes the photo, {cap('smaller', 'bigger')}"
            f" zooms, {cap('tools')} has more, Esc leaves"
        )
        focus = [f"focus {photo.focus_m:.3g} m"] * bool(photo.blur)
        return keys, "   ·   ".join(("Photo", clock(photo.hour), f"{photo.field_of_view}°", *focus))

    def _orbit_hint(self) -> str:
        turns, leaves = self._keyboard.all_caps("orbit_drag"), self._keyboard.cap("orbit")
        return f"Orbit: hold {turns} to turn, {leaves} leaves"

    def _draw_help(self, canvas: Canvas, content: Any) -> None:
        lines = controls_list.control_lines(canvas, self._keyboard, content[0], corner=True)
        keys_width = controls_list.keys_width(canvas, lines)
        self._help_width = keys_width + 160
        area = Rect(12, 12, self._help_width, len(lines) * controls_list.LINE + 16)
        canvas.panel(area, theme.GLASS, 8)
        controls_list.draw_controls(canvas, area.inset(8), lines, keys_width)

    def _draw_hotbar(self, canvas: Canvas, content: Any) -> None:
        (hotbar, slot, _), (x, _) = content, canvas.whole.middle
        draw_slots(canvas, x, canvas.whole.bottom - _SLOT - 12, hotbar, slot, self._keyboard)


def draw_slots(
    canvas: Canvas, x: float, y: float, hotbar: tuple[str, ...], slot: int, keyboard: Keyboard
) -> list[tuple[Rect, Any]]:
    """The hotbar, centred on x. Returns each slot's place and panel."""
    width, slots = len(hotbar) * (_SLOT + 4) - 4, []
    for n, rect in enumerate(Rect(x - width / 2, y, width, _SLOT).columns(len(hotbar), 4)):
        if n == slot:
            canvas.panel(rect.inset(-2), theme.ACCENT, 9)
        slots.append((rect, canvas.panel(rect, theme.BUTTON if n == slot else theme.GLASS, 7)))
        canvas.panel(rect.inset(5), (1, 1, 1, 1), 0, material_icon(hotbar[n]))
        if keyboard.bindings[action := f"slot_{n + 1}"]:
            canvas.text(
                rect.x + 4, rect.y + 9, keyboard.cap(action), 10, theme.FAINT, fit=_SLOT - 6
            )
    return slots


def _draw_crosshair(canvas: Canvas, _: Any) -> None:
    canvas.panel(canvas.centred(7, 7), (0, 0, 0, 0.55), 4)
    canvas.panel(canvas.centred(4, 4), theme.INK, 2)


def _draw_status(canvas: Canvas, lines: tuple[str, str, str]) -> None:
    (hint, modifiers, hand), (x, _), y = (
        lines,
        canvas.whole.middle,
        canvas.whole.bottom - _SLOT - 48,
    )
    canvas.pill(x, y, hand)
    for words, color in ((modifiers, theme.ACCENT), (hint, theme.INK)):
        if words:
            y -= 29
            canvas.pill(x, y, words, theme.SMALL, color)


def _draw_camera(canvas: Canvas, lines: tuple[str, str]) -> None:
    (x, _), y = canvas.whole.middle, canvas.whole.bottom - 38
    canvas.pill(x, y, lines[1])
    canvas.pill(x, y - 29, lines[0], theme.SMALL)


def _draw_statistics(canvas: Canvas, rows: list[tuple[str, str]]) -> None:
    area = Rect(
        canvas.whole.right - _STATISTICS_WIDTH - 12, 12, _STATISTICS_WIDTH, len(rows) * 17 + 18
    )
    canvas.panel(area, theme.GLASS, 8)
    names, values = ("\n".join(column) for column in zip(*rows, strict=True))
    canvas.text(area.x + 10, area.y + 15, names, theme.SMALL, theme.FAINT, pitch=17)
    canvas.text(area.right - 10, area.y + 15, values, theme.SMALL, align="right", pitch=17)


def _draw_saving(canvas: Canvas, _: Any) -> None:
    canvas.pill(canvas.whole.right - 50, canvas.whole.bottom - 38, "Saving…", theme.SMALL)


def _draw_progress(canvas: Canvas, share: tuple[float]) -> None:
    x, y = canvas.whole.middle
    canvas.pill(x, y + 40, "Working…")
    canvas.bar(Rect(x - 110, y + 74, 220, 7), share[0])


def _draw_notices(canvas: Canvas, content: tuple[tuple[str | None, ...], float, float]) -> None:
    """At the top, between the panels in the corners."""
    notices, corner_width, y = content
    for n, words in enumerate(notices):
        if words:
            ink = theme.INK if n else theme.ALARM
            y += 4 + canvas.pill(
                canvas.whole.middle[0], y, words, color=ink, margin=corner_width + 20
            )
