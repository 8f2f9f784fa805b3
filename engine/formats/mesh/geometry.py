"""Triangles against voxels, for kernels. Vectors are tuples, and the voxel is centred on 0."""

import math

from engine.core.coords import Float3
from engine.core.jit import helper, inline

Triangle = tuple[Float3, Float3, Float3]


@inline
def minus(a: Float3, b: Float3) -> Float3:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def dot(a: Float3, b: Float3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Float3, b: Float3) -> Float3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def seen_from(triangle: Triangle, point: Float3) -> Triangle:
    return minus(triangle[0], point), minus(triangle[1], point), minus(triangle[2], point)


@inline
def normal_of(triangle: Triangle) -> Float3:
    """Its length is twice the area."""
    return cross(minus(triangle[1], triangle[0]), minus(triangle[2], triangle[0]))


@helper
def span(triangle: Triangle, u: int, v: int, low: float, high: float) -> tuple[float, float]:
    """The least and the most along axis v of the part that is from `low` to `high` along u."""
    least, most = math.inf, -math.inf
    for n in range(3):
        p, q = triangle[n], triangle[(n + 1) % 3]
        if low <= p[u] <= high:
            least, most = min(least, p[v]), max(most, p[v])
        for limit in (low, high):
            if (p[u] < limit) != (q[u] < limit):
                crossing = p[v] + (q[v] - p[v]) * (limit - p[u]) / (q[u] - p[u])
                least, most = min(least, crossing), max(most, crossing)
    return (least, most) if least <= most else (1e6, -1e6)


@helper
def nearest(triangle: Triangle) -> tuple[Float3, float]:
    """The weights of the corners at the point nearest to 0, and the square of its distance."""
    a, b, c = triangle
    normal = normal_of(triangle)
    area = dot(normal, normal)
    wa, wb = dot(cross(b, c), normal) / area, dot(cross(c, a), normal) / area
    if wa >= 0 and wb >= 0 and wa + wb <= 1:
        return (wa, wb, 1 - wa - wb), dot(a, normal) ** 2 / area
    weights, least = (1.0, 0.0, 0.0), math.inf
    for n in range(3):
        start = triangle[n]
        edge = minus(triangle[(n + 1) % 3], start)
        t = min(max(-dot(start, edge) / dot(edge, edge), 0.0), 1.0)
        distance = dot(start, start) + t * (2 * dot(start, edge) + t * dot(edge, edge))
        if distance < least:
            weights, least = ((1 - t, t, 0.0), (0.0, 1 - t, t), (t, 0.0, 1 - t))[n], distance
    return weights, least


@inline
def _separates(axis: Float3, triangle: Triangle) -> bool:
    reach = (abs(axis[0]) + abs(axis[1]) + abs(axis[2])) / 2
    a, b, c = dot(axis, triangle[0]), dot(axis, triangle[1]), dot(axis, triangle[2])
    return min(a, b, c) > reach or max(a, b, c) < -reach


@helper
def touches(triangle: Triangle) -> bool:
    """Whether it passes through the voxel, by the separating axis theorem."""
    if _separates(normal_of(triangle), triangle):
        return False
    for axis in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)):
        if _separates(axis, triangle):
            return False
        for n in range(3):
            if _separates(cross(axis, minus(triangle[(n + 1) % 3], triangle[n])), triangle):
                return False
    return True


@helper
def pierced(triangle: Triangle, axis: int) -> int:
    """On which side of 0, as ±1, the line along an axis meets it within the voxel; or else 0."""
    a, b, c = triangle
    wa, wb, wc = cross(b, c)[axis], cross(c, a)[axis], cross(a, b)[axis]
    total = wa + wb + wc
    if total == 0 or min(wa * total, wb * total, wc * total) < 0:
        return 0
    depth = (wa * a[axis] + wb * b[axis] + wc * c[axis]) / total
    return 0 if abs(depth) > 0.5 else 1 if depth > 0 else -1
