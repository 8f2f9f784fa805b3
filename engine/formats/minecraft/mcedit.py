"""Reads the old .schematic, whose blocks are a number and four bits of data.

It does not record how fences and panes join, how stairs turn corners, or all of a door in either
half. Minecraft worked those out from the neighbours, and so does this.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from engine.core.voxel import Array
from engine.formats.minecraft.blocks import QUARTERS, Blocks, State, size_in
from engine.formats.minecraft.table import entry_for, read_table

_COMPASS = list(QUARTERS)
_STEPS = {"north": (0, -1, 0), "east": (0, 0, 1), "south": (0, 1, 0), "west": (0, 0, -1)}  # y, z, x
_JOINERS = ("fence", "wall", "pane", "bars")
_JOINED_TO = ("cube", "turf", "bookshelf", "stove", "fence_gate", *_JOINERS)
_STAIR_FACINGS = ("east", "west", "south", "north")
_WALL_FACINGS = ("north", "south", "west", "east")
_WITHOUT_A_FACING = ("cake", "brewing_stand")
_TALL_PLANT, _FROM_A_MOD, _MUSHROOMS, _STEMS = 175, 253, (99, 100), (10, 15)  # ids, and then data
_BATCH = 1 << 20
_CORNERS = ("straight", "outer_left", "outer_right", "inner_left", "inner_right")


def read_mcedit(root: Any) -> Blocks:
    shape = size_in(root)
    ids, data = (
        np.array(root[key], np.int8).view(np.uint8).reshape(shape) for key in ("Blocks", "Data")
    )
    if "AddBlocks" in root:  # four more bits of each id, which only mods use
        more = np.array(root["AddBlocks"], np.int8).view(np.uint8)
        nibbles = np.c_[more & 15, more >> 4].ravel()[: ids.size]
        ids.ravel()[: len(nibbles)][nibbles > 0] = _FROM_A_MOD
    # Each code is an id, its data, and what its neighbours add: 8, 4 and 4 bits.
    codes = np.pad((ids.astype(np.uint16) << 8) | ((data & 15) << 4), 1)
    shapes = np.array(["air", *(entry_for(_name(n, 0), {}).shape for n in range(1, 256))])
    _join(codes, np.isin(shapes, _JOINERS), np.isin(shapes, _JOINED_TO))
    _pair_halves(codes, (shapes == "door") | (np.arange(256) == _TALL_PLANT))
    _turn_corners(codes, shapes == "stairs")
    codes = codes[1:-1, 1:-1, 1:-1]
    used, palette = np.zeros(1 << 16, bool), list[State | None]([None] * (1 << 16))
    used[codes] = True
    for code in np.flatnonzero(used).tolist():
        palette[code] = _state(code >> 8, (code >> 4) & 15, code & 15)
    return Blocks.of(codes, palette)


def _stride(codes: Array, step: tuple[int, int, int]) -> int:
    return int(np.dot(step, codes.strides)) // codes.itemsize


def _places(flat: Array, wanted: Array) -> Iterator[Array]:
    """Where the blocks with some ids are, in batches that bound the temporaries."""
    for start in range(0, len(flat), _BATCH):
        yield start + np.flatnonzero(wanted[flat[start : start + _BATCH] >> 8])


def _join(codes: Array, joins: Array, joined_to: Array) -> None:
    for places in _places(flat := codes.ravel(), joins):
        for bit, step in enumerate(_STEPS.values()):
            flat[places[joined_to[flat[places + _stride(codes, step)] >> 8]]] |= 1 << bit


def _pair_halves(codes: Array, is_tall: Array) -> None:
    """Each half gets the other's data."""
    for places in _places(flat := codes.ravel(), is_tall):
        others = places + np.where(flat[places] & 0x80, -1, 1) * _stride(codes, (1, 0, 0))
        flat[places] |= (flat[others] >> 4) & 15


def _turn_corners(codes: Array, is_stairs: Array) -> None:
    quarters = np.array([QUARTERS[name] for name in _STAIR_FACINGS])
    strides = np.array([_stride(codes, step) for step in _STEPS.values()])
    for places in _places(flat := codes.ravel(), is_stairs):
        own, corners = flat[places], np.zeros(len(places), np.uint16)
        facing = quarters[(own >> 4) & 3]
        for way, left in ((-1, "inner_left"), (1, "outer_left")):
            other = flat[places + way * strides[facing]]
            turn = (quarters[(other >> 4) & 3] - facing) % 4
            alike = is_stairs[other >> 8] & (((other ^ own) & 0x40) == 0)
            corners[alike & (turn == 3)] = _CORNERS.index(left)
            corners[alike & (turn == 1)] = _CORNERS.index(left) + 1
        flat[places] |= corners


@cache
def _name(number: int, data: int) -> str:
    table = read_table()
    if (names := table["mcedit"].get(str(number))) is None:
        return "a block from a mod" if number == _FROM_A_MOD else f"block {number}"
    if "{dye}" in names:
        return names.format(dye=table["mcedit"]["dyes"].split()[data])
    variants = names.split()
    bits = 3 if variants[0].endswith(("_log", "_leaves")) else 7 if len(variants) <= 8 else 15
    return variants[data & bits if data & bits < len(variants) else 0]


def _state(number: int, data: int, extra: int) -> State:
    if number == _TALL_PLANT:  # only its lower half says which it is
        return State(
            _name(number, extra if data & 8 else data), {} if data & 8 else {"half": "lower"}
        )
    if number in _MUSHROOMS and data in _STEMS:
        return State("mushroom_stem", {})
    state = State.parse(_name(number, data))
    shape = entry_for(*state).shape
    return State(state.name, {**_properties(shape, state.name, data, extra), **state.properties})


def _properties(shape: str, name: str, data: int, extra: int) -> dict[str, str]:
    def flag(bit: int) -> str:
        return "true" if bit else "false"

    from_south = _COMPASS[(data + 2) % 4]
    half, end = ("top", "upper") if data & 8 else ("bottom", "lower")
    match shape:
        case "cube" if name.endswith("_log"):
            return {"axis": "yxzy"[data >> 2]}
        case "fence" | "wall" | "pane" | "bars":
            return {side: flag((extra >> bit) & 1) for bit, side in enumerate(_STEPS)}
        case "stairs":
            facing, half = _STAIR_FACINGS[data & 3], "top" if data & 4 else "bottom"
            return {"facing": facing, "half": half, "shape": _CORNERS[extra]}
        case "slab":
            return {"type": half}
        case "door":
            lower, upper = (extra, data) if data & 8 else (data, extra)
            facing, hinge = _COMPASS[(lower + 1) % 4], "right" if upper & 1 else "left"
            return {"facing": facing, "open": flag(lower & 4), "hinge": hinge, "half": end}
        case "trapdoor":
            return {"facing": _WALL_FACINGS[data & 3], "open": flag(data & 4), "half": half}
        case "fence_gate" | "bed" | "stand" | "pod":
            return {"facing": from_south, "open": flag(data & 4), "part": "head" * (data >> 3)}
        case "button" if name == "tripwire_hook":
            return {"facing": from_south}
        case "torch" | "button":
            on_wall = 1 <= data & 7 <= 4
            return {"facing": _STAIR_FACINGS[(data - 1) % 4]} if on_wall else {"face": "floor"}
        case "sign" | "banner" if "wall" not in name:
            return {"rotation": str(data)}
        case "ladder" | "chest" | "stove" | "wall_sign" | "banner" | "lump" | "rod":
            faces = 2 <= data <= 5 and name not in _WITHOUT_A_FACING
            return {"facing": _WALL_FACINGS[data - 2]} if faces else {}
        case "layers":
            return {"layers": str(data % 8 + 1)}
        case "vine":
            return {_COMPASS[(bit + 2) % 4]: flag((data >> bit) & 1) for bit in range(4)}
        case "rail":
            return {"shape": "east_west" if data & 7 in (1, 2, 3) else "north_south"}
    return {}
