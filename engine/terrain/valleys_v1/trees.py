"""The kinds of tree. Each stands at the origin of its sketch."""

from typing import NamedTuple

from engine.terrain import materials as m
from engine.terrain.valleys_v1.features import THIN_TRUNK_LEVEL
from engine.terrain.valleys_v1.sketch import (
    GOLDEN_TURN,
    ORIGIN,
    TOP_LEVEL,
    UP,
    Sketch,
    Vector,
    heading,
)

# Near, a crown is a clump of leaves on each twig. From afar it is one on each bough.
NEAR, AFAR = (0, THIN_TRUNK_LEVEL - 1), (THIN_TRUNK_LEVEL, TOP_LEVEL)
_LEAF_GRAIN = 4  # finer foliage would cost many quads and look no better


class Broadleaf(NamedTuple):
    """Lengths are in metres."""

    wood: int
    leaves: int  # or air, for a dead tree
    height: float  # of the trunk
    girth: float  # its radius
    clear: float  # the share of it that has no boughs
    boughs: int
    bough: float  # the length of one up to its first fork
    rise: float  # how steeply it sets out
    lift: float  # how its branches bend: up, or if negative down
    gnarl: float
    clump: float  # the radius of the leaves on a twig
    squash: float = 0.62
    forks: int = 2
    weeps: float = 0.0  # how far leaves hang from the twigs


OAK = Broadleaf(m.BARK, m.LEAVES, 7.5, 0.48, 0.42, 6, 3.2, 0.3, 0.13, 0.34, 1.45)
BEECH = Broadleaf(m.BARK, m.LEAVES, 11.0, 0.38, 0.48, 6, 2.8, 0.5, 0.0, 0.2, 1.5, 0.55)
MAPLE = Broadleaf(m.BARK, m.RED_LEAVES, 6.4, 0.24, 0.38, 5, 1.8, 0.65, 0.15, 0.24, 1.1, 0.7)
BIRCH = Broadleaf(m.BIRCH_BARK, m.LEAVES, 10.5, 0.16, 0.38, 14, 1.2, 0.9, -0.3, 0.14, 0.6, 1.5, 1)
ASPEN = BIRCH._replace(leaves=m.GOLDEN_LEAVES, height=9.0, lift=0.1)
CHERRY = Broadleaf(m.BARK, m.BLOSSOM, 2.9, 0.2, 0.5, 5, 1.6, 0.55, 0.05, 0.36, 0.8)
WILLOW = Broadleaf(
    m.BARK, m.WILLOW_LEAVES, 5.0, 0.42, 0.5, 5, 2.3, 0.95, -0.22, 0.25, 0.72, weeps=3.4
)
PINE = Broadleaf(m.PINE_BARK, m.NEEDLES, 13.5, 0.28, 0.6, 7, 1.8, 0.1, 0.12, 0.3, 1.35, 0.42, 1)
JUNIPER = Broadleaf(m.PINE_BARK, m.NEEDLES, 1.7, 0.17, 0.3, 4, 1.0, 0.45, 0.1, 0.55, 0.55, forks=1)
SNAG = Broadleaf(m.BARK, 0, 5.0, 0.22, 0.35, 5, 1.2, 0.6, 0.15, 0.45, 0.0)
GIANT = Broadleaf(m.BARK, m.LEAVES, 24.0, 2.1, 0.34, 10, 10.5, 0.1, 0.08, 0.3, 3.3, 0.55, 3)


def _trunk(
    sketch: Sketch, wood: int, height: float, girth: float, gnarl: float, bare: float
) -> list[Vector]:
    """With its roots. Returns points up its middle, evenly spaced.

    A coarse cell is wider than the trunk and would stick out of the leaves, so from afar only the
    share of it that is `bare` is drawn.
    """
    joints, way, pieces = [ORIGIN], UP, 6
    dark = wood if wood != m.BIRCH_BARK else m.BARK  # for the foot, and where white would glare
    sketch.tube(dark, UP * (-0.5 - girth), 1.6 * girth, UP * (1.6 * girth), girth)
    for n in range(pieces):
        way = (way + UP + sketch.jitter(gnarl)).unit
        joints.append(joints[-1] + way * (height / pieces))
        below, above = (girth * (1 - 0.72 * at / pieces) for at in (n, n + 1))
        coarsest = 8 if girth > 1 else 4 if below > 0.15 or n < bare * pieces else 3
        sketch.tube(wood, joints[-2], below, joints[-1], above, levels=(0, coarsest))
    for n in range(3):  # the wood inside, whose rings show where it is cut
        below, above = (girth * (1 - 0.72 * at / pieces) - 0.05 for at in (n, n + 1))
        sketch.tube(m.LOG, joints[n], below, joints[n + 1], above, levels=(0, 1))
    if bare:
        sketch.tube(dark, UP * -3, 0.6 * girth, UP * (bare * height), levels=(THIN_TRUNK_LEVEL, 6))
    turn = sketch.between(0, 1)
    for n in range(5):
        way = heading(turn + n * GOLDEN_TURN)
        start, radius = way * (0.6 * girth) + UP * (0.8 * girth), 0.5 * girth
        for sunk in (-0.1, 0.1, 1.2):
            way = (way + sketch.any_heading() * 0.5).unit
            end = Vector(start.x, -sunk * radius, start.z) + way * (
                girth * sketch.between(1.4, 2.4)
            )
            sketch.tube(dark, start, radius, end, 0.6 * radius, hugs=True)
            start, radius = end, 0.6 * radius
    return joints


def _up_the_trunk(joints: list[Vector], share: float) -> Vector:
    n, part = divmod(min(share, 0.999) * (len(joints) - 1), 1)
    return joints[int(n)] + (joints[int(n) + 1] - joints[int(n)]) * part


def _foliage(
    sketch: Sketch, leaves: int, a: Vector, a_radius: float, b: Vector, b_radius: float,
    squash: float, levels: tuple[int, int] = NEAR,
) -> None:  # fmt: skip
    sketch.tube(
        leaves, a, a_radius, b, b_radius, replaces=False, squash=squash,
        rough=(0.3 if levels[0] == 0 else 0.15) * max(a_radius, b_radius),
        grain=_LEAF_GRAIN, levels=levels,
    )  # fmt: skip


def _branch(
    sketch: Sketch,
    kind: Broadleaf,
    start: Vector,
    way: Vector,
    size: tuple[float, float],
    forks: int,
) -> list[Vector]:
    """`size` is its length and radius. Returns the tips of its twigs."""
    length, radius = size
    for _ in range(2):
        way = (way + sketch.jitter(kind.gnarl) + UP * kind.lift).unit
        sketch.tube(kind.wood, start, radius, start := start + way * (length / 2), 0.82 * radius)
        radius *= 0.82
    if not forks:
        return [start]
    tips, aside = [], way.leftward * sketch.between(0.5, 0.9)
    for turned in (aside, aside * -1, UP * 0.9)[: 2 + sketch.chance(0.35)]:
        size = length * sketch.between(0.5, 0.8), 0.78 * radius
        tips += _branch(
            sketch, kind, start, (way + turned + sketch.jitter(0.3)).unit, size, forks - 1
        )
    return tips


def broadleaf(sketch: Sketch, kind: Broadleaf) -> None:
    """Or any tree whose boughs fork again and again."""
    height = kind.height * sketch.between(0.88, 1.12)
    bare = kind.clear + 0.25 if kind.leaves else 0.0
    joints = _trunk(sketch, kind.wood, height, kind.girth, kind.gnarl, bare)
    turn = sketch.between(0, 1)
    for n in range(kind.boughs):
        high = n / (kind.boughs - 1)
        share = kind.clear + (1 - kind.clear) * high
        way = (heading(turn + n * GOLDEN_TURN) + UP * (kind.rise + 2.5 * high * high * high)).unit
        size = (
            kind.bough * sketch.between(0.85, 1.15) * (1 - 0.35 * high),
            kind.girth * (0.7 - 0.42 * share),
        )
        fork = _up_the_trunk(joints, share)
        tips = _branch(sketch, kind, fork, way, size, kind.forks)
        if kind.leaves:
            _leaves_on(sketch, kind, fork, tips)


def _leaves_on(sketch: Sketch, kind: Broadleaf, fork: Vector, tips: list[Vector]) -> None:
    middle, near = ORIGIN, NEAR if kind.clump < 2 else (0, 6)
    for tip in tips:
        radius, middle = kind.clump * sketch.between(0.75, 1.2), middle + tip * (1 / len(tips))
        spray = ((tip - fork).unit + sketch.jitter(0.6)).unit * radius
        _foliage(
            sketch,
            kind.leaves,
            tip - spray * 0.25,
            0.85 * radius,
            tip + spray * 0.75,
            0.5 * radius,
            kind.squash,
            near,
        )
        for _ in range(2 if kind.weeps else 0):
            top = tip + sketch.any_heading() * (0.6 * radius)
            end = top.raised(-min(kind.weeps * sketch.between(0.6, 1.1), 0.8 * top.y))
            _foliage(sketch, kind.leaves, top, 0.45 * radius, end, 0.2 * radius, 1.0)
    radius = kind.clump + 0.55 * max((tip - middle).length for tip in tips)
    if kind.girth < 0.3:  # leaves stand in for a thin bough, or its crown would float
        start, levels = fork + (middle - fork) * 0.15, (THIN_TRUNK_LEVEL - 1, THIN_TRUNK_LEVEL)
        _foliage(
            sketch, kind.leaves, start, 0.4 * kind.clump, middle, 0.7 * kind.clump, 1.0, levels
        )
    low = middle.raised(-0.4 * kind.weeps)
    _foliage(
        sketch,
        kind.leaves,
        middle,
        radius,
        low,
        radius,
        max(kind.squash, 0.7),
        (near[1] + 1, TOP_LEVEL),
    )


def spruce(sketch: Sketch, needles: int) -> None:
    height = sketch.between(12, 17)
    joints, turn, boughs = _trunk(sketch, m.BARK, height, 0.018 * height, 0.03, 0.24), 0.0, 44
    for n in range(boughs):
        high, turn = n / boughs, turn + GOLDEN_TURN + sketch.between(-0.04, 0.04)
        start, way = _up_the_trunk(joints, 0.2 + 0.78 * high), heading(turn)
        length = (0.3 + 0.17 * height * (1 - high)) * sketch.between(0.8, 1.1)
        tip = start + way * length + UP * (length * (0.4 * high - 0.42))
        thick, inner = 0.24 + 0.17 * length, start + (tip - start) * 0.42
        sketch.tube(m.BARK, start, 0.025 + 0.012 * length, start + (tip - start) * 0.8, 0.02)
        _foliage(sketch, needles, inner, thick, tip, 0.4 * thick, 0.62)
    _foliage(sketch, needles, joints[-1].raised(-0.7), 0.42, joints[-1].raised(0.9), 0.08, 1.0)
    for tier in range(3):
        base, radius = height * (0.17 + 0.24 * tier), height * (0.18 - 0.045 * tier)
        sketch.tube(
            needles, UP * base, radius, UP * (base + 0.42 * height), 0.1,
            replaces=False, floor=0.01, levels=AFAR,
        )  # fmt: skip
