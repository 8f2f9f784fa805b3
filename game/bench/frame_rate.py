"""Frame rate on software OpenGL, ours and Luanti's, both counted by Mesa's own overlay."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from engine.editing.document import Document
from engine.storage.folder import create_folder
from engine.world import new_origin
from game.bench.display import running, window_environment
from game.bench.figures import Figure
from game.bench.launching import playing
from game.bench.route import SEED
from game.memory import Place

_SAMPLES = 8  # seconds, at the end of each run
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


def _counting(folder: Path, environment: dict[str, str]) -> dict[str, str]:
    folder.mkdir()
    return environment | {
        "LIBGL_ALWAYS_SOFTWARE": "1",
        "GALLIUM_HUD": "fps",
        "GALLIUM_HUD_VISIBLE": "false",
        "GALLIUM_HUD_PERIOD": "1",
        "GALLIUM_HUD_DUMP_DIR": str(folder),
    }


def _fps(folder: Path) -> float | None:
    rates = (folder / "fps").read_text().split() if (folder / "fps").exists() else []
    return (
        statistics.median(map(float, rates[-_SAMPLES - 1 : -1])) if len(rates) > _SAMPLES else None
    )


def _ours(folder: Path, environment: dict[str, str], turn: float = 0) -> float | None:
    """Standing where a new player does, turned this many degrees from how they face."""
    environment = _counting(folder, environment)
    (folder / "settings.toml").write_text("[video]\nautomatic_detail = false\n")
    create_folder(folder / "world", new_origin(SEED, "hills"))
    with closing(Document(folder / "world")) as document:
        place = Place().or_spawn(document.generator)
        document.remember("player", replace(place, yaw=(place.yaw + turn) % 360).saved())
        document.store.flush()
    with playing(folder / "world", environment, "--quality", "low"):
        time.sleep(_SAMPLES + 4)
    return _fps(folder)


def _luantis(scratch: Path, environment: dict[str, str]) -> float | None:
    program = shutil.which("minetest", path=os.environ.get("PATH", "") + ":/usr/games")
    if not (program and shutil.which("unshare") and shutil.which("ip")):
        return None
    folder = scratch / "luanti"
    environment = _counting(folder, environment) | {"HOME": str(folder)}
    (folder / "settings").write_text(_LUANTI_SETTINGS)
    (folder / "world.mt").write_text("gameid = minetest\nbackend = sqlite3\n")
    offline = [
        "unshare",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "sh",
    ]
    command = [
        *offline,
        program,
        "--config",
        str(folder / "settings"),
        "--world",
        str(folder),
        "--go",
        "--name",
        "bench",
    ]
    with running(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        time.sleep(_SAMPLES + 18)  # until its view has filled
    return _fps(folder)


def measure(scratch: Path) -> list[Figure]:
    ours = woods = theirs = None
    with window_environment() as environment:
        if environment and sys.platform == "linux":
            ours, woods = (
                _ours(scratch / "ours", environment),
                _ours(scratch / "woods", environment, 120),
            )
            theirs = _luantis(scratch, environment)
    figures = [
        Figure("Frame rate at low on software OpenGL", ours, "fps"),
        Figure("The same, turned to face the woods", woods, "fps"),
    ]
    if ours and theirs:
        figures.append(Figure("Luanti's frame rate", theirs, "fps"))
        figures.append(Figure("Frame rate over Luanti's", ours / theirs, "x", at_least=1.25))
    return figures
