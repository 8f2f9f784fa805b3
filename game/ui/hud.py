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
from game.text import capitalized, clock
from game.tools.sizes import describe
from game.ui import compass, controls_list, theme
from game.ui.canvas import Canvas, Rect
from game.ui.guide import LESSONS, Guide, draw_guide
from game.ui.guide import WIDTH as GUIDE_WIDTH
from game.ui.icons import material_icon, material_label
from game.ui.loading import draw_loading
from game.ui.statistics import resident_bytes, statistics
from game.ui.surface import Surface

_SLOT = 46
_STATISTICS_WIDTH, _KEYS_WIDTH = 280, 240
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
    def __init__(self, surface: Surface, keyboard: Keyboard, guide: Guide) -> None:
        self.guide = guide
        self.show_statistics = self.shows_progress = False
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
        self._tool_keys = Part(surface, _draw_tool_keys)
        self._guide = Part(surface, draw_guide)
        self._statistics = Part(surface, _draw_statistics)
        self._saving = Part(surface, _draw_saving)
        self._progress = Part(surface, _draw_progress)
        self._loading = Part(surface, draw_loading)
        self._notices = Part(surface, _draw_notices)
        self._notices.canvas.root.reparent_to(surface.root, sort=1)  # over the menus

    def say(self, words: str) -> None:
        """Show a notice for long enough to read it."""
        words = capitalized(words)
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
        self._tool_keys.show(building and helping and self._key_lines(session))
        lesson = self.guide.lesson(session) if building else None
        guiding = lesson is not None and not self.show_statistics
        self._guide.show(lesson is not None and guiding and self._lesson_lines(lesson))
        self._saving.show(session.edits_unsaved and not state.failure)
        if context.caught_up or session.visitor or session.toolbox.tool.action:
            self._idle_at = now
        self.shows_progress = playing and now > self._idle_at + _SLOW_EDIT_S
        self._progress.show(
            self.shows_progress and (round(session.progress, 2), session.editor.writing)
        )
        failure = state.failure
        warning = failure and f"Saving has failed: {failure}. Your edits are kept; trying again."
        notices = warning, *(words for words, until in self.notices if until > now)
        measuring = self.show_statistics and playing
        corner_width = max(
            self._help_width * helping, _STATISTICS_WIDTH * measuring, GUIDE_WIDTH * guiding
        )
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
        context, tool = session.context, session.toolbox.tool
        if session.visitor:
            return "", "", "Visiting: you can fly through everything, and change nothing"
        modifiers = [
            session.player.orbit and self._orbit_hint(),
            session.physics and not session.physics.on and "Physics off",
            session.physics and session.physics.paused and "Physics paused until the next edit",
            context.snap > 1 and f"Snap {describe(context.snap)}",
            not context.snaps_to_builds and "No snapping to builds",
            context.plane and "Plane locked",
            context.symmetry and "Mirrored",
            context.mask is not None
            and f"Only {material_label(context.palette.name(context.mask))}",
            tool.aim
            and session.state.doors.at(tool.aim.voxel)
            and self._with_keys("{use} opens or shuts it"),
            capitalized(tool.problem()),
        ]
        doing = {"place": "", "paint": "paint ", "smooth": "smooth"}[context.mode]
        doing += material_label(context.material) if context.mode != "smooth" else ""
        doing += _turn_of(context.rotation) if context.block.oriented else ""
        hand = [tool.name, tool.size_text(), *([doing] if tool.uses_material else [])]
        return (
            self._with_keys(tool.hint) if session.world_preferences.help else "",
            "   ·   ".join(str(aid) for aid in modifiers if aid),
            "   ·   ".join(filter(None, hand)),
        )

    def _with_keys(self, words: str) -> str:
        """See `Tool.hint`."""
        return re.sub(r"{([\w ]+)}", lambda ids: self._keyboard.cap(*ids[1].split()), words)

    def _key_lines(self, session: Session) -> list[controls_list.Line]:
        keys, cap = session.toolbox.tool.key_help(), self._keyboard.cap
        return [controls_list.Line(cap(*ids.split()), words) for ids, words in keys.items()]

    def _lesson_lines(self, lesson: int) -> tuple[int, str, str]:
        return (
            lesson,
            self._with_keys(LESSONS[lesson].words),
            self._with_keys("{guide} skips the guide"),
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


def _turn_of(rotation: int) -> str:
    turned, tilted = f", turned {90 * (rotation % 4)}°", f", tilted {rotation // 4} of 5"
    return turned * bool(rotation % 4) + tilted * bool(rotation // 4)


def _draw_tool_keys(canvas: Canvas, lines: list[controls_list.Line]) -> None:
    keys_width, height = (
        controls_list.keys_width(canvas, lines),
        len(lines) * controls_list.LINE + 16,
    )
    width = keys_width + max(canvas.width_of(line.words, theme.SMALL) for line in lines) + 30
    area = Rect(canvas.whole.right - width - 12, canvas.whole.bottom - height - 12, width, height)
    canvas.panel(area, theme.GLASS, 8)
    controls_list.draw_controls(canvas, area.inset(8), lines, keys_width)


def _draw_crosshair(canvas: Canvas, _: Any) -> None:
    canvas.panel(canvas.centred(7, 7), (0, 0, 0, 0.55), 4)
    canvas.panel(canvas.centred(4, 4), theme.INK, 2)


def _draw_status(canvas: Canvas, lines: tuple[str, str, str]) -> None:
    (hint, modifiers, hand), (x, _), y = (
        lines,
        canvas.whole.middle,
        canvas.whole.bottom - _SLOT - 48,
    )
    canvas.pill(x, y, canvas.shortened(hand, canvas.whole.width - 2 * _KEYS_WIDTH - 24))
    for words, color in ((modifiers, theme.ACCENT), (hint, theme.INK)):
        if words:
            room = canvas.whole.width - 2 * _KEYS_WIDTH - 20
            y -= canvas.height_of(words, min(room, canvas.whole.width * 0.7), theme.SMALL) + 12
            canvas.pill(x, y, words, theme.SMALL, color, _KEYS_WIDTH)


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
    canvas.pill(50, canvas.whole.bottom - 38, "Saving…", theme.SMALL)


def _draw_progress(canvas: Canvas, content: tuple[float, bool]) -> None:
    (share, cancellable), (x, y) = content, canvas.whole.middle
    canvas.pill(x, y + 40, "Working… Esc cancels" if cancellable else "Working…")
    canvas.bar(Rect(x - 110, y + 74, 220, 7), share)


def _draw_notices(canvas: Canvas, content: tuple[tuple[str | None, ...], float, float]) -> None:
    """At the top, between the panels in the corners."""
    notices, corner_width, y = content
    for n, words in enumerate(notices):
        if words:
            ink = theme.INK if n else theme.ALARM
            y += 4 + canvas.pill(
                canvas.whole.middle[0], y, words, color=ink, margin=corner_width + 20
            )
