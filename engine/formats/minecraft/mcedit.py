"""Reads the old .schematic, whose blocks are a number and four bits of data.

It does not record how fences and panes join, how stairs turn corners, or all of a door in either
half. Minecraft worked those out from the neighbours, and so does this.
"""

from functools import cache
from typing import Any

import numpy as np

from engine.core.voxel import Array
from engine.formats.minecraft.blocks import QUARTERS, Blocks, State, size_in
from engine.formats.minecraft.table import entry_for, read_table

_COMPASS = list(QUARTERS)
_STEPS = {"north": (0, -1, 0), "east": (0, 0, 1), "south": (0, 1, 0), "west": (0, 0, -1)}  # y, z, x
_JOINERS = ("fence", "wall", "pane", "bars")
_JOINED_TO = ("cube", "turf", "bookshelf", "fence_gate", *_JOINERS)
_STAIR_FACINGS = ("east", "west", "south", "north")
_CORNERS = ("straight", "outer_left", "outer_right", "inner_left", "inner_right")


def read_mcedit(root: Any) -> Blocks:
    shape = size_in(root)
    ids, data = (
        np.array(root[key], np.int8).view(np.uint8).reshape(shape) for key in ("Blocks", "Data")
    )
    # Each code is an id, its data, and what its neighbours add: 8, 4 and 4 bits.
    codes = np.pad((ids.astype(np.uint16) << 8) | ((data & 15) << 4), 1)
    shapes = np.array(["air", *(entry_for(_name(n, 0), {}).shape for n in range(1, 256))])
    _join(codes, np.isin(shapes, _JOINERS), np.isin(shapes, _JOINED_TO))
    _pair_doors(codes, shapes == "door")
    _turn_corners(codes, shapes == "stairs")
    codes = codes[1:-1, 1:-1, 1:-1]
    used, palette = np.zeros(1 << 16, bool), list[State | None]([None] * (1 << 16))
    used[codes] = True
    for code in np.flatnonzero(used).tolist():
        palette[code] = _state(code >> 8, (code >> 4) & 15, code & 15)
    return Blocks.of(codes, palette)


def _stride(codes: Array, step: tuple[int, int, int]) -> int:
    return int(np.dot(step, codes.strides)) // codes.itemsize


def _join(codes: Array, joins: Array, joined_to: Array) -> None:
    flat = codes.ravel()
    places = np.flatnonzero(joins[flat >> 8])
    for bit, step in enumerate(_STEPS.values()):
        flat[places[joined_to[flat[places + _stride(codes, step)] >> 8]]] |= 1 << bit


def _pair_doors(codes: Array, is_door: Array) -> None:
    """Each half gets the other's data."""
    flat = codes.ravel()
    places = np.flatnonzero(is_door[flat >> 8])
    others = places + np.where(flat[places] & 0x80, -1, 1) * _stride(codes, (1, 0, 0))
    flat[places] |= (flat[others] >> 4) & 15


def _turn_corners(codes: Array, is_stairs: Array) -> None:
    flat = codes.ravel()
    places = np.flatnonzero(is_stairs[flat >> 8])
    quarters = np.array([QUARTERS[name] for name in _STAIR_FACINGS])
    own, corners = flat[places], np.zeros(len(places), np.uint16)
    facing = quarters[(own >> 4) & 3]
    ahead = np.array([_stride(codes, step) for step in _STEPS.values()])[facing]
    for way, left in ((-1, "inner_left"), (1, "outer_left")):
        other = flat[places + way * ahead]
        turn = (quarters[(other >> 4) & 3] - facing) % 4
        alike = is_stairs[other >> 8] & ((other ^ own) & 0x40 == 0)
        corners[alike & (turn == 3)] = _CORNERS.index(left)
        corners[alike & (turn == 1)] = _CORNERS.index(left) + 1
    flat[places] |= corners


@cache
def _name(number: int, data: int) -> str:
    table = read_table()
    if (names := table["mcedit"].get(str(number))) is None:
        return f"block {number}"
    if "{dye}" in names:
        return names.format(dye=table["mcedit"]["dyes"].split()[data])
    variants = names.split()
    bits = 3 if variants[0].endswith(("_log", "_leaves")) else 7 if len(variants) <= 8 else 15
    return variants[data & bits if data & bits < len(variants) else 0]


def _state(number: int, data: int, extra: int) -> State:
    state = State.parse(_name(number, data))
    shape = entry_for(*state).shape
    return State(state.name, {**_properties(shape, state.name, data, extra), **state.properties})


def _properties(shape: str, name: str, data: int, extra: int) -> dict[str, str]:
    def flag(bit: int) -> str:
        return "true" if bit else "false"

    if name.endswith("_log"):
        return {"axis": "yxzy"[data >> 2]}
    if shape in _JOINERS:
        return {side: flag((extra >> bit) & 1) for bit, side in enumerate(_STEPS)}
    lower, upper = (extra, data) if data & 8 else (data, extra)
    from_south = _COMPASS[(data + 2) % 4]
    on_wall = {"facing": ("north", "south", "west", "east")[(data - 2) % 4]}
    attached = {"facing": _STAIR_FACINGS[(data - 1) % 4]} if 1 <= data & 7 <= 4 else {}
    by_shape = {
        "stairs": {
            "facing": _STAIR_FACINGS[data & 3],
            "half": "top" if data & 4 else "bottom",
            "shape": _CORNERS[extra % len(_CORNERS)],
        },
        "slab": {"type": "top" if data & 8 else "bottom"},
        "door": {
            "facing": _COMPASS[(lower + 1) % 4],
            "open": flag(lower & 4),
            "hinge": "right" if upper & 1 else "left",
            "half": "upper" if data & 8 else "lower",
        },
        "trapdoor": {
            "facing": ("north", "south", "west", "east")[data & 3],
            "open": flag(data & 4),
            "half": "top" if data & 8 else "bottom",
        },
        "fence_gate": {"facing": from_south, "open": flag(data & 4)},
        "bed": {"facing": from_south, "part": "head" if data & 8 else "foot"},
        "torch": attached,
        "button": attached or {"face": "floor"},
        "layers": {"layers": str(data % 8 + 1)},
        "vine": {_COMPASS[(bit + 2) % 4]: flag((data >> bit) & 1) for bit in range(4)},
        "rail": {"shape": "east_west" if data & 7 in (1, 2, 3) else "north_south"},
        "sign": {"rotation": str(data)},
        **dict.fromkeys(("ladder", "chest", "wall_sign", "banner"), on_wall),
    }
    return by_shape.get(shape, {})
