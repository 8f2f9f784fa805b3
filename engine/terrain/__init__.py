"""Generators: pure functions from a seed, a level and a position to cells."""

from engine.terrain.generator import Empty, Flat, Generator
from engine.terrain.hills import Hills

GENERATORS: dict[str, type[Generator]] = {kind.name: kind for kind in (Hills, Flat, Empty)}
