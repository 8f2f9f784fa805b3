"""Ctrl+C and other threads can come at any moment, and must find the world whole."""

import itertools
import os
import random
import signal
import sys
import threading
import time
from contextlib import suppress

import numpy as np
import pytest

from engine import Box, World, WorldError
from engine.state.draft import Draft
from engine.storage.check import check

ROW = Box((30, 0, 0), (34, 1, 1))  # in two chunks


def row(world):
    """The one material of the row, which fails if half of an edit shows."""
    (material,) = set(world.extract(ROW.lo, ROW.hi)["material"].flat)
    return int(material)


def history(world):
    """The row as it is, and as each undo leaves it."""
    seen = [row(world)]
    while world.undo():
        seen.append(row(world))
    return seen[::-1]


def interrupted_at(line, call):
    """Raise KeyboardInterrupt at the nth line that this thread runs, in any file at all."""
    lines = itertools.count()

    def trace(frame, event, _):
        if event == "line" and next(lines) == line:
            raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(None)
    return False


CALLS = {
    "edit": (lambda world: world.fill(ROW, "stone"), [0, 22, 20, 3]),
    "undo": (lambda world: world.undo(), [0, 22]),
    "close": (lambda world: world.close(), [0, 22, 20]),
}


@pytest.mark.parametrize(
    ("name", "edits_on"), [*((name, False) for name in CALLS), ("edit", True), ("undo", True)]
)
def test_an_interrupt_at_any_line_leaves_the_world_and_its_history_whole(tmp_path, name, edits_on):
    """A history that is wrong only in memory does no harm until the next edit saves it."""
    (call, made), outcomes = CALLS[name], set()
    last = [4] if edits_on else []
    unmade, made = [0, 22, 20, *last], [*made, *last]
    World.create(tmp_path, terrain="empty").close()
    for line in itertools.count():
        with World.open(tmp_path) as world:
            world.fill(ROW, "brick")
            world.fill(ROW, "planks")
            interrupted = interrupted_at(line, lambda: call(world))
            if edits_on:
                world.fill(ROW, "sand")
        with World.open(tmp_path) as world:
            outcomes.add(seen := tuple(history(world)))
        assert list(seen) in (unmade, made), line
        if not interrupted:
            break
    assert line > 10 and outcomes == {tuple(unmade), tuple(made)} and not check(tmp_path).problems


def interrupt_after(lock, seconds):
    with lock:
        time.sleep(seconds)
        signal.raise_signal(signal.SIGINT)


@pytest.fixture(autouse=True)
def interruptible():
    """A shell makes a job in the background ignore SIGINT, and a test would wait for ever."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


def test_real_interrupts_in_a_loop_of_edits_cut_off_no_undo(world):
    rng, voxels, made = random.Random(1), world.extract(ROW.lo, ROW.hi), [0]
    for _ in range(150):
        (held := threading.Lock()).acquire()  # `Thread.start` does not survive an interrupt
        threading.Thread(target=interrupt_after, args=(held, rng.uniform(0.001, 0.004))).start()
        with suppress(KeyboardInterrupt):
            held.release()
            while True:
                voxels["material"] = 1 + made[-1] % 9
                world.infuse(ROW.lo, voxels)
                made.append(1 + made[-1] % 9)
        made += [row(world)] * (row(world) != made[-1])
    assert history(world) == made and len(made) > 50


def test_an_interrupt_stops_a_long_edit_and_leaves_none_of_it(world, monkeypatch):
    count, groups, stopping = Draft._count_bytes, [], threading.Event()

    def interrupt(_signal, _frame):
        stopping.set()
        raise KeyboardInterrupt

    def count_slowly(draft, changes):
        groups.append(group := object())
        if group is groups[0]:
            signal.raise_signal(signal.SIGINT)
        stopping.wait()
        time.sleep(0.02)
        count(draft, changes)

    monkeypatch.setattr(Draft, "_count_bytes", count_slowly)
    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            world.fill(Box((0, 0, 0), (8000, 1, 8000)), "brick")
    finally:
        signal.signal(signal.SIGINT, usual)
    assert (row(world), world.undo()) == (0, False)


def test_a_world_that_is_dropped_after_a_call_is_saved_and_let_go(home):
    World.create(home / "w", terrain="empty").fill(ROW, "brick")
    with World.open(home / "w") as world:
        assert row(world) == 22


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_make_a_world_of_its_own(home):
    World.create(home / "parent", terrain="empty").close()
    if (child := os.fork()) == 0:
        try:
            signal.alarm(60)
            with World.create(home / "child", terrain="empty") as world:
                world.fill(ROW, "brick")
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert check(home / "child").chunks == 2


def test_closing_during_another_threads_large_fill_saves_it(world, home, monkeypatch):
    under_way, count = threading.Event(), Draft._count_bytes
    monkeypatch.setattr(Draft, "_count_bytes", lambda *given: (under_way.set(), count(*given)))
    filling = threading.Thread(target=world.fill, args=(Box((0, 0, 0), (400, 300, 400)), "brick"))
    filling.start()
    under_way.wait()
    world.close()
    filling.join()
    with World.open(home / "w") as again:
        assert again.surface(399, 399) == 300


def test_closing_waits_for_another_threads_flush(world, monkeypatch):
    """Closing removes the log, which the flush would take for the world being deleted."""
    closing, check = threading.Thread(target=world.close), world._state.database.check_in_place

    def check_while_closing():
        closing.start()
        closing.join(0.3)
        check()

    world.flush()
    monkeypatch.setattr(world._state.database, "check_in_place", check_while_closing)
    world.flush()
    closing.join()
    assert world._state.closed


@pytest.mark.parametrize("seed", range(4))
def test_threads_share_a_world_and_every_call_is_saved_or_told_that_it_closed(world, home, seed):
    made, ends, busy = {}, [], threading.Semaphore(0)

    def work(z):
        try:
            for n in itertools.count():
                world.fill(box := Box((30, n, z), (34, n + 1, z + 1)), f"#{z:02x}00{n % 256:02x}")
                made[box] = (z, 0, n % 256)
                busy.release()
                assert world.surface(33, z) == n + 1
                assert len(np.unique(world.extract(box.lo, box.hi))) == 1
                world.extract((0, 0, 0), (2, 2, 2), level=3)
                world.export(home / f"{z}.vox", box.lo, box.hi) if n % 2 else world.flush()
        except BaseException as error:
            ends.append(error)
            busy.release(100)

    threads = [threading.Thread(target=work, args=(z,)) for z in range(4)]
    for thread in threads:
        thread.start()
    for _ in range(10 + 5 * seed):
        busy.acquire()
    world.close()
    for thread in threads:
        thread.join()
    assert all(type(end) is WorldError and "has been closed" in str(end) for end in ends), ends
    with World.open(home / "w") as again:
        for box, color in made.items():
            assert (again.colors(again.extract(box.lo, box.hi)) == color).all()
        assert sum(iter(again.undo, False)) == len(made)
