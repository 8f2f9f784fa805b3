"""Chooses what a square of land has: a cave if it has a hillside, and a landmark that suits it."""

from collections.abc import Callable
from itertools import pairwise

from engine.terrain import materials as m
from engine.terrain.valleys_v1 import buildings, trees
from engine.terrain.valleys_v1.caves import dig_cave, furnish_cave
from engine.terrain.valleys_v1.land import Land, Spot
from engine.terrain.valleys_v1.site import Site
from engine.terrain.valleys_v1.sketch import UP, Sketch, Vector, heading

TALLEST_M = 56.0
_SPOTS = 12  # that are considered in a square


def _foot(spot: Spot) -> Vector:
    return Vector(spot.x, spot.height, spot.z)


def _level_spots(site: Site, spots: list[Spot], steepest: float) -> list[Spot]:
    return [
        spot
        for spot in spots
        if spot.slope < steepest
        and spot.shore > 14
        and spot.height > 1.5
        and site.is_free(spot, 18)
    ]


def _tower(site: Site, spots: list[Spot]) -> Vector | None:
    if not (level := _level_spots(site, spots, 0.25)):
        return None
    buildings.tower(
        site, foot := _foot(max(level, key=lambda spot: spot.height - 15 * spot.forest))
    )
    return foot


def _cabin(site: Site, spots: list[Spot]) -> Vector | None:
    if not (level := [spot for spot in _level_spots(site, spots, 0.16) if spot.arid < 0.3]):
        return None
    buildings.cabin(site, foot := _foot(min(level, key=lambda spot: spot.shore)))
    return foot


def _standing_stones(site: Site, spots: list[Spot]) -> Vector | None:
    if not (level := [spot for spot in _level_spots(site, spots, 0.18) if spot.forest < 0.3]):
        return None
    middle, count, tall = _foot(level[0]), site.one_of((7, 9, 12)), site.between(2.6, 4.2)
    rock, last = (
        m.RED_ROCK if level[0].arid > 0.4 else site.one_of((m.STONE, m.SLATE, m.LIMESTONE)),
        None,
    )
    for n in range(count):
        out = heading(n / count)
        foot, girth = site.ground(middle + out * (0.62 * count)), site.between(0.4, 0.54)
        fallen = site.chance(0.15)
        top = (
            site.ground(foot + out * tall)
            if fallen
            else foot + UP * (tall * site.between(0.85, 1)) + site.jitter(0.2)
        )
        for across in (-0.7, 0, 0.7):
            aside = out.leftward * (across * girth)
            site.tube(
                rock,
                foot.raised(-0.6 * (not fallen)) + aside,
                girth,
                top + aside * 0.7,
                0.85 * girth,
                rough=0.04,
                levels=(0, 6),
                faceted=True,
            )
        if last and not fallen and site.chance(0.4):  # a lintel
            past = (top - last).unit * 0.5
            site.tube(
                rock,
                last.raised(0.45) - past,
                0.5,
                top.raised(0.45) + past,
                squash=0.7,
                rough=0.04,
                levels=(0, 6),
                faceted=True,
            )
        last = None if fallen else top
    site.tube(
        rock,
        middle + Vector(-0.7, 0.1, 0),
        0.8,
        middle + Vector(0.7, 0.1, 0),
        squash=0.55,
        faceted=True,
    )
    site.clear(middle, 0.5, 0.62 * count + 4)
    return middle


def _giant_tree(site: Site, spots: list[Spot]) -> Vector | None:
    mild = (spot for spot in _level_spots(site, spots, 0.3) if spot.arid < 0.2 and spot.cold < 0.4)
    if not (spot := next(mild, None)):
        return None
    leaves = site.one_of((m.LEAVES, m.LEAVES, m.GOLDEN_LEAVES, m.RED_LEAVES, m.BLOSSOM))
    trees.broadleaf(
        tree := Sketch(f"giant {site.between(0, 1)}"), trees.GIANT._replace(leaves=leaves)
    )
    site.add(tree, _foot(spot))
    site.clear(_foot(spot), 3.0, 24.0)
    return _foot(spot)


def _arch(site: Site, spots: list[Spot]) -> Vector | None:
    """In a canyon, on a mountain, or on a coast with one foot in the sea."""
    for spot in spots:
        rocky = ((spot.arid > 0.5 or spot.height > 220) and spot.slope < 0.6) or (
            -3 < spot.height < 3 and spot.marsh < 0.1
        )
        if rocky and site.is_free(spot, 24):
            break
    else:
        return None
    rock, way, half = (
        m.RED_ROCK if spot.arid > 0.4 else m.LIMESTONE,
        site.any_heading(),
        site.between(7, 14),
    )
    bed = m.OCHRE_ROCK if rock == m.RED_ROCK else m.STONE
    left, right = (site.ground(_foot(spot) + way * (side * half)).raised(-2) for side in (-1, 1))
    rise = half * site.between(0.8, 1.15) + abs(left.y - right.y) / 2 + max(-spot.height, 0)
    joints = []
    for n in range(11):
        out = n / 5 - 1
        along = (out * (1.5 - 0.5 * out * out) + 1) / 2
        place = left + (right - left) * along + UP * (rise * (1 - out * out)) + site.jitter(0.4)
        joints.append((place, half * (0.17 + 0.24 * out * out) * site.between(0.85, 1.2)))
    for (a, a_radius), (b, b_radius) in pairwise(joints):
        site.tube(
            rock,
            a,
            a_radius,
            b,
            b_radius,
            squash=0.85,
            rough=0.03 * half,
            levels=(0, 8),
            faceted=True,
        )
        ledge = a + site.jitter(0.35 * a_radius)
        site.tube(
            bed,
            ledge,
            1.1 * a_radius,
            ledge + way * a_radius * 0.4,
            squash=0.3,
            rough=0.03 * half,
            levels=(0, 6),
            faceted=True,
        )
    for foot in (left, right):
        site.clear(foot, 0.3 * half)
    site.front = way.leftward
    return _foot(spot)


def _nearest_river(site: Site, spot: Spot) -> Spot | None:
    """Walks down the distance to the shore, to the middle of the water."""
    for _ in range(8):
        east, north = (
            site.land.at(spot.x + x, spot.z + z).shore - spot.shore for x, z in ((0.1, 0), (0, 0.1))
        )
        there = _foot(spot) - Vector(east, 0, north).unit * (0.8 * max(spot.shore, 0) + 0.6)
        if not site.holds(there, 18):
            return None
        if (spot := site.land.at(there.x, there.z)).shore < -0.5:
            return spot
    return None


def _bridge(site: Site, spots: list[Spot]) -> Vector | None:
    river = _nearest_river(site, min(spots, key=lambda spot: spot.shore))
    if not (
        river and river.water > 0.1 and 0.3 < Vector(river.flow_x, 0, river.flow_z).length < 0.6
    ):
        return None
    across = buildings.COMPASS[abs(river.flow_x) > abs(river.flow_z)]
    on_water, banks = Vector(round(river.x), river.water, round(river.z)), []
    for side in (-1, 1):
        points = (on_water + across * (side * n / 2) for n in range(1, 30))
        bank = next((point for point in points if not site.land.at(point.x, point.z).is_wet), None)
        if not bank or not -0.2 < site.ground(bank + across * (side * 4.5)).y - river.water < 1.6:
            return None
        banks.append(bank)
    foot, half = (banks[0] + banks[1]) * 0.5, (banks[1] - banks[0]).length / 2
    if not (site.holds(foot, half + 7) and site.is_free(river, 20)):
        return None
    buildings.bridge(site, buildings.Plan(site, foot, across), half)
    return foot


# Each with how likely it is to be tried first. It builds itself and returns its foot, if it fits.
LANDMARKS: dict[str, tuple[Callable[[Site, list[Spot]], Vector | None], float]] = {
    "bridge": (_bridge, 1.3),
    "tower": (_tower, 0.85),
    "cabin": (_cabin, 1.15),
    "standing stones": (_standing_stones, 1.05),
    "giant tree": (_giant_tree, 0.95),
    "arch": (_arch, 1.3),
}


def make_site(land: Land, i: int, k: int, furnished: bool = False) -> Site:
    site = Site(land, i, k)
    spots = [site.any_spot() for _ in range(_SPOTS)]
    hillsides = [
        spot for spot in spots if 0.3 < spot.slope < 1.0 and spot.shore > 25 and spot.height > 14
    ]
    if hillsides and site.chance(0.6):
        dig_cave(site, hillsides[0])
    if site.chance(0.68):
        order = {name: site.between(0, likelihood) for name, (_, likelihood) in LANDMARKS.items()}
        for name in sorted(order, key=order.__getitem__, reverse=True)[:3]:
            if foot := LANDMARKS[name][0](site, spots):
                site.landmark = name, foot
                break
    if furnished:
        furnish_cave(site)
    return site
