"""Verifies every record of a world, in any format."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from engine.content.palette import Palette
from engine.content.table import block_table
from engine.core.coords import CHUNK, TOP_LEVEL, Key, in_world
from engine.core.errors import DamagedRecord
from engine.core.progress import Progress, no_progress
from engine.core.voxel import materials
from engine.storage import records, schema
from engine.storage.chunk import Chunk
from engine.storage.codec import damaged_chunk
from engine.storage.salvage import Salvage
from engine.terrain.registry import make_generator


@dataclass
class Report:
    chunks: int = 0  # edited chunks that are sound
    problems: list[str] = field(default_factory=list)
    foreign_blocks: list[str] = field(default_factory=list)  # in the world, but not in our table
    kept_in: Path | None = None  # after a repair: the files as they were


@dataclass
class Findings(Report):
    """With the sound rows that a repair needs, in today's format."""

    history: dict[int, bytes] = field(default_factory=dict)
    meta: dict[str, Any] = field(default_factory=dict)
    motion: records.Motion = field(default_factory=dict)


def check(folder: Path, progress: Progress = no_progress) -> Report:
    """Changes nothing, and works while the world is being played."""
    with closing(Salvage(folder)) as salvage:
        make_generator(salvage.terrain())
        return scan(salvage, lambda key, chunk: None, progress)


def scan(salvage: Salvage, keep: Callable[[Key, Chunk], None], progress: Progress) -> Findings:
    """`keep` is given each sound chunk of level 0."""
    found = Findings(problems=salvage.structural_faults())
    _scan_meta(salvage, found)
    _scan_chunks(salvage, found, keep, progress)
    for step, record in salvage.rows("history", "step, record"):
        try:
            record = schema.current_step(salvage.format_version, step, record)
            for key, chunk in records.unpack_step(step, record).chunks.items():
                if not chunk.pristine:
                    chunk.words(key)
            found.history[step] = record
        except DamagedRecord:
            found.problems.append(f"step {step} of the undo history is damaged")
    if salvage.format_version > 1:
        for row in salvage.rows("commits", "revision, record"):
            with _noting_damage(found):
                records.unpack_commit(*row)
        for name, record in salvage.rows("motion", "name, record"):
            with _noting_damage(found):
                found.motion[name] = records.unpack_motion(name, record)
    salvage.check_undisturbed()
    found.problems += [f"some of the {name} table cannot be read" for name in sorted(salvage.gaps)]
    return found


@contextmanager
def _noting_damage(found: Findings) -> Iterator[None]:
    try:
        yield
    except DamagedRecord as error:
        found.problems.append(str(error))


def _scan_meta(salvage: Salvage, found: Findings) -> None:
    for name, record in salvage.rows("meta", "name, value"):
        try:
            value = records.unpack_value(
                name, schema.current_value(salvage.format_version, name, record)
            )
            if name == "palette":
                Palette(value)  # which refuses a damaged one
            elif name == "history_cursor":
                records.checked_cursor(value)
            found.meta[str(name)] = value
        except DamagedRecord:
            found.problems.append(f"the saved {str(name)[:30]} is damaged")


def _scan_chunks(
    salvage: Salvage, found: Findings, keep: Callable[[Key, Chunk], None], progress: Progress
) -> None:
    seen, listed = set(), salvage.chunk_keys()
    present = np.zeros(256, bool)
    for level, x, y, z, record in salvage.rows("chunks", "level, x, y, z, record"):
        seen.add(key := (level, x, y, z))
        progress(len(seen) / max(len(listed), len(seen)))
        try:
            _check_position(key)
            words = (chunk := records.unpack_chunk(key, record)).words(key)
        except DamagedRecord as error:
            found.problems.append(str(error))
            continue
        if level == 0:
            found.chunks += 1
            keep(key, chunk)
            present[materials(words[0, 0, :1] if chunk.is_uniform else words)] = True
    found.problems += [str(damaged_chunk(key, "it is missing")) for key in sorted(listed - seen)]
    unnamed = {n: f"number {n}" for n in np.flatnonzero(~block_table().known).tolist()}
    foreign = unnamed | block_table().foreign(found.meta.get("blocks"))
    found.foreign_blocks = [name for material, name in foreign.items() if present[material]]


def _check_position(key: Any) -> None:
    if any(type(n) is not int for n in key) or not 0 <= key[0] <= TOP_LEVEL:
        raise DamagedRecord("a chunk record has no valid position")
    if not in_world((min(abs(n), abs(n + 1)) * CHUNK) << key[0] for n in key[1:]):
        raise DamagedRecord("a chunk record lies outside the world")
