"""What the patches have to tell: the rows that hold their water, and where they need more room."""

import math
from typing import Any

import numpy as np

from engine.core.coords import CHUNK
from engine.core.jit import helper, inline, kernel, signed
from engine.core.voxel import Array
from engine.physics.rows import FLOODED, HELD, LEAVING, SHEET, SQUARE, STREAM
from engine.physics.water.flow import GRAVITY
from engine.physics.water.gaps import FULL
from engine.physics.water.patches import (
    AWAKE,
    LEDGE,
    SETTLING,
    STEPS,
    is_held,
    level_of,
    next_pipe,
)

TO_SCAN, TO_WAKE, TO_SETTLE = 1, 2, 4
# What the patches of one stack need. With TO_SCAN, it and those beside it must cover lo to hi.
NEED = np.dtype([(name, "i8") for name in ("x", "z", "tasks", "lo", "hi")])
_MOST_STREAMS = 1024
_LEAST_STREAM = 2.0  # voxels a second
_FASTEST = 250.0  # voxels a second


def rows_of(patches: Array, pipes: Array) -> tuple[Array, Array]:
    """The SHEETs and the STREAMs. With no pipes, the sheets have no velocity."""
    sheets, streams = np.empty(len(patches), SHEET), np.empty(_MOST_STREAMS, STREAM)
    sheet_count, stream_count = _report(patches, pipes, sheets, streams)
    return sheets[:sheet_count], streams[:stream_count]


def needs_of(patches: Array, stacks: int) -> list[tuple[int, ...]]:
    needs = np.empty(stacks, NEED)
    return needs[: _find_needs(patches, needs)].tolist()


@inline
def _is_active(patch: Any) -> bool:
    if not patch.area:
        return False
    endless = patch.state == AWAKE and (is_held(patch) or patch.flow > 0)
    return patch.volume > 0 or patch.wanted or endless


@helper
def _describe_stream(pipe: Any, start: Any, fall: float, stream: Any) -> None:
    """`start` is the patch at the pipe's end a."""
    flow, way = abs(pipe.flow), math.copysign(1 / pipe.width, pipe.flow)
    stream.x, stream.z = start.x + pipe.x / pipe.width, start.z + pipe.z / pipe.width
    stream.y, stream.fall, stream.width = pipe.sill, fall, pipe.width
    over_a_weir = (flow**2 / (pipe.width**2 * GRAVITY)) ** (1 / 3)
    stream.depth = min(over_a_weir, pipe.roof - pipe.sill)
    speed = flow / (pipe.width * stream.depth)
    stream.east, stream.north = speed * way * pipe.east, speed * way * pipe.north


@kernel
def _report(patches: Array, pipes: Array, sheets: Array, streams: Array) -> tuple[int, int]:
    count = stream_count = 0
    for n in range(len(patches)):
        patch = patches[n]
        if not _is_active(patch):
            continue
        sheet, level, count = sheets[count], level_of(patch), count + 1
        sheet.x, sheet.z = patch.x // SQUARE * SQUARE, patch.z // SQUARE * SQUARE
        sheet.mask, sheet.floor, sheet.volume = patch.mask, patch.floor, patch.volume
        sheet.depth = level - patch.floor if patch.volume or is_held(patch) else 0
        for step in range(STEPS):
            if patch.steps[step]:
                sheet.step = step
        flooded = patch.capacity - patch.volume < FULL * patch.area // 4
        sheet.flags = (
            HELD * is_held(patch) | FLOODED * flooded | LEAVING * (patch.state == SETTLING)
        )
        east = north = falling = 0.0
        m = signed(patch.pipe) if len(pipes) else -1
        while m >= 0:
            pipe, m = pipes[m], next_pipe(pipes[m], n)
            carried = pipe.flow * min(pipe.length, SQUARE) / (2 * pipe.width)
            east, north = east + carried * pipe.east, north + carried * pipe.north
            inflow, fall = pipe.flow * (1 if pipe.b == n else -1), pipe.sill - level
            if inflow > _LEAST_STREAM and fall > 0:
                falling += inflow * math.sqrt(fall)
                if fall > LEDGE - 1 and stream_count < len(streams):
                    _describe_stream(pipe, patches[pipe.a], fall, streams[stream_count])
                    stream_count += 1
        volume = max(sheet.depth * patch.area if is_held(patch) else patch.volume / FULL, 1.0)
        scale = 1 / max(volume, math.hypot(east, north) / _FASTEST)
        sheet.east, sheet.north = east * scale, north * scale
        sheet.foam = min(falling / 4 + 60 * (patch.flow > 0), 255)
    return count, stream_count


@kernel
def _find_needs(patches: Array, needs: Array) -> int:
    count = 0
    for patch in patches:
        tasks, top = TO_WAKE * patch.wanted | TO_SETTLE * (patch.state == SETTLING), 0
        if patch.area and patch.volume and patch.state == AWAKE:
            top = int(level_of(patch)) + STEPS
            tasks |= TO_SCAN * (patch.floor < patch.known_lo or top > patch.known_hi)
        if not (tasks and patch.area):
            continue
        x, z = patch.x // CHUNK, patch.z // CHUNK
        if not count or needs[count - 1].x != x or needs[count - 1].z != z:
            need, count = needs[count], count + 1
            need.x, need.z, need.tasks, need.lo, need.hi = x, z, 0, 1 << 40, -(1 << 40)
        need = needs[count - 1]
        need.tasks |= tasks
        if tasks & TO_SCAN:
            need.lo, need.hi = min(need.lo, patch.floor), max(need.hi, top)
    return count
