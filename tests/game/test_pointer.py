"""P8: looking, on platforms where warping the pointer does not do what it says."""

from types import SimpleNamespace

import pytest


class Desktop:
    size = (800, 600)

    def __init__(self, warp):
        self.warp, self.real, self.reported = warp, [100, 100], [100, 100]

    def get_pointer(self, _):
        return SimpleNamespace(x=self.reported[0], y=self.reported[1])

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
