"""Builds the starter stamps in assets/stamps: python scripts/make_stamps.py

Sizes are in centimetres, and true to life, so the stamps also show the game's scale.
"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(ROOT := Path(__file__).resolve().parents[1]))

from engine.content.palette import Palette
from engine.core.voxel import look_of
from engine.editing.clipboard import Clip
from engine.formats.stamp import SUFFIX, write_stamp

UPRIGHT = 8  # the rotation that stands a plank on end
IRON, BRASS, CHINA, BLUE, TEA = "#2b2d31", "#c9a13c", "#f2efe6", "#3f6fb5", "#7a3f17"


class Model:
    def __init__(self, *size_cm: int) -> None:
        self.palette = Palette({})
        self.voxels = np.zeros([side // 2 for side in size_cm], np.uint32)

    def box(self, material: str, *spans_cm: tuple[int, int], rotation: int = 0) -> None:
        look = self.palette.look(material) | look_of(0, rotation)
        self.voxels[tuple(slice(low // 2, high // 2) for low, high in spans_cm)] = look

    def legs(
        self, material: str, xs: tuple[int, int], zs: tuple[int, int], side: int, y: tuple[int, int]
    ) -> None:
        for x in xs:
            for z in zs:
                self.box(material, (x, x + side), y, (z, z + side))


def chair() -> Model:
    model = Model(44, 92, 44)
    model.legs("dark_planks", (0, 40), (0, 40), 4, (0, 44))
    model.box("planks", (0, 44), (42, 46), (0, 44))
    model.box("#a33b32", (4, 40), (46, 48), (2, 38))
    for x in (0, 40):
        model.box("dark_planks", (x, x + 4), (46, 92), (40, 44))
        model.box("dark_planks", (x, x + 2), (16, 18), (4, 40))
    for y in (60, 72, 84):
        model.box("planks", (4, 40), (y, y + 6), (42, 44))
    return model


def table() -> Model:
    model = Model(140, 76, 80)
    model.legs("dark_planks", (6, 128), (6, 68), 6, (0, 72))
    model.box("dark_planks", (8, 132), (64, 72), (8, 72))
    model.box("planks", (0, 140), (72, 76), (0, 80))
    return model


def door() -> Model:
    model = Model(80, 200, 12)
    model.box("dark_planks", (0, 80), (0, 200), (4, 8), rotation=UPRIGHT)
    for y in (24, 110):
        model.box(IRON, (2, 60), (y, y + 4), (2, 10))
    for x in (20, 42):
        for y in (132, 158):
            model.box("glass", (x, x + 18), (y, y + 22), (4, 8))
    model.box(BRASS, (68, 72), (96, 100), (0, 12))
    return model


def lantern() -> Model:
    model = Model(18, 36, 18)
    model.box("glass", (0, 18), (2, 24), (0, 18))
    model.box("lamp", (4, 14), (4, 20), (4, 14))
    model.legs(IRON, (0, 16), (0, 16), 2, (0, 24))
    for inset, y in ((0, 0), (0, 24), (2, 26), (6, 28)):
        model.box(IRON, (inset, 18 - inset), (y, y + 2), (inset, 18 - inset))
    model.box(IRON, (6, 12), (30, 36), (8, 10))
    model.box("air", (8, 10), (30, 34), (8, 10))
    return model


def teacup() -> Model:
    model = Model(16, 10, 14)
    model.box(CHINA, (0, 14), (0, 2), (2, 12))
    model.box(CHINA, (2, 12), (0, 2), (0, 14))
    for x, z in (((2, 12), (4, 10)), ((4, 10), (2, 12))):
        model.box(CHINA, x, (2, 8), z)
        model.box(BLUE, x, (8, 10), z)
    model.box(TEA, (4, 10), (4, 8), (4, 10))
    model.box("air", (4, 10), (8, 10), (4, 10))
    model.box(BLUE, (12, 16), (4, 10), (6, 8))
    model.box("air", (12, 14), (6, 8), (6, 8))
    return model


if __name__ == "__main__":
    (folder := ROOT / "assets" / "stamps").mkdir(exist_ok=True)
    for make in (chair, table, door, lantern, teacup):
        made = make()
        write_stamp(folder / f"{make.__name__.title()}{SUFFIX}", Clip.of(made.voxels, made.palette))
