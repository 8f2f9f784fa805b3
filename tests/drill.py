"""The long proof of the promise about saves: python -m tests.drill [limits] [kills] [soak]

It needs the same Linux packages as the window tests.
"""

import multiprocessing
import random
import statistics
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np
import psutil

from engine import Box, World
from engine.storage.check import check
from tests.support import killing
from tests.support.window import Window, all_gone, virtual_display

rng = random.Random(7)
ARENA = 160  # voxels
LOOKS = {"air": 0, "stone": 3, "planks": 20, "brick": 22, "glass": 29}


def kill_game(display, folder, worker_kills):
    """Edit in a real window, kill its workers now and then, and at last kill the game."""
    with World.open(folder) as world:
        number = killing.last_number(world)
    with Window(display, folder.parent, folder, "--at", "0,1.7,0") as window:
        window.ask("from tests.support.killing import numbered_edit; 0")
        made, family = {}, window.family
        for round_ in range(worker_kills + 1):
            for _ in range(rng.randrange(2, 14)):
                number += 1
                window.ask(f"session.editor.edit(numbered_edit({number}))")
                window.wait("not session.editor.busy")
                made[number] = time.monotonic()
            if round_ < worker_kills:
                window.settle()
                number += 1
                victim = window.ask(
                    f"session.editor.edit(numbered_edit({number})); session.world_view.pool.processes[0].pid"
                )
                time.sleep(rng.uniform(0, 0.06))
                psutil.Process(victim).kill()
                window.settle()
                assert window.ask("[words for words, _ in game.hud.notices]") == []
        family += psutil.Process(window.process.pid).children()
        window.send(f"session.editor.edit(numbered_edit({number + 1}))")
        time.sleep(rng.uniform(0, 0.7))
        killed_at = time.monotonic()
        window.process.kill()
        all_gone(family)
    return killing.check_after_kill(folder, made, 0, killed_at)


def kills(display, folder, count):
    World.create(folder, seed=1, terrain="flat").close()
    games = count // 8
    scripts = count - 3 * games
    lost = [
        killing.kill_a_script(folder, rng.uniform(0, rng.choice((0.3, 0.8, 2.5))))
        for _ in range(scripts)
    ]
    lost += [kill_game(display, folder, worker_kills=2) for _ in range(games)]
    assert not check(folder).problems
    print(
        f"{count} kills ({scripts} scripts, {games} games, {2 * games} workers): none torn, none flushed"
        f" or older than {killing.PROMISE_S} s lost, no process left; {sum(map(bool, lost))} lost a newer edit",
        flush=True,
    )


def soak(display, folder, minutes):
    """Fly about and edit an arena, beside a model of it: an array and a stack of its pasts."""
    with World.create(folder, seed=1) as world:
        lo = np.array([0, world.surface(0, 0) - ARENA // 2, 0])
        box = tuple(lo.tolist()), tuple((lo + ARENA).tolist())
        model = world.extract(*box).view("<u4")
    past, future, memory, steps = [], [], [], 0
    with Window(display, folder.parent, folder, "--at", f"1,{lo[1] / 50 + 25},1") as window:
        window.ask(
            "import zlib; from engine.editing.modes import *; from engine import Box; from game.ui.statistics import resident_bytes; 0"
        )
        began = time.monotonic()
        while (elapsed := time.monotonic() - began) < 60 * minutes:
            if steps % 25 == 0:  # out and back, so that the arena unloads and loads again
                window.ask(
                    f"import math; x, _, z = player.character.feet; home = math.degrees(math.atan2(-x, -z)); player.yaw = home if math.hypot(x, z) > 9000 else {rng.uniform(0, 360)};"
                    f"player.gear = {rng.randrange(3, 7)}; player.character.feet[1] = {lo[1] + rng.randrange(1200, 2500)}; game.keyboard.held |= {{'w', 'shift'}}; 0"
                )
                memory.append((elapsed, window.ask("resident_bytes()")))
                assert window.wait(
                    f"not session.editor.busy and [zlib.crc32(session.state.cells.box{box})]"
                ) == [zlib.crc32(model)]
            steps, chance = steps + 1, rng.random()
            source, target, step = (
                (past, future, "undo") if chance < 0.25 else (future, past, "redo")
            )
            if chance < 0.4 and source:
                where, voxels = source.pop()
                target.append((where, model[where].copy()))
                model[where] = voxels
                window.ask(f"session.toolbox.{step}()")
            elif chance >= 0.4:
                a = [rng.randrange(ARENA - 40) for _ in range(3)]
                b = [n + rng.randrange(1, 40) for n in a]
                where, look = tuple(map(slice, a, b)), rng.choice(list(LOOKS.values()))
                if (model[where] != look).any():
                    past, future = [*past[-200:], (where, model[where].copy())], []
                    model[where] = look
                    window.ask(
                        f"session.editor.edit([Edit(Box({(lo + a).tolist()}, {(lo + b).tolist()}), Fill({look}))])"
                    )
            window.wait("not session.editor.busy")
        window.process.terminate()
        assert window.ended() == (0, "")
    with World.open(folder) as world:
        assert np.array_equal(world.extract(*box).view("<u4"), model)
    assert not check(folder).problems
    early, late = (
        statistics.mean(size for at, size in memory if a <= at / 60 / minutes < a + 0.25)
        for a in (0.25, 0.75)
    )
    print(
        f"{minutes:g} minutes, {steps:,} steps, all as modelled; memory {early / 1e6:.0f} MB in the second quarter, {late / 1e6:.0f} MB in the last"
    )
    assert late <= 1.05 * early, "memory is growing"


def largest(folder, what):
    """Runs in a process of its own, with 6 GB of address space."""
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (6 << 30, 6 << 30))
    with World.create(folder, terrain="flat") as world:
        if what == "fill":
            world.fill(Box((7, -3, 7), (1031, 1021, 1031)), "brick")
            assert world.surface(1030, 1030) == 1021 and world.undo() and world.surface(7, 7) == 0
        elif what == "extract and infuse":
            world.infuse((0, 9, 0), world.extract((0, -128, 0), (1024, 128, 1024)))
            assert world.surface(1023, 1023) == 137
        elif what == "import":
            world.fill(Box((0, 0, 0), (128, 128, 128)), "#123456")
            world.export(folder / "cube.vox", (0, 0, 0), (128, 128, 128))
            assert world.import_vox(folder / "cube.vox", (0, 0, 0), 4).hi == (512, 512, 512)
        else:
            world.export(folder / f"out{what[-4:]}", (0, -64, 0), (1024, 192, 1024))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def limits(folder):
    """The largest request of each kind. The quick suite has the smallest that is refused."""
    for what in ("fill", "extract and infuse", "import", "export .vox", "export .glb"):
        began = time.monotonic()
        with multiprocessing.get_context("spawn").Pool(1) as process:
            gigabytes = process.apply_async(largest, (folder / what, what)).get(timeout=300)
        print(
            f"The largest {what}: {time.monotonic() - began:.0f} s, {gigabytes:.1f} GB", flush=True
        )


if __name__ == "__main__":
    parts = sys.argv[1:] or ["limits", "kills", "soak"]
    with tempfile.TemporaryDirectory() as scratch, virtual_display() as name:
        if "limits" in parts:
            limits(Path(scratch))
        if "kills" in parts:
            kills(name, Path(scratch, "kills"), 200)
        if "soak" in parts:
            soak(name, Path(scratch, "soak"), 20)
