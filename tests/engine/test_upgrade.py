"""The coarse levels of a format 1 world: read as they are, and rebuilt by its upgrade."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import numpy as np
import pytest

from engine import World, WorldError
from engine.content.table import block_table
from engine.core.coords import tile_of
from engine.jobs.executor import JobExecutor, WorkerConfig
from engine.jobs.messages import TileJob
from engine.state.repair import repair
from engine.state.world_state import WorldState
from engine.storage.check import check
from engine.storage.folder import describe
from tests.support.disk import full_disk
from tests.support.release_1 import BUILDS, builds_state, copy_of
from tests.support.window import ROOT


@pytest.fixture
def old(home):
    return copy_of("world-1-builds", home / "old")


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "world.db")) as connection, connection:
        return connection.execute(statement).fetchall()


def chunks(folder, where="1"):
    return sql(folder, f"SELECT * FROM chunks WHERE {where} ORDER BY level, x, y, z")


def test_a_reader_sees_the_coarse_levels_of_release_1_and_leaves_them(old):
    saved = (old / "world.db").read_bytes()
    with World(WorldState(old, read_only=True)) as world:
        assert builds_state(world) == BUILDS["states"][BUILDS["now"]]
    assert (old / "world.db").read_bytes() == saved


@pytest.mark.parametrize("name", ["world-1", "world-1-builds"])
def test_the_upgrade_makes_the_coarse_levels_that_editing_would(home, name):
    upgraded, repaired, shares = copy_of(name, home / "a"), copy_of(name, home / "b"), []
    voxels, coarse = chunks(upgraded, "level = 0"), chunks(upgraded, "level > 0")
    WorldState(upgraded, upgrading=shares.append).close()
    repair(repaired)
    assert chunks(upgraded, "level > 0") == chunks(repaired, "level > 0") != coarse
    assert chunks(upgraded, "level = 0") == voxels
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1) and len(set(shares)) > 10
    WorldState(upgraded, upgrading=pytest.fail).close()


def test_the_upgrade_changes_a_cells_main_look_only_from_see_through_to_opaque(old):
    def cells(world):
        lo, hi = np.array(BUILDS["lo"]), np.array(BUILDS["hi"])
        boxes = [world.extract(lo >> level, (hi >> level) + 1, level) for level in range(1, 7)]
        return np.concatenate([box.view("<u4").ravel() for box in boxes])

    def kinds(looks):
        return {block_table().by_material[look & 0xFF].draw_pass for look in looks.tolist()}

    with World(WorldState(old, read_only=True)) as world:
        before = cells(world)
    with World.open(old) as world:
        after = cells(world)
    changed = before != after
    assert (kinds(before[changed]), kinds(after[changed])) == ({"translucent"}, {"opaque"})


def test_no_mesh_that_a_visitor_cached_before_the_upgrade_is_used_after_it(old):
    def meshed():
        with closing(WorldState(old, read_only=True)) as state:
            config = WorkerConfig(old, state.terrain, writes_cache=True)
        with closing(JobExecutor(config)) as worker:
            results = [worker.run(TileJob(tile)) for tile in tiles]
        assert not any(result.problems for result in results)
        cached = sum(result.counters.get("meshes from cache", 0) for result in results)
        return cached, [result.mesh.vertices for result in results]

    tiles = {tile_of(key) for key in sql(old, "SELECT level, x, y, z FROM chunks WHERE level = 3")}
    _, before = meshed()
    assert meshed() == (len(tiles), before)
    World.open(old).close()
    _, after = meshed()
    (old / "meshes.cache").unlink()
    assert meshed() == (0, after) and after != before


KILLED_HALFWAY = """
import os, signal, sys
from pathlib import Path
from engine.state.world_state import WorldState

kill = lambda share: share > 0.5 and os.kill(os.getpid(), signal.SIGKILL)
WorldState(Path(sys.argv[1]), upgrading=kill)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGKILL")
def test_a_kill_in_the_middle_of_the_rebuild_leaves_format_1_whole(old):
    before = chunks(old)
    ended = subprocess.run([sys.executable, "-c", KILLED_HALFWAY, old], cwd=ROOT)
    assert ended.returncode == -signal.SIGKILL
    assert describe(old)["format_version"] == 1 and chunks(old) == before


def test_a_disk_that_fills_in_the_middle_of_the_rebuild_leaves_format_1_whole(old):
    before, filled = chunks(old), []
    with ExitStack() as disk, pytest.raises(WorldError, match="leaving it as it was"):

        def fill_the_disk(share):
            if share > 0.5 and not filled:
                filled.append(disk.enter_context(full_disk(os.getpid())))

        WorldState(old, upgrading=fill_the_disk)
    assert describe(old)["format_version"] == 1 and chunks(old) == before


def test_the_upgrade_mends_damaged_summaries_and_passes_over_damaged_voxels(old):
    first, last = (f"(SELECT {end}(rowid) FROM chunks WHERE level = 0)" for end in ("min", "max"))
    sql(old, f"UPDATE chunks SET record = x'c0ffee' WHERE level = 2 OR rowid = {first}")
    sql(old, f"UPDATE chunks SET x = 'east' WHERE rowid = {last}")
    World.open(old).close()
    problems = check(old).problems
    assert len(problems) == 2 and not any("level-" in problem for problem in problems)
