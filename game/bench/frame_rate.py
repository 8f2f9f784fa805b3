"""Frame rate at `low` on software OpenGL, ours and Luanti's."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from engine import World
from engine.core.coords import int3
from engine.state.world_state import WorldState
from engine.terrain.registry import make_generator, new_terrain
from game.bench import route
from game.bench.checkout import Checkout
from game.bench.figures import Figure, compared, ratio
from game.bench.forest import find_forest
from game.bench.options import Options
from game.bench.overlay import Runner, counting, race, suspended, write_settings
from game.bench.processes import playing, running
from game.settings.player_state import Pose

_FOREST_RINGS = 15
_LUANTIS_FILLING_S = 16  # until the view is all there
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


def _spawn(terrain: str) -> Pose:
    return Pose().or_spawn(make_generator(new_terrain(route.SEED, terrain)))


def _in_forest(terrain: str, options: Options) -> Pose | None:
    spawn = _spawn(terrain)
    with World.create(options.scratch / "forest search", route.SEED, terrain) as world:
        feet = find_forest(world, int3(spawn.feet), _FOREST_RINGS)
    return replace(spawn, feet=list(feet)) if feet else None


@contextmanager
def _ours(name: str, terrain: str, pose: Pose, options: Options) -> Iterator[Runner]:
    with counting(folder := options.scratch / name) as environment:
        write_settings(folder, options)
        route.new_world(folder / "world", terrain)
        with closing(WorldState(folder / "world")) as state:
            state.remember("player", pose.saved())
            state.flush()
        with (
            playing(folder / "world", environment, ["--quality", "low"], options.window) as (
                pid,
                _,
            ),
            suspended(pid, folder, 0) as runner,
        ):
            if options.scale >= 1:
                runner.run_until_loaded()
            yield runner


@contextmanager
def _theirs(checkout: Checkout, options: Options) -> Iterator[Runner]:
    """Its own `play` makes the world, and starts at the spawn."""
    with counting(folder := options.scratch / "their low") as environment:
        write_settings(folder, options)
        flags = ["--quality", "low"]
        with (
            playing(folder / "world", environment, flags, options.window, checkout) as (pid, _),
            suspended(pid, folder, 0) as runner,
        ):
            if options.scale >= 1:
                runner.run_until_loaded()
            yield runner


@contextmanager
def _luanti(program: str, options: Options) -> Iterator[Runner]:
    with counting(folder := options.scratch / "luanti") as environment:
        (folder / "settings").write_text(_LUANTI_SETTINGS)
        (folder / "world.mt").write_text("gameid = minetest\nbackend = sqlite3\n")
        files = ["--config", str(folder / "settings"), "--world", str(folder)]
        command = [*_OFFLINE, program, *files, "--go", "--name", "bench"]
        quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with (
            running(command, env=environment | {"HOME": str(folder)}, **quietly) as luanti,
            suspended(luanti.pid, folder, _LUANTIS_FILLING_S * options.scale) as runner,
        ):
            yield runner


def _find_luanti() -> str | None:
    """Its program, if it can be run with no network."""
    program = shutil.which("minetest", path=os.environ.get("PATH", "") + ":/usr/games")
    if program and shutil.which("unshare"):
        offline = subprocess.run([*_OFFLINE, "true"], capture_output=True).returncode == 0
        return program if offline else None
    return None


def measure(options: Options) -> list[Figure]:
    pose = _spawn("hills")
    programs = {
        "spawn": _ours("spawn", "hills", pose, options),
        "woods": _ours("woods", "hills", replace(pose, yaw=route.HEADING), options),
    }
    if in_forest := _in_forest("valleys", options):
        programs["forest"] = _ours("forest", "valleys", in_forest, options)
    if program := _find_luanti():
        programs["luanti"] = _luanti(program, options)
    if options.against:
        programs["theirs"] = _theirs(options.against, options)
    rates = race(programs, 5, options)
    spawn, woods, forest, luantis = map(rates.get, ("spawn", "woods", "forest", "luanti"))
    figures = [
        Figure("Frame rate at low on software OpenGL", spawn, "fps"),
        Figure("Frame rate facing the woods", woods, "fps"),
        Figure("Frame rate in a forest of valleys", forest, "fps"),
    ]
    if options.against:
        figures += compared(figures[0], rates.get("theirs"), at_least=1)
    figures.append(Figure("Luanti's frame rate", luantis, "fps"))
    return figures + [
        Figure(f"Frame rate{where} over Luanti's", ratio(ours, luantis), "x", at_least=least)
        for where, ours, least in (
            ("", spawn, 1.25),
            (" facing the woods", woods, 1.6),
            (" in a forest of valleys", forest, 1.25),
        )
    ]
