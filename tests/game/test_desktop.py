"""The window among others: its focus, size and place, a laptop's keys, and failing to open."""

import re
import sys
from types import SimpleNamespace

import psutil
import pytest

from game.errors import GameError
from tests.support.window import ROOT, Window


@pytest.fixture(scope="module")
def window(display, tmp_path_factory):
    with Window(display, tmp_path_factory.mktemp("desktop"), "w", "--terrain", "flat") as window:
        yield window


def test_losing_the_focus_while_loading_pauses_the_game(window):
    window.look(0, -50)
    window.ask("session.spawner.wait = lambda: None; 0")  # so that loading lasts
    window.ask("session.spawner.teleport(player.pose); 0")
    window.x("windowminimize", identity := window.id())
    window.wait("session.arriving and not game.pointer.window_has_focus")
    window.ask("del session.spawner.wait; 0")
    window.wait("not session.arriving")
    window.frames()
    assert window.ask("[len(game.menus.stack), game.pointer.captured]") == [1, False]
    window.x("windowactivate", "--sync", identity)
    window.choose("Resume")
    assert window.ask("[player.yaw, player.pitch, session.edited_at, game.pointer.captured]") == [
        0,
        -50,
        0,
        True,
    ]


def test_a_laptop_can_pick_size_orbit_and_see_everything(window):
    window.look(0, -50)
    window.ask("context.brush_size = 12; 0")
    window.keys("i", "period", "period", "comma", "slash", "grave", "backslash")
    state = "context.material, context.brush_size, session.world_preferences.help, game.hud.show_statistics, session.scene.view"
    assert window.ask(f"[{state}]") == ["grass", 15, False, True, "levels"]
    window.keys("o")
    window.do("keydown", "alt")
    window.do("mousemove_relative", "--", 50, 0)
    window.do("keyup", "alt")
    window.do("mousemove_relative", "--", 50, 0)
    assert window.ask("player.yaw") == pytest.approx(18)
    window.keys("o")


def test_a_burst_of_scrolling_goes_through_the_filter(window):
    burst = "[game.app.messenger.send('buttonDown', ['wheel_up']) for _ in range(500)]"
    window.ask(f"context.brush_size = 12; {burst}; 0")
    window.frames()
    assert 12 < window.ask("context.brush_size") < 50


def test_full_screen_and_back_keeps_the_windows_place_and_the_view(window):
    def geometry():
        return re.findall(r"\d+", window.x("getwindowgeometry", window.id()))

    window.look(0, -50)
    before = geometry()
    for size in ([1024, 768], [480, 300]):
        window.keys("ctrl+f")
        window.wait(f"list(game.app.win.size) == {size} and game.pointer._last")
    assert geometry() == before and window.ask("[player.yaw, player.pitch]") == [0, -50]


def test_sound_is_opened_with_the_window_and_not_on_import(window, smidgen):
    def has_openal(paths):
        return any("openal" in path for path in paths)

    code = "import game.rendering.window, psutil; print(psutil.Process().memory_maps())"
    imported = smidgen(program=(sys.executable, "-c", code), cwd=ROOT)
    assert "panda3d" in imported.stdout and not has_openal([imported.stdout])
    assert imported.stderr == ""
    assert has_openal(each.path for each in psutil.Process(window.process.pid).memory_maps())


def test_leaving_full_screen_on_windows_asks_for_the_old_place(app, monkeypatch):
    from panda3d.core import WindowProperties

    from game.rendering import placement

    monkeypatch.setattr(placement, "sys", SimpleNamespace(platform="win32"))
    asked, now = [], WindowProperties(size=(800, 500), origin=(120, 90))
    desktop = SimpleNamespace(
        buttonThrowers=[1],
        pipe=app.pipe,
        graphicsEngine=SimpleNamespace(render_frame=lambda: None),
        win=SimpleNamespace(get_properties=lambda: now, request_properties=asked.append),
    )
    full_screen = placement.FullScreen(desktop)
    full_screen.set(True)
    full_screen.set(False)
    assert asked[-1] == WindowProperties(fullscreen=False, size=(800, 500), origin=(120, 90))


@pytest.mark.parametrize(
    ("screen", "size"),
    [
        ((1920, 1080), (1280, 720)),
        ((3840, 2160), (2560, 1440)),
        ((2880, 1800), (2133, 1200)),
        ((1366, 768), (1161, 653)),
        ((1080, 1920), (1026, 577)),
    ],
)
def test_the_usual_window_suits_the_screen(screen, size):
    from game.rendering.placement import size_for_screen

    assert size_for_screen(*screen) == size


def test_only_a_fault_of_opengl_is_blamed_on_it(app, monkeypatch):
    from game.rendering import window

    def why(error):
        def fail(**_):
            raise error

        monkeypatch.setattr(window.ursina, "Ursina", fail)
        with pytest.raises(GameError) as raised:
            window.open_window((400, 240), offscreen=True)
        return str(raised.value)

    monkeypatch.setattr(window, "_last_logged", lambda: "")
    assert why(OSError("no font")) == "cannot open a window: OSError: no font"
    assert "OpenGL 3.2" in why(Exception("Could not open window."))


def test_text_is_drawn_over_its_panel(app):
    from game.rendering.capture import capture
    from game.ui.canvas import Canvas
    from game.ui.surface import Surface

    surface = Surface()
    surface.resize(*app.win.size)
    canvas = Canvas(surface)
    canvas.panel(canvas.whole, (0, 0, 1, 1), 0)
    canvas.text(*canvas.whole.middle, "Smidgen", 100, (1, 0, 0, 1), "center")
    try:
        colors = {color: count for count, color in capture(app).getcolors(1 << 16)}
    finally:
        surface.root.remove_node()
    assert colors.get((255, 0, 0), 0) > 500 and colors[0, 0, 255] > 50_000
