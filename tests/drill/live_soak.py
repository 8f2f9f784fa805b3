"""A long stay in a real window among running springs, with floods and fires that are undone."""

import statistics
import time
import zlib

from engine import Box, World
from engine.storage.check import check
from tests.support.water import tank
from tests.support.window import Window

FLOOR = 560  # of a terrace over a meadow in the hills of seed 1
X, Z = 80_200, -72_500


def box(x0, y0, z0, x1, y1, z1):
    return (X + x0, FLOOR + y0, Z + z0), (X + x1, FLOOR + y1, Z + z1)


TERRACE, DAM = box(0, 0, 0, 400, 110, 200), box(60, 1, 50, 62, 70, 150)


def build(folder):
    """One spring runs into a grate. The other runs down a hill 80 m away, with nothing to stop it."""
    with World.create(folder, seed=1) as world:
        world.fill(Box(*box(0, -100, 0, 400, 1, 300)), "cobble")
        tank(world, *box(2, 1, 2, 200, 70, 198), "brick")
        world.fill(Box(*box(60, 1, 2, 62, 70, 198)), "brick")
        world.fill(Box(*box(2, 1, 2, 60, 60, 198)), "water")
        world.fill(Box(*box(280, 1, 60, 360, 90, 140)), "planks")
        world.fill(Box(*box(282, 1, 62, 358, 88, 138)), "air")
        tank(world, *box(20, 1, 240, 120, 20, 270), "brick")
        world.fill(Box(*box(110, 0, 240, 120, 1, 270)), "grate")
        world.physics = True
        world.fill(Box(*box(24, 1, 250, 28, 12, 254)), "spring")
        y = world.surface(X - 4000, Z + 100) - FLOOR
        world.fill(Box(*box(-4004, y - 4, 96, -3996, y + 6, 104)), "spring")
        return zlib.crc32(world.extract(*TERRACE))


def live_soak(display, folder, minutes):
    as_built, sizes = build(folder), []
    with Window(
        display, folder.parent, folder, "--at", f"{X / 50 + 4},{FLOOR / 50 + 4},{Z / 50 - 4}"
    ) as window:
        window.ask(
            "import zlib; from engine import Box; from engine.editing.modes import *; from engine.physics.fire.ignition import Ignite;"
            "from game.ui.statistics import resident_bytes; player.character.flying = True; motion = lambda: session.state.motion; 0"
        )
        terrace, began = f"zlib.crc32(session.state.cells.box{TERRACE})", time.monotonic()
        while (elapsed := time.monotonic() - began) < 60 * minutes:
            window.ask(
                f"session.editor.edit([Edit(Box{DAM}, Dig()), Ignite({(X + 320, FLOOR + 8, Z + 60)}).as_edit()])"
            )
            window.wait("'fire' in motion()")  # a first run compiles the kernels
            time.sleep(20)
            assert window.ask(f"'fire' in motion() and {terrace}") not in (False, as_built)
            window.ask("session.toolbox.undo()")
            assert window.wait(f"not session.editor.busy and [{terrace}]") == [as_built]
            window.ask("session.physics.resume()")
            time.sleep(20)
            assert window.ask("'streams' in motion()"), "the springs have stopped"
            saved = sum(file.stat().st_size for file in folder.iterdir())
            sizes.append((elapsed / 60 / minutes, window.ask("resident_bytes()"), saved))
        window.process.terminate()
        assert window.ended() == (0, "")
    assert not check(folder).problems
    print(f"{minutes:g} minutes, {len(sizes)} floods and fires, each undone exactly")
    for column, name in (1, "Memory"), (2, "The save"):
        early, late = (
            statistics.mean(row[column] for row in sizes if a <= row[0] < a + 0.25)
            for a in (0.25, 0.75)
        )
        print(
            f"{name}: {early / 1e6:.1f} MB in the second quarter, {late / 1e6:.1f} MB in the last"
        )
        assert late <= 1.05 * early, f"{name} is growing"
