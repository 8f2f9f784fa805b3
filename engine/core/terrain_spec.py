"""Which terrain a world has."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TerrainSpec:
    """All that it takes to make a world's pristine chunks."""

    seed: int
    generator: str
    generator_version: int
