"""The camera's settings in photo mode. It stands aside, so that the picture shows."""

from collections.abc import Callable
from functools import partial

from game.session.photo import FARTHEST_FOCUS_M, FIELDS_OF_VIEW, PhotoMode
from game.settings.picture_size import parse_picture_size
from game.text import clock
from game.ui import theme
from game.ui.canvas import Canvas
from game.ui.dialogs import Prompt
from game.ui.layout import Row, labelled, stepped_slider
from game.ui.screen import Field, ListScreen, Menus

_LABEL_WIDTH = 96
_FOCUSES_M = [0.1 * (10 * FARTHEST_FOCUS_M) ** (n / 80) for n in range(81)]


# By its label: a setting's name, its steps, and how it is shown.
_SLIDERS: dict[str, tuple[str, list[float], Callable[[float], str]]] = {
    "Hour": ("hour", [n / 12 for n in range(24 * 12)], clock),
    "Field of view": ("field_of_view", list(FIELDS_OF_VIEW), "{}°".format),
    "Focus": ("focus_m", _FOCUSES_M, "{:.3g} m".format),
    "Blur": ("blur", [n / 20 for n in range(21)], "{:.0%}".format),
    "Samples": ("samples", [1, 4, 8, 16, 32, 64, 128], str),
}


class PhotoScreen(ListScreen):
    title = "Camera"
    size = (360, 200)
    stands_aside = True

    def __init__(self, menus: Menus, photo: PhotoMode, take: Callable[[], None]) -> None:
        super().__init__(menus)
        self._photo, self._take = photo, take

    def submit(self) -> None:
        self._take()

    def rows(self, canvas: Canvas, width: float) -> list[Row]:
        photo, rows = self._photo, []
        for label, (name, steps, shown) in _SLIDERS.items():
            value, change = getattr(photo, name), partial(setattr, photo, name)
            draw = partial(stepped_slider, canvas, label, steps, value, shown(value), change)
            rows.append(labelled(canvas, label, draw, _LABEL_WIDTH))
        size = partial(canvas.button, label="{} × {}".format(*photo.size), on_click=self._ask_size)
        take = partial(canvas.button, label="Take the photo", on_click=self._take, chosen=True)
        return [*rows, labelled(canvas, "Size", size, _LABEL_WIDTH), Row(theme.ROW, take)]

    def _ask_size(self) -> None:
        def accept(text: str) -> None:
            self._photo.size = parse_picture_size(text)

        field = Field("Width and height in pixels, like 3840 x 2160", longest=20)
        self.menus.open(Prompt(self.menus, "The photo's size", field, accept))
