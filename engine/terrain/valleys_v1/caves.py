"""A cave: passages and chambers that run into a hillside, with pools, dripstone and crystals."""

import math

from engine.core.voxel import AIR
from engine.terrain import materials as m
from engine.terrain.valleys_v1.land import Land, Spot
from engine.terrain.valleys_v1.site import Site
from engine.terrain.valleys_v1.sketch import GOLDEN_TURN, UP, Vector, heading

_LEG_M, _LEGS = 7.0, 15
_STEEPEST = 0.4  # so that the floor can be walked both ways
_FLOOR_M = 1.2  # under a passage's axis
_CHAMBER_SQUASH = 0.72
_COVER_M = 8.0  # of rock over a chamber, which is more than a cliff is ever undercut
DEEPEST_M = 260.0  # under the ground
_LEVELS = (0, 5)
FURNISHED_LEVEL = 4


def dig_cave(site: Site, mouth: Spot) -> None:
    """It goes on for as long as it can stay in its square, and clear of all water."""
    land, way = site.land, Vector(mouth.slope_x, 0, mouth.slope_z).unit
    here, radius = Vector(mouth.x, mouth.height + _FLOOR_M, mouth.z), 2.0
    chambers: list[tuple[Vector, float]] = []
    level_legs, since_chamber = 0, 1
    for leg in range(_LEGS):
        there = here + way * _LEG_M
        above, wide = land.at(there.x, there.z), site.between(1.8, 2.5)
        if not level_legs:
            roofed = above.height - wide - _COVER_M - 4
            there.y = max(here.y - _STEEPEST * _LEG_M, min(here.y - site.between(0, 0.8), roofed))
        if there.y < 3 or above.shore < 16 or (leg > 1 and above.height < there.y + wide + 2):
            break
        if leg == 0:
            site.entrance = here
            _outcrop(site, mouth, here, there)
        site.tube(AIR, here, radius, there, wide, rough=0.42, floor=_FLOOR_M, levels=_LEVELS)
        for end in (here, there):
            if _lowest_around(land, end, 3.5) < end.y + wide + 1:
                site.clear(end, 4.6)
        size, level_legs, since_chamber = (
            site.between(5.0, 7.5),
            max(level_legs - 1, 0),
            since_chamber + 1,
        )
        if since_chamber > 3 and not level_legs:
            # Passages are level on both sides of a chamber, or they would drain its pool.
            middle = there + way * (size + 1)
            if site.holds(middle, size + 3) and _has_room(land, middle, size):
                site.tube(AIR, there, wide, middle, rough=0.42, floor=_FLOOR_M, levels=_LEVELS)
                chambers.append((middle, size))
                there, level_legs, since_chamber = middle, 2, 0
        here, radius = there, wide
        way = _turned(site, here, way, gently=leg < 2)
        if not site.holds(here + way * _LEG_M, 4) or _doubles_back(
            here + way * _LEG_M, chambers, since_chamber
        ):
            break
    for middle, size in chambers:
        site.tube(
            AIR, middle, size, squash=_CHAMBER_SQUASH, rough=0.7, floor=_FLOOR_M, levels=(0, 6)
        )
        for _ in range(4):  # alcoves
            alcove = middle + site.any_heading() * (0.62 * size)
            site.tube(
                AIR,
                alcove,
                size * site.between(0.42, 0.55),
                squash=site.between(0.7, 1.1),
                rough=0.5,
                floor=_FLOOR_M,
                levels=_LEVELS,
                faceted=True,
            )
    site.chambers = chambers


def _outcrop(site: Site, mouth: Spot, start: Vector, end: Vector) -> None:
    """A mass of rock for the first passage to go into, so that it is a doorway and not a pit."""
    rock, way = m.RED_ROCK if mouth.arid > 0.4 else m.STONE, end - start
    for aside, ahead, radius in ((0, 0.85, 4.6), (2.8, 0.5, 2.9), (-2.8, 0.55, 3.2)):
        middle = start + way * ahead + way.leftward * aside
        site.tube(
            rock,
            middle.raised(-2),
            radius,
            middle.raised(0.9),
            rough=0.3,
            levels=_LEVELS,
            faceted=True,
        )


def _turned(site: Site, here: Vector, way: Vector, gently: bool) -> Vector:
    """At random, but more often into the hill, and away from the edge of the square."""
    above = site.land.at(here.x, here.z, 8.0)
    uphill = Vector(above.slope_x, 0, above.slope_z).unit
    inward = Vector(site.middle.x - here.x, 0, site.middle.z - here.z) * (1 / 220)
    return (
        way + way.leftward * (site.between(-0.8, 0.8) * (not gently)) + uphill * 0.25 + inward
    ).unit


def _doubles_back(ahead: Vector, chambers: list[tuple[Vector, float]], since_chamber: int) -> bool:
    left = chambers if since_chamber > 1 else chambers[:-1]
    return any((ahead - middle).length < size + 5 for middle, size in left)


def _lowest_around(land: Land, middle: Vector, radius: float) -> float:
    rim = (middle + heading(n / 6) * radius for n in range(6))
    return min(land.at(point.x, point.z).height for point in rim)


def _has_room(land: Land, middle: Vector, size: float) -> bool:
    roof = middle.y + size * _CHAMBER_SQUASH
    return (
        land.at(middle.x, middle.z).shore > 20
        and _lowest_around(land, middle, size) > roof + _COVER_M
    )


def furnish_cave(site: Site) -> None:
    """Add what is in the chambers, none of which shows above FURNISHED_LEVEL."""
    for middle, size in site.chambers:
        _furnish(site, middle, size)


def _furnish(site: Site, middle: Vector, size: float) -> None:
    floor, turn = middle.raised(-_FLOOR_M), site.between(0, 1)
    pool, width = floor + heading(turn) * (0.3 * size), 0.4 * size
    site.tube(AIR, pool, width, squash=0.3, rough=0.3, levels=(0, 4))
    corner = Vector(width + 0.4, 0, width + 0.4)
    site.box(
        m.WATER,
        (pool - corner).raised(-1.2),
        (pool + corner).raised(-0.1),
        replaces=False,
        coarsest=4,
    )
    for n in range(26):
        share = math.sqrt(site.between(0.05, 0.72))
        foot = floor + heading(turn + n * GOLDEN_TURN) * (share * size)
        roof = _FLOOR_M + size * _CHAMBER_SQUASH * math.sqrt(1 - share * share)
        girth = site.between(0.12, 0.4)
        tip = foot.raised(max(roof * site.between(0.45, 0.8), 2.1))
        site.tube(
            m.DRIPSTONE,
            foot.raised(max(roof, _FLOOR_M + 0.6 * size) + 1.2),
            1.4 * girth,
            tip,
            0.02,
            rough=0.035,
            replaces=False,
            levels=(0, 4),
        )
        if share > 0.55 and site.chance(0.6):
            top = tip if site.chance(0.25) else foot.raised(girth * site.between(2.5, 5))
            site.tube(
                m.DRIPSTONE, foot.raised(-1), 1.3 * girth, top, 0.05, rough=0.035, levels=(0, 4)
            )
    colors = site.one_of(
        ((m.CRYSTAL,) * 2, (m.AMETHYST,) * 2, (m.CRYSTAL, m.AMETHYST), (m.AMETHYST, m.CRYSTAL))
    )
    for n in range(5):
        _crystals(
            site,
            floor + heading(turn + 0.12 + n * 0.19) * (size * site.between(0.62, 0.78)),
            colors[n % 2],
        )


def _crystals(site: Site, foot: Vector, material: int) -> None:
    size = site.between(0.55, 1.3)
    for n in range(6):
        way = (UP + heading(n * GOLDEN_TURN) * (0.2 * n)).unit
        shoulder, girth = (
            foot + way * (size * site.between(0.5, 0.9) * (1 - 0.08 * n)),
            0.095 * size,
        )
        site.tube(
            material, foot.raised(-0.08), 0.7 * girth, shoulder, girth, levels=(0, 4), faceted=True
        )
        site.tube(material, shoulder, girth, shoulder + way * (3 * girth), 0.01, faceted=True)
    site.glows(foot.raised(0.5 * size), 0.9 * size)
