"""Kills scripts and games while things fall, flow or burn, and counts what is there afterwards."""

import random
import time

from engine import World
from engine.storage.check import check
from tests.support.in_motion import kill_a_script
from tests.support.window import Window, all_gone

rng = random.Random(14)


def kill_game(scene, display, folder):
    """Returns whether anything was saved in motion."""
    with World.open(folder) as world:
        world.physics, first = True, scene.rounds_made(world)
    with Window(display, folder.parent, folder, "--at", "4,1.7,0") as window:
        for number in range(first, first + rng.randrange(3, 7)):
            window.ask(
                f"from {scene.__name__} import edits_of; list(map(session.editor.edit, edits_of({number})))"
            )
            time.sleep(rng.uniform(0.1, 0.6))
        window.process.kill()
        all_gone(window.family)
    with World.open(folder) as world:
        in_motion = not world.simulate(0)
        assert scene.rounds_made(world) >= first
    return in_motion


def kills_in_motion(display, scratch, scene, rounds):
    caught = []
    for number in range(rounds):
        World.create(folder := scratch / str(number), terrain="flat").close()
        caught += [kill_a_script(scene, folder, rng.uniform(0, 0.4)) for _ in range(3)]
        caught.append(kill_game(scene, display, folder))
        assert not check(folder).problems
    assert sum(caught) > len(caught) / 2, "too few kills came in mid-motion to show anything"
    print(
        f"{len(caught)} kills, {rounds} of them of games, {sum(caught)} in mid-motion: nothing lost or doubled"
    )
