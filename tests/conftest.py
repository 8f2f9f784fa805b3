import ctypes.util
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from engine import World
from tests.support.window import ROOT, Window, virtual_display

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption(
        "--remake-pictures", action="store_true", help="keep what is drawn as the reference"
    )


def needs(what, present):
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"this test needs {what}")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SMIDGEN_HOME", str(folder := tmp_path / "home"))
    return folder


@pytest.fixture
def world(home):
    with World.create(home / "w", seed=1, terrain="flat") as made:
        yield made


@pytest.fixture
def smidgen():
    """Runs the command line in a process of its own, with no display."""

    def run(*arguments, program=(sys.executable, ROOT / "main.py"), cwd=None, **variables):
        environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
        command = [*program, *map(str, arguments)]
        return subprocess.run(
            command,
            env=environment | variables,
            cwd=cwd,
            capture_output=True,
            text=True,
            timeout=200,
        )

    return run


@pytest.fixture(scope="session")
def opengl():
    needs("Mesa's EGL", sys.platform != "linux" or ctypes.util.find_library("EGL"))


@pytest.fixture(scope="session")
def app(opengl):
    """Ursina, offscreen, in this process. It can start only once."""
    from game.rendering.window import open_window

    return open_window((400, 240), offscreen=True)


@pytest.fixture(scope="session")
def display():
    needs(
        "Xvfb, xdotool and openbox",
        all(map(shutil.which, ("Xvfb", "xdotool", "openbox", "setxkbmap"))),
    )
    with virtual_display() as name:
        yield name


@pytest.fixture
def play(display, home):
    """Opens the game on a flat world in a real window."""
    return lambda *options, name="w": Window(display, home, name, "--terrain", "flat", *options)
