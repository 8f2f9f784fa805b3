"""Frame rate on software OpenGL, ours and Luanti's, both counted by Mesa's own overlay.

A shared machine has slow spells. So the programs stay open, each on a display of its own, and
run by turns while the others are suspended.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import psutil

from engine.state.world_state import WorldState
from engine.storage.folder import create_folder
from engine.terrain.registry import new_terrain
from game.bench import route
from game.bench.figures import Figure
from game.bench.processes import Environment, playing, running, virtual_display
from game.settings.player_state import Pose

_ROUNDS, _TURN_S = 5, 1.5
_OUR_FILLING_S, _LUANTIS_FILLING_S = 4, 16  # until the view is all there
_LUANTI_SETTINGS = """
screen_w = 1280
screen_h = 720
fixed_map_seed = 1
world_start_time = 10000
time_speed = 0
fps_max_unfocused = 60
enable_sound = false
serverlist_url =
update_information_url =
update_last_checked = disabled
"""
_OFFLINE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', ""]


@dataclass
class _Runner:
    process: psutil.Process
    log: Path  # Mesa adds a line to it for each frame: one over the seconds that it took
    rates: list[float] = field(default_factory=list)

    def take_turn(self) -> None:
        before = len(self._lines())
        with suppress(psutil.NoSuchProcess):
            self.process.resume()
            time.sleep(_TURN_S)
            self.process.suspend()
        self.rates += map(float, self._lines()[before + 2 : -1])  # whole frames only

    @property
    def fps(self) -> float | None:
        """None if it never drew."""
        return statistics.harmonic_mean(self.rates) if self.rates else None

    def _lines(self) -> list[str]:
        return self.log.read_text().split() if self.log.exists() else []


@contextmanager
def _counting(folder: Path) -> Iterator[Environment]:
    folder.mkdir()
    with virtual_display() as environment:
        yield environment | {
            "LIBGL_ALWAYS_SOFTWARE": "1",
            "GALLIUM_HUD": "fps",
            "GALLIUM_HUD_VISIBLE": "false",
            "GALLIUM_HUD_PERIOD": "0",
            "GALLIUM_HUD_DUMP_DIR": str(folder),
        }


@contextmanager
def _suspended(pid: int, folder: Path, after_s: float) -> Iterator[_Runner]:
    time.sleep(after_s)
    (process := psutil.Process(pid)).suspend()
    try:
        yield _Runner(process, folder / "fps")
    finally:
        process.resume()


@contextmanager
def _ours(folder: Path, yaw: float | None = None) -> Iterator[_Runner]:
    """Standing where a new player does, and facing as they do unless told otherwise."""
    with _counting(folder) as environment:
        (folder / "settings.toml").write_text("[video]\nautomatic_detail = false\n")
        create_folder(folder / "world", new_terrain(route.SEED, "hills"))
        with closing(WorldState(folder / "world")) as state:
            pose = Pose().or_spawn(state.generator)
            state.remember("player", replace(pose, yaw=yaw or pose.yaw).saved())
            state.flush()
        with (
            playing(folder / "world", environment, "--quality", "low") as (pid, _),
            _suspended(pid, folder, _OUR_FILLING_S) as runner,
        ):
            yield runner


@contextmanager
def _luanti(folder: Path, program: str) -> Iterator[_Runner]:
    with _counting(folder) as environment:
        (folder / "settings").write_text(_LUANTI_SETTINGS)
        (folder / "world.mt").write_text("gameid = minetest\nbackend = sqlite3\n")
        files = ["--config", str(folder / "settings"), "--world", str(folder)]
        command = [*_OFFLINE, program, *files, "--go", "--name", "bench"]
        quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with (
            running(command, env=environment | {"HOME": str(folder)}, **quietly) as luanti,
            _suspended(luanti.pid, folder, _LUANTIS_FILLING_S) as runner,
        ):
            yield runner


def _find_luanti() -> str | None:
    """Its program, if it can be run with no network."""
    program = shutil.which("minetest", path=os.environ.get("PATH", "") + ":/usr/games")
    if program and shutil.which("unshare"):
        offline = subprocess.run([*_OFFLINE, "true"], capture_output=True).returncode == 0
        return program if offline else None
    return None


def _race(scratch: Path) -> list[float | None]:
    """The frame rates at the spawn, facing the woods, and of Luanti."""
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        return [None] * 3
    starting = [_ours(scratch / "spawn"), _ours(scratch / "woods", route.HEADING)]
    if program := _find_luanti():
        starting.append(_luanti(scratch / "luanti", program))
    with ExitStack() as stack:
        runners = [stack.enter_context(each) for each in starting]
        for runner in runners * _ROUNDS:
            runner.take_turn()
    return [*(runner.fps for runner in runners), None][:3]


def measure(scratch: Path) -> list[Figure]:
    spawn, woods, luantis = _race(scratch)
    figures = [
        Figure("Frame rate at low on software OpenGL", spawn, "fps"),
        Figure("Frame rate facing the woods", woods, "fps"),
    ]
    if spawn and woods and luantis:
        figures += [
            Figure("Luanti's frame rate", luantis, "fps"),
            Figure("Frame rate over Luanti's", spawn / luantis, "x", at_least=1.25),
            Figure("Frame rate facing the woods over Luanti's", woods / luantis, "x"),
        ]
    return figures
