"""Verifies every record of a world, and rebuilds a damaged world from what can still be read."""

import itertools
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.content.palette import Palette
from engine.core.coords import CHUNK, TOP_LEVEL, Key, in_world
from engine.core.errors import DamagedRecord, WorldError
from engine.state.draft import Progress, restoring_draft
from engine.state.history import unpack_step
from engine.state.world_state import WorldState
from engine.storage.codec import damaged_chunk, decode_chunk, unpack_record
from engine.storage.database import FILE_NAME, Rows, unpack_value
from engine.storage.folder import create_folder, lock_folder
from engine.storage.salvage import Salvage
from engine.terrain.registry import make_generator

_BATCH = 2000  # chunks rebuilt in one transaction


@dataclass
class Report:
    chunks: int = 0  # edited chunks that are sound
    problems: list[str] = field(default_factory=list)
    kept_in: Path | None = None  # after a repair: the files as they were


@dataclass
class _Findings(Report):
    history: dict[int, bytes] = field(default_factory=dict)
    meta: dict[str, Any] = field(default_factory=dict)


def _sound_chunk(key: Any, record: Any) -> bytes:
    if any(type(n) is not int for n in key) or not 0 <= key[0] <= TOP_LEVEL:
        raise DamagedRecord("a chunk record has no valid position")
    if not in_world(min(abs(n), abs(n + 1)) * CHUNK << key[0] for n in key[1:]):
        raise DamagedRecord("a chunk record lies outside the world")
    decode_chunk(key, encoded := unpack_record(key, record))
    return encoded


def _survey(salvage: Salvage, keep: Callable[[Key, bytes], None], progress: Progress) -> _Findings:
    found = _Findings(problems=salvage.structural_faults())
    seen = set()
    listed = salvage.chunk_keys()
    for *key, record in salvage.rows("chunks", "level, x, y, z, record"):
        level, x, y, z = key
        seen.add((level, x, y, z))
        progress(len(seen) / max(len(listed), len(seen)))
        try:
            encoded = _sound_chunk((level, x, y, z), record)
        except DamagedRecord as error:
            found.problems.append(str(error))
        else:
            if level == 0:
                found.chunks += 1
                keep((level, x, y, z), encoded)
    found.problems += [str(damaged_chunk(key, "it is missing")) for key in sorted(listed - seen)]
    for step, record in salvage.rows("history", "step, record"):
        try:
            for chunk, before in unpack_step(record).items():
                if before is not None:
                    decode_chunk(chunk, before)
            found.history[step] = record
        except DamagedRecord:
            found.problems.append(f"step {step} of the undo history is damaged")
    for name, value in salvage.rows("meta", "name, value"):
        try:
            unpacked = unpack_value(value)
            Palette(unpacked if name == "palette" else {})
            if name == "history_cursor" and type(unpacked) is not int:
                raise DamagedRecord
            found.meta[str(name)] = unpacked
        except DamagedRecord:
            found.problems.append(f"the saved {str(name)[:30]} is damaged")
    found.problems += [
        f"some of the {table} table cannot be read" for table in sorted(salvage.gaps)
    ]
    return found


def check(folder: Path, progress: Progress = lambda share: None) -> Report:
    """Changes nothing, and works while the world is being played."""
    with closing(Salvage(folder)) as salvage:
        make_generator(salvage.terrain())
        return _survey(salvage, lambda key, encoded: None, progress)


def _unbroken_history(found: _Findings) -> Rows:
    """The steps that can be reached from the present without crossing a lost one."""
    cursor, rows = found.meta.get("history_cursor", 0), Rows(meta=found.meta)
    for steps in (itertools.count(cursor), itertools.count(cursor - 1, -1)):
        for step in itertools.takewhile(found.history.__contains__, steps):
            rows.history[step] = found.history[step]
    return rows


def repair(folder: Path, progress: Progress = lambda share: None) -> Report:
    """Keep the files as they are in a subfolder, then replace the database with a rebuilt one."""
    check_only = Salvage(folder)  # so that what is not a world is refused before it is locked
    with closing(check_only):
        make_generator(terrain := check_only.terrain())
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
    return Report(found.chunks, found.problems, kept_in)


def _rebuild(salvage: Salvage, state: WorldState, progress: Progress) -> _Findings:
    batch: dict[Key, bytes | None] = {}

    def write_batch() -> None:
        state.store.put(Rows(restoring_draft(state.cells, batch).encoded_chunks))
        state.store.flush()
        batch.clear()

    def keep(key: Key, encoded: bytes) -> None:
        batch[key] = encoded
        if len(batch) >= _BATCH:
            write_batch()

    found = _survey(salvage, keep, progress)
    state.store.put(_unbroken_history(found))
    write_batch()
    return found
