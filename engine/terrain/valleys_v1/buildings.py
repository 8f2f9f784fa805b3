"""The landmarks that are built of boxes: a ruined tower, a cabin and a bridge."""

from typing import NamedTuple

from engine.core.voxel import AIR
from engine.terrain import materials as m
from engine.terrain.valleys_v1.site import Site
from engine.terrain.valleys_v1.sketch import Vector

Corner = tuple[float, float, float]
COMPASS = (Vector(1, 0, 0), Vector(0, 0, 1), Vector(-1, 0, 0), Vector(0, 0, -1))


class Plan(NamedTuple):
    """Lets a building be drawn in its own axes: forward, up and left."""

    site: Site
    foot: Vector
    forward: Vector  # one of COMPASS

    def point(self, forward: float, up: float, left: float) -> Vector:
        foot, east, north = self.foot, self.forward.x, self.forward.z
        x, z = east * forward - north * left, north * forward + east * left
        return Vector(foot.x + x, foot.y + up, foot.z + z)

    def box(self, material: int, a: Corner, b: Corner, coarsest: int | None = None) -> None:
        self.site.box(material, self.point(*a), self.point(*b), coarsest=coarsest)

    def sides(self) -> list["Plan"]:
        """Facing each way in turn, from its own."""
        first = COMPASS.index(self.forward)
        return [self._replace(forward=COMPASS[(first + n) % 4]) for n in range(4)]


def _on_level_ground(site: Site, middle: Vector, half: float) -> Plan:
    """Its floor is just over the highest corner, and it faces uphill, where the step is least."""
    edges = [site.ground(middle + way * half).y for way in COMPASS]
    foot = Vector(round(middle.x), round(max(edges) * 50) / 50 + 0.12, round(middle.z))
    site.front = COMPASS[edges.index(max(edges))]
    return Plan(site, foot, site.front)


def tower(site: Site, middle: Vector) -> None:
    half, tall, wall = site.one_of((2.8, 3.2, 3.8)), site.between(11, 19), 0.8
    plan, inner = _on_level_ground(site, middle, half), half - wall
    plan.box(m.MASONRY, (-half - 0.3, -5, -half - 0.3), (half + 0.3, 0, half + 0.3))
    plan.box(AIR, (-inner, 0, -inner), (inner, 3, inner), 6)
    breach, courses = site.between(0, 4), 8
    for side, face in enumerate(plan.sides()):
        face.box(m.MASONRY, (inner, 0, -half), (half, 0.5 * tall, half))
        for n in range(
            courses
        ):  # the top has crumbled towards a breach, and keeps battlements away from it
            apart = abs((side + n / courses - breach + 2) % 4 - 2)
            top = tall * min(0.5 + 0.45 * apart + site.between(0, 0.08), 1) + 0.9 * (n % 2) * (
                apart > 1.1
            )
            left = half * (2 * n / courses - 1)
            face.box(
                m.MASONRY,
                (inner, 0, left),
                (half, top // 0.32 * 0.32, left + 2 * half / courses),
                8,
            )
        for floor in range(1, int(0.5 * tall / 2.6)):
            face.box(
                AIR,
                (inner - 0.1, 2.6 * floor + 0.9, -0.25),
                (half + 0.1, 2.6 * floor + 2.1, 0.25),
                5,
            )
    steps = int(0.5 * tall / 0.2)
    for step in range(steps):
        face, along = (
            plan.sides()[(1 + step // 10) % 4],
            (step % 10) * (2 * inner - 0.9) / 10 - inner,
        )
        face.box(
            m.MASONRY,
            (inner - 0.9, 0.2 * step - 0.1, along),
            (inner, 0.2 * step + 0.2, along + 0.9),
            4,
        )
    for width, top in ((0.65, 1.9), (0.5, 2.15), (0.28, 2.3)):
        plan.box(AIR, (inner - 0.1, 0, -width), (half + 0.4, top, width), 5)
    _ivy(plan.sides()[2], half, tall)
    if site.chance(0.7):
        _old_wall(plan.sides()[site.one_of((1, 3))], half)
    for _ in range(14):
        block = site.ground(plan.foot + site.any_heading() * site.between(1.5 * half, 2.6 * half))
        site.box(m.MASONRY, block.raised(-0.5), block + Vector(0.6, 0.25, 0.45) + site.jitter(0.15))
    site.clear(plan.foot, 1.45 * half + 0.5, 2.5 * half)


def _ivy(face: Plan, half: float, tall: float) -> None:
    site = face.site
    for _ in range(4):
        left = site.between(-0.8, 0.8) * half
        root, top = (
            face.point(half, 0.3, left),
            face.point(half - 0.1, site.between(0.2, 0.45) * tall, 0.7 * left),
        )
        site.tube(m.LEAVES, root, 0.55, top, 0.35, replaces=False, rough=0.15, grain=4)


def _old_wall(face: Plan, half: float) -> None:
    site, tall = face.site, 3.4
    for n in range(int(site.between(6, 12))):
        ground = site.ground(face.point(half + n + 0.5, 0, 0)).y - face.foot.y
        tall = max(tall + site.between(-0.8, 0.35), 0.4)
        face.box(m.MASONRY, (half + n, ground - 2, -0.35), (half + n + 1, ground + tall, 0.35), 6)


def cabin(site: Site, middle: Vector) -> None:
    deep, wide, eaves = site.one_of((1.9, 2.2)), site.one_of((2.4, 2.8, 3.2)), 2.3
    plan, roofing = _on_level_ground(site, middle, wide), site.one_of((m.SHINGLE, m.MOSS, m.SLATE))
    plan.box(m.COBBLE, (-deep - 0.1, -4, -wide - 0.1), (deep + 1.3, -0.04, wide + 0.1))
    plan.box(m.PLANKS, (-deep, -0.04, -wide), (deep + 1.3, 0, wide), 4)
    plan.box(AIR, (-deep, 0, -wide), (deep + 1.3, eaves, wide), 5)
    for n in range(int(eaves / 0.2) + 1):  # squared logs, which cross at the corners
        low, out = 0.2 * n, 0.2 + 0.02 * (n % 2)
        for way in (-1, 1):
            plan.box(
                m.DARK_PLANKS,
                (way * (deep - 0.2), low, -wide - 0.2 * (n % 2)),
                (way * (deep - 0.2 + out), low + 0.2, wide + 0.2 * (n % 2)),
                7,
            )
            plan.box(
                m.DARK_PLANKS,
                (-deep - 0.2 * (1 - n % 2), low, way * (wide - 0.2)),
                (deep + 0.2 * (1 - n % 2), low + 0.2, way * (wide - 0.2 + out)),
                7,
            )
    for n in range(int((deep + 0.6) / 0.12) + 1):
        out, low = deep + 0.6 - 0.12 * n, eaves - 0.3 + 0.1 * n
        for way in (-1, 1):
            plan.box(
                m.PLANKS,
                (-min(out, deep), max(low, eaves), way * (wide - 0.16)),
                (min(out, deep), low + 0.1, way * wide),
                5 * (n > 2),
            )
    for n in range(int((deep + 0.6) / 0.12) + 1):
        out, low = deep + 0.6 - 0.12 * n, eaves - 0.3 + 0.1 * n
        for way in (-1, 1):
            plan.box(
                roofing,
                (way * (out - 0.2), low, -wide - 0.4),
                (way * out, low + 0.16, wide + 0.4),
                7,
            )
    plan.box(AIR, (deep - 0.3, 0, -0.45), (deep + 0.1, 1.96, 0.45), 5)
    for forward, left in ((deep - 0.1, -0.58 * wide), (deep - 0.1, 0.58 * wide), (0.1 - deep, 0)):
        plan.box(AIR, (forward - 0.2, 1.0, left - 0.35), (forward + 0.2, 1.6, left + 0.35), 4)
        plan.box(m.GLASS, (forward, 1.0, left - 0.35), (forward + 0.02, 1.6, left + 0.35), 4)
    _furnish_cabin(plan, deep, wide, eaves)
    site.clear(plan.point(0.6, 0, 0), Vector(deep + 0.9, 0, wide + 0.2).length)


def _furnish_cabin(plan: Plan, deep: float, wide: float, eaves: float) -> None:
    plan.box(m.COBBLE, (-0.6, 0, wide - 0.7), (0.6, 1.5, wide + 0.3))
    plan.box(m.COBBLE, (-0.35, 0, wide - 0.45), (0.35, eaves + deep + 1, wide + 0.25), 6)
    plan.box(AIR, (-0.36, 0.06, wide - 0.72), (0.36, 0.8, wide - 0.1))
    plan.box(m.PLANKS, (0.2 - deep, 0, 0.2 - wide), (2.1 - deep, 0.4, 1.1 - wide))  # a bunk
    plan.box(m.PLANKS, (0.2 - deep, 0.7, -0.6), (0.9 - deep, 0.76, 0.6))  # a table
    for left in (-0.52, 0.46):
        plan.box(m.PLANKS, (0.78 - deep, 0, left), (0.84 - deep, 0.7, left + 0.06))
    for forward, up, left in ((0.45 - deep, 0.76, 0.2), (deep, 1.6, 0.66)):
        plan.box(m.LAMP, (forward, up, left), (forward + 0.14, up + 0.18, left + 0.14), 4)
        plan.site.glows(plan.point(forward, up, left), 0.25)


def bridge(site: Site, plan: Plan, half: float) -> None:
    """The plan's foot is on the water, and the banks are `half` ahead and behind."""
    wide, rise, end = site.between(1.1, 1.5), 0.9 + 0.22 * half, half + 4.5
    banks = [site.ground(plan.point(way * end, 0, 0)).y - plan.foot.y for way in (-1, 1)]
    for n in range(-int(end / 0.12), int(end / 0.12)):
        along = (n + 0.5) * 0.12
        out = along / end
        deck = rise + 0.5 + (banks[along > 0] - rise - 0.55) * out * out
        span = along / (half + 0.3)
        under = min(rise * (1 - span * span * span * span), deck - 0.4) if abs(span) < 1 else -3
        plan.box(m.MASONRY, (along - 0.06, under, -wide), (along + 0.06, deck, wide), 6)
        plan.box(
            m.COBBLE, (along - 0.06, deck - 0.1, 0.3 - wide), (along + 0.06, deck, wide - 0.3), 3
        )
        for way in (-1, 1):
            parapet = 0.65 + 0.25 * (abs(along) > end - 0.6)
            plan.box(
                m.MASONRY,
                (along - 0.06, deck, way * (wide - 0.3)),
                (along + 0.06, deck + parapet, way * wide),
                5,
            )
    for n in range(-int(end / 2), int(end / 2) + 1):
        site.clear(plan.point(2 * n, 0, 0), wide + 0.5)
