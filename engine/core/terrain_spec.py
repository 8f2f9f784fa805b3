"""Which terrain a world has."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.core.errors import WorldError


@dataclass(frozen=True)
class TerrainSpec:
    """All that it takes to make a world's pristine chunks."""

    seed: int
    generator: str
    generator_version: int

    @classmethod
    def from_row(cls, row: Any, folder: Path) -> "TerrainSpec":
        if row is None or [type(value) for value in row] != [int, str, int]:
            raise WorldError(f"{folder} is damaged beyond repair: its seed is missing")
        return cls(*row)
