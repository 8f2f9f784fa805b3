"""Random keys in the real game: nothing is raised or leaked, and undo and redo are exact.

SMIDGEN_MONKEYS=20 tries more seeds. A failure prints what was done.
"""

import os
import random

import pytest

from game.tools import clips
from game.tools.registry import TOOLS, Group
from game.tools.stamps import stamp_files
from tests.support.cycles import leaving_no_cycles

MOVES = 120
NAMES = [kind.name for kind, group in TOOLS.items() if group not in (Group.ELEMENT, Group.HIDDEN)]
KEYS = """mouse1 mouse3 mouse3 mouse3 ctrl+g ctrl+g backspace backspace escape ctrl+z ctrl+y
    ctrl+arrow_left ctrl+arrow_up page_up page_down , . r x g q l m k z v 1 4 delete
    ctrl+r ctrl+c ctrl+x ctrl+v ctrl+l ctrl+o ctrl+k ctrl+j ctrl+u""".split()  # noqa: SIM905
SANE = "", "3", "60", "4 x 50", "80 x 200", "200 x 160 x 20", "2 x 1 x 2 m", "3 x 0 x 18 x -24"
SILLY = "0", "-4", "2 x 2 x 2", "2 x 400 x 2", "100 x 100 x 100 m", "9 x 100 m", "1e9", "x", "Ω 木"


def move(builder, chance):
    """Do one thing. Half the time, the next comes before the game has caught up with it."""
    game, keyboard = builder.game, builder.game.keyboard
    (what,) = chance.choices(("take", "stamp", "aim", "drag", "type", "key"), (6, 1, 5, 4, 4, 24))
    if what == "take":
        print(what, builder.take(chance.choice(NAMES)).name)
    elif what == "stamp":
        print(what, path := chance.choice(stamp_files()))
        clips.take_stamp(builder.toolbox, path)
    elif what in ("aim", "drag"):
        a, b = ([chance.randint(-70, 70), chance.choice((0, 0, 30)), chance.randint(-70, 70)]
                for _ in "ab")  # fmt: skip
        eye, button = (0.5, chance.choice((80, 260)), -150), chance.choice(("mouse1", "mouse3"))
        print(what, a, b, eye, button)
        builder.point(*a, eye=eye)
        if what == "drag":
            keyboard.press(button)
            builder.point(*b, eye=eye)
            if chance.random() < 0.8:  # or the next keys come in the middle of the drag
                keyboard.release(button)
    elif what == "type" and builder.toolbox.tool.size_prompt:
        print(what, text := chance.choice(SANE + SILLY))
        builder.press("enter")
        for prompt in game.menus.stack[-1:]:
            prompt.fields[0].text = text
            builder.press("enter")
    else:
        print(keys := chance.choice(KEYS).split("+"))
        for key in keys:
            keyboard.press(key)
        for key in keys:
            keyboard.release(key)
    game.frame() if chance.random() < 0.5 else builder.settle()
    game.menus.close()


def everything(state):
    """Each chunk that is not as it was generated, and each hinge."""
    keys = state.edited_chunks(0, (-2000,) * 3, (2000,) * 3)
    with state.lock:
        chunks = state.chunks.read(keys)
        edited = {key: hash(c.words(key).tobytes()) for key, c in chunks.items() if not c.pristine}
    return edited, dict(state.doors.rows)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SMIDGEN_MONKEYS", "2"))))
def test_a_monkey_breaks_nothing(builder, seed):
    state, chance = builder.session.state, random.Random(seed)
    builder.context.random.seed(seed)
    builder.point(0, 0, 0)
    at_first = everything(state)
    with leaving_no_cycles():
        for _ in range(MOVES):
            move(builder, chance)
    builder.game.keyboard.release_all()
    builder.settle()
    builder.take("Empty hand")
    builder.settle()
    at_last, steps = everything(state), 0
    while state.undo():
        steps += 1
    assert everything(state) == at_first
    for _ in range(steps):
        state.redo()
    assert everything(state) == at_last
