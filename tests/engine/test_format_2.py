"""Format 2: its checksums, its block names, and the migration from format 1."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from engine import Box, World, WorldError
from engine.editing.modes import Edit, Fill
from engine.state.repair import repair
from engine.storage import migrations
from engine.storage.check import check
from engine.storage.folder import describe
from engine.terrain import registry
from tests.support.disk import full_disk
from tests.support.release_1 import BUILDS, FIXTURES, UPGRADED_STATES, builds_state, copy_of
from tests.support.window import ROOT

ORIGINAL = FIXTURES / "world-1-builds"


@pytest.fixture
def old(home):
    return copy_of(ORIGINAL.name, home / "old")


def sql(folder, statement, *values):
    with closing(sqlite3.connect(folder / "world.db")) as connection, connection:
        return connection.execute(statement, values).fetchall()


def contents(folder):
    with closing(
        sqlite3.connect(f"file:{folder / 'world.db'}?immutable={int(folder == ORIGINAL)}", uri=True)
    ) as connection:
        return list(connection.iterdump()), connection.execute("PRAGMA user_version").fetchall()


def assert_whole(folder):
    with World.open(folder) as world:
        assert builds_state(world) == UPGRADED_STATES[BUILDS["now"]]
        assert sum(iter(world.undo, False)) == BUILDS["now"]
    assert not check(folder).problems and contents(folder / "format-1-backup") == contents(ORIGINAL)


def test_opening_for_editing_backs_up_and_migrates_once(old):
    World.open(old).close()
    assert (
        describe(old)["format_version"],
        describe(old / "format-1-backup")["format_version"],
    ) == (2, 1)
    assert_whole(old)


def test_commands_that_only_read_leave_it_untouched(old, smidgen, opengl, tmp_path):
    for arguments in (
        ["worlds"],
        ["info", "old"],
        ["check", "old"],
        ["backup", "old", "copy"],
        ["export", "old", tmp_path / "out.vox", "--from", "1610,8,-1400", "--to", "1613,10,-1397"],
        ["render", "old", tmp_path / "out.png", "--size", "64x64"],
    ):
        assert smidgen(*arguments).returncode == 0, arguments
    assert {path.name for path in old.iterdir()} <= {"world.db", "world.db-wal", "world.db-shm"}
    assert (old / "world.db").read_bytes() == (ORIGINAL / "world.db").read_bytes()
    assert contents(old.with_name("copy")) == contents(old) == contents(ORIGINAL)


KILLED_AT_A_LINE = """
import os, signal, sys
from pathlib import Path
from engine.core.progress import no_progress
from engine.state.pristine import Pristine
from engine.state.summariser import Summariser
from engine.storage import migrations
from engine.storage.folder import open_database

def count(frame, event, _):
    global lines
    if frame.f_code.co_filename == migrations.__file__:
        lines -= event == "line"
        if lines == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return count

for lines, folder in enumerate(sys.argv[1:], 1):
    lines = 3 * lines
    if os.fork() == 0:
        database = open_database(Path(folder))
        sys.settrace(count)
        migrations.migrate(database, Summariser(Pristine(database.terrain())), no_progress)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_a_kill_anywhere_in_the_migration_leaves_the_old_world_whole(tmp_path):
    folders = [copy_of(ORIGINAL.name, tmp_path / str(n)) for n in range(50)]
    command = [sys.executable, "-c", KILLED_AT_A_LINE, *folders]
    endings = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout.split()
    assert endings.count(b"%d" % -signal.SIGKILL) > 25 and endings[-1] == b"0"
    unchanged = [folder for folder in folders if describe(folder)["format_version"] == 1]
    assert len(unchanged) > 25 and all(
        contents(folder) == contents(ORIGINAL) for folder in unchanged
    )
    for folder in (*unchanged[::8], unchanged[-1], folders[-1]):
        assert_whole(folder)
        assert not list(folder.glob(".*"))


@pytest.mark.parametrize("during", ["the backup", "the transaction"])
def test_a_full_disk_during_the_migration_leaves_the_old_world_whole(old, during, monkeypatch):
    step = {"the backup": "_back_up", "the transaction": "_from_1_to_2"}[during]
    with ExitStack() as disk, monkeypatch.context() as patch:
        real = getattr(migrations, step)

        def fill_the_disk_first(*arguments):
            disk.enter_context(full_disk(os.getpid()))
            return real(*arguments)

        patch.setattr(migrations, step, fill_the_disk_first)
        patch.setitem(migrations._MIGRATIONS, 1, migrations._from_1_to_2)
        with pytest.raises(WorldError, match="leaving it as it was"):
            World.open(old)
    assert contents(old) == contents(ORIGINAL)
    assert_whole(old)


def test_a_damaged_step_of_format_1_stays_damaged_and_the_rest_migrates(old):
    sql(old, "UPDATE history SET record = substr(record, 2) WHERE step = 3")
    with World.open(old) as world, pytest.raises(WorldError, match="step 3"):
        sum(iter(world.undo, False))
    assert check(old).problems == ["step 3 of the undo history is damaged"]


@pytest.mark.parametrize(
    ("table", "column", "where"),
    [
        ("origin", "seed", "1"),
        ("origin", "generator", "1"),
        ("origin", "generator_version", "1"),
        ("origin", "record", "1"),
        *(
            ("meta", "value", f"name = '{name}'")
            for name in ("palette", "blocks", "history_cursor", "player")
        ),
        ("meta", "name", "name = 'palette'"),
        ("history", "record", "step = 0"),
        ("history", "step", "step = 0"),
        ("chunks", "record", "level = 0"),
        ("chunks", "y", "level = 0"),
        ("chunks", "record", "level = 5"),
        ("commits", "record", "1"),
        ("commits", "revision", "1"),
    ],
)
def test_any_flipped_bit_of_any_saved_value_is_found(world, home, table, column, where):
    world.fill(Box((0, 0, 0), (2, 2, 2)), "#123456")
    world._state.remember("player", {"yaw": 9.0})
    world.close()
    ((row, value),) = sql(
        folder := home / "w", f"SELECT rowid, {column} FROM {table} WHERE {where}"
    )
    if isinstance(value, int):
        flipped = [value ^ 2, value ^ 64]
    else:
        data = value.encode() if isinstance(value, str) else value
        places = range(0, len(data), 1 + len(data) // 12)
        flipped = [data[:n] + bytes([data[n] ^ 1]) + data[n + 1 :] for n in places]
    for wrong in flipped:
        wrong = wrong.decode() if isinstance(value, str) else wrong
        sql(folder, f"UPDATE {table} SET {column} = ? WHERE rowid = ?", wrong, row)
        assert check(folder).problems, wrong
        row = wrong if column in ("step", "revision") else row
    repair(folder)
    assert not check(folder).problems and (
        describe(folder)["seed"],
        describe(folder)["terrain"],
    ) == (1, "flat")


def test_block_names_are_saved_and_one_that_the_table_lacks_is_kept_and_named(world, home, smidgen):
    world._state.apply(Edit(Box((0, 0, 0), (1, 1, 1)), Fill(99)))
    world.flush()
    names = world._state.database.meta()["blocks"]
    assert (names["air"], names["brick"]) == (0, 22)
    world._state.remember("blocks", names | {"ruby": 99, "jade": 98})
    world.close()
    with World.open(home / "w") as again:
        again.fill(Box((5, 0, 0), (6, 1, 1)), "brick")
    assert "lacks: ruby\n" in smidgen("check", "w").stdout


def test_an_old_version_of_a_generator_serves_its_worlds_beside_a_new_one(world, home, monkeypatch):
    class Higher(registry.GENERATORS["flat"]):
        version = 2

        def cells(self, chunk):
            return super().cells((chunk[0], chunk[1], chunk[2] - 1, chunk[3]))

    world.close()
    monkeypatch.setitem(registry.VERSIONS, ("flat", 2), Higher)
    monkeypatch.setitem(registry.GENERATORS, "flat", Higher)
    with World.open(home / "w") as old, World.create(home / "new", terrain="flat") as new:
        assert [each.extract((0, 9, 0), (1, 10, 1))["material"].item() for each in (old, new)] == [
            0,
            2,
        ]


def test_a_backup_that_is_already_there_is_never_replaced(old):
    mine = copy_of("world-1", old / "format-1-backup")
    World.open(old).close()
    assert (mine / "world.db").read_bytes() == (FIXTURES / "world-1" / "world.db").read_bytes()
    assert contents(old / "format-1-backup-2") == contents(ORIGINAL)


def test_a_block_that_the_table_lacks_is_solid_marked_and_can_be_copied(world, home):
    world._state.apply(Edit(Box((0, 0, 0), (4, 4, 4)), Fill(99)))
    world.close()
    assert check(home / "w").foreign_blocks == ["number 99"]
    with World.open(home / "w") as again:
        again._state.remember("blocks", {"ruby": 99})
        again.infuse((10, 0, 0), voxels := again.extract((0, 0, 0), (4, 4, 4)))
        red, green, blue = again.colors(voxels)[0, 0, 0].tolist()
        assert again.surface(11, 1) == 4 and min(red, blue) > 2 * green
        assert again.extract((0, 0, 0), (1, 1, 1), level=2)["material"].item() == 99
        again.export(home / "ruby.glb", (0, 0, 0), (4, 4, 4))  # which refuses if nothing is drawn
