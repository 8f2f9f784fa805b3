import contextlib
import os
import sqlite3
import threading
import tracemalloc
import zlib

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Box, Sphere, World, WorldError
from engine.core.envelope import seal
from engine.core.errors import DamagedRecord
from engine.state import world_state
from engine.state.repair import repair
from engine.storage.backup import copy_world
from engine.storage.check import check
from engine.storage.chunk import PRISTINE, Chunk
from engine.storage.codec import decode, encode
from engine.storage.database import Database
from engine.storage.folder import describe
from engine.storage.records import (
    Step,
    pack_chunk,
    pack_step,
    pack_value,
    unpack_chunk,
    unpack_step,
)
from tests.support import killing
from tests.support.disk import full_disk, make_link
from tests.support.fuzz import mutations
from tests.support.window import wait_for

ONE = Box((0, 0, 0), (1, 1, 1))


def material_at(world, x, y, z):
    return world.extract((x, y, z), (x + 1, y + 1, z + 1))["material"].item()


def sql(folder, statement, *values):
    with contextlib.closing(sqlite3.connect(folder / "world.db")) as connection, connection:
        return connection.execute(statement, values).fetchall()


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def origin_of(*row):
    record = pack_value("origin", row).hex()
    return (
        f"UPDATE origin SET (seed, generator, generator_version, record) = {row!r}".removesuffix(
            ")"
        )
        + f", x'{record}')"
    )


def noisy_chunk(seed, kinds):
    return (
        np.random.default_rng(seed)
        .integers(0, 2**32, kinds, np.uint32)
        .repeat(-(-32768 // kinds))[:32768]
        .reshape(32, 32, 32)
    )


@given(st.integers(0, 99), st.sampled_from([1, 2, 500, 21845, 32768]))
def test_chunks_round_trip(seed, kinds):
    chunk, key = noisy_chunk(seed, kinds), (0, -1, 2, 1_562_499)
    encoded = encode(chunk)
    assert np.array_equal(unpack_chunk(key, pack_chunk(key, Chunk(encoded))).words(key), chunk)
    assert len(encoded) <= (5 if kinds == 1 else chunk.nbytes + 100)


@settings(max_examples=300)
@given(st.data())
def test_fuzzed_chunks_and_steps_decode_or_are_refused(data):
    encoded = encode(noisy_chunk(1, 40))
    runs = data.draw(mutations(zlib.decompress(encoded[1:])))
    step = data.draw(
        mutations(
            msgpack.unpackb(
                pack_step(
                    7, Step({(0, 1, 2, 3): Chunk(encoded), (0, 4, 5, 6): PRISTINE}, {"sand": b"x"})
                )
            )[-1]
        )
    )
    with contextlib.suppress(DamagedRecord):
        assert decode(b"\x01" + zlib.compress(runs)).shape == (32, 32, 32)
    with contextlib.suppress(DamagedRecord):
        assert (
            unpack_chunk(
                (0, 1, 2, 3), data.draw(mutations(pack_chunk((0, 1, 2, 3), Chunk(encoded))))
            ).encoded
            == encoded
        )
    with contextlib.suppress(DamagedRecord):
        assert all(key[0] == 0 for key in unpack_step(7, seal([7], step)).chunks)


def test_a_compression_bomb_is_not_unpacked():
    bomb = b"\x02" + zlib.compress(bytes(200 << 20))
    tracemalloc.start()
    with pytest.raises(DamagedRecord):
        decode(bomb)
    assert tracemalloc.get_traced_memory()[1] < 2 << 20
    tracemalloc.stop()


def test_edits_are_saved_unasked_and_only_edits_are(world, home):
    world.extract((-99, -99, -99), (99, 99, 99))
    world.fill(Box((0, 50, 0), (99, 99, 99)), "air")
    world.fill(ONE, "stone")
    assert wait_for(lambda: describe(home / "w")["edited_chunks"]) == 1


def test_an_earlier_save_does_not_mark_a_later_edit_clean(world, home, monkeypatch):
    writing, go_on, write = threading.Event(), threading.Semaphore(0), Database.write
    monkeypatch.setattr(
        Database, "write", lambda *args: (writing.set(), go_on.acquire(), write(*args))
    )
    store = world._state.store
    world.fill(ONE, "stone")
    assert writing.wait(60) and material_at(world, 0, 0, 0) == 3
    world.fill(ONE, "brick")
    go_on.release()
    wait_for(lambda: store.saved_revision == 1)
    world._state.catch_up()
    assert store.unsaved_rows().chunks and material_at(world, 0, 0, 0) == 22
    go_on.release()
    world.close()
    with World.open(home / "w") as again:
        assert material_at(again, 0, 0, 0) == 22


def test_a_killed_script_leaves_whole_edits_and_no_lock(world, home):
    world.close()
    for after_s in (0.0, 0.3, 0.7):
        killing.kill_a_script(home / "w", after_s)
    assert not check(home / "w").problems


def test_a_full_disk_keeps_the_old_save_and_the_edits(world, home, monkeypatch):
    world.fill(ONE, "stone")
    world.flush()
    with full_disk(os.getpid()):
        world.fill(Sphere((0, 99, 0), 30), "brick")
        for attempt in (world.flush, world.close):
            with pytest.raises(WorldError, match="cannot save"):
                attempt()
        assert describe(home / "w")["edited_chunks"] == 1 and material_at(world, 0, 99, 0) == 22
        monkeypatch.setattr(world_state, "MOST_UNSAVED_BYTES", 100)
        with pytest.raises(WorldError, match="cannot save"):
            world.fill(ONE, "glass")  # editing pauses
    assert (
        wait_for(lambda: describe(home / "w")["edited_chunks"] > 1)
        and material_at(world, 0, 0, 0) == 3
    )


def test_one_damaged_record(world, home):
    world.fill(Box((0, 0, 0), (96, 9, 9)), "brick")
    world.close()
    sql(folder := home / "w", "UPDATE chunks SET record = x'c0ffee' WHERE level = 0 AND x = 1")
    sql(folder, "UPDATE chunks SET record = 7 WHERE level = 3")
    with World.open(folder) as damaged:
        assert material_at(damaged, 70, 0, 0) == 22
        for touch in (
            lambda: material_at(damaged, 40, 0, 0),
            lambda: damaged.fill(Box((0, 0, 0), (96, 1, 1)), "air"),
        ):
            with pytest.raises(WorldError, match=r"0\.64,0,0 m is damaged"):
                touch()
        assert material_at(damaged, 0, 0, 0) == 22
    assert len(check(folder).problems) == 2
    report = repair(folder)
    assert report.chunks == 2 and not check(folder).problems
    assert sql(report.kept_in, "SELECT record FROM chunks WHERE level = 0 AND x = 1") == [
        (b"\xc0\xff\xee",)
    ]
    with World.open(folder) as mended:
        assert (
            mended.extract((0, 0, 0), (12, 1, 1), 3)["material"].ravel().tolist()
            == [22] * 4 + [0] * 4 + [22] * 4
        )
        assert mended.undo()


@pytest.mark.parametrize("harm", ["truncate", "zero a page"])
def test_a_damaged_database_is_salvaged(world, home, harm):
    for n in range(60):
        world.fill(Sphere((64 * n + 16, 16, 16), 14), "brick")
        world.flush()
    world.close()
    data = bytearray((path := home / "w" / "world.db").read_bytes())
    page = (
        data.index(sql(home / "w", "SELECT record FROM chunks WHERE level = 0 AND x = 40")[0][0])
        // 4096
        * 4096
    )
    data[page : None if harm == "truncate" else page + 4096] = (
        b"" if harm == "truncate" else bytes(4096)
    )
    path.write_bytes(data)
    assert check(home / "w").problems
    report = repair(home / "w")
    assert report.problems and (15 if harm == "truncate" else 55) <= report.chunks < 60
    assert (report.kept_in / "world.db").read_bytes() == data and not check(home / "w").problems
    with World.open(home / "w") as mended:
        assert (
            sum(material_at(mended, 64 * n + 16, 16, 16) == 22 for n in range(60)) == report.chunks
        )


def test_a_world_opens_once(world, home, smidgen):
    with pytest.raises(WorldError, match="locked"):
        World.open(home / "w")
    assert "locked" in smidgen("play", "w").stderr


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("PRAGMA user_version = 3", "newer Smidgen"),
        (origin_of(1, "moon", 1), "'moon' version 1"),
        (origin_of(1, "flat", 2), "'flat' version 2"),
        (origin_of("x", "flat", 1), "damaged"),
        ("PRAGMA application_id = 5", "not a Smidgen world"),
        ("CREATE TRIGGER t AFTER INSERT ON chunks BEGIN DELETE FROM chunks; END", "tables"),
    ],
)
def test_a_world_we_do_not_know_is_refused_untouched(world, home, change, words):
    world.close()
    sql(home / "w", change)
    before = files(home / "w")
    for attempt in (World.open, repair):
        with pytest.raises(WorldError, match=words):
            attempt(home / "w")
    assert files(home / "w") == before


def test_a_link_in_a_strangers_world_is_not_followed(world, home, tmp_path):
    world.close()
    (victim := tmp_path / "victim").write_text("mine")
    (lock := home / "w" / "world.lock").unlink(missing_ok=True)
    make_link(lock, victim)
    with pytest.raises(WorldError, match="link"):
        World.open(home / "w")
    assert victim.read_text() == "mine"


def test_a_backup_taken_during_edits_is_whole(world, home):
    world._state.apply(*killing.numbered_edit(1))
    world.flush()
    editing = threading.Thread(
        target=lambda: [
            (world._state.apply(*killing.numbered_edit(n)), world.flush()) for n in range(2, 25)
        ]
    )
    editing.start()
    for n in range(5):
        copy_world(home / "w", home / f"copy {n}")
    editing.join()
    for n in range(5):
        with World.open(home / f"copy {n}") as copy:
            assert killing.last_number(copy) >= 1
    with pytest.raises(WorldError, match="already exists"):
        copy_world(home / "w", home / "copy 0")


@pytest.mark.parametrize("cursor", ["3", 2**63])
def test_a_history_cursor_that_stops_a_world_opening_is_found_and_repaired(world, home, cursor):
    world._state.remember("history_cursor", cursor)
    world.close()
    with pytest.raises(WorldError, match="damaged"):
        World.open(home / "w")
    assert check(home / "w").problems == ["the saved history_cursor is damaged"]
    repair(home / "w")
    World.open(home / "w").close()
