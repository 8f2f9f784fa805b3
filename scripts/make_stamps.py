"""Builds the starter stamps in assets/stamps: python scripts/make_stamps.py

Sizes are in centimetres, and true to life, so the stamps also show the game's scale.
"""

import random
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(ROOT := Path(__file__).resolve().parents[1]))

from engine.content.palette import Palette
from engine.core.coords import int3
from engine.core.voxel import look_of
from engine.editing.clipboard import Clip
from engine.editing.doors import Door
from engine.editing.profiles import Primitive, Round
from engine.formats.stamp import SUFFIX, write_stamp

UPRIGHT = 8  # the rotation that stands a plank on end
IRON, BRASS, CHINA, BLUE, TEA = "#2b2d31", "#c9a13c", "#f2efe6", "#3f6fb5", "#7a3f17"
LINEN, GREEN, RED, CLAY, POND = "#e9e2d0", "#4f7358", "#a33b32", "#b5623c", "#4f8fb8:glass"
FLOWERS = ("poppy", "daisy", "cornflower", "buttercup", "lupin")


class Model:
    def __init__(self, *size_cm: int) -> None:
        self.palette = Palette({})
        self.voxels = np.zeros([side // 2 for side in size_cm], np.uint32)
        self.doors: list[Door] = []

    def box(self, material: str, *spans_cm: tuple[int, int], rotation: int = 0) -> None:
        look = self.palette.look(material) | look_of(0, rotation)
        self.voxels[tuple(slice(low // 2, high // 2) for low, high in spans_cm)] = look

    def round(self, material: str, *spans_cm: tuple[int, int], axis: int | None = 1) -> None:
        """A cylinder along an axis, or with none an ellipsoid."""
        part = self.voxels[tuple(slice(low // 2, high // 2) for low, high in spans_cm)]
        shape = Primitive((0, 0, 0), int3(part.shape), Round(axis))
        part[shape.mask(*shape.bounds())] = self.palette.look(material)

    def hinge_on_the_left(self) -> None:
        self.doors.append(Door(self.voxels != 0, (-1, 0, 0), (0, 0, 0), (0, 0, 0)))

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
    model.box(RED, (4, 40), (46, 48), (2, 38))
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
    model.hinge_on_the_left()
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


def bed() -> Model:
    model = Model(144, 100, 208)
    model.legs("dark_planks", (0, 138), (0, 202), 6, (0, 60))
    model.box("dark_planks", (2, 142), (18, 32), (2, 206))
    model.box("planks", (6, 138), (32, 56), (2, 4))
    model.box("planks", (6, 138), (32, 94), (204, 208))
    for x in (0, 138):
        model.box("dark_planks", (x, x + 6), (60, 100), (202, 208))
    model.box(LINEN, (4, 140), (32, 48), (6, 202))
    model.box(BLUE, (2, 142), (30, 52), (6, 140))
    model.box(CHINA, (2, 142), (30, 54), (140, 156))
    for x in (10, 76):
        model.round(CHINA, (x, x + 58), (42, 62), (160, 202), axis=0)
    return model


def _upholstered(seats: int, cloth: str, cushions: str) -> Model:
    width = 60 * seats + 32
    model = Model(width, 86, 88)
    model.legs("dark_planks", (4, width - 10), (4, 78), 6, (0, 10))
    model.box(cloth, (0, width), (10, 32), (2, 88))
    model.box(cloth, (4, width - 4), (32, 78), (70, 88))
    model.round(cloth, (4, width - 4), (68, 86), (70, 88), axis=0)
    for x in (0, width - 16):
        model.box(cloth, (x, x + 16), (32, 56), (2, 84))
        model.round(cloth, (x, x + 16), (48, 64), (0, 84), axis=2)
    for x in range(16, width - 16, 60):
        model.box(cushions, (x + 2, x + 58), (32, 44), (0, 70))
        model.box(cushions, (x + 4, x + 56), (44, 78), (60, 70))
    return model


def sofa() -> Model:
    return _upholstered(3, GREEN, "#628a6b")


def armchair() -> Model:
    return _upholstered(1, "#8c3a33", "#a84d42")


def bookcase() -> Model:
    model, chance = Model(90, 182, 30), random.Random(1)
    model.box("dark_planks", (0, 90), (0, 182), (0, 30))
    for y in range(8, 170, 34):
        model.box("air", (4, 86), (y, y + 32), (0, 28))
        for x in range(4, chance.randrange(56, 86, 4), 4):
            cover = chance.choice((RED, GREEN, BLUE, BRASS, LINEN, TEA))
            model.box(
                cover, (x, x + 4), (y, y + chance.randint(18, 28)), (chance.randint(4, 9), 28)
            )
    return model


def wardrobe() -> Model:
    model = Model(112, 196, 62)
    model.legs("dark_planks", (2, 102), (6, 54), 8, (0, 8))
    model.box("dark_planks", (2, 110), (8, 190), (4, 62))
    model.box("dark_planks", (0, 112), (190, 196), (2, 62))
    for x, knob in ((8, 48), (58, 62)):
        model.box("planks", (x, x + 46), (40, 184), (2, 4), rotation=UPRIGHT)
        model.box(BRASS, (knob, knob + 2), (102, 112), (0, 2))
    model.box("planks", (8, 104), (14, 34), (2, 4))
    model.box(BRASS, (50, 62), (24, 26), (0, 2))
    return model


def drawers() -> Model:
    model = Model(92, 86, 50)
    model.legs("dark_planks", (2, 84), (4, 44), 6, (0, 8))
    model.box("dark_planks", (2, 90), (8, 82), (4, 50))
    model.box("planks", (0, 92), (82, 86), (2, 50))
    for y in (12, 36, 60):
        model.box("planks", (6, 86), (y, y + 20), (2, 4))
        for x in (22, 66):
            model.box(BRASS, (x, x + 4), (y + 8, y + 12), (0, 2))
    return model


def stove() -> Model:
    model = Model(70, 200, 58)
    model.legs(IRON, (2, 62), (4, 50), 6, (0, 14))
    model.box(IRON, (2, 68), (14, 82), (2, 56))
    model.box("metal", (0, 70), (82, 86), (0, 58))
    model.box("lamp", (14, 56), (42, 62), (2, 4))
    for x in range(18, 54, 6):
        model.box(IRON, (x, x + 2), (40, 64), (0, 4))
    model.box(BRASS, (10, 60), (72, 74), (0, 2))
    model.round(IRON, (28, 42), (86, 200), (42, 56))
    model.round(BRASS, (8, 28), (86, 98), (10, 30))
    return model


def sink() -> Model:
    model = Model(120, 114, 62)
    model.box(GREEN, (2, 118), (0, 86), (4, 62))
    model.box("planks", (0, 120), (86, 90), (0, 62))
    for x, knob in ((6, 52), (62, 66)):
        model.box("#628a6b", (x, x + 52), (10, 80), (2, 4))
        model.box(BRASS, (knob, knob + 2), (62, 72), (0, 2))
    model.box(CHINA, (12, 70), (68, 92), (8, 52))
    model.box("air", (16, 66), (72, 92), (12, 48))
    model.box(BRASS, (40, 42), (90, 114), (54, 56))
    model.box(BRASS, (40, 42), (112, 114), (38, 56))
    model.box(BRASS, (40, 42), (108, 114), (38, 40))
    return model


def bath() -> Model:
    model = Model(170, 74, 76)
    model.legs(BRASS, (26, 138), (12, 58), 6, (0, 10))
    for material, inset, y in ((CHINA, 4, (10, 54)), (CHINA, 0, (54, 58)), ("air", 10, (16, 58))):
        model.box(material, (38, 132), y, (inset, 76 - inset))
        for x in (0, 94):
            model.round(material, (x + inset, x + 76 - inset), y, (inset, 76 - inset))
    model.box(BRASS, (4, 6), (58, 74), (36, 38))
    model.box(BRASS, (4, 20), (72, 74), (36, 38))
    return model


def fireplace() -> Model:
    model = Model(150, 122, 70)
    model.box("slate", (0, 150), (0, 4), (0, 70))
    model.box("brick", (8, 142), (4, 114), (24, 70))
    model.box("dark_planks", (2, 148), (114, 122), (18, 70))
    model.box("air", (38, 112), (4, 64), (24, 62))
    model.round("air", (38, 112), (42, 86), (24, 62), axis=2)
    model.box("lamp", (58, 92), (4, 8), (34, 54))
    for y, z in ((6, 30), (6, 46), (14, 38)):
        model.round("char", (50, 100), (y, y + 10), (z, z + 10), axis=0)
    return model


def floor_lamp() -> Model:
    model = Model(42, 164, 42)
    model.round(IRON, (8, 34), (0, 4), (8, 34))
    model.box(BRASS, (20, 22), (4, 140), (20, 22))
    for n, y in enumerate(range(140, 164, 6)):
        model.round("#ffe2b0:glowing", (2 * n, 42 - 2 * n), (y, y + 6), (2 * n, 42 - 2 * n))
    return model


def rug() -> Model:
    model = Model(200, 2, 140)
    for inset, color in ((0, LINEN), (4, RED), (14, BRASS), (18, "#27395c"), (26, RED)):
        model.box(color, (inset, 200 - inset), (0, 2), (inset, 140 - inset))
    for inset, color in ((0, LINEN), (4, "#27395c"), (20, BRASS)):
        model.round(color, (54 + inset, 146 - inset), (0, 2), (40 + inset, 100 - inset))
    return model


def picture() -> Model:
    model = Model(72, 52, 4)
    model.box(BRASS, (0, 72), (0, 52), (0, 4))
    model.box("air", (4, 68), (4, 48), (0, 2))
    model.box("#9cc4e4", (4, 68), (4, 48), (2, 4))
    model.round("#ffe08a", (48, 60), (32, 44), (2, 4), axis=2)
    model.round(GREEN, (4, 52), (4, 32), (2, 4), axis=2)
    model.box("#7da05a", (4, 68), (4, 18), (2, 4))
    return model


def potted_plant() -> Model:
    model = Model(50, 96, 50)
    for inset, y in ((14, (0, 12)), (12, (12, 24)), (10, (24, 28))):
        model.round(CLAY, (inset, 50 - inset), y, (inset, 50 - inset))
    model.round("dirt", (14, 36), (24, 28), (14, 36))
    model.round("leaves", (0, 50), (48, 96), (0, 50), axis=None)
    model.box("bark", (22, 26), (28, 70), (22, 26))
    return model


def barrel() -> Model:
    model = Model(60, 84, 60)
    for inset, y in ((4, (0, 84)), (2, (10, 74)), (0, (26, 58))):
        model.round("planks", (inset, 60 - inset), y, (inset, 60 - inset))
    for inset, hoop in ((2, 10), (0, 26), (0, 54), (2, 70)):
        model.round(IRON, (inset, 60 - inset), (hoop, hoop + 4), (inset, 60 - inset))
    model.round("air", (8, 52), (82, 84), (8, 52))
    return model


def bench() -> Model:
    model = Model(150, 86, 52)
    model.legs(IRON, (8, 138), (0, 46), 4, (0, 62))
    for x in (8, 138):
        model.box(IRON, (x, x + 4), (60, 86), (46, 50))
        for y in (38, 60):
            model.box(IRON, (x, x + 4), (y, y + 4), (0, 50))
    for z in range(4, 44, 10):
        model.box("planks", (0, 150), (42, 44), (z, z + 8))
    for y in (54, 66, 78):
        model.box("planks", (0, 150), (y, y + 8), (44, 46))
    return model


def fence_post() -> Model:
    model = Model(10, 110, 10)
    for inset, top in ((0, 104), (2, 108), (4, 110)):
        model.box(
            "dark_planks", (inset, 10 - inset), (0, top), (inset, 10 - inset), rotation=UPRIGHT
        )
    return model


def gate() -> Model:
    model = Model(98, 104, 6)
    for x in range(0, 98, 18):
        top = 104 - abs(x - 45) // 3
        model.box(CHINA, (x, x + 8), (0, top - 4), (0, 2))
        model.box(CHINA, (x + 2, x + 6), (0, top), (0, 2))
    for y in (16, 66):
        model.box(LINEN, (0, 98), (y, y + 8), (2, 6))
        model.box(IRON, (0, 24), (y + 2, y + 6), (0, 2))
    model.hinge_on_the_left()
    return model


def lamp_post() -> Model:
    model = Model(34, 280, 34)
    for inset, y in ((4, (0, 12)), (10, (12, 70)), (14, (70, 226))):
        model.round(IRON, (inset, 34 - inset), y, (inset, 34 - inset))
    model.box("lamp", (6, 28), (228, 262), (6, 28))
    model.legs(IRON, (4, 28), (4, 28), 2, (228, 262))
    for inset, plate in ((4, 224), (0, 262), (4, 266), (8, 270), (14, 274)):
        model.box(IRON, (inset, 34 - inset), (plate, plate + 4), (inset, 34 - inset))
    return model


def well() -> Model:
    model = Model(150, 230, 140)
    model.round("cobble", (10, 140), (0, 72), (4, 134))
    model.round("air", (28, 122), (6, 72), (22, 116))
    model.round(POND, (28, 122), (6, 30), (22, 116))
    for x in (14, 126):
        model.box("dark_planks", (x, x + 10), (72, 220), (64, 74), rotation=UPRIGHT)
    model.round("log", (24, 126), (136, 150), (62, 76), axis=0)
    model.box(LINEN, (74, 76), (104, 136), (68, 70))
    model.round("planks", (64, 86), (84, 104), (58, 80))
    for z in range(0, 70, 2):
        for side in (z, 138 - z):
            y = 176 + z * 7 // 10
            model.box("shingle", (0, 150), (y, y + 6), (side, side + 2))
    return model


def bird_bath() -> Model:
    model = Model(62, 80, 62)
    for inset, y in ((12, (0, 6)), (18, (6, 12)), (24, (12, 66)), (14, (66, 70)), (4, (70, 74))):
        model.round("limestone", (inset, 62 - inset), y, (inset, 62 - inset))
    model.round("limestone", (0, 62), (74, 80), (0, 62))
    model.round("air", (6, 56), (76, 80), (6, 56))
    model.round(POND, (6, 56), (74, 78), (6, 56))
    return model


def flower_box() -> Model:
    model, chance = Model(100, 46, 26), random.Random(2)
    model.box("dark_planks", (0, 100), (0, 22), (0, 26))
    model.box("air", (2, 98), (20, 22), (2, 24))
    model.box("dirt", (2, 98), (2, 20), (2, 24))
    for x in range(4, 96, 4):
        for z in chance.sample(range(4, 22, 2), 3):
            model.box(chance.choice(FLOWERS), (x, x + 2), (20, chance.randint(34, 46)), (z, z + 2))
    return model


INDOORS = (
    *(armchair, bath, bed, bookcase, chair, door, drawers, fireplace, floor_lamp, picture),
    *(potted_plant, rug, sink, sofa, stove, table, teacup, wardrobe),
)
OUTDOORS = (barrel, bench, bird_bath, fence_post, flower_box, gate, lamp_post, lantern, well)

if __name__ == "__main__":
    (folder := ROOT / "assets" / "stamps").mkdir(exist_ok=True)
    for make in INDOORS + OUTDOORS:
        made, name = make(), make.__name__.replace("_", " ").capitalize()
        write_stamp(folder / f"{name}{SUFFIX}", Clip.of(made.voxels, made.palette, made.doors))
