"""A world's exact custom colors. The 16 bits of a custom look are an index into this table."""

import re
import warnings

import numpy as np

from engine.content.blocks import NAMED_MATERIALS
from engine.content.table import CUSTOM_MATERIALS, block_table
from engine.core.errors import DamagedRecord
from engine.core.voxel import Array, look_of

COLOR_NAME = re.compile(r"#([0-9a-fA-F]{6})(?::(matte|glass|glowing))?")


class Palette:
    """Colors are only ever added, so a look keeps its meaning in old edits."""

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
        """The look of a block's name, "#rrggbb", "#rrggbb:glass" or "#rrggbb:glowing"."""
        if not isinstance(material, str):
            raise TypeError(f"a material is a block's name or '#rrggbb', not {material!r}")
        if not material.startswith("#"):
            return block_table()[material].id
        color = COLOR_NAME.fullmatch(material)
        if color is None:
            raise ValueError(
                f"'{material}' is not a color like '#rrggbb', '#rrggbb:glass' or '#rrggbb:glowing'"
            )
        return self.add(bytes.fromhex(color[1]), color[2] or "matte")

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
                stacklevel=4,
            )
            known = np.fromiter(looks.values(), int)
            difference = self.rgb[known].astype(int) - tuple(rgb)
            return int(known[(difference**2).sum(axis=1).argmin()])
        look = looks[rgb] = look_of(materials[len(looks) // 256], len(looks) % 256)
        self.rgb[look] = tuple(rgb)
        self.count += 1
        return look
