"""Mouse look under Wayland, which may neither confine the pointer nor warp it.

The game runs on Xwayland in weston, and weston in a window of an X display. xdotool moves that
display's pointer, which is weston's mouse. The display is wide, to leave room beside the game.
"""

import os
import re
import subprocess
from contextlib import contextmanager

from tests.drill.platforms.tools import MESA, need_display, need_packages, version_of
from tests.support.window import Window, virtual_display, wait_for

WIDTH, HEIGHT = 4000, 900
STEP_PX = 20


@contextmanager
def weston(outer_display, scratch):
    """Yields the display of its Xwayland."""
    (runtime := scratch / "runtime").mkdir(mode=0o700)
    (log := scratch / "weston.log").touch()
    command = ["weston", "--no-config", "--backend=x11-backend.so", "--use-pixman", "--xwayland"]
    command += [f"--width={WIDTH}", f"--height={HEIGHT}", "--idle-time=0", f"--log={log}"]
    environment = os.environ | {"DISPLAY": outer_display, "XDG_RUNTIME_DIR": str(runtime)}
    environment.pop("WAYLAND_DISPLAY", None)

    def display():
        assert compositor.poll() is None, f"weston stopped:\n{log.read_text()}"
        return re.search(r"listening on display (:\d+)", log.read_text())

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, **quiet) as compositor:
        try:
            yield wait_for(display, "Xwayland")[1]
        finally:
            compositor.terminate()


def sweep(window, direction, distance_px):
    """Move the mouse sideways in steps. Returns how far each step turned the view that way."""
    turns = []
    for _ in range(distance_px // STEP_PX):
        before = window.ask("player.yaw")
        window.do("mousemove_relative", "--", direction * STEP_PX, 0)
        turns.append(direction * ((window.ask("player.yaw") - before + 180) % 360 - 180))
    return turns


def look_both_ways(window, when):
    x, y, width, height = window.ask("[*game.app.win.get_properties().origin, *game.app.win.size]")
    middle = x + width // 2, y + height // 2
    for side, direction in (("right", 1), ("left", -1)):
        window.do("mousemove", *middle)
        window.wait("game.app.win.get_pointer(0).in_window")
        turns = sweep(window, direction, 2 * width)
        past_the_edge = turns[len(turns) // 2 :]
        assert min(past_the_edge) > 0, f"looking {side} stops {when}: {turns}"
        print(f"Looking {side} {when}: {sum(turns):.0f} degrees, with no stop", flush=True)


def mouse_look(scratch):
    need_packages("weston", "xwayland", *MESA)
    need_display()
    print(f"weston {version_of('weston')}, Xwayland {version_of('xwayland')}", flush=True)
    with (
        virtual_display(WIDTH, HEIGHT) as outer,
        weston(outer, scratch) as inner,
        Window(outer, scratch, "w", "--terrain", "flat", DISPLAY=inner) as window,
    ):
        window.settle()
        look_both_ways(window, "before any click")
        x, y = window.ask("list(game.app.win.get_properties().origin)")
        window.do("mousemove", x + 100, y + 100)
        window.click(1)
        look_both_ways(window, "after a click")
        window.process.terminate()
        assert window.ended() == (0, "")
