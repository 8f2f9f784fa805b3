"""Back-face culling for meshes in the SMOOTH layout, whose quads may face any way."""

from engine.core.coords import Int3
from engine.core.jit import at, brief_kernel, inline, signed
from engine.core.voxel import Array
from engine.meshing.layouts import SHIFT_STEPS


@inline
def _position(words: Array, vertex: int) -> Int3:
    first = 8 * vertex
    xy, z = signed(words[at(first)]), signed(words[at(first + 1)])
    return (
        (xy & 0x7F) * SHIFT_STEPS + words[at(first + 4)],
        ((xy >> 8) & 0x7F) * SHIFT_STEPS + words[at(first + 5)],
        (z & 0x7F) * SHIFT_STEPS + words[at(first + 6)],
    )


@inline
def _faces_box(a: Int3, b: Int3, c: Int3, lo: Int3, hi: Int3) -> bool:
    """Whether the front of a triangle can be seen from some point of a box."""
    ux, uy, uz = b[0] - a[0], b[1] - a[1], b[2] - a[2]
    vx, vy, vz = c[0] - a[0], c[1] - a[1], c[2] - a[2]
    x, y, z = vy * uz - vz * uy, vz * ux - vx * uz, vx * uy - vy * ux
    ahead = x * ((hi[0] if x > 0 else lo[0]) * SHIFT_STEPS - a[0])
    ahead += y * ((hi[1] if y > 0 else lo[1]) * SHIFT_STEPS - a[1])
    return ahead + z * ((hi[2] if z > 0 else lo[2]) * SHIFT_STEPS - a[2]) > 0


@brief_kernel
def keep_facing(words: Array, eye_lo: Int3, eye_hi: Int3, quads: int, indices: Array) -> int:
    """As in blocky/indices.py, but `words` is the mesh as int16, and the box must hold the eye."""
    kept = 0
    for quad in range(quads):
        first = signed(indices[at(6 * quad)])
        a, c = _position(words, first), _position(words, first + 2)
        if _faces_box(a, _position(words, first + 1), c, eye_lo, eye_hi) or _faces_box(
            a, c, _position(words, first + 3), eye_lo, eye_hi
        ):
            for n in range(6):
                indices[at(6 * kept + n)] = indices[at(6 * quad + n)]
            kept += 1
    return kept
