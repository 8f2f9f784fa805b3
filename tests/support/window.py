"""A display of our own, and the game in a real window on it, driven with xdotool."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
PROBE = Path(__file__).with_name("probe.py")
PATIENCE_S = 90


def wait_for(condition, what="something"):
    give_up = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < give_up, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def all_gone(processes):
    def gone(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return wait_for(lambda: all(map(gone, processes)), "processes to end")


@contextmanager
def virtual_display(width=1024, height=768):
    quiet = {"stderr": subprocess.DEVNULL, "text": True}
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", f"{width}x{height}x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **quiet) as server:
        display = f":{server.stdout.readline().strip()}"
        starting = ["openbox", "--sm-disable", "--startup", "echo up"]
        environment = {**os.environ, "DISPLAY": display}
        with subprocess.Popen(
            starting, env=environment, stdout=subprocess.PIPE, **quiet
        ) as manager:
            try:
                next(line for line in manager.stdout if line.strip() == "up")
                yield display
            finally:
                manager.terminate()
                server.terminate()


class Window:
    def __init__(
        self,
        display,
        home,
        *arguments,
        program=(sys.executable, PROBE),
        size="480x300",
        **variables,
    ):
        """The `variables` are for the game's environment alone, not for xdotool's."""
        self.environment = {**os.environ, "DISPLAY": display, "SMIDGEN_HOME": str(home)}
        self.process = subprocess.Popen(
            list(map(str, [*program, "play", *arguments, "--size", size])),
            env=self.environment | {"PYTHONFAULTHANDLER": "1"} | variables,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.first_line = self.process.stdout.readline()
        assert self.first_line.startswith("ready in "), self.process.stderr.read()
        self.family = psutil.Process(self.process.pid).children(recursive=True)
        self.wait("game.pointer.window_has_focus and game.pointer.captured")
        self.frames()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def send(self, code):
        print(json.dumps(code), file=self.process.stdin, flush=True)

    def ask(self, code):
        with suppress(BrokenPipeError):  # the game has ended, and why is told below
            self.send(code)
        for line in self.process.stdout:
            if line.startswith("= "):
                return json.loads(line[2:])
        logs = Path(self.environment["SMIDGEN_HOME"]).glob("logs/crash*")
        details = [self.process.stderr.read(), *(log.read_text("utf-8") for log in logs)]
        raise AssertionError(f"the game ended with {self.process.wait()}: {''.join(details)}")

    def wait(self, code):
        return wait_for(lambda: self.ask(code), code)

    def frames(self, count=3):
        for _ in range(count):
            self.ask("0")

    def x(self, *arguments, program="xdotool"):
        command = [program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, check=True, capture_output=True, text=True
        ).stdout

    def do(self, *arguments):
        """Run xdotool, and let the game see what it did."""
        before = self.ask("buttons")
        self.x(*arguments)
        # The window manager relays the buttons, so they can arrive after keys that were sent later.
        self.wait(
            f"buttons >= {before + {'click': 2, 'mousedown': 1, 'mouseup': 1}.get(arguments[0], 0)}"
        )
        self.frames()

    def keys(self, *keys):
        for key in keys:
            self.do("key", key)

    def enter(self, text):
        self.do("type", text)
        self.keys("Return")

    def settle(self):
        self.wait(
            "not session.arriving and context.caught_up and session.streamer.idle"
            " and not context.lookout.busy"
        )

    def click(self, button):
        self.settle()
        self.do("click", button)
        self.settle()

    def look(self, yaw, pitch):
        self.ask(f"player.yaw, player.pitch = {yaw}, {pitch}; 0")
        self.frames()
        self.settle()

    def choose(self, name, nth=0):
        """Click a button of the open menu."""
        self.frames(1)
        middles = f"[t.rect.middle for t in game.menus.canvas.targets if t.name == {name!r}]"
        x, y = self.ask(f"[round(p * game.surface.scale) for p in {middles}[{nth}]]")
        self.do("mousemove", "--window", self.id(), x, y)
        (self.x if name == "Save and quit" else self.do)("click", 1)

    def id(self):
        return self.x("search", "--name", "^Smidgen$").split()[0]

    def ended(self):
        """Wait for the game and its workers to go. Returns its status and standard error."""
        status = self.process.wait(PATIENCE_S)
        all_gone(self.family)
        return status, self.process.stderr.read()
