"""Draws each kind of block once, as a small cube of numbered materials."""

from collections.abc import Sequence

import numpy as np

from engine.content.palette import Colors, own_look
from engine.content.table import block_table
from engine.core.voxel import Array, look_of
from engine.formats.minecraft.blocks import State
from engine.formats.minecraft.shapes import SIDE, Cuboid, cuboids_of
from engine.formats.minecraft.table import entry_for

_ROTATIONS = {"x": 8, "z": 16}  # of a log, by its axis
_SHADES = (1.0, 0.93, 0.8)


def _grains() -> dict[str, Array]:
    """[x, y, z]: an index into _SHADES. Joints run round the sides, and across top and bottom."""
    x, y, z = np.indices((SIDE,) * 3)
    level, course = np.isin(y % 8, (0, 7)), y // 4 % 2
    board = np.where(level, z // 4 % 2, course)
    end = ((x + 4 * course) % 8 == 2) | ((z + 4 * course) % 8 == 2)
    blotches = np.random.default_rng(0).random((4, 4, 4)) < 0.4
    return {
        "boards": np.where(level & (x % 15 == 0), course, board),
        "bricks": np.where((y % 4 == 1) | (end & (y % 4 != 0) | end & level), 2, 0),
        "speckles": blotches[x // 4, y // 4, z // 4].astype(int),
    }


_GRAINS = _grains()


class Templates:
    def __init__(self, states: Sequence[State], side: int) -> None:
        """With a side of 1, every block but air is one voxel of its main material."""
        self.looks, self.colors = [0], Colors()  # by number, and what they mean
        self._numbers: dict[tuple[str, int], int] = {}
        self.cells = np.zeros((len(states), side, side, side), np.uint16)
        for cells, state in zip(self.cells[1:], states[1:], strict=True):
            self._draw(cells, state)

    def _draw(self, cells: Array, state: State) -> None:
        shape, described = entry_for(*state)
        material, _, grain = described.partition(" ")
        rotation = _ROTATIONS.get(state.properties.get("axis", ""), 0)
        own, side = np.full_like(cells, self._number(material, rotation)), len(cells)
        if grain and side == SIDE:
            shades = [self._number(_shaded(material, shade)) for shade in _SHADES]
            own[:] = np.take(shades, _GRAINS[grain])
        for cuboid in (
            cuboids_of(shape, state.properties) if side > 1 else [Cuboid((0, 0, 0), (SIDE,) * 3)]
        ):
            place, squeezed = _scaled(cuboid, side)
            new = self._number(cuboid.material) if cuboid.material else own[place]
            # A detail that is too small for this scale gives way to the rest.
            np.copyto(
                cells[place],
                new,
                "unsafe",
                cells[place] == 0 if squeezed and cuboid.material else True,
            )

        if state.properties.get("waterlogged") == "true":
            cells[cells == 0] = self._number("water")

    def _number(self, material: str, rotation: int = 0) -> int:
        if (key := (material, rotation)) not in self._numbers:
            look, meaning = own_look(material, len(self.colors))
            if block_table().by_material[look & 0xFF].oriented:
                look = look_of(look, rotation)
            self._numbers[key] = len(self.looks)
            self.looks.append(look)
            self.colors.update(meaning)
        return self._numbers[key]


def _shaded(color: str, shade: float) -> str:
    return "#" + bytes(round(level * shade) for level in bytes.fromhex(color[1:])).hex()


def _scaled(cuboid: Cuboid, side: int) -> tuple[tuple[slice, ...], bool]:
    """Its cells, at least one thick, and whether it would otherwise have had none."""
    spans = [
        (
            (a * side + SIDE // 2) // SIDE,
            (b * side + SIDE // 2) // SIDE,
            (a + b) * side // (2 * SIDE),
        )
        for a, b in zip(cuboid.lo, cuboid.hi, strict=True)
    ]
    place = tuple(slice(a, b) if a < b else slice(middle, middle + 1) for a, b, middle in spans)
    return place, any(a == b for a, b, _ in spans)
