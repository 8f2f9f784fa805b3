"""What lies and grows between the trees. Each stands at the origin of its sketch."""

from itertools import pairwise

from engine.terrain import materials as m
from engine.terrain.valleys_v1.sketch import GOLDEN_TURN, ORIGIN, UP, Sketch, Vector, heading


def boulder(sketch: Sketch, rock: int, mossy: bool = False) -> None:
    radius = sketch.between(0.55, 1.5)
    for n in range(3):
        size, squash = radius / (1 + n), sketch.between(0.6, 0.95)
        middle = sketch.any_heading() * (radius * min(n, 1)) + UP * (0.15 * size)
        end = middle + sketch.any_heading() * (0.6 * size)
        for material in (m.MOSS, rock)[not mossy :]:  # the moss is the same shape, a little higher
            lift = UP * (0.05 * (material == m.MOSS))
            sketch.tube(
                material, middle + lift, size, end + lift, 0.8 * size,
                squash=squash, rough=0.07 * size, hugs=True, faceted=True,
            )  # fmt: skip


def stones(sketch: Sketch, radius: float, count: int, rocks: tuple[int, ...]) -> None:
    for n in range(count):
        size = radius * sketch.between(0.5, 1.2)
        top = sketch.any_heading() * (radius * sketch.between(1.4, 2.2) * min(n, 1))
        sketch.tube(
            sketch.one_of(rocks), top.raised(0.2 * size), size, top.raised(-0.07), squash=0.75,
            hugs=True, faceted=size > 0.08,
        )  # fmt: skip


def fallen_log(sketch: Sketch) -> None:
    radius, half = sketch.between(0.18, 0.32), sketch.between(1.6, 3.0)
    joints = [
        Vector(half * along, 0.6 * radius, sketch.between(-0.15, 0.15)) for along in (-1, 0, 1)
    ]
    for a, b in pairwise(joints):
        sketch.tube(m.MOSS, a.raised(0.07), 0.8 * radius, b.raised(0.05), rough=0.045, hugs=True)
        sketch.tube(m.BARK, a, radius, b, 0.9 * radius, hugs=True)
        for _ in range(2):
            start = a + (b - a) * sketch.between(0.1, 0.9)
            end = start + (UP + sketch.jitter(0.9)).unit * sketch.between(0.45, 0.9)
            sketch.tube(m.BARK, start, 0.3 * radius, end, 0.03, hugs=True)
            shelf = start + Vector(0.3, 0.02, 0.9 * radius * sketch.one_of((-1, 1)))
            sketch.tube(m.MUSHROOM, shelf, 0.09, squash=0.4, floor=0.01, replaces=False, hugs=True)


def bush(sketch: Sketch, leaves: int) -> None:
    size, turn = sketch.between(0.55, 0.95), sketch.between(0, 1)
    for n in range(5):
        tip = (
            heading(turn + n * GOLDEN_TURN) * (0.7 * min(n, 1)) + UP * sketch.between(0.5, 0.95)
        ) * size
        sketch.tube(m.BARK, UP * -0.2, 0.03, tip, 0.02)
        sketch.tube(
            leaves,
            tip,
            0.45 * size,
            replaces=False,
            squash=0.8,
            rough=0.11 * size,
            grain=2,
            levels=(0, 2),
        )
    sketch.tube(
        leaves,
        UP * (0.4 * size),
        size,
        replaces=False,
        squash=0.85,
        rough=0.2 * size,
        levels=(3, 4),
    )


def fern(sketch: Sketch) -> None:
    turn, size = sketch.between(0, 1), sketch.between(0.5, 0.7)
    sketch.tube(m.FERN, UP * -0.15, 0.05, ORIGIN, replaces=False, levels=(0, 2))
    for n in range(7):
        way, joint = heading(turn + n * GOLDEN_TURN), ORIGIN
        climb = sketch.between(1.2, 2.4)
        for step in range(8):
            end = joint + (way + UP * (climb * (1 - step / 4.6))).unit * (size / 6)
            sketch.tube(m.FERN, joint, 0.01, end, replaces=False, levels=(0, 1 if step < 7 else 0))
            if step > 1:  # a pair of leaflets
                aside = way.leftward * (size * 0.032 * (8.2 - step))
                sketch.tube(m.FERN, end - aside, 0.01, end + aside, replaces=False, levels=(0, 1))
            joint = end
        bow = (way * 0.5 + UP * 0.5) * size
        sketch.tube(m.FERN, ORIGIN, 0.03, bow, 0.07, replaces=False, levels=(2, 2))
        sketch.tube(m.FERN, bow, 0.07, joint, 0.03, replaces=False, levels=(2, 2))
    sketch.tube(m.FERN, UP * (0.2 * size), 0.7 * size, replaces=False, squash=0.55, levels=(3, 3))


def mushrooms(sketch: Sketch, cap: int) -> None:
    for n in range(3):
        foot, size = sketch.any_heading() * (0.11 * n), sketch.between(0.06, 0.09) / (1 + 0.25 * n)
        top = foot.raised(1.7 * size)
        sketch.tube(
            m.MUSHROOM, foot.raised(-0.1), 0.02, top, replaces=False, hugs=True, levels=(0, 1)
        )
        sketch.tube(cap, top, size, squash=0.7, floor=0.005, hugs=True, levels=(0, 1))


def stick(sketch: Sketch) -> None:
    fork = Vector(0.05, 0.015, 0)
    for end in (Vector(-0.25, -0.02, 0.02), Vector(0.26, 0.03, 0.06), Vector(0.2, 0, -0.12)):
        sketch.tube(m.BARK, fork, 0.018, end + sketch.jitter(0.02), hugs=True)
