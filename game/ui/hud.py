"""What is drawn over the world during play. Each part is redrawn only when it changes."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from game.input.keyboard import Keyboard
from game.session.session import Session
from game.text import capitalized
from game.ui import compass, controls_list, theme
from game.ui.canvas import Canvas, Rect
from game.ui.guide import LESSONS, Guide, draw_guide
from game.ui.guide import WIDTH as GUIDE_WIDTH
from game.ui.hotbar import SLOT, draw_slots
from game.ui.loading import draw_loading
from game.ui.statistics import resident_bytes, statistics
from game.ui.status import camera_status, draw_camera_status, draw_status, status_of, with_keys
from game.ui.surface import Surface

_STATISTICS_WIDTH = 280
_SLOW_EDIT_S = 0.5
_STATISTICS_EVERY_S = 0.5


class Part:
    """A canvas that is drawn again only when its content, or the window's size, changes."""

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
        self.notices: deque[tuple[str, float]] = deque(maxlen=3)  # the words, and when they go
        self._keyboard = keyboard
        self._idle_at = self._measured_at = 0.0
        self._help_width = 0.0  # as it was last drawn
        self._measurer = ThreadPoolExecutor(1, "statistics")  # listing processes reads many files
        self._resident = self._measurer.submit(int)
        self._crosshair = Part(surface, _draw_crosshair)
        self.compass = compass.Compass(surface)
        self._hotbar = Part(surface, self._draw_hotbar)
        self._status = Part(surface, draw_status)
        self._camera = Part(surface, draw_camera_status)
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
        """Show a notice for long enough to read it.

        It replaces the last one if they are the same up to a colon, as "View: holes" and
        "View: normal" are.
        """
        words = capitalized(words)
        if self.notices and self.notices[-1][0].split(":")[0] == words.split(":")[0]:
            self.notices.pop()
        self.notices.append((words, time.perf_counter() + 2 + len(words) / 14))

    def update(self, session: Session, frame_s: float, in_menu: bool) -> None:
        self._frames_s.append(frame_s)
        now, context, photo = time.perf_counter(), session.context, session.photo
        playing = not (session.arriving or in_menu or photo)
        building = playing and not session.visitor
        framing = photo and not (photo.progress or in_menu)
        helping = playing and session.world_preferences.help
        measuring = playing and self.show_statistics
        lesson = self.guide.lesson(session) if building else None
        if measuring:  # the statistics take the guide's corner
            lesson = None
        keys = self._keyboard.bindings, self._keyboard.layout  # parts that name keys follow these

        loading = session.arriving and session.world_view.loading_progress()
        self._loading.show(loading or (photo and photo.progress))
        self._crosshair.show(framing or (building and not session.player.orbit))
        self.compass.show(session.player.viewpoint if playing else None, session.bookmarks)
        self._hotbar.show(building and (tuple(context.hotbar), context.slot, keys))
        self._status.show(playing and status_of(session, self._keyboard))
        self._camera.show(photo and framing and camera_status(photo, self._keyboard))
        self._help.show(helping and (session.visitor, keys))
        self._tool_keys.show(building and helping and self._key_lines(session))
        self._guide.show(lesson is not None and self._lesson_lines(lesson))
        self._saving.show(session.edits_unsaved and not session.state.failure)
        self._show_progress(session, playing, now)
        self._show_statistics(session, measuring, now)

        right = _STATISTICS_WIDTH if measuring else 0 if lesson is None else GUIDE_WIDTH
        self._show_notices(session, playing, max(self._help_width if helping else 0, right), now)

    def _show_progress(self, session: Session, playing: bool, now: float) -> None:
        if session.context.caught_up or session.visitor or session.toolbox.tool.action:
            self._idle_at = now
        self.shows_progress = playing and now > self._idle_at + _SLOW_EDIT_S
        self._progress.show(
            self.shows_progress and (round(session.progress, 2), session.editor.writing)
        )

    def _show_statistics(self, session: Session, measuring: bool, now: float) -> None:
        if not measuring:
            self._statistics.show(None)
        elif now > self._measured_at + _STATISTICS_EVERY_S and self._resident.done():
            self._statistics.show(statistics(session, self._frames_s, self._resident.result()))
            self._measured_at, self._resident = now, self._measurer.submit(resident_bytes)

    def _show_notices(
        self, session: Session, playing: bool, corner_width: float, now: float
    ) -> None:
        failure = session.state.failure
        warning = failure and f"Saving has failed: {failure}. Your edits are kept; trying again."
        notices = warning, *(words for words, until in self.notices if until > now)
        top_is_taken = playing or session.scene.root.is_hidden()  # by the compass, or a map's title
        self._notices.show((notices, corner_width, compass.BOTTOM + 4 if top_is_taken else 14))

    def _key_lines(self, session: Session) -> list[controls_list.Line]:
        keys, cap = session.toolbox.tool.key_help(), self._keyboard.cap
        return [controls_list.Line(cap(*ids.split()), words) for ids, words in keys.items()]

    def _lesson_lines(self, lesson: int) -> tuple[int, str, str]:
        words = with_keys(LESSONS[lesson].words, self._keyboard)
        return lesson, words, with_keys("{guide} skips the guide", self._keyboard)

    def _draw_help(self, canvas: Canvas, content: Any) -> None:
        lines = controls_list.control_lines(canvas, self._keyboard, content[0], corner=True)
        keys_width = controls_list.keys_width(canvas, lines)
        self._help_width = keys_width + 160
        area = Rect(12, 12, self._help_width, len(lines) * controls_list.LINE + 16)
        canvas.panel(area, theme.GLASS, 8)
        controls_list.draw_controls(canvas, area.inset(8), lines, keys_width)

    def _draw_hotbar(self, canvas: Canvas, content: Any) -> None:
        (hotbar, slot, _), (x, _) = content, canvas.whole.middle
        draw_slots(canvas, x, canvas.whole.bottom - SLOT - 12, hotbar, slot, self._keyboard)


def _draw_tool_keys(canvas: Canvas, lines: list[controls_list.Line]) -> None:
    keys_width = controls_list.keys_width(canvas, lines)
    height = len(lines) * controls_list.LINE + 16
    width = keys_width + max(canvas.width_of(line.words, theme.SMALL) for line in lines) + 30
    area = Rect(canvas.whole.right - width - 12, canvas.whole.bottom - height - 12, width, height)
    canvas.panel(area, theme.GLASS, 8)
    controls_list.draw_controls(canvas, area.inset(8), lines, keys_width)


def _draw_crosshair(canvas: Canvas, _: Any) -> None:
    canvas.panel(canvas.centred(7, 7), (0, 0, 0, 0.55), 4)
    canvas.panel(canvas.centred(4, 4), theme.INK, 2)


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
    """At the top, between the panels in the corners. The first is a warning, or None."""
    notices, corner_width, y = content
    for n, words in enumerate(notices):
        if words:
            ink = theme.INK if n else theme.ALARM
            y += 4 + canvas.pill(
                canvas.whole.middle[0], y, words, color=ink, margin=corner_width + 20
            )
