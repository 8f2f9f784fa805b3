"""Rotations as unit quaternions, with the real part first."""

import math
from typing import Any

import numpy as np

from engine.core.voxel import Array

UNTURNED = (1.0, 0.0, 0.0, 0.0)


def matrix_of(quaternion: Array) -> Array:
    """The 3 × 3 matrix that turns a column vector."""
    return _matrix(*(quaternion / math.hypot(*quaternion)).tolist())


def matrices_of(quaternions: Array) -> Array:
    """[n, 3, 3], for an array [n, 4]."""
    return _matrix(*quaternions.T).transpose(2, 0, 1)


def _matrix(w: Any, x: Any, y: Any, z: Any) -> Array:
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
            [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
            [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
        ]
    )


def turn_by(vector: Array) -> Array:
    """The matrix that turns about a vector, by as many radians as it is long."""
    angle = math.hypot(*vector)
    sine = math.sin(angle / 2) / angle if angle else 0.0
    return matrix_of(np.array([math.cos(angle / 2), *(sine * vector)]))


def angles_between(a: Array, b: Array) -> Array:
    """In radians, for each row of two arrays [n, 4]. It is exact for small ones."""
    apart = np.minimum(np.linalg.norm(a - b, axis=1), np.linalg.norm(a + b, axis=1))
    return 2 * apart


def cross(a: Array, b: Array) -> Array:
    """Of two vectors. numpy's takes ten times as long."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
