"""Importing a textured mesh and a Minecraft house, and how that grows with their size."""

import math
import shutil
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import nbtlib
import numpy as np
import psutil
import trimesh
from PIL import Image

from engine import World
from engine.core.coords import VOXELS_PER_M
from engine.core.voxel import Array
from game.bench.figures import Figure
from game.bench.options import Options
from game.bench.processes import apart
from game.bench.route import SEED

_STOREY = 5  # blocks


def write_statue(path: Path, triangles: int) -> Path:
    """A closed, rippled ball, with a texture of 2,048 pixels a side that is as busy as a photo."""
    count = max(math.isqrt(triangles // 2), 4)
    v, u = np.mgrid[: count + 1, : count + 1] / count
    around, down = math.tau * (u % 1), math.pi * v
    radius = 1 + 0.15 * np.sin(7 * around) * np.sin(9 * down)
    way = np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)
    first = np.arange((count + 1) ** 2).reshape(count + 1, -1)[:-1, :-1].reshape(-1, 1, 1)
    faces = first + np.array([(0, count + 1, 1), (1, count + 1, count + 2)])
    random = np.random.default_rng(SEED)
    patches = Image.fromarray(random.integers(0, 224, (32, 32, 3), np.uint8)).resize((2048, 2048))
    photo = Image.fromarray(
        np.asarray(patches).clip(0, 223) + random.integers(0, 32, (2048, 2048, 3), np.uint8)
    )
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=photo)
    visual = trimesh.visual.TextureVisuals(np.dstack([u, v]).reshape(-1, 2), material)
    vertices = (np.dstack(way) * radius[..., None]).reshape(-1, 3)
    trimesh.Trimesh(vertices, faces.reshape(-1, 3), visual=visual, process=False).export(path)
    return path


def write_house(path: Path, blocks: int) -> Path:
    """Storeys of mixed walls, windows and floors under a roof of stairs, with so many blocks."""
    names = [
        "air",
        "stone_bricks",
        "birch_planks",
        "oak_log[axis=y]",
        "white_terracotta",
        "bookshelf",
    ]
    names += [
        "glass_pane[east=true,west=true]",
        "spruce_stairs[facing=north,half=bottom]",
        "lantern",
    ]
    side = max(round(1.3 * math.cbrt(blocks)), 5)
    y, z, x = np.indices((10 * side, side, side))
    wall = (x % (side - 1) == 0) | (z % (side - 1) == 0)
    cells = np.random.default_rng(SEED).integers(1, 6, y.shape) * wall
    cells[wall & (y % _STOREY == 2) & (x % 3 == 1)] = 6
    cells[(y % _STOREY == 1) & (x % 6 == 3) & (z % 6 == 3)] = 8
    cells[::_STOREY] = 2
    cells.ravel()[np.flatnonzero(cells)[max(blocks - side**2, 0) :]] = 0
    top = int(y[cells > 0].max(initial=0)) + 1
    cells[top] = 7
    return write_schematic(path, cells[: top + 1], names)


def write_schematic(path: Path, cells: Array, names: Sequence[str]) -> Path:
    """`cells` is [y, z, x], and holds indices of up to 128 names."""
    sides = zip(("Height", "Length", "Width"), cells.shape, strict=True)
    palette = {f"minecraft:{name}": nbtlib.Int(n) for n, name in enumerate(names)}
    schematic = {
        "Version": nbtlib.Int(2),
        **{key: nbtlib.Short(side) for key, side in sides},
        "Palette": nbtlib.Compound(palette),
        "BlockData": nbtlib.ByteArray(cells.ravel()),
    }
    nbtlib.File(schematic, gzipped=True).save(path)
    return path


def timed_import(path: Path) -> tuple[float, float]:
    """Seconds until it is flushed, and the process's peak in MB. For a process of its own."""
    process, peak, done = psutil.Process(), [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.01):
            peak[0] = max(peak[0], process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    folder = path.with_suffix(".world")
    with World.create(folder, seed=SEED) as world:
        height = 3 * VOXELS_PER_M if path.suffix == ".glb" else None
        y, began = world.surface(0, 0), time.perf_counter()
        world.import_model(path, (0, y, 0), height=height)
        world.flush()
        seconds = time.perf_counter() - began
    done.set()
    shutil.rmtree(folder)
    return seconds, peak[0] / 1e6


def measure(options: Options) -> list[Figure]:
    figures = []
    for write, suffix, usual, name, things in (
        (write_statue, "glb", 100_000, "a textured mesh of 100,000 triangles at 3 m", "triangles"),
        (write_house, "schem", 3_000, "a house of 3,000 blocks at full scale", "blocks"),
    ):
        warm_up, small, large = (
            write(options.scratch / f"{times}.{suffix}", options.count(int(usual * times)))
            for times in (0.01, 1, 10)
        )
        timed_import(warm_up)  # compiles the kernels
        (seconds, peak), (longer, _) = (
            apart("models.timed_import", each) for each in (small, large)
        )
        figures += [
            Figure(f"Importing {name}", seconds, "s", at_most=10),
            Figure(f"Peak memory to import those {things}", peak, "MB", at_most=1000),
            Figure(f"Time to import ten times the {things}", longer / seconds, "x", at_most=12),
        ]
    return figures
