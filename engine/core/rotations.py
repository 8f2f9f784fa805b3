"""The six faces of a voxel and its 24 rotations. A rotation's number is saved in `state`."""

import numpy as np

from engine.core.coords import Int3, int3, shifted, with_axis

FACES = ("east", "west", "top", "bottom", "north", "south")  # +x, −x, +y, −y, +z, −z
TOP = FACES.index("top")
NORMALS = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])
ROTATION_COUNT = 24

# [a face's axis]: the axes along which its texture's u and v run, before any turn.
_UV_AXES = np.array([(2, 1), (0, 2), (0, 1)])
_TEXTURE_AXES = np.eye(3, dtype=int)[_UV_AXES]  # the same, as unit vectors
SWAP_UV, FLIP_U, FLIP_V = 1, 2, 4  # the bits of a texture's turn


def face_towards(direction: np.ndarray) -> int:
    return int(np.argmax(NORMALS @ direction))


def texture_coordinates(
    points: np.ndarray, face: np.ndarray | int, turn: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The u and v, in texels, of points [..., 3] in the world. v runs up the texture.

    `face` and `turn` are those of each point. `texture_place` in vertex_format.glsl is the same.
    """
    axes = np.broadcast_to(_UV_AXES[face // 2], (*points.shape[:-1], 2))
    u, v = np.moveaxis(np.take_along_axis(points, axes, axis=-1), -1, 0)
    u, v = np.where(turn & SWAP_UV, (v, u), (u, v))
    return np.where(turn & FLIP_U, -u, u), np.where(turn & FLIP_V, -v, v)


def _rotations() -> np.ndarray:
    """Rotation 4a + b turns a block b quarter turns about its own y axis, from north to east,
    and then points its top up, down, east, west, north or south for a = 0 to 5."""
    quarter_turn = np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]])
    tilts = [
        [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
        [[-1, 0, 0], [0, -1, 0], [0, 0, 1]],
        [[0, 1, 0], [-1, 0, 0], [0, 0, 1]],
        [[0, -1, 0], [1, 0, 0], [0, 0, 1]],
        [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
        [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    ]
    turns = [np.linalg.matrix_power(quarter_turn, n) for n in range(4)]
    return np.array([np.array(tilt) @ turn for tilt in tilts for turn in turns])


def _texture_turn(rotation: np.ndarray, face: int) -> int:
    """How a face's world-aligned texture coordinates map onto those of the unturned block."""
    own_axes = _TEXTURE_AXES[face_towards(rotation.T @ NORMALS[face]) // 2]
    mapping = own_axes @ rotation.T @ _TEXTURE_AXES[face // 2].T
    flip_u, flip_v = mapping.sum(axis=1) < 0
    return int(SWAP_UV * (mapping[0, 0] == 0) | FLIP_U * flip_u | FLIP_V * flip_v)


ROTATIONS = _rotations()
# [rotation, face]: which of the block's own faces points that way, and how its texture lies.
OWN_FACE = np.array([[face_towards(r.T @ n) for n in NORMALS] for r in ROTATIONS], np.uint8)
TEXTURE_TURN = np.array([[_texture_turn(r, f) for f in range(6)] for r in ROTATIONS], np.uint8)


def rotation_numbers(rotations: np.ndarray) -> np.ndarray:
    return (rotations[:, None] == ROTATIONS).all(axis=(2, 3)).argmax(axis=1)


# [rotation]: what it becomes when the world turns a quarter from north to east; and, by axis, when
# the world is mirrored. Every shape is its own mirror image along its own x.
TURNED = rotation_numbers(ROTATIONS[1] @ ROTATIONS)
_MIRRORS = [np.diag(1 - 2 * axis) for axis in np.eye(3, dtype=int)]
MIRRORED = np.array([rotation_numbers(mirror @ ROTATIONS @ _MIRRORS[0]) for mirror in _MIRRORS])


def turned_vector(vector: Int3, quarters: int) -> Int3:
    """Turned about the vertical, from north to east."""
    x, y, z = vector
    return ((x, y, z), (z, y, -x), (-x, y, -z), (-z, y, x))[quarters % 4]


def turned_size(size: Int3, quarters: int) -> Int3:
    return (size[2], size[1], size[0]) if quarters % 2 else size


def turned_box(lo: Int3, hi: Int3, within: Int3, quarters: int) -> tuple[Int3, Int3]:
    """Where a box within an array of some size is, once the array has been turned."""
    origin = int3(max(-n, 0) for n in turned_vector(within, quarters))
    ends = [shifted(origin, turned_vector(corner, quarters)) for corner in (lo, hi)]
    return int3(map(min, *ends)), int3(map(max, *ends))


def flipped_box(lo: Int3, hi: Int3, within: Int3, axis: int) -> tuple[Int3, Int3]:
    """The same, once the array has been mirrored along an axis."""
    return (
        with_axis(lo, axis, within[axis] - hi[axis]),
        with_axis(hi, axis, within[axis] - lo[axis]),
    )


def turned_array(array: np.ndarray, quarters: int) -> np.ndarray:
    return np.rot90(array, quarters, (2, 0))
