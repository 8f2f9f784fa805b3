"""The blocks of a schematic, whichever format it was in."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.core.coords import Int3
from engine.core.errors import Refusal
from engine.core.voxel import Array

MOST_CELLS, MOST_STATES = 2**25, 2**13
QUARTERS = {"north": 0, "east": 1, "south": 2, "west": 3}
_AIRS = ("air", "cave_air", "void_air")

Properties = Mapping[str, str]


class State(NamedTuple):
    name: str  # with its namespace only if that is not "minecraft"
    properties: Properties

    @classmethod
    def of(cls, name: str, properties: Properties) -> "State":
        plain = {str(key): str(value) for key, value in properties.items()}
        return cls(name.removeprefix("minecraft:"), plain)

    @classmethod
    def parse(cls, text: str) -> "State":
        """Such as "minecraft:oak_stairs[facing=east,half=top]"."""
        name, _, rest = text.rstrip("]").partition("[")
        return cls.of(name, dict(each.partition("=")[::2] for each in rest.split(",") if each))

    @property
    def key(self) -> tuple[str, frozenset[tuple[str, str]]]:
        return self.name, frozenset(self.properties.items())

    @property
    def is_air(self) -> bool:
        return self.name in _AIRS


class Blocks(NamedTuple):
    cells: Array  # uint16 [x, y, z] in the game's axes: an index into `states`
    states: list[State]  # air is the first, and only the first

    @classmethod
    def of(cls, cells: Array, palette: Sequence[State | None]) -> "Blocks":
        """From cells [y, z, x] in Minecraft's axes, whose north is −z."""
        if cells.max() >= len(palette):
            raise Refusal("it is damaged: a block is not in its palette")
        used = np.zeros(len(palette), bool)
        used[cells] = True
        states, numbers = [State("air", {})], np.zeros(len(palette), np.uint16)
        known: dict[object, int] = {}  # the regions of a file each have a palette
        for n in np.flatnonzero(used).tolist():
            if (state := palette[n]) is None:
                raise Refusal("it is damaged: a block is not in its palette")
            if not state.is_air:
                numbers[n] = known.setdefault(state.key, len(states))
                states += [state] * int(numbers[n] == len(states))
        if len(states) > MOST_STATES:
            raise Refusal(f"it has more than the limit of {MOST_STATES:,} kinds of block")
        if len(states) == 1:
            raise Refusal("it holds nothing but air")
        return cls(np.ascontiguousarray(numbers[cells].transpose(2, 0, 1)[..., ::-1]), states)


def check_cells(size: Int3) -> None:
    if math.prod(size) > MOST_CELLS:
        sides = " x ".join(f"{side:,}" for side in size)
        raise Refusal(f"it spans {sides} blocks; the limit is 2^25 ({MOST_CELLS:,}) in all")
    if min(size) < 1:
        raise Refusal("it is damaged: its size is zero")


def size_in(root: Mapping[str, int]) -> Int3:
    """Of a Sponge or MCEdit file, as [y, z, x]. They keep each side in an unsigned short."""
    x, y, z = (int(root[name]) & 0xFFFF for name in ("Width", "Height", "Length"))
    check_cells((x, y, z))
    return y, z, x
