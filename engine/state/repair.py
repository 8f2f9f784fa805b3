"""Rebuilds a damaged world, coarse levels and all, from what can still be read."""

import itertools
import shutil
import tempfile
import time
from contextlib import closing
from pathlib import Path

from engine.core.coords import Key
from engine.core.errors import WorldError
from engine.core.progress import Progress, no_progress
from engine.state.world_state import WorldState
from engine.storage.check import Findings, Report, survey
from engine.storage.chunk import Chunk
from engine.storage.database import FILE_NAME, Rows
from engine.storage.folder import create_folder, lock_folder
from engine.storage.salvage import Salvage
from engine.terrain.registry import make_generator

_BATCH = 2000  # chunks rebuilt in one transaction


def repair(folder: Path, progress: Progress = no_progress) -> Report:
    """Keep the files as they are in a subfolder, then replace the database with a rebuilt one."""
    with closing(Salvage(folder)) as salvage:  # what is not a world is refused before it is locked
        make_generator(terrain := salvage.terrain())
    lock = lock_folder(folder)
    try:
        prefix = time.strftime("before-repair-%Y-%m-%d-")
        kept_in = Path(tempfile.mkdtemp(prefix=prefix, dir=folder))
        for file in folder.glob(f"{FILE_NAME}*"):
            shutil.copy2(file, kept_in)
        with tempfile.TemporaryDirectory(prefix=".repairing-", dir=folder) as scratch:
            create_folder(Path(scratch), terrain)
            with closing(Salvage(folder)) as salvage, closing(WorldState(Path(scratch))) as state:
                found = _rebuild(salvage, state, progress)
            for suffix in ("-wal", "-shm"):
                (folder / (FILE_NAME + suffix)).unlink(missing_ok=True)
            Path(scratch, FILE_NAME).replace(folder / FILE_NAME)
    except OSError as error:
        raise WorldError(f"cannot repair {folder}: {error.strerror}") from None
    finally:
        lock.release()
    return Report(found.chunks, found.problems, found.foreign_blocks, kept_in)


def _rebuild(salvage: Salvage, state: WorldState, progress: Progress) -> Findings:
    batch: dict[Key, Chunk] = {}

    def write_batch() -> None:
        state.restore(batch)
        state.flush()
        batch.clear()

    def keep(key: Key, chunk: Chunk) -> None:
        batch[key] = chunk
        if len(batch) >= _BATCH:
            write_batch()

    found = survey(salvage, keep, progress)
    write_batch()
    state.store.put(_unbroken_history(found))
    state.flush()
    return found


def _unbroken_history(found: Findings) -> Rows:
    """The steps that can be reached from the present without crossing a lost one."""
    cursor, rows = found.meta.get("history_cursor", 0), Rows(meta=found.meta)
    for steps in (itertools.count(cursor), itertools.count(cursor - 1, -1)):
        for step in itertools.takewhile(found.history.__contains__, steps):
            rows.history[step] = found.history[step]
    return rows
