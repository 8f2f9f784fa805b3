"""Water: how soon it is level, and what a flood costs the tick and the frame."""

from pathlib import Path

import numpy as np

from engine import Box, World
from engine.content.table import block_table
from engine.core.coords import Int3, shifted
from engine.editing.modes import Dig, Edit
from engine.physics import rows
from engine.physics.warm_up import load_all_kernels
from game.bench import route
from game.bench.figures import Figure
from game.bench.motion import Costs, during_and_undone, hover, tick_figures
from game.bench.options import Options
from game.bench.pilot import piloting
from game.bench.processes import apart, in_window

_MEADOW, _YARD = (80_200, 540, -72_500), 700  # its corner in `hills`, and its width
_RESERVOIR = (400, 99, 300)  # 95 m³
_SHORE = (76_800, 0, -68_232)  # the sea is 40 cm deep here
_FLOOD_S = 30


def _box(origin: Int3, lo: Int3, hi: Int3) -> Box:
    return Box(shifted(origin, lo), shifted(origin, hi))


def seconds_to_level(world: World, area: Box, level: float) -> float | None:
    """Of simulated time, until every column of a box's floor stays within a voxel of a level.

    None if the water comes to rest at another level, or is still moving after a minute.
    """
    (x0, _, z0), (x1, _, z1), unlevel_at = area.lo, area.hi, 0.0
    for step in range(1, 600):
        if world.simulate(0.1):
            break
        sheets = rows.unpack_table(rows.SHEETS, world._state.motion)
        x, z = sheets["x"], sheets["z"]
        sheets = sheets[(x >= x0) & (x < x1) & (z >= z0) & (z < z1)]
        columns = np.unpackbits(sheets["mask"].copy().view(np.uint8)).sum()
        off = abs(sheets["floor"] + sheets["depth"] - level) > 1
        leaving = (sheets["flags"] & rows.LEAVING).any()
        if off.any() or (columns < (x1 - x0) * (z1 - z0) and not leaving):
            unlevel_at = step / 10
    depths = (world.extract(area.lo, area.hi)["material"] == block_table().water).sum(axis=1)
    return unlevel_at + 0.1 if (abs(area.lo[1] + depths - level) <= 1).all() else None


def _dam_break_s(options: Options) -> float | None:
    with World.create(options.scratch / "dam break", route.SEED, "flat") as world:
        world.fill(Box((-1, 0, -1), (201, 60, 201)), "stone")
        world.fill(basin := Box((0, 0, 0), (200, 60, 200)), "air")
        world.physics = True
        world.fill(Box((0, 0, 0), (50, 50, 50)), "water")
        return seconds_to_level(world, basin, 50**3 / 200**2)


def _canal_s(options: Options) -> float | None:
    """10 × 1 × 0.5 m, lined with stone, from a sea whose bed is dredged to its depth."""
    with World.create(options.scratch / "canal", route.SEED) as world:
        world.fill(_box(_SHORE, (-100, -60, -60), (510, -25, 110)), "stone")
        world.fill(_box(_SHORE, (-100, -25, -60), (0, 0, 110)), "water")
        world.fill(_box(_SHORE, (0, -25, -60), (510, 30, 110)), "stone")
        world.fill(canal := _box(_SHORE, (8, -25, 0), (508, 30, 50)), "air")
        world.physics = True
        world.fill(_box(_SHORE, (0, -25, 0), (8, 30, 50)), "air")
        return seconds_to_level(world, canal, 0)


def _reservoir(folder: Path, scale: float) -> tuple[Path, Box]:
    """It stands in a walled yard on a sloping meadow. The box is its dam."""
    width, depth, length = (max(round(n * scale), 8) for n in _RESERVOIR)
    with World.create(folder, route.SEED) as world:
        for side in (0, _YARD):
            world.fill(_box(_MEADOW, (side - 4, -150, 0), (side, 110, _YARD)), "cobble")
            world.fill(_box(_MEADOW, (-4, -150, side - 4), (_YARD, 110, side)), "cobble")
        world.fill(_box(_MEADOW, (0, -150, 0), (width + 4, 165, length + 4)), "brick")
        world.fill(_box(_MEADOW, (2, 60, 2), (width + 2, 165, length + 2)), "air")
        world.fill(_box(_MEADOW, (2, 60, 2), (width + 2, 60 + depth, length + 2)), "water")
        world.physics = True
    return folder, _box(_MEADOW, (2, 60, length + 2), (width + 2, 165, length + 4))


def ticks_and_frames(options: Options, window: bool = False) -> Costs:
    load_all_kernels()
    folder, dam = _reservoir(options.scratch / f"flood {window}", options.scale)
    eye = shifted(_MEADOW, (560, 330, 860))
    with piloting(folder, options.at_fixed_detail(), window, eye) as pilot:
        hover(pilot, eye, shifted(_MEADOW, (300, 40, 350)))
        return during_and_undone(pilot, [Edit(dam, Dig())], _FLOOD_S, options.scale)


def measure(options: Options) -> list[Figure]:
    load_all_kernels()
    drawn = in_window("flooding.ticks_and_frames", options, True)
    return [
        *tick_figures("a 95 m³ flood", drawn, apart("flooding.ticks_and_frames", options)),
        Figure("A 1 m³ dam break, until level", _dam_break_s(options), "s", at_most=10),
        Figure("A 10 m canal from the sea, until level", _canal_s(options), "s", at_most=20),
    ]
