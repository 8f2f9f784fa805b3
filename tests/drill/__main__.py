"""The checks that are too long for the quick suite: python -m tests.drill [PART ...]

The parts are limits, kills, falls, floods, soak and platforms. With none named, all are run. `soak`
stands for soak-edits and soak-physics, `platforms` for windows, wayland, opengl and arm64, and
`windows` for windows-tests and windows-play.
"""

import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

from tests.drill.kills import kills
from tests.drill.limits import limits
from tests.drill.live_soak import live_soak
from tests.drill.motion import kills_in_motion
from tests.drill.platforms import arm64, opengl, wayland, windows
from tests.drill.platforms.tools import Missing, need_display
from tests.drill.soak import soak
from tests.support import falling, flooding
from tests.support.window import virtual_display


def on_a_display(part, *arguments):
    def run(scratch):
        need_display()
        with virtual_display() as display:
            part(display, scratch / "w", *arguments)

    return run


# Each is called with an empty folder, and raises if it fails.
PARTS = {
    "limits": limits,
    "kills": on_a_display(kills, 5),
    "falls": on_a_display(kills_in_motion, falling, 6),
    "floods": on_a_display(kills_in_motion, flooding, 6),
    "soak-edits": on_a_display(soak, 20),
    "soak-physics": on_a_display(live_soak, 20),
    "windows-tests": windows.engine_tests,
    "windows-play": windows.play,
    "wayland": wayland.mouse_look,
    "opengl": opengl.same_pictures,
    "arm64": arm64.golden_hashes,
}
WINDOWS = ["windows-tests", "windows-play"]
GROUPS = {
    "soak": ["soak-edits", "soak-physics"],
    "windows": WINDOWS,
    "platforms": [*WINDOWS, "wayland", "opengl", "arm64"],
}


def outcome(part):
    with tempfile.TemporaryDirectory() as scratch:
        try:
            part(Path(scratch))
        except Missing as missing:
            return f"COULD NOT RUN: {missing}"
        except Exception:
            traceback.print_exc()
            return "FAILED"
    return "passed"


def main(words):
    if unknown := [word for word in words if word not in PARTS | GROUPS]:
        return f"There is no part named {unknown[0]}. There are: {', '.join(PARTS | GROUPS)}"
    names = dict.fromkeys(name for word in words or PARTS for name in GROUPS.get(word, [word]))
    results = []
    for name in names:
        print(f"\n== {name}", flush=True)
        began = time.monotonic()
        results.append((name, outcome(PARTS[name]), time.monotonic() - began))
    print()
    for name, result, seconds in results:
        print(f"{name:14}{seconds:5.0f} s  {result}")
    return int(any(result != "passed" for _, result, _ in results))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that what it started is stopped too
    sys.exit(main(sys.argv[1:]))
