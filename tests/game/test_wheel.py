"""A wheel's notches and a trackpad's swipes, replayed at several frame rates."""

import pytest

from game.input.wheel import IN_MENUS, IN_PLAY, Wheel
from game.settings.player_state import SavedTools
from game.tools.brush import LARGEST
from game.tools.sizes import stepped

FRAME_RATES = pytest.mark.parametrize("fps", [8, 12, 30, 60, 144])


def replay(events, fps, pace=IN_PLAY):
    """`events` are (time, way). Returns the ways of the steps."""
    wheel, steps = Wheel(), []
    wheel.pace = pace
    for frame in range(round((events[-1][0] + 1) * fps)):
        arrived = [(way, way) for at, way in events if (frame - 1) / fps < at <= frame / fps]
        steps += wheel.steps(arrived, frame / fps)
    return steps


def turning(count, per_s, way="up", start=0.503):
    return [(start + n / per_s, way) for n in range(count)]


def swipe(per_s, start=0.503):
    """A second of fingers and momentum, which then thins out."""
    tail = [(start + 1 + at, "up") for at in (0.03, 0.07, 0.13, 0.22, 0.35)]
    return turning(per_s, per_s, start=start) + tail


@FRAME_RATES
@pytest.mark.parametrize("per_s", [2, 10, 20, 35])
def test_a_wheel_gives_one_step_a_notch(fps, per_s):
    events = turning(9, per_s) + turning(4, per_s, "down", start=0.503 + 9 / per_s)
    assert replay(events, fps) == ["up"] * 9 + ["down"] * 4


@FRAME_RATES
@pytest.mark.parametrize("per_s", [60, 120])
def test_one_swipe_does_not_run_the_brush_to_its_limit(fps, per_s):
    size = usual = SavedTools().brush_size
    for _ in replay(swipe(per_s), fps):
        size = stepped(size, +1, LARGEST)
    assert usual < size < LARGEST


@pytest.mark.parametrize("fps", [30, 60, 144])
def test_each_short_swipe_is_one_step(fps):
    events = [event for n in range(3) for event in turning(10, 60, start=0.503 + n)]
    assert replay(events, fps) == ["up"] * 3


@FRAME_RATES
def test_one_swipe_scrolls_a_menu_by_less_than_a_page(fps):
    assert 5 <= len(replay(swipe(60), fps, IN_MENUS)) <= 12
