"""Rebuilds a damaged world, coarse levels and all, from what can still be read."""

import itertools
import secrets
import shutil
import time
from contextlib import closing
from pathlib import Path

from engine.core.coords import Key
from engine.core.errors import WorldError
from engine.core.files import move, work_folder
from engine.core.progress import Progress, no_progress
from engine.state.world_state import WorldState
from engine.storage.check import Findings, Report, scan
from engine.storage.chunk import Chunk
from engine.storage.database import FILE_NAME, Rows
from engine.storage.folder import create_folder, lock_folder, replace_database
from engine.storage.salvage import Salvage
from engine.terrain.registry import make_generator

_BATCH = 2000  # chunks rebuilt in one transaction


def repair(folder: Path, progress: Progress = no_progress) -> Report:
    """Replace the database with a rebuilt one, and keep the files as they were in a subfolder."""
    with closing(Salvage(folder)) as salvage:  # what is not a world is refused before it is locked
        make_generator(terrain := salvage.terrain())
    lock = lock_folder(folder)
    try:
        with work_folder(folder) as work:
            create_folder(rebuilt := work / "rebuilt", terrain)
            with closing(Salvage(folder)) as salvage, closing(WorldState(rebuilt)) as state:
                found = _rebuild(salvage, state, progress)
            kept_in = _keep_a_copy(folder, work)
            replace_database(folder, rebuilt / FILE_NAME)
    except OSError as error:
        raise WorldError(f"cannot repair {folder}: {error.strerror}") from None
    finally:
        lock.release()
    return Report(found.chunks, found.problems, found.foreign_blocks, kept_in)


def _keep_a_copy(folder: Path, work: Path) -> Path:
    (copy := work / "copy").mkdir()
    for file in folder.glob(f"{FILE_NAME}*"):
        shutil.copy2(file, copy)
    name = time.strftime("before-repair-%Y-%m-%d-") + secrets.token_hex(4)
    return move(copy, folder / name)


def _rebuild(salvage: Salvage, state: WorldState, progress: Progress) -> Findings:
    batch: dict[Key, Chunk] = {}

    def write_batch() -> None:
        state.put_salvaged(batch)
        state.flush()
        batch.clear()

    def keep(key: Key, chunk: Chunk) -> None:
        batch[key] = chunk
        if len(batch) >= _BATCH:
            write_batch()

    found = scan(salvage, keep, progress)
    write_batch()
    state.store.put(_unbroken_history(found))
    state.flush()
    state.database.fold_log()
    return found


def _unbroken_history(found: Findings) -> Rows:
    """The steps that can be reached from the present without crossing a lost one."""
    cursor, rows = found.meta.get("history_cursor", 0), Rows(meta=found.meta, motion=found.motion)
    for steps in (itertools.count(cursor), itertools.count(cursor - 1, -1)):
        for step in itertools.takewhile(found.history.__contains__, steps):
            rows.history[step] = found.history[step]
    return rows
