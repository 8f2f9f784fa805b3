"""A script that times edits in new worlds, and prints their seconds as JSON.

It runs with any checkout's `engine`, so it may import only the public API.
"""

import json
import random
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from engine import Box, Sphere, World

_SPAWN = (80500, -70000)  # x and z, on `hills` with seed 1
_ELSEWHERE = (70500, -80000)
_WARM_UP_SCALE = 0.2  # the cube still covers whole chunks, which may take other kernels


def _until_flushed_s(world: World, work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    world.flush()
    return time.perf_counter() - began


def _each_fill_s(world: World, shapes: Sequence[Box | Sphere], material: str) -> float:
    def fill() -> None:
        for shape in shapes:
            world.fill(shape, material)

    return _until_flushed_s(world, fill) / len(shapes)


def _voxels(world: World, x: int, z: int, scale: float) -> dict[str, float]:
    """Scattered in a 2 m cube that is half in the ground."""
    y, offset = world.surface(x, z), random.Random(1).randrange
    corners = [
        (x + offset(-50, 50), y + offset(-50, 50), z + offset(-50, 50))
        for _ in range(round(2000 * scale))
    ]
    boxes = [Box((i, j, k), (i + 1, j + 1, k + 1)) for i, j, k in corners]
    return {"voxel": _each_fill_s(world, boxes, "brick")}


def _digs(world: World, x: int, z: int, scale: float) -> dict[str, float]:
    row = range(x, x + round(2000 * scale), 10)
    spheres = [Sphere((i, world.surface(i, z), z), 12.5) for i in row]
    return {"dig": _each_fill_s(world, spheres, "air")}


def _cube(world: World, x: int, z: int, scale: float) -> dict[str, float]:
    """Its lowest fifth is in the ground. At the spawn, none of its faces is on a chunk's border."""
    side = round(500 * scale)
    i, j, k = x - side // 2, world.surface(x, z) - side // 5, z - side // 2
    cube = Box((i, j, k), (i + side, j + side, k + side))
    return {
        "cube": _each_fill_s(world, [cube], "brick"),
        "undo": _until_flushed_s(world, world.undo),
    }


def _slab(world: World, x: int, z: int, scale: float) -> dict[str, float]:
    y, half = world.surface(x, z), round(1250 * scale)
    slab = Box((x - half, y, z - half), (x + half, y + 20, z + half))
    return {"slab": _each_fill_s(world, [slab], "brick")}


def time_edits(scratch: Path, scale: float) -> dict[str, float]:
    edits = _voxels, _digs, _cube, _slab
    seconds: dict[str, float] = {}
    with World.create(scratch / "warm-up", seed=1, terrain="hills") as world:
        for edit in edits:
            edit(world, *_ELSEWHERE, _WARM_UP_SCALE * scale)
    for edit in edits:
        with World.create(scratch / edit.__name__, seed=1, terrain="hills") as world:
            seconds |= edit(world, *_SPAWN, scale)
    return seconds


if __name__ == "__main__":
    print(json.dumps(time_edits(Path(sys.argv[1]), float(sys.argv[2]))))
