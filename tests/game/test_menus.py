"""Whatever is registered gets a place of its own in the menus, and can be clicked there."""

import itertools
import re
from types import SimpleNamespace

import pytest

from engine.terrain.registry import GENERATORS
from game.input.actions import ACTIONS, Action, Topic
from game.settings.file import load_settings, save_settings
from game.settings.preferences import Preferences
from game.settings.quality import QUALITIES, Quality
from game.settings.schema import Settings
from game.tools.registry import TOOLS, Group
from game.tools.toolbox import Toolbox
from tests.support import extras
from tests.support.window import wait_for

COUNTS = pytest.mark.parametrize("count", [0, 1, 7, 50])


@pytest.fixture(params=[(1280, 720), (480, 300)], ids=str)
def menu(game, request, monkeypatch):
    """Works the game's menus with a pointer, and checks the layout of each picture."""
    from game.input.keyboard import Event
    from game.ui.canvas import Rect

    menus, canvas, texts = game.menus, game.menus.canvas, []
    game.surface.resize(*request.param)
    draw_text = canvas.text

    def record_text(x, y, words, *arguments, **options):
        draw_text(x, y, words, *arguments, **options)
        if words:
            bounds = canvas.root.get_children()[-1].get_tight_bounds()
            (left, bottom, _), (right, top, _) = (end / game.surface.scale for end in bounds)
            margin = 2 / game.surface.scale  # a glyph's quad is two pixels larger all round
            texts.append((words, Rect(left, -top, right - left, top - bottom).inset(margin)))

    def overlap(a, b):
        return a.x < b.right and b.x < a.right and a.y < b.bottom and b.y < a.bottom

    def inside(a, b):
        return b.x <= a.x and a.right <= b.right and b.y <= a.y and a.bottom <= b.bottom

    def look():
        texts.clear()
        menus.redraw()
        menus.update((0, 0))
        targets = [(target.name, target.rect) for target in canvas.targets]
        assert inside(menus.frame, canvas.whole)
        assert not [name for name, rect in texts + targets if not inside(rect, menus.frame)]
        for group in (texts, targets):
            pairs = itertools.combinations(group, 2)
            assert not [(a[0], b[0]) for a, b in pairs if overlap(a[1], b[1])]
        for (words, text), (name, target) in itertools.product(texts, targets):
            assert not overlap(text, target) or (words == name and inside(text, target))
        return {words for words, _ in texts}

    def press(button, rect):
        menus.handle(Event("down", button, [p * game.surface.scale for p in rect.middle]))

    def scroll_through(notches=1):
        """Yields the words in view as the wheel takes each list from its top to its end."""
        yield (seen := look())
        for area, _ in canvas.scrolling:
            while True:
                for _ in range(notches):
                    menus._dirty = False  # or each notch would draw the list again
                    press("wheel_down", area)
                before, seen = seen, look()
                if seen == before:
                    break
                yield seen

    def click(name):
        press("mouse1", next(target.rect for target in canvas.targets if target.name == name))

    def click_each(screen, names):
        """Yields each name after a click on its button, in whatever order they come into view."""
        menus.open(screen)
        left = set(names)
        for seen in scroll_through():
            for name in sorted(seen & left):
                click(name)
                yield name
                left.remove(name)
                menus.stack[:] = [screen]
                look()
        assert not left

    monkeypatch.setattr(canvas, "text", record_text)
    yield SimpleNamespace(
        menus=menus,
        click_each=click_each,
        all_words=lambda screen: menus.open(screen) or set().union(*scroll_through()),
        press=press,
        click=click,
        scroll_through=scroll_through,
        look=look,
    )
    menus.close()


def add_actions(game, monkeypatch, count):
    actions = extras.add_actions(monkeypatch.setitem, count)
    preferences = Preferences(Settings(), True, lambda: None)
    monkeypatch.setattr(game.keyboard, "bindings", preferences.settings.keys)
    return actions, preferences


@COUNTS
def test_every_terrain_can_be_chosen(menu, monkeypatch, count):
    from game.ui.worlds import NewWorldScreen

    extras.add_terrains(monkeypatch.setitem, count)
    screen = NewWorldScreen(menu.menus, None)
    for label in menu.click_each(screen, map(str.title, GENERATORS)):
        assert screen._terrain == label.lower()
        assert "Create and play" in menu.look()


@COUNTS
def test_every_action_can_be_rebound(game, menu, monkeypatch, count):
    from game.ui.keys_screen import KeysScreen

    _, preferences = add_actions(game, monkeypatch, count)
    screen, asked = KeysScreen(menu.menus, preferences, game.keyboard), set()
    monkeypatch.setattr(screen, "_ask", lambda action, slot: asked.add((action.id, slot)))
    menu.menus.open(screen)
    words = set()
    for seen in menu.scroll_through(notches=10):
        words |= seen
        for target in list(menu.menus.canvas.targets):
            if target.name not in ("Esc", "Reset all", "scroll"):
                menu.menus._dirty = False  # nothing has changed, and drawing takes time
                menu.press("mouse1", target.rect)
    assert asked == set(itertools.product(ACTIONS, (0, 1)))
    assert words >= {"Reset all", *(action.help for action in ACTIONS.values())}


@COUNTS
def test_the_pause_menu_lists_every_action(game, menu, monkeypatch, count):
    actions, _ = add_actions(game, monkeypatch, count)
    words = menu.all_words(game._pause_screen())
    assert words >= {"Save and quit", "Left click", *(action.help for action in actions)}
    caps = {cap for line in words for cap in re.split("  | or ", line)}
    keys = {key for keys in game.keyboard.bindings.values() for key in keys}
    grouped = {key for key in keys if re.fullmatch(r"[1-9]|(ctrl\+)?(arrow|wheel)_.*", key)}
    assert caps >= {"1–9", "Arrows", "Wheel", "Ctrl+Wheel", "Ctrl+Arrows"}
    assert caps >= set(map(game.keyboard.layout.label, keys - grouped))


def test_mouse_buttons_are_bound_and_keys_removed_on_the_keys_screen(game, menu, monkeypatch):
    from game.input.keyboard import Event
    from game.ui.keys_screen import KeysScreen

    def apply():
        monkeypatch.setattr(game.keyboard, "bindings", preferences.settings.keys)

    def ask(cap):
        menu.look()
        menu.click(cap)
        menu.look()

    preferences = Preferences(Settings(), True, apply)
    menu.menus.open(screen := KeysScreen(menu.menus, preferences, game.keyboard))
    ask("F")
    menu.click("Left click")
    assert screen.message == "“Dig” is now F"
    screen.message = ""
    ask("W")
    menu.menus.handle(Event("down", "wheel_up"))
    assert "can be held" in menu.menus.stack[-1].message
    menu.menus.handle(Event("down", "mouse4"))
    ask("U")
    menu.click("No key")
    ask("P")
    menu.menus.handle(Event("down", "escape"))
    changed = dict(preferences.settings.keys.items() - Settings().keys.items())
    assert changed == {"fly": ("mouse1",), "dig": ("f",), "forward": ("mouse4",), "unstick": ()}
    assert menu.menus.stack == [screen]


@pytest.mark.parametrize("visitor", [False, True])
def test_the_pause_menu_lists_nothing_twice(game, menu, visitor):
    from game.ui.controls_list import control_lines

    words = [line.words for line in control_lines(menu.menus.canvas, game.keyboard, visitor)]
    assert sorted(words) == sorted(set(words))


def test_the_pause_menu_shows_long_bindings_whole(game, menu, monkeypatch):
    chosen = {"slot_3": "ctrl+mouse5", "look_up": [], "undo": ["ctrl+page_down", "ctrl+wheel_down"]}
    monkeypatch.setattr(game.keyboard, "bindings", Settings().changed("keys", **chosen).keys)
    words = menu.all_words(game._pause_screen())
    assert words >= {"Ctrl+Mouse 5", "Hotbar slot 3", "(no key)", "Ctrl+PgDn", "Ctrl+Wheel down"}
    assert not {"1–9", "Arrows"} & words and not [each for each in words if "…" in each]


@COUNTS
def test_every_tool_can_be_taken(game, menu, monkeypatch, count):
    from game.ui.tools_screen import ToolsScreen

    extras.add_tools(monkeypatch.setitem, count)
    toolbox = Toolbox(game.session.context, "")
    screen = ToolsScreen(menu.menus, toolbox, game.keyboard, print)
    listed = [kind.name for kind, group in TOOLS.items() if group is not Group.HIDDEN]
    for name in menu.click_each(screen, listed):
        assert toolbox.tool.name == name


def test_the_wheel_scrolls_the_list_under_the_pointer(game, menu, monkeypatch):
    for action in extras.add_actions(monkeypatch.setitem, 50):
        monkeypatch.setitem(game.keyboard.bindings, action.id, action.keys)
    screen = game._pause_screen()
    screen._buttons |= dict.fromkeys(extras.names(30), print)
    monkeypatch.setattr("game.ui.pause._BUTTONS_HEIGHT", 2000)
    menu.menus.open(screen)
    before = menu.look()
    (buttons, _), (controls, _) = menu.menus.canvas.scrolling
    menu.press("wheel_down", buttons)
    assert before - menu.look() == {"Resume"}
    menu.press("wheel_down", controls)
    assert menu.look() & {"Move", "Settings"} == {"Settings"}


def test_every_stamp_can_be_taken_and_has_a_picture_unless_it_is_damaged(game, menu, home):
    from game.ui.stamps_screen import StampsScreen

    (home / "stamps").mkdir(parents=True)
    for n in range(30):
        (home / "stamps" / f"stamp {n:02}.vox").touch()
    screen = StampsScreen(menu.menus, game.session.toolbox, game.keyboard, print)
    assert menu.all_words(screen) >= {"stamp 00", "stamp 29", "Armchair", "Well"}
    wait_for(lambda: game.session.editor.poll() or not game.session.editor.busy)
    pictured = [path for path, texture in screen._textures.items() if texture]
    assert len(pictured) >= 20 and {path.suffix for path in pictured} == {".stamp"}


@pytest.mark.parametrize("count", [0, 20])
def test_every_quality_and_setting_is_on_the_settings_screen(game, menu, monkeypatch, count):
    from game.ui import settings_screen

    for name in extras.names(count):
        monkeypatch.setitem(QUALITIES, name.lower(), Quality(name.lower(), 2, 256, frozenset()))
        switch = settings_screen._Setting("video", "fullscreen")
        monkeypatch.setitem(settings_screen._SETTINGS, f"Use {name}", switch)
    screen = settings_screen.SettingsScreen(menu.menus, game.preferences, game.keyboard)
    wanted = {"Change keys", *settings_screen._SETTINGS, *map(str.title, QUALITIES)}
    wanted |= {"Surface", "Cubes", "Smooth", "Auto"}
    assert menu.all_words(screen) >= wanted


def test_new_tools_join_the_cycle_of_their_group(game, monkeypatch):
    brush, shape, other = extras.add_tools(monkeypatch.setitem, 3)
    toolbox = Toolbox(game.session.context, other.name)
    assert type(toolbox.tool) is other
    for group, added in ((Group.BRUSH, brush), (Group.SHAPE, shape)):
        held = {toolbox.take_next(group) or type(toolbox.tool) for _ in TOOLS}
        assert held & {brush, shape, other} == {added}


def test_one_entry_gives_an_action_a_setting_and_a_key(builder, monkeypatch, tmp_path):
    from game.ui.controls_list import control_lines

    ran = []
    for action in (
        Action("wave", "f9", "Wave", Topic.GENERAL, lambda _: ran.append("wave"), visitor=True),
        Action("knock", "f8", "Knock", Topic.BUILDING, lambda _: ran.append("knock")),
    ):
        monkeypatch.setitem(ACTIONS, action.id, action)
    save_settings(path := tmp_path / "settings.toml", Settings())
    assert 'wave = "f9" # Wave' in path.read_text()
    builder.settle()
    monkeypatch.setattr(builder.game.keyboard, "bindings", load_settings(path).keys)
    builder.press("f9", "f8")
    monkeypatch.setattr(builder.session, "visitor", True)
    builder.press("f9", "f8")
    assert ran == ["wave", "knock", "wave"]
    lines = control_lines(builder.game.menus.canvas, builder.game.keyboard, visitor=True)
    assert {line.words for line in lines} & {"Wave", "Knock"} == {"Wave"}
