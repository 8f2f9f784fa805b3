"""A long stay in a real window, beside a model of what the world should hold."""

import random
import statistics
import time
import zlib

import numpy as np

from engine import World
from engine.storage.check import check
from tests.support.window import Window

rng = random.Random(7)
ARENA = 160  # voxels
LOOKS = {"air": 0, "stone": 3, "planks": 20, "brick": 22, "glass": 29}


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
