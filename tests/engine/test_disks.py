"""Worlds on disks that are full or read-only, in folders that vanish, and beside other readers."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from engine import Box, World, WorldError
from engine.core.files import delete_folder, work_folder, write_whole
from engine.state.repair import repair
from engine.storage import connection
from engine.storage.backup import copy_world
from engine.storage.check import check
from engine.storage.database import Rows
from engine.storage.folder import describe, open_database
from tests.support.disk import small_disk
from tests.support.window import ROOT

WALL, TOWER = Box((0, 0, 0), (40, 9, 2)), Box((100, 0, 0), (102, 70, 2))
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps open files in place")
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="only Windows has such rules")


def holds(world, box):
    return bool(world.extract(box.lo, box.hi)["material"].all())


def build(folder):
    with World.create(folder, seed=1, terrain="flat") as world:
        world.fill(WALL, "brick")
    return folder


def build_as_if_killed(folder, scratch):
    """Its only edit is in the log."""
    with World.create(scratch, seed=1, terrain="flat") as world:
        world.fill(WALL, "brick")
        world.flush()
        shutil.copytree(scratch, folder, ignore=shutil.ignore_patterns("*-shm", "*.lock"))
    return folder


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.stat().st_size}


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk") as made:
        yield made


@pytest.mark.parametrize("killed", [False, True], ids=["closed", "killed"])
@pytest.mark.parametrize("fault", ["fill", "protect"])
def test_whatever_only_reads_works_on_a_full_or_read_only_disk(disk, tmp_path, fault, killed):
    folder = disk.path / "w"
    build_as_if_killed(folder, tmp_path / "live") if killed else build(folder)
    before = contents(folder)
    getattr(disk, fault)()
    report = check(folder)
    assert (report.chunks, report.problems, describe(folder)["edited_chunks"]) == (2, [], 2)
    copy_world(folder, tmp_path / "copy")
    with World.open(tmp_path / "copy") as copy:
        assert holds(copy, WALL) and copy.undo()
    for write in (World.open, repair, lambda _: copy_world(folder, disk.path / "beside")):
        with pytest.raises(WorldError, match=r"is full|No space|[Rr]ead-only") as refusal:
            write(folder)
        assert "damaged" not in str(refusal.value)
    assert {name: contents(folder)[name] for name in before} == before


def test_the_commands_that_only_read_work_on_a_read_only_disk(disk, smidgen, opengl, tmp_path):
    folder = build(disk.path / "w")
    disk.protect()
    assert json.loads(smidgen("info", folder, "--json").stdout)["edited_chunks"] == 2
    for arguments in (
        ("export", folder, tmp_path / "a.vox", "--from", "0,0,0", "--to", "1,1,1"),
        ("render", folder, tmp_path / "a.png", "--quality", "low", "--size", "64x64"),
    ):
        result = smidgen(*arguments)
        assert result.returncode == 0 and "Warning" not in result.stderr, result.stderr


def test_a_backup_to_a_full_disk_blames_that_disk(disk, home):
    disk.fill()
    with pytest.raises(WorldError, match=r"cannot copy the world to .*beside: the disk is full"):
        copy_world(build(home / "w"), disk.path / "beside")


def test_a_reader_without_locks_notices_a_writer(disk):
    folder = build(disk.path / "w")
    disk.fill()
    with closing(open_database(folder, read_only=True)) as reader:
        disk.make_room()
        with World.open(folder) as world:
            world.fill(TOWER, "brick")
        with pytest.raises(WorldError, match="changed while it was being read"):
            reader.count_edited_chunks()


def test_edits_wait_out_a_really_full_disk(disk):
    with World.open(folder := build(disk.path / "w")) as world:
        disk.fill()
        world.fill(TOWER, "brick")
        with pytest.raises(WorldError, match="the disk is full"):
            world.close()
        disk.make_room()
    with World.open(folder) as world:
        assert holds(world, WALL) and holds(world, TOWER)


def test_a_read_error_is_not_called_damage_and_nothing_is_repaired_away(home, monkeypatch):
    before, execute = contents(folder := build(home / "w")), connection.Connection.execute

    def fail(self, statement, *values):
        if "FROM chunks NOT INDEXED" in statement:
            (error := sqlite3.OperationalError("disk I/O error")).sqlite_errorcode = 266
            raise error
        return execute(self, statement, *values)

    monkeypatch.setattr(connection.Connection, "execute", fail)
    for command in (check, repair):
        with pytest.raises(WorldError, match=r"cannot read .*disk I/O error"):
            command(folder)
    assert contents(folder) == before


@posix_only
@pytest.mark.parametrize("replaced", [False, True], ids=["deleted", "replaced"])
def test_the_edits_of_a_world_whose_folder_is_gone_can_be_saved_elsewhere(world, home, replaced):
    world.fill(WALL, "brick")
    world.flush()
    shutil.rmtree(home / "w")
    if replaced:
        World.create(home / "w", terrain="empty").close()
    world.fill(TOWER, "#123456")
    for save in (world.flush, world.close):
        with pytest.raises(WorldError, match="has been moved or deleted"):
            save()
    world.save_copy(home / "rescued")
    world.close()
    with World.open(home / "rescued") as rescued:
        assert (
            rescued.colors(rescued.extract(TOWER.lo, TOWER.hi))[0, 0, 0].tobytes().hex() == "123456"
        )
        assert holds(rescued, WALL) and rescued.undo() and rescued.undo()
    assert not replaced or describe(home / "w")["edited_chunks"] == 0


@posix_only
def test_flushing_tells_of_a_deleted_folder_even_with_nothing_left_to_save(world, home):
    world.fill(WALL, "brick")
    world.flush()
    shutil.rmtree(home / "w")
    with pytest.raises(WorldError, match="has been moved or deleted"):
        world.flush()
    world.save_copy(home / "w")
    world.close()
    assert check(home / "w").chunks == 2


@posix_only
def test_saving_resumes_when_a_moved_folder_is_put_back(world, home):
    (home / "w").rename(home / "trash")
    world.save_copy(home / "earlier")
    world.fill(WALL, "brick")
    with pytest.raises(WorldError, match="has been moved or deleted"):
        world.close()
    (home / "trash").rename(home / "w")
    world.close()
    assert describe(home / "w")["edited_chunks"] == 2


KILLED = """
import os, sys
from pathlib import Path
from engine.state import repair
from engine.storage import backup
repair.move = backup.move = lambda *_: os._exit(9)
folder = Path(sys.argv[1])
repair.repair(folder) if sys.argv[2] == "repair" else backup.copy_world(folder, folder.parent / "b")
"""


@pytest.mark.parametrize("command", ["repair", "backup"])
def test_the_next_run_clears_what_a_killed_one_left(home, command):
    folder = build(home / "w")
    assert subprocess.call([sys.executable, "-c", KILLED, folder, command], cwd=ROOT) == 9
    (left,) = home.rglob(".*")
    for name in (".copying-a1b2c3d4", ".repairing-a1b2c3d4", ".my-own"):
        left.with_name(name).mkdir()
    with work_folder(left.parent) as in_use:
        repair(folder) if command == "repair" else copy_world(folder, home / "b")
        assert sorted(path.name for path in home.rglob(".*")) == [".my-own", in_use.name]


def test_a_log_that_grew_behind_a_slow_reader_shrinks_again(home):
    folder, noise = build(home / "w"), random.Random(1)
    with closing(open_database(folder)) as writer:

        def save(size):
            writer.write(Rows(motion={"noise": noise.randbytes(size)}))
            return (folder / "world.db-wal").stat().st_size

        with closing(open_database(folder)) as reader, reader.reading():
            reader.revision()
            assert max(save(1 << 20) for _ in range(9)) > 9 << 20
        save(10)  # which is followed by a checkpoint, so that the next save starts the log afresh
        assert save(10) <= 4 << 20


KILLED_AT_THE_SWAP = """
import os, sys
from pathlib import Path
from engine.state.repair import repair
from engine.storage import folder
move = folder.move
folder.move = lambda old, new: os._exit(9) if old.suffix == ".repaired" else move(old, new)
repair(Path(sys.argv[1]))
"""


def test_a_repair_killed_once_the_old_log_has_gone_is_finished_by_the_next_reader(home, tmp_path):
    folder = build_as_if_killed(home / "w", tmp_path / "live")
    assert subprocess.call([sys.executable, "-c", KILLED_AT_THE_SWAP, folder], cwd=ROOT) == 9
    assert not (folder / "world.db-wal").exists() and check(folder).chunks == 2
    with World.open(folder) as world:
        assert holds(world, WALL) and world.undo()


@pytest.mark.parametrize("name", ["a b#c%41&mode=memory", "Łukasz 世界"])
def test_a_world_opens_whatever_its_path_holds(tmp_path, name):
    assert check(build(tmp_path / name / "w")).chunks == 2


@windows_only
def test_a_world_opens_on_a_path_that_begins_like_a_network_one(tmp_path):
    assert check(build(type(tmp_path)(f"\\\\?\\{tmp_path}\\w"))).chunks == 2


@windows_only
def test_a_brief_reader_is_waited_for_and_a_lasting_one_is_named(tmp_path):
    write_whole(file := tmp_path / "settings.toml", b"old")
    with file.open() as reader:
        with pytest.raises(OSError, match="another program has it open"):
            write_whole(file, b"lost")
        threading.Timer(0.05, reader.close).start()
        write_whole(file, b"new")
    assert contents(tmp_path) == {"settings.toml": b"new"}


@windows_only
def test_a_repair_beside_a_reader_is_held_up_and_loses_nothing(home, tmp_path):
    folder = build_as_if_killed(home / "w", tmp_path / "live")
    with (folder / "world.db").open("rb"), pytest.raises(WorldError, match="another program"):
        repair(folder)
    with World.open(folder) as world:
        assert holds(world, WALL)


@posix_only
def test_deleting_a_link_to_a_world_keeps_the_world(home, tmp_path):
    (link := home / "link").symlink_to(build(home / "w"))
    delete_folder(link)
    assert [path.name for path in home.iterdir()] == ["w"] and check(home / "w").chunks == 2
    delete_folder(home / "w")
    assert not any(home.iterdir())
