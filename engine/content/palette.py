"""A world's exact custom colors. The 16 bits of a custom look are an index into this table."""

import copy
import re
import warnings
from collections.abc import Iterable

import numpy as np

from engine.content.blocks import NAMED_MATERIALS
from engine.content.table import CUSTOM_MATERIALS, block_table
from engine.core.errors import DamagedRecord, Refusal
from engine.core.voxel import Array, look_of

COLOR_NAME = re.compile(r"#([0-9a-fA-F]{6})(?::(matte|glass|glowing))?")


Colors = dict[int, str]  # the name of each custom look, such as "#ff8800:glass"


def parse_color(material: str) -> tuple[bytes, str]:
    """The RGB and the finish of "#rrggbb", "#rrggbb:glass" or "#rrggbb:glowing"."""
    if (color := COLOR_NAME.fullmatch(material)) is None:
        raise Refusal(
            f"'{material}' is not a color like '#rrggbb', '#rrggbb:glass' or '#rrggbb:glowing'"
        )
    return bytes.fromhex(color[1]), color[2] or "matte"


def own_look(material: str, number: int = 0) -> tuple[int, Colors]:
    """A look for a block's name or a color, in no world's palette; and what a custom one means.

    Colors that are used together each need a `number` of their own, below 4,096.
    """
    if not isinstance(material, str):
        raise TypeError(f"a material is a block's name or '#rrggbb', not {material!r}")
    if not material.startswith("#"):
        return block_table()[material].id, {}
    look = look_of(CUSTOM_MATERIALS[parse_color(material)[1]][number >> 8], number & 0xFF)
    return look, {look: material}


class Palette:
    """Colors are only ever added, so a look keeps its meaning in old edits.

    Only a world's writer adds to its palette. All else brings its own `Colors`.
    """

    def __init__(self, saved: dict[str, bytes]) -> None:
        self._looks: dict[str, dict[bytes, int]] = {finish: {} for finish in CUSTOM_MATERIALS}
        self.rgb: Array = np.tile(block_table().colors, (256, 1))  # uint8 [look, RGB]
        self.count = 0  # of custom colors
        self.extend(saved)

    def extend(self, saved: dict[str, bytes]) -> None:
        """Take in the colors of this palette as it was saved, now or later."""
        for finish, materials in CUSTOM_MATERIALS.items():
            colors = saved.get(finish, b"") if isinstance(saved, dict) else None
            if (
                not isinstance(colors, bytes)
                or len(colors) % 3
                or len(colors) > 3 * 256 * len(materials)
            ):
                raise DamagedRecord("the table of custom colors is damaged")
            for start in range(3 * len(self._looks[finish]), len(colors), 3):
                self.add(colors[start : start + 3], finish)

    def saved(self) -> dict[str, bytes]:
        return {finish: b"".join(colors) for finish, colors in self._looks.items()}

    def look(self, material: str) -> int:
        """The look of a block's name, or of a color, which is added if it is new."""
        if material.startswith("#"):
            return self.add(*parse_color(material))
        return block_table()[material].id

    def for_trial(self, colors: Iterable[str]) -> "Palette":
        """A copy that can take these colors and be thrown away; or itself, if it has them all."""
        if all(rgb in self._looks[finish] for rgb, finish in map(parse_color, colors)):
            return self
        trial = copy.copy(self)
        trial._looks = {finish: dict(looks) for finish, looks in self._looks.items()}
        trial.rgb = self.rgb.copy()
        return trial

    def name(self, look: int) -> str:
        """The inverse of `look`."""
        block = block_table().by_material[look & 0xFF]
        if block.id < NAMED_MATERIALS:
            return block.name
        finish = "" if block.finish == "matte" else f":{block.finish}"
        return f"#{self.rgb[look].tobytes().hex()}{finish}"

    def add(self, rgb: bytes, finish: str) -> int:
        """The look of a color, which is added if it is new. A full palette gives the nearest."""
        looks, materials = self._looks[finish], CUSTOM_MATERIALS[finish]
        if rgb in looks:
            return looks[rgb]
        if len(looks) == 256 * len(materials):
            warnings.warn(
                f"this world has its {len(looks):,} {finish} colors; using the nearest of them",
                stacklevel=1,
            )
            known = np.fromiter(looks.values(), int)
            difference = self.rgb[known].astype(int) - tuple(rgb)
            return int(known[(difference**2).sum(axis=1).argmin()])
        look = looks[rgb] = look_of(materials[len(looks) // 256], len(looks) % 256)
        self.rgb[look] = tuple(rgb)
        self.count += 1
        return look
