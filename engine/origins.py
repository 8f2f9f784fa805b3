"""From a seed and a terrain's name to an Origin, and from an Origin to its generator."""

import secrets

from engine.errors import WorldError
from engine.storage.folder import Origin
from engine.terrain import GENERATORS
from engine.terrain.generator import Generator

SEEDS = range(-(2**63), 2**63)


def new_origin(seed: int | None, terrain: str) -> Origin:
    """Without a seed it gets a random one."""
    seed = secrets.randbelow(10**9) if seed is None else seed
    if seed not in SEEDS:
        raise ValueError(f"the seed must fit in 64 signed bits, and {seed} does not")
    if terrain not in GENERATORS:
        raise ValueError(f"unknown terrain {terrain!r}: choose from {', '.join(GENERATORS)}")
    return Origin(seed, terrain, GENERATORS[terrain].version)


def make_generator(origin: Origin) -> Generator:
    kind = GENERATORS.get(origin.generator)
    if kind is None or kind.version != origin.generator_version:
        raise WorldError(
            f"this world's terrain is '{origin.generator[:40]}' version {origin.generator_version},"
            " which this Smidgen does not know; a newer one may"
        )
    return kind(origin.seed)
