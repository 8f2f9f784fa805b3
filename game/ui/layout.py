"""Lays out any number of entries: buttons that wrap into rows, and lists that scroll."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from game.ui import theme
from game.ui.canvas import Canvas, Rect, Target

T = TypeVar("T")
GAP, LABEL_WIDTH = 6, 170
_BUTTON_MARGINS = 20  # left and right of a label, together
_ROUNDING = 1e-6


class Row(NamedTuple):
    """A line of a list. `draw` is given its place, if it is in view."""

    height: float
    draw: Callable[[Rect], object]
    gap: float = GAP  # below it


class Choice(NamedTuple):
    """A button that has no place yet."""

    label: str
    on_click: Callable[[], object]
    chosen: bool = False


def height_of(rows: Sequence[Row]) -> float:
    return sum(row.height + row.gap for row in rows) - rows[-1].gap if rows else 0


def in_columns(items: Sequence[T], columns: int) -> list[Sequence[T]]:
    """The rows of a table that is filled one column after another."""
    count = math.ceil(len(items) / columns)
    return [items[n::count] for n in range(count)]


def button_rows(
    canvas: Canvas,
    choices: Sequence[Choice],
    width: float,
    height: float = theme.ROW,
    usual_columns: int = 0,
) -> list[Row]:
    """Buttons of equal width, with room for the longest label.

    They fill their rows evenly, unless a usual number of columns is given.
    """
    if not choices:
        return []
    widest = max(canvas.width_of(choice.label) for choice in choices) + _BUTTON_MARGINS
    most_columns = max(int((width + GAP) // (widest + GAP)), 1)
    columns = math.ceil(len(choices) / math.ceil(len(choices) / most_columns))
    columns = min(usual_columns, most_columns) or columns

    def draw(first: int, rect: Rect) -> None:
        for place, choice in zip(rect.columns(columns, GAP), choices[first:], strict=False):
            canvas.button(place, *choice)

    return [Row(height, partial(draw, first)) for first in range(0, len(choices), columns)]


def labelled(
    canvas: Canvas,
    label: str,
    draw_control: Callable[[Rect], object],
    label_width: float = LABEL_WIDTH,
) -> Row:
    def draw(rect: Rect) -> None:
        canvas.text(rect.x, rect.middle[1], label, fit=label_width - 8)
        draw_control(rect.right_end(rect.width - label_width))

    return Row(theme.ROW, draw, 8)


def stepped_slider(
    canvas: Canvas,
    name: str,
    steps: Sequence[float],
    value: float,
    shown: str,
    change: Callable[[float], None],
    rect: Rect,
) -> None:
    last = len(steps) - 1
    nearest = min(range(last + 1), key=lambda n: abs(steps[n] - value))
    track = rect._replace(x=rect.x + 8, width=rect.width - 80)
    canvas.slider(track, name, nearest / last, lambda share: change(steps[round(share * last)]))
    canvas.text(rect.right, rect.middle[1], shown, color=theme.FAINT, align="right")


def off_and_on(canvas: Canvas, value: bool, change: Callable[[bool], None], rect: Rect) -> None:
    for place, on in zip(rect.columns(4), (False, True), strict=False):
        canvas.button(place, "On" if on else "Off", partial(change, on), value == on)


class Scroller:
    """How far a list is scrolled. One that does not fit gets a bar to the right of its area."""

    def __init__(self) -> None:
        self._first = 0  # the top row in view

    def show(self, first: int) -> None:
        """Put a row at the top, if the list goes that far."""
        self._first = first

    def draw(self, canvas: Canvas, area: Rect, rows: Sequence[Row]) -> None:
        """Draw the rows that are in view."""
        self._place(canvas, area, len(rows), _rows_that_fit(rows[::-1], area.height, upwards=True))
        rest, y = rows[self._first :], area.y
        for row in rest[: _rows_that_fit(rest, area.height)]:
            row.draw(area._replace(y=y, height=row.height))
            y += row.height + row.gap

    def page(self, canvas: Canvas, area: Rect, items: Sequence[T], count: int) -> Sequence[T]:
        """The items in view, for a caller that draws `count` of them in the area itself."""
        self._place(canvas, area, len(items), count)
        return items[self._first : self._first + count]

    def _place(self, canvas: Canvas, area: Rect, total: int, on_last_page: int) -> None:
        """Keep the view within the list, and draw the bar."""
        last = max(total - on_last_page, 0)
        self._first = min(max(self._first, 0), last)
        if not last:
            return
        track = Rect(area.right + 4, area.y, 14, area.height)
        length = max(track.height * on_last_page / total, 16)
        top = track.y + (track.height - length) * self._first / last
        canvas.panel(Rect(track.x + 4, track.y, 6, track.height), theme.WELL, 3)
        thumb = canvas.panel(Rect(track.x + 4, top, 6, length), theme.FAINT, 3)

        def drag(_: float, down: float) -> None:
            self._first = round(down * last)

        def wheel(by: int) -> None:
            self._first = min(max(self._first + by, 0), last)

        canvas.targets.append(Target("scroll", track, thumb, on_drag=drag))
        canvas.scrolling.append((area._replace(width=track.right - area.x), wheel))


def _rows_that_fit(rows: Sequence[Row], height: float, upwards: bool = False) -> int:
    """How many of the first rows fit. `upwards` if they are listed from the bottom up."""
    used = 0.0
    for n, row in enumerate(rows):
        gap = (row if upwards else rows[n - 1]).gap if n else 0
        used += gap + row.height
        if used > height + _ROUNDING:
            return n
    return len(rows)
