"""Kills scripts, games and workers at random moments, and checks what was saved."""

import random
import time

import psutil

from engine import World
from engine.storage.check import check
from tests.support import killing
from tests.support.window import Window, all_gone

rng = random.Random(7)


def kill_game(display, folder, worker_kills):
    """Edit in a real window, kill its workers now and then, and at last kill the game."""
    with World.open(folder) as world:
        number, world.physics = killing.last_number(world), False  # or a notice tells of the switch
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


def kills(display, scratch, worlds):
    """Each world takes 200 kills. More would make more edits than a voxel can number."""
    scripts, games, lost = 125, 25, []
    for number in range(worlds):
        World.create(folder := scratch / str(number), seed=1, terrain="flat").close()
        for _ in range(scripts):
            lost.append(killing.kill_a_script(folder, rng.uniform(0, rng.choice((0.3, 0.8, 2.5)))))
        lost += [kill_game(display, folder, worker_kills=2) for _ in range(games)]
        assert not check(folder).problems
        print(
            f"{scripts} scripts, {games} games and {2 * games} workers killed in world {number + 1} of {worlds}",
            flush=True,
        )
    print(
        f"None torn, none flushed or older than {killing.PROMISE_S} s lost, no process left;"
        f" {sum(map(bool, lost))} lost a newer edit"
    )
