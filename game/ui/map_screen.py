"""The map: it pans and zooms, and a click or typed coordinates take the player there."""

import math
import time
from dataclasses import dataclass

from engine.core.coords import VOXELS_PER_M
from engine.overview.map_painting import NOTHING
from engine.overview.map_view import MapView, Point
from engine.streaming.map_tiles import MapTiles
from game.input.keyboard import Event, Keyboard
from game.session.session import Session
from game.session.travel import parse_place
from game.settings.player_state import Pose
from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.map_layers import SYMBOL, LandLayer, draw_symbols
from game.ui.screen import Field, Menus, Screen

SPANS_M = 8, 16_384  # from one side of the map to the other
_ZOOM = math.sqrt(2)  # for one notch or press
_CLICK_PX = 5  # a drag that is shorter than this is a click
_PAN_SPEED = 0.9  # of the map's height, each second
_PANS = {
    **dict.fromkeys(("left", "look_left"), (-1, 0)),
    **dict.fromkeys(("right", "look_right"), (1, 0)),
    **dict.fromkeys(("forward", "look_up"), (0, -1)),
    **dict.fromkeys(("back", "look_down"), (0, 1)),
}


@dataclass
class _Press:
    began: Point  # in the window's pixels
    at: Point
    dragging: bool = False


class MapScreen(Screen):
    title = "Map"

    def __init__(self, menus: Menus, session: Session, keyboard: Keyboard) -> None:
        super().__init__(menus)
        self._session, self._keyboard = session, keyboard
        self.tiles = MapTiles(session.state, session.streamer.queue)
        x, _, z = session.player.pose.feet
        self.view = MapView((x, z), session.travel.map_span_m * VOXELS_PER_M, (1, 1))
        self._area = Rect(0, 0, 1, 1)  # of the map itself
        self._land = LandLayer(menus.surface)
        self._symbols, self._readout = Canvas(menus.surface), Canvas(menus.surface)
        self._coordinates = Field("x, z or x, y, z in metres", longest=48)
        self._press: _Press | None = None
        self._shown: dict[str, object] = {}  # what each layer was last drawn for
        self._updated_at = time.perf_counter()

    def panel(self, canvas: Canvas) -> Rect:
        return canvas.whole

    def draw(self, canvas: Canvas, area: Rect) -> None:
        self._area = area._replace(y=area.y - 6, height=area.height - 24)
        size = self._area.width * canvas.surface.scale, self._area.height * canvas.surface.scale
        self.view = MapView(self.view.middle, self._span() / size[0], size)
        canvas.panel(self._area, (NOTHING[0] / 255, NOTHING[1] / 255, NOTHING[2] / 255, 1), 0)
        window = canvas.clipped(self._area)
        for layer in (self._land.canvas, self._symbols, self._readout):
            layer.root.reparent_to(window)
        self._shown.clear()
        cap = self._keyboard.cap
        pans = f"Drag, or {cap('forward', 'left', 'back', 'right')}, to pan"
        zooms = f"Wheel, {cap('slower')} or {cap('faster')} to zoom"
        if not self.message:  # a message is drawn in the same place
            hint, room = theme.SEPARATOR.join(("Click to travel", pans, zooms)), area.width - 140
            canvas.text(area.x + 70, area.y - 30, hint, theme.SMALL, theme.FAINT, fit=room)
        self._draw_buttons(canvas, area._replace(y=self._area.bottom + 10, height=theme.ROW))

    def update(self, pointer: Point) -> None:
        now = time.perf_counter()
        seconds, self._updated_at = min(now - self._updated_at, 0.2), now
        if not self._session.scene.root.is_hidden():  # the map covers it, and fills in sooner
            self._session.scene.set_visible(False)
        self._follow_drag(pointer)
        self._follow_keys(seconds)
        self.tiles.follow(self.view, now)
        if self._is_new("land", (self.view, self.tiles.version)):
            self._land.show(self.tiles.to_draw(self.view), self.view, self._area)
        session, departures = self._session, self._session.travel.departures
        if self._is_new("symbols", (self.view, pose := session.player.pose)):
            self._symbols.clear()
            last = departures[-1] if departures else None
            draw_symbols(self._symbols, self.view, self._area, pose, session.bookmarks, last)
        if self._is_new("readout", words := self._pointed_at(pointer)):
            self._readout.clear()
            if words:
                x = self._area.right - self._readout.width_of(words, theme.SMALL) / 2 - 19
                self._readout.pill(x, self._area.bottom - 33, words, theme.SMALL)

    def key(self, event: Event) -> bool:
        actions, on_map = self._keyboard.actions_of(event), self._pixel_of(event.at)
        if event.key == "mouse1":
            self._press = _Press(event.at, event.at) if on_map else None
            return bool(on_map)
        if event.key in ("wheel_up", "wheel_down"):
            self._zoom(1 if event.key == "wheel_up" else -1, on_map)
        elif self.fields:
            if event.key != "escape":
                return False
            self.fields = []
        elif event.key == "backspace":
            self._go_back()
        elif "map" in actions:
            self.menus.back()
        elif "faster" in actions or "slower" in actions:
            self._zoom(1 if "faster" in actions else -1)
        elif event.key == "space":
            self._find_player()
        else:
            return False
        return True

    def released(self, event: Event) -> None:
        if event.key == "mouse1" and (press := self._press):
            self._move(press, event.at)
            self._press = None
            if not press.dragging and (pixel := self._pixel_of(press.began)):
                if bookmark := self._bookmark_at(pixel):
                    self._session.travel.to_bookmark(bookmark)
                else:
                    x, z = self.view.place_at(*pixel)
                    self._session.travel.to_place(x, None, z)
                self._leave()

    def submit(self) -> None:
        if self.fields:
            self._session.travel.to_place(*parse_place(self._coordinates.text))
            self._leave()
        else:
            self.fields = [self._coordinates]

    def closed(self) -> None:
        self._session.travel.map_span_m = self._span() / VOXELS_PER_M
        self.tiles.close()
        self._land.close()
        for layer in (self._symbols, self._readout):
            layer.root.remove_node()
        self._session.scene.set_visible(not self._session.arriving)

    def _draw_buttons(self, canvas: Canvas, row: Rect) -> None:
        typing = row._replace(width=250)
        if self.fields:
            self.field(canvas, typing, self._coordinates)
            canvas.button(Rect(typing.right + 6, row.y, 50, row.height), "Go", self.submit, True)
        else:
            canvas.button(typing, "Type coordinates (Enter)", self.submit)
        out, in_ = row.right_end(78).columns(2)
        canvas.button(out, "−", lambda: self._zoom(-2))
        canvas.button(in_, "+", lambda: self._zoom(2))
        find = Rect(out.x - 156, row.y, 150, row.height)
        canvas.button(find, "Find me (Space)", self._find_player)
        if self._session.travel.departures:
            back = Rect(find.x - 196, row.y, 190, row.height)
            canvas.button(back, "Go back (Backspace)", self._go_back)

    def _is_new(self, layer: str, content: object) -> bool:
        before, self._shown[layer] = self._shown.get(layer), content
        return content != before

    def _span(self) -> float:
        return self.view.voxels_per_pixel * self.view.size[0]

    def _pixel_of(self, pointer: Point) -> Point | None:
        """In the map, if the pointer is over it."""
        scale = self.menus.surface.scale
        if not self._area.holds(pointer[0] / scale, pointer[1] / scale):
            return None
        return pointer[0] - round(self._area.x * scale), pointer[1] - round(self._area.y * scale)

    def _bookmark_at(self, pixel: Point) -> Pose | None:
        def distance(pose: Pose) -> float:
            return math.dist(pixel, self.view.pixel_of(pose.feet[0], pose.feet[2]))

        nearest = min(self._session.bookmarks, key=distance, default=None)
        near = nearest and distance(nearest) < 0.4 * SYMBOL * self.menus.surface.scale
        return nearest if near else None

    def _pointed_at(self, pointer: Point) -> str:
        if (pixel := self._pixel_of(pointer)) is None:
            return ""
        if bookmark := self._bookmark_at(pixel):
            return f"Go to {bookmark.name}"
        x, z = (n / VOXELS_PER_M for n in self.view.place_at(*pixel))
        decimals = int(self._span() < 300 * VOXELS_PER_M)
        return f"x {x:z.{decimals}f}   z {z:z.{decimals}f} m"

    def _follow_drag(self, pointer: Point) -> None:
        if "mouse1" not in self._keyboard.held:  # as when the window has lost the focus
            self._press = None
        if self._press:
            self._move(self._press, pointer)

    def _move(self, press: _Press, pointer: Point) -> None:
        press.dragging |= math.dist(pointer, press.began) >= _CLICK_PX
        if press.dragging:
            self.view = self.view.panned(press.at[0] - pointer[0], press.at[1] - pointer[1])
            press.at = pointer

    def _follow_keys(self, seconds: float) -> None:
        held = set() if self.fields else self._keyboard.held_actions()
        pixels = _PAN_SPEED * self.view.size[1] * seconds * (3 if "run" in held else 1)
        for right, down in {_PANS[action] for action in held & _PANS.keys()}:
            self.view = self.view.panned(right * pixels, down * pixels)

    def _zoom(self, steps: int, about: Point | None = None) -> None:
        width, height = self.view.size
        span_m = min(max(self._span() / VOXELS_PER_M / _ZOOM**steps, SPANS_M[0]), SPANS_M[1])
        self.view = self.view.zoomed(
            span_m * VOXELS_PER_M / width, about or (width / 2, height / 2)
        )

    def _find_player(self) -> None:
        x, _, z = self._session.player.pose.feet
        self.view = self.view._replace(middle=(x, z))

    def _go_back(self) -> None:
        self._session.travel.back()
        self.menus.close()

    def _leave(self) -> None:
        self.menus.close()
        way_back = f"{self._keyboard.cap('map')}, then Backspace"
        self._session.say_after_loading(f"To go back: press {way_back}")
