"""What keys and buttons do in the game, as they come and when rebound, with no window."""

import math
import re

import pytest

from engine import Box
from game.input.keyboard import Event
from game.settings.schema import Settings
from game.tools.registry import TOOLS
from tests.support.window import wait_for


@pytest.fixture
def bind(builder, monkeypatch):
    def bind(**choices):
        keys = Settings().changed("keys", **choices).keys
        monkeypatch.setattr(builder.game.keyboard, "bindings", keys)

    return bind


def with_ctrl(builder, *keys):
    builder.game.keyboard.press("ctrl")
    builder.press(*keys)
    builder.game.keyboard.release("ctrl")


def test_digging_placing_picking_sizing_and_the_hotbar_can_be_rebound(builder, bind):
    bind(dig="z", place="mouse1", pick=["mouse4"], bigger=["j"], slot_3="wheel_up", fly="mouse3")
    builder.take("Cube brush").type_size([2])
    builder.point(0, 0, 0)
    assert builder.changed(lambda: builder.drag("z", (0, 0, 0), (10, 0, 0))).sum() > 2 * 2**3
    assert builder.toolbox.tool.action is None
    builder.point(-30, 0, 0)
    builder.press("j", "wheel_up")
    assert (builder.context.brush_size, builder.context.slot) == (3, 2)
    assert builder.changed(lambda: builder.press("mouse1")).sum() == 3**3
    builder.point(-30, 3, 0)
    builder.press("1", "mouse2", "i", "3", ".")
    assert (builder.context.brush_size, builder.context.slot) == (3, 0)
    builder.press("mouse4", "mouse3")
    assert builder.context.slot == 2 and not builder.session.player.character.flying


def test_ctrl_changes_the_wheel_but_not_the_buttons_the_hotbar_or_the_arrows(builder):
    player, keyboard = builder.session.player, builder.game.keyboard
    builder.take("Cube brush").type_size([2])
    builder.point(0, 0, 0)
    gear = player.gear
    assert builder.changed(lambda: with_ctrl(builder, "wheel_down", "4", "mouse1", "g")).any()
    context = builder.context
    assert (player.gear, context.brush_size, context.slot, context.snap) == (gear - 1, 2, 3, 1)
    keyboard.held |= {"ctrl", "s", "arrow_left"}
    held = keyboard.held_actions()
    keyboard.release_all()
    assert held == {"look_left"}


def test_held_actions_follow_their_bindings(builder, bind):
    bind(crouch="ctrl", look_left="j", run="ctrl+n", forward="mouse4")
    keyboard, player = builder.game.keyboard, builder.session.player
    keyboard.held |= {"ctrl", "mouse4", "n", "a", "w", "arrow_left"}
    held = keyboard.held_actions()
    keyboard.release_all()
    assert held == {"crouch", "forward", "run", "left"}
    player.yaw = 180
    keyboard.press("j")
    builder.settle()
    keyboard.release("j")
    assert player.yaw != 180


def test_the_help_and_the_hints_name_what_is_bound(builder, bind, monkeypatch):
    bind(dig="z", place="j", smaller=["n"], bigger=["y"], orbit_drag=["mouse4"], slot_1="f7")
    shown = []
    for part in (builder.game.hud._help, builder.game.hud._status, builder.game.hud._hotbar):
        monkeypatch.setattr(
            part.canvas, "text", lambda _x, _y, words, *_, **__: shown.append(words)
        )
    builder.point(0, 0, 0)
    builder.press("o")
    for kind in TOOLS:
        builder.toolbox.take(kind)
        builder.game.frame()
    builder.take("Box").type_size([2, 2])
    builder.press("o")
    words = "\n".join(shown)
    assert not re.search(r"(?i)click|wheel|middle-|button|[{}]", words)
    for each in ("Hold Z or J", "N  Y sets the pitch", "hold Mouse 4 to turn"):
        assert each in words
    assert "F7" in shown


@pytest.mark.parametrize("corner", ["_help", "_statistics"])
def test_a_long_notice_keeps_clear_of_the_panels_in_the_corners(builder, monkeypatch, corner):
    hud = builder.game.hud
    monkeypatch.setattr(builder.session.world_preferences, "help", corner == "_help")
    monkeypatch.setattr(hud, "show_statistics", corner == "_statistics")
    monkeypatch.setattr(hud, "notices", [("The disk is full. " * 20, math.inf)])
    panel, notice = (getattr(hud, part).canvas.root for part in (corner, "_notices"))
    wait_for(lambda: (builder.game.frame(), panel.get_tight_bounds())[1])
    (left, right), (start, end) = (
        [p.x for p in each.get_tight_bounds()] for each in (panel, notice)
    )
    assert right < start or end < left


def test_the_key_that_opens_the_tools_closes_them(builder, bind):
    bind(tools="z")
    builder.press("z", "tab")
    assert builder.game.menus.stack
    builder.press("z")
    assert not builder.game.menus.stack


def test_the_click_that_wayland_waits_for_does_not_dig(builder, monkeypatch):
    builder.take("Cube brush")
    builder.point(0, 0, 0)
    with monkeypatch.context() as patch:
        patch.setattr(builder.game.pointer, "captured", True)
        patch.setattr(builder.game.pointer, "_frames_outside", 99)
        builder.settle()
    assert "Click in the window" in builder.game.hud.notices[-1][0]
    assert not builder.changed(lambda: builder.press("mouse1")).any()
    assert builder.changed(lambda: builder.press("mouse1")).any()


def test_a_typed_color_is_taken_at_once_and_the_picker_goes_on_from_it(builder):
    builder.press("e")
    menus = builder.game.menus
    screen = menus.stack[-1]
    for character in "#10C08f":
        assert builder.context.material == "brick"
        menus.handle(Event("text", character))
    assert builder.context.material == screen._code() == "#10c08f"
    for character in ":glass":
        menus.handle(Event("text", character))
    assert builder.context.material == "#10c08f:glass"
    screen._pick(0, 1, 1)
    builder.press("enter")
    assert builder.context.material == "#ff0000:glass" and not menus.stack


@pytest.mark.parametrize(
    ("button", "lo", "hi"),
    [("mouse1", (0, 0, 0), (10, 75, 5)), ("mouse3", (0, -75, 0), (10, 0, 5))],
)
def test_the_wheel_deepens_the_selection_whose_size_is_shown(builder, button, lo, hi):
    tool = builder.take("Select")
    builder.drag(button, (0, 0, 0), (9, 0, 4))
    assert tool.size_text() == "20 × 120 × 10 cm"
    builder.press("wheel_up")
    assert builder.context.selection == Box(lo, hi) and tool.size_text() == "20 × 150 × 10 cm"


def test_a_letter_that_opens_the_tools_can_still_be_typed_in_a_search(builder, bind):
    bind(tools="j")
    builder.press("ctrl+n", "j")
    assert builder.game.menus.stack
    builder.press("ctrl+n", "j", "j")
    assert not builder.game.menus.stack
