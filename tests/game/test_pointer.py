"""Looking, on platforms where warping the pointer does not do what it says."""

from types import SimpleNamespace

import pytest


class Desktop:
    size = (800, 600)

    def __init__(self, warp):
        self.warp, self.real, self.reported = warp, [100, 100], [100, 100]

    def get_pointer(self, _):
        return SimpleNamespace(x=self.reported[0], y=self.reported[1], in_window=True)

    def get_properties(self):
        return SimpleNamespace(mouse_mode=None)

    def request_properties(self, _):
        pass

    def move_pointer(self, _, x, y):
        if self.warp != "refused":
            self.reported = [x, y]
        if self.warp == "works":
            self.real = [x, y]
        return self.warp != "refused"

    def push(self, x, y):
        self.real = [min(max(self.real[0] + x, 0), 799), self.real[1] + y]
        self.reported = self.real.copy()


@pytest.mark.parametrize("warp", ["works", "refused", "ignored"])
def test_looking_is_exact_and_can_go_all_the_way_round(warp):
    from game.input.pointer import Pointer

    pointer = Pointer(desktop := Desktop(warp))
    pointer.capture(True)
    assert pointer.movement(0.02) == (0, 0)
    for _ in range(40):
        desktop.push(7, 7)
        assert pointer.movement(0.02) == (7, 7) and pointer.movement(0.02) == (0, 0)
    turned = 0
    for _ in range(400):
        desktop.push(20, 0)
        turned += pointer.movement(0.02)[0]
    assert turned > 4000


class UnclickedWayland(Desktop):
    """Warps move only the position that is reported. The real pointer is free to leave."""

    def get_pointer(self, _):
        x, y = self.reported
        return SimpleNamespace(x=x, y=y, in_window=0 <= self.real[0] < 800)

    def move_pointer(self, _, x, y):
        return self.get_pointer(0).in_window and super().move_pointer(0, x, y)

    def push(self, x, y):
        was_inside = self.get_pointer(0).in_window
        self.real = [self.real[0] + x, self.real[1] + y]
        if self.get_pointer(0).in_window:
            moved = [self.reported[0] + x, self.reported[1] + y]
            self.reported = moved if was_inside else self.real.copy()


@pytest.mark.parametrize("way", [-1, 1])
def test_looking_goes_on_when_the_pointer_leaves_the_window_and_does_not_jump_on_its_return(way):
    from game.input.pointer import Pointer

    pointer = Pointer(desktop := UnclickedWayland("ignored"))
    pointer.capture(True)
    pointer.movement(0.02)

    def push(x):
        desktop.push(x, 0)
        return pointer.movement(0.02)[0]

    turns = [push(20 * way) for _ in range(60)]
    assert pointer.escaped and all(turn * way > 0 for turn in turns[-20:])
    while pointer.escaped:
        on_return = push(-20 * way)
    assert (on_return, push(0), push(-20 * way)) == (0, 0, -20 * way)


class Mac(Desktop):
    """Grants relative mode a frame late, and adds a warp's distance to the next movement."""

    mode, owed = None, (0, 0)

    def get_pointer(self, _):
        x, y = self.reported
        return SimpleNamespace(x=x, y=y, in_window=0 <= self.real[0] < 800)

    def get_properties(self):
        return SimpleNamespace(mouse_mode=self.mode)

    def move_pointer(self, _, x, y):
        assert self.mode is None, "a warp would end relative mode"
        self.owed = x - self.real[0], y - self.real[1]
        return super().move_pointer(0, x, y)

    def push(self, x, y):
        self.reported = [self.reported[0] + x + self.owed[0], self.reported[1] + y + self.owed[1]]
        self.owed = (0, 0)


@pytest.mark.parametrize("start", [[100, 100], [-50, 100]], ids=["inside", "outside"])
def test_the_view_does_not_jump_when_a_menu_closes_on_a_mac(start):
    from panda3d.core import WindowProperties

    from game.input.pointer import Pointer

    pointer = Pointer(mac := Mac("works"))
    mac.real, mac.reported = start, start
    pointer.capture(True)
    turns = [pointer.movement(0.02)]
    mac.mode = WindowProperties.M_relative
    turns.append(pointer.movement(0.02))
    for step in (3, 5, 500):
        mac.push(step, 0)
        turns.append(pointer.movement(0.02))
    assert turns == [(0, 0), (0, 0), (0, 0), (5, 0), (500, 0)]
