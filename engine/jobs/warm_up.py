"""Calls the kernels that a worker needs, to load or to compile them."""

import numpy as np

from engine.content.table import block_table
from engine.core.coords import CHUNK, PADDED, int3
from engine.core.terrain_spec import TerrainSpec
from engine.core.voxel import AIR, uniform
from engine.lighting import lamps, shadows, sky
from engine.meshing.blocky.meshers import GreedyMesher
from engine.meshing.mesher import ChunkCells
from engine.state.overlay import apply_summary
from engine.terrain.registry import make_generator, new_terrain


def _flat_chunk() -> ChunkCells:
    flat, key = make_generator(new_terrain(0, "flat")), (0, 0, -1, 0)
    return ChunkCells(key, flat.cells(key), flat.relief(0, 0, 0))


def load_meshing_kernels() -> None:
    mesher = GreedyMesher(block_table())
    mesher.mesh([_flat_chunk()])
    mesher.mesh([])  # numba gives empty arrays a type of their own
    sky.load_kernels()
    apply_summary(np.zeros((2, 1), np.uint32), np.zeros(1, np.uint16))


def load_feature_kernels(terrain: str, version: int) -> None:
    """Those of a terrain that share no code with its ground, and so can be compiled beside it."""
    generator = make_generator(TerrainSpec(0, terrain, version))
    generator.load_feature_kernels()
    if generator.has_rivers:
        chunk = _flat_chunk()._replace(water=np.ones((3, PADDED, PADDED)))
        GreedyMesher(block_table()).mesh([chunk])


def load_ground_kernels(terrain: str, version: int) -> None:
    generator = make_generator(TerrainSpec(0, terrain, version))
    x, _, z = int3(n // CHUNK for n in generator.spawn()[0])
    generator.bounds(0, 0)
    generator.cells((0, x, -10_000, z))


def load_lamp_kernels() -> None:
    lamps.lamps_in((0, 0, 0), (1, 1, 1), lambda _: None)
    shadows.edited_bits(uniform(AIR))
    blockers = shadows.gather(((0, 0, 0), (1, 1, 1)), {}, lambda _: None)
    shadows.cast(blockers, (9.0, 9.0, 9.0), np.zeros((1, 3)), 1, 2)
