"""Generation and meshing, over their baselines."""

import itertools
import json
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numba
import numpy as np

from engine.content.table import block_table
from engine.core.coords import CHUNK, Key
from engine.core.voxel import Array, materials
from engine.meshing.blocky.meshers import BlockyMesher
from engine.meshing.mesher import ChunkCells, Mesher
from engine.meshing.registry import TerrainMeshers, make_mesher
from engine.terrain.generator import Generator
from engine.terrain.hills_v1.hills import Hills
from engine.terrain.noise import permutation, simplex
from engine.terrain.valleys_v1.valleys import Valleys
from game.bench.checkout import COMMAND_LINE, THIS_CHECKOUT, Checkout
from game.bench.figures import Figure, compared
from game.bench.options import Options
from game.bench.route import SEED
from game.bench.turns import medians_by_turns

_LEVELS, _COLUMNS, _REPEATS = 11, range(-4, 4), 5
_MESHING, _MAKING = "Greedy meshing of a chunk", "Generating and meshing a surface chunk"
_MAKING_VALLEYS = "Generating and meshing a surface chunk of valleys"
# For each figure: the one of the other checkout that it is held against, and the target.
_AGAINST = {_MESHING: (_MESHING, 0.65), _MAKING: (_MAKING, 0.75), _MAKING_VALLEYS: (_MAKING, 1.5)}


@numba.njit
def _noise_baseline(perm: Array) -> float:
    total = 0.0
    for n in range(15_000):
        total += simplex(n % 122 * 0.037, n // 122 * 0.037, perm)
    return total


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _candidates(kind: type[Generator] = Hills) -> list[Key]:
    """The chunks that the game makes for 8 × 8 columns of each level around the spawn."""
    generator = kind(SEED)
    keys: list[Key] = []
    (x, _, z), _ = generator.spawn()
    for level, east, north in itertools.product(range(_LEVELS), _COLUMNS, _COLUMNS):
        i, k = (x >> level) // CHUNK + east, (z >> level) // CHUNK + north
        top = generator.ceiling(level, i, k)
        keys += filter(generator.has_surface, ((level, i, y, k) for y in range(top - 80, top)))
    return keys


def _generate_and_mesh(keys: list[Key], kind: type[Generator] = Hills) -> list[Array]:
    """Returns the cells of the chunks that turned out to have a surface."""
    generator, mesher, surfaces = kind(SEED), make_mesher(block_table()), []
    for key in keys:
        cells, column = generator.cells(key), (key[0], key[1], key[3])
        chunk = ChunkCells(key, cells, generator.relief(*column), water=generator.water(*column))
        if mesher.mesh([chunk]).quads:
            surfaces.append(cells)
    return surfaces


def _making_s(kind: type[Generator], repeats: int) -> float:
    """Of one chunk with a surface. Those that turn out empty are paid for by those that do not."""
    keys = _candidates(kind)
    count = len(_generate_and_mesh(keys, kind))
    return min(_seconds(lambda: _generate_and_mesh(keys, kind)) for _ in range(repeats)) / count


def dump_chunks(path: Path) -> int:
    chunks = _generate_and_mesh(_candidates())
    path.write_bytes(b"".join(materials(cells).tobytes() for cells in chunks))
    return len(chunks)


def _meshing_s(method: str, chunks: list[Array]) -> float:
    mesher, total = make_mesher(block_table(), method), 0.0
    assert isinstance(mesher, BlockyMesher)
    for cells in chunks:
        mesher.load(cells)
        total += _seconds(lambda: mesher.cube_quads(occlusion=False))
    return total / len(chunks)


def _whole_meshing_s(mesher: Mesher, chunks: list[ChunkCells]) -> float:
    """From cells to vertices, with skirts. The smooth mesher has no smaller step to compare."""
    counts = np.zeros((len(chunks), *mesher.layout.counts_shape[1:]), np.int32)
    pairs = list(zip(chunks, counts, strict=True))
    return _seconds(lambda: [mesher.mesh_chunk(chunk, True, out) for chunk, out in pairs])


def _smooth_over_greedy(keys: list[Key], repeats: int) -> float:
    hills, meshers = Hills(SEED), TerrainMeshers(block_table(), "greedy")
    every = (
        ChunkCells(key, hills.cells(key), hills.relief(key[0], key[1], key[3])) for key in keys
    )
    chunks = [chunk for chunk in every if meshers.smooth.mesh([chunk]).quads]
    turns = [
        [_whole_meshing_s(mesher, chunks) for mesher in (meshers.smooth, meshers.cubes)]
        for _ in range(repeats)
    ]
    smooth, greedy = np.min(turns, axis=0)
    return float(smooth / greedy)


def _figures(options: Options) -> list[Figure]:
    keys, perm, repeats = _candidates(), permutation(SEED), options.count(_REPEATS)
    chunks = _generate_and_mesh(keys)
    greedy, culled = (
        min(_meshing_s(method, chunks) for _ in range(repeats)) for method in ("greedy", "culled")
    )
    smooth = _smooth_over_greedy(keys, repeats)
    making = _making_s(Hills, repeats)
    noise = min(_seconds(lambda: _noise_baseline(perm)) for _ in range(50))
    return [
        Figure(_MESHING, greedy * 1e6, "us"),
        Figure("Greedy meshing over culled", greedy / culled, "x", at_most=0.5),
        Figure("Smooth meshing of a chunk, over greedy", smooth, "x", at_most=4),
        Figure(_MAKING, making * 1e6, "us"),
        Figure(_MAKING_VALLEYS, _making_s(Valleys, repeats) * 1e6, "us"),
        Figure("Generating and meshing over 15,000 noise samples", making / noise, "x", at_most=2),
    ]


def _as_reported_by(checkout: Checkout) -> dict[str, float]:
    """Kernels have no public API, so each checkout's own benchmark measures them."""
    report = json.loads(checkout.output(COMMAND_LINE, "bench", "--only", "kernels", "--json"))
    return {row["name"]: row["value"] for row in report["figures"]}


def measure(options: Options) -> list[Figure]:
    alone = _figures(options)
    if not options.against:
        return alone
    checkouts = [THIS_CHECKOUT, options.against]
    ours, theirs = medians_by_turns(_as_reported_by, checkouts, options.count(3))
    figures = []
    for row in alone:
        figures.append(figure := replace(row, value=ours[row.name]))
        if row.name in _AGAINST:
            their_name, at_most = _AGAINST[row.name]
            figures += compared(figure, theirs.get(their_name), at_most=at_most)
    return figures
