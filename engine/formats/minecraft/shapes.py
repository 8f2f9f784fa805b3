"""The shapes of Minecraft's blocks, as boxes in a cube of 16. x is east, y up and z north.

Each is drawn as if it faced north, and is turned afterwards. What hangs on a wall faces away from
it, so the wall is at z = 0. A later box covers an earlier one.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from engine.core.coords import Int3
from engine.core.rotations import flipped_box, turned_box
from engine.formats.minecraft.blocks import QUARTERS, Properties

SIDE = 16
_CUBE = (SIDE, SIDE, SIDE)
_IRON, _WOOD, _FLAME = "#34363c", "dark_planks", "#ffc457:glowing"
_BOOKS = ("#8c2f2a", "#2f4f86", "#3f6b38", "#b08a3a", "#5a3a6a")
_STALKS = ((2, 3), (6, 2), (12, 4), (4, 8), (9, 7), (13, 10), (2, 12), (7, 13), (11, 13))


class Cuboid(NamedTuple):
    lo: Int3
    hi: Int3
    material: str | None = None  # if not the block's own

    def turned(self, quarters: int) -> "Cuboid":
        return Cuboid(*turned_box(self.lo, self.hi, _CUBE, quarters), self.material)

    def flipped(self, axis: int, wanted: bool = True) -> "Cuboid":
        return (
            Cuboid(*flipped_box(self.lo, self.hi, _CUBE, axis), self.material) if wanted else self
        )

    def swapped(self, axis: int) -> "Cuboid":
        """With that axis and y exchanged."""
        order = [{1: axis, axis: 1}.get(n, n) for n in range(3)]
        lo, hi = ((end[order[0]], end[order[1]], end[order[2]]) for end in self[:2])
        return Cuboid(lo, hi, self.material)


Cuboids = Iterator[Cuboid]
SHAPES: dict[str, Callable[[Properties], Cuboids]] = {}


def cuboids_of(shape: str, block: Properties) -> list[Cuboid]:
    quarters = QUARTERS.get(block.get("facing", ""), 0)
    if "rotation" in block:  # sixteenths of a turn from south
        quarters = (_number(block, "rotation", 15) + 10) // 4
    return [cuboid.turned(quarters) for cuboid in SHAPES[shape](block)]


def _shape(function: Callable[[Properties], Cuboids]) -> Callable[[Properties], Cuboids]:
    SHAPES[function.__name__] = function
    return function


def _is(block: Properties, name: str) -> bool:
    return block.get(name, "false") not in ("false", "none")


def _number(block: Properties, name: str, most: int) -> int:
    return next((n for n in range(most + 1) if block.get(name) == str(n)), 1)


def _post(width: int, bottom: int = 0, top: int = SIDE, material: str | None = None) -> Cuboid:
    low, high = (SIDE - width) // 2, (SIDE + width) // 2
    return Cuboid((low, bottom, low), (high, top, high), material)


def _arms(block: Properties, *northwards: Cuboid) -> Cuboids:
    for side, quarters in QUARTERS.items():
        if _is(block, side):
            yield from (cuboid.turned(quarters) for cuboid in northwards)


@_shape
def nothing(block: Properties) -> Cuboids:
    yield from ()


@_shape
def cube(block: Properties) -> Cuboids:
    yield _post(SIDE)


@_shape
def turf(block: Properties) -> Cuboids:
    yield from (_post(SIDE, 0, 13, "dirt"), _post(SIDE, 13))


@_shape
def slab(block: Properties) -> Cuboids:
    kind = block.get("type")
    yield _post(SIDE, 8 if kind == "top" else 0, SIDE if kind in ("top", "double") else 8)


@_shape
def stairs(block: Properties) -> Cuboids:
    """Each nose has a notch to step on, as half a metre is too high to walk up at once."""
    top, shape = block.get("half") == "top", block.get("shape", "straight")
    notch, outer, inner = 0 if top else 1, shape.startswith("outer"), shape.startswith("inner")
    steps = []  # of a corner that turns left
    for bottom, start in ((0, 0), (8, 8)):
        for height, edge in ((5, start), (8, start + notch)):
            east = SIDE - edge if outer else SIDE
            steps.append(Cuboid((0, bottom, edge), (east, bottom + height, SIDE)))
            if inner:
                steps.append(Cuboid((0, bottom, 0), (SIDE - edge, bottom + height, SIDE)))
    yield from (step.flipped(0, shape.endswith("right")).flipped(1, top) for step in steps)


@_shape
def fence(block: Properties) -> Cuboids:
    yield _post(4)
    yield from _arms(block, Cuboid((7, 6, 8), (9, 9, 16)), Cuboid((7, 12, 8), (9, 15, 16)))


@_shape
def fence_gate(block: Properties) -> Cuboids:
    half = [Cuboid((0, 5, 7), (2, 16, 9))]
    if _is(block, "open"):
        half += [Cuboid((0, y, 9), (2, y + 3, 15)) for y in (6, 12)]
        half.append(Cuboid((0, 6, 13), (2, 15, 15)))
    else:
        half += [Cuboid((2, y, 7), (8, y + 3, 9)) for y in (6, 12)]
        half.append(Cuboid((6, 6, 7), (8, 15, 9)))
    yield from (cuboid.flipped(0, other) for cuboid in half for other in (False, True))


@_shape
def wall(block: Properties) -> Cuboids:
    yield _post(6, 0, 14) if block.get("up") == "false" else _post(8)
    for side, quarters in QUARTERS.items():
        if _is(block, side):
            yield Cuboid((5, 0, 8), (11, 16 if block[side] == "tall" else 14, 16)).turned(quarters)


@_shape
def pane(block: Properties) -> Cuboids:
    yield _post(2)
    yield from _arms(block, Cuboid((7, 0, 8), (9, 16, 16)))


@_shape
def bars(block: Properties) -> Cuboids:
    yield _post(2)
    rails = (Cuboid((7, y, 8), (9, y + 1, 16)) for y in (0, 15))
    yield from _arms(block, Cuboid((7, 0, 12), (9, 16, 13)), *rails)


@_shape
def door(block: Properties) -> Cuboids:
    leaf = [Cuboid((0, 0, 0), (16, 16, 3))]  # hinged on the left
    if block.get("half") == "upper":
        leaf += [Cuboid((x, 5, 0), (x + 4, 13, 3), "glass") for x in (3, 9)]
    else:
        leaf.append(Cuboid((13, 13, 0), (15, 15, 3), _IRON))
    for cuboid in leaf:
        swung = cuboid.flipped(0).turned(1) if _is(block, "open") else cuboid
        yield swung.flipped(0, block.get("hinge") == "right")


@_shape
def trapdoor(block: Properties) -> Cuboids:
    if _is(block, "open"):
        yield Cuboid((0, 0, 0), (16, 16, 3))
    else:
        yield _post(SIDE, 0, 3).flipped(1, block.get("half") == "top")


@_shape
def ladder(block: Properties) -> Cuboids:
    yield from (Cuboid((x, 0, 0), (x + 2, 16, 2)) for x in (2, 12))
    yield from (Cuboid((1, y, 1), (15, y + 1, 2)) for y in range(1, 16, 4))


@_shape
def torch(block: Properties) -> Cuboids:
    if block.get("facing") in QUARTERS:  # it leans out from a wall
        yield from (Cuboid((7, 3 + 3 * n, n), (9, 6 + 3 * n, n + 2), _WOOD) for n in range(3))
        yield Cuboid((7, 12, 3), (9, 15, 5))
    else:
        yield from (_post(2, 0, 8, _WOOD), _post(2, 8, 11))


@_shape
def lantern(block: Properties) -> Cuboids:
    up = int(_is(block, "hanging"))
    yield _post(2, 8, SIDE if up else 11, _IRON)
    yield from (_post(6, up, up + 7, _IRON), _post(4, up + 7, up + 9, _IRON))
    yield _post(6, up + 1, up + 6)


@_shape
def candle(block: Properties) -> Cuboids:
    for x, z, top in ((7, 7, 6), (10, 6, 5), (5, 9, 4), (9, 10, 3))[
        : _number(block, "candles", 4) or 1
    ]:
        yield Cuboid((x, 0, z), (x + 2, top, z + 2))
        if _is(block, "lit"):
            yield Cuboid((x, top, z), (x + 1, top + 2, z + 1), _FLAME)


@_shape
def flames(block: Properties) -> Cuboids:
    yield from (_post(8, 0, 6), _post(6, 6, 9), _post(4, 9, 12), _post(2, 12, 15))


@_shape
def campfire(block: Properties) -> Cuboids:
    if block.get("lit") != "false":
        yield from flames(block)
    for at in (1, 11):
        yield Cuboid((at, 0, 0), (at + 4, 4, 16), "bark")
        yield Cuboid((0, 3, at), (16, 7, at + 4), "bark")


@_shape
def rod(block: Properties) -> Cuboids:
    level = block.get("facing") in QUARTERS
    yield _post(2).swapped({"x": 0, "z": 2}.get(block.get("axis", ""), 2 if level else 1))


@_shape
def button(block: Properties) -> Cuboids:
    face = block.get("face", "wall")
    on_floor = Cuboid((5, 0, 6), (11, 2, 10))
    yield on_floor.swapped(2) if face == "wall" else on_floor.flipped(1, face == "ceiling")


@_shape
def pressure_plate(block: Properties) -> Cuboids:
    yield _post(14, 0, 1)


@_shape
def carpet(block: Properties) -> Cuboids:
    yield _post(SIDE, 0, 1)


@_shape
def layers(block: Properties) -> Cuboids:
    yield _post(SIDE, 0, 2 * (_number(block, "layers", 8) or 1))


@_shape
def wire(block: Properties) -> Cuboids:
    yield _post(4, 0, 1)
    yield from _arms(block, Cuboid((7, 0, 8), (9, 1, 16)))


@_shape
def rail(block: Properties) -> Cuboids:
    across = block.get("shape") in ("east_west", "ascending_east", "ascending_west")
    yield from (Cuboid((1, 0, z), (15, 1, z + 2), _WOOD).turned(across) for z in range(1, 16, 4))
    yield from (Cuboid((x, 1, 0), (x + 1, 2, 16)).turned(across) for x in (3, 12))


@_shape
def vine(block: Properties) -> Cuboids:
    yield from _arms(block, Cuboid((0, 0, 15), (16, 16, 16)))
    if not any(_is(block, side) for side in QUARTERS):
        yield _post(SIDE, 0, 1).flipped(1, not _is(block, "down"))


@_shape
def sign(block: Properties) -> Cuboids:
    yield from (_post(2, 0, 8), Cuboid((0, 8, 7), (16, 16, 9)))


@_shape
def wall_sign(block: Properties) -> Cuboids:
    yield Cuboid((0, 4, 0), (16, 12, 2))


@_shape
def hanging_sign(block: Properties) -> Cuboids:
    yield Cuboid((1, 0, 7), (15, 10, 9))
    yield from (Cuboid((x, 10, 7), (x + 1, 16, 9), _IRON) for x in (3, 12))


@_shape
def banner(block: Properties) -> Cuboids:
    yield Cuboid((1, 0, 0), (15, 16, 1)) if "facing" in block else Cuboid((1, 0, 7), (15, 16, 9))


@_shape
def chest(block: Properties) -> Cuboids:
    kind = block.get("type")  # a left half has its partner on its right
    west, east = 0 if kind == "right" else 1, 16 if kind == "left" else 15
    yield from (Cuboid((west, 0, 1), (east, 14, 15)), Cuboid((west, 9, 1), (east, 10, 15), _IRON))
    middle = {"left": 16, "right": 0}.get(kind or "", 8)
    yield Cuboid((max(middle - 1, 0), 7, 15), (min(middle + 1, 16), 11, 16), "metal")


@_shape
def bed(block: Properties) -> Cuboids:
    head = block.get("part") == "head"
    yield from (_post(SIDE, 3, 5, "planks"), _post(SIDE, 5, 9))
    yield from (Cuboid((x, 0, 0), (x + 3, 3, 3), "planks").flipped(2, head) for x in (0, 13))
    if head:
        yield Cuboid((1, 7, 9), (15, 10, 15), "#e6e9e9")


@_shape
def bookshelf(block: Properties) -> Cuboids:
    yield _post(SIDE)
    for n in range(48):  # two shelves of six on each side
        x, y = 2 + 2 * (n % 6), 1 + 8 * (n // 6 % 2)
        yield Cuboid((x, y, 0), (x + 2, y + 6 - n % 5 // 3, 1), _BOOKS[n * 3 % 5]).turned(n // 12)


@_shape
def tub(block: Properties) -> Cuboids:
    yield _post(SIDE, 0, 4)
    yield from (Cuboid((0, 0, 0), (16, 16, 2)).turned(quarters) for quarters in range(4))


@_shape
def full_tub(block: Properties) -> Cuboids:
    yield _post(12, 4, 14)
    yield from (side._replace(material=_IRON) for side in tub(block))


@_shape
def stove(block: Properties) -> Cuboids:
    yield _post(SIDE)
    yield Cuboid((3, 1, 15), (13, 6, 16), _FLAME if _is(block, "lit") else _IRON)


@_shape
def stand(block: Properties) -> Cuboids:
    yield from (_post(12, 0, 3), _post(6, 3, 11), Cuboid((3, 11, 0), (13, 16, 16)))


@_shape
def scaffolding(block: Properties) -> Cuboids:
    yield _post(SIDE, 14)
    yield from (Cuboid((0, 0, 0), (2, 16, 2)).turned(quarters) for quarters in range(4))


@_shape
def pillar(block: Properties) -> Cuboids:
    yield _post(14)


@_shape
def lump(block: Properties) -> Cuboids:
    yield Cuboid((4, 4, 0), (12, 12, 8)) if "facing" in block else _post(8, 0, 8)


@_shape
def pod(block: Properties) -> Cuboids:
    yield Cuboid((5, 4, 9), (11, 13, 16))  # it faces its log


@_shape
def pot(block: Properties) -> Cuboids:
    yield from (_post(6, 0, 6), _post(4, 5, 6, "dirt"))


@_shape
def potted(block: Properties) -> Cuboids:
    yield from (*pot(block), _post(2, 6, 9, "fern"), _post(6, 9, 13, "fern"))


@_shape
def tufts(block: Properties) -> Cuboids:
    for n, (x, z) in enumerate(_STALKS):
        yield Cuboid((x, 0, z), (x + 1, SIDE if block.get("half") == "lower" else 5 + n % 4, z + 1))


@_shape
def flowers(block: Properties) -> Cuboids:
    for stalk in list(tufts(block))[::2]:
        yield stalk._replace(material="tuft")
        yield stalk._replace(lo=(stalk.lo[0], stalk.hi[1] - 2, stalk.lo[2]))


@_shape
def sapling(block: Properties) -> Cuboids:
    yield from (_post(2, 0, 5, "bark"), _post(8, 5, 8), _post(4, 8, 10))
