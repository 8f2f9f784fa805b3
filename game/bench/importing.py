"""Importing a MagicaVoxel scene, and how that grows with its size."""

import time
import tracemalloc
from pathlib import Path

import numpy as np

from engine import Box, World
from engine.core.voxel import VOXEL
from game.bench.figures import Figure
from game.bench.options import Options
from game.bench.route import SEED

_HOUSE = (100, 60, 100)  # half of it is filled, so two are 600,000 voxels


def _make_scene(scratch: Path, houses: int) -> Path:
    """Rows of blocks riddled with holes, in 200 colors that change from voxel to voxel."""
    path, random = scratch / f"{houses}.vox", np.random.default_rng(houses)
    with World.create(scratch / f"source {houses}", terrain="empty") as world:
        for n in range(200):
            world.fill(Box((n, -1, 0), (n + 1, 0, 1)), f"#{n:02x}80{255 - n:02x}")
        colors = world.extract((0, -1, 0), (200, 0, 1)).ravel()
        for n in range(houses):
            voxels = random.choice(colors, _HOUSE)
            voxels.ravel()[random.permutation(voxels.size)[::2]] = np.zeros((), VOXEL)
            world.infuse((n % 5 * 120, 0, n // 5 * 120), voxels)
        world.export(path, (0, 0, 0), (600, _HOUSE[1], 480))
    return path


def _import(scratch: Path, name: str, scene: Path) -> float:
    with World.create(scratch / name, seed=SEED) as world:
        y, began = world.surface(0, 0), time.perf_counter()
        world.import_vox(scene, (0, y, 0))
        world.flush()
        return time.perf_counter() - began


def _peak_bytes(scratch: Path, name: str, scene: Path) -> int:
    tracemalloc.start()
    _import(scratch, name, scene)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def measure(options: Options) -> list[Figure]:
    scratch, tries = options.scratch, options.count(3)
    scenes = _make_scene(scratch, 2), _make_scene(scratch, max(3, options.count(20)))
    small, large = (
        min(_import(scratch, f"timed {s.stem} {n}", s) for n in range(tries)) for s in scenes
    )
    less, more = (_peak_bytes(scratch, f"weighed {scene.stem}", scene) for scene in scenes)
    return [
        Figure("Importing 600,000 voxels", small, "s", at_most=2),
        Figure("Time to import ten times the voxels", large / small, "x", at_most=12),
        Figure("Memory to import ten times the voxels", more / less, "x", at_most=12),
    ]
