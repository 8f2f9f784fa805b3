"""Every generator. A new one is listed here, and nowhere else."""

import secrets

from engine.core.errors import Refusal, WorldError
from engine.core.terrain_spec import TerrainSpec
from engine.terrain.empty import Empty
from engine.terrain.flat import Flat
from engine.terrain.generator import Generator
from engine.terrain.hills_v1.hills import Hills
from engine.terrain.valleys_v1 import nursery
from engine.terrain.valleys_v1.valleys import Valleys

# An old version stays for ever, because worlds that name it regenerate their terrain with it.
VERSIONS: dict[tuple[str, int], type[Generator]] = {
    (kind.name, kind.version): kind for kind in (Hills, Valleys, Flat, Empty)
}
# The newest version of each, which new worlds get.
GENERATORS = {
    name: VERSIONS[max(key for key in VERSIONS if key[0] == name)] for name, _ in VERSIONS
}
# What players plant, in any world.
TREES, BUSHES, BOULDERS = nursery.TREES, nursery.BUSHES, nursery.BOULDERS
Species = nursery.Species
Seedling = nursery.Seedling
SEEDS = range(-(2**63), 2**63)


def new_terrain(seed: int | None, terrain: str) -> TerrainSpec:
    """Without a seed it gets a random one."""
    seed = secrets.randbelow(10**9) if seed is None else seed
    if seed not in SEEDS:
        raise Refusal(f"the seed must fit in 64 signed bits, and {seed} does not")
    if terrain not in GENERATORS:
        raise Refusal(f"unknown terrain {terrain!r}: choose from {', '.join(GENERATORS)}")
    return TerrainSpec(seed, terrain, GENERATORS[terrain].version)


def make_generator(spec: TerrainSpec) -> Generator:
    kind = VERSIONS.get((spec.generator, spec.generator_version))
    if kind is None:
        raise WorldError(
            f"this world's terrain is '{spec.generator[:40]}' version {spec.generator_version},"
            " which this Smidgen does not know; a newer one may"
        )
    return kind(spec.seed)
