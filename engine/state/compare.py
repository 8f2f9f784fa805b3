"""The kernels that tell how two versions of a chunk differ."""

from engine.content.table import FLAGS, OCCLUDER
from engine.core.coords import CHUNK, Int3
from engine.core.jit import at, helper, kernel, lowest_bit, signed
from engine.core.voxel import Array

DATA, MATERIAL, SHAPE = 1, 2, 4  # see ChangeKind


@helper
def _changes_shape(old: Array, new: Array, traits: Array, changed: int) -> bool:
    """Of two rows, where `changed` has a bit for each voxel that looks different."""
    while changed:
        z = at(lowest_bit(changed))
        if not traits[FLAGS, at(old[z] & 0xFF)] & traits[FLAGS, at(new[z] & 0xFF)] & OCCLUDER:
            return True
        changed &= changed - 1
    return False


@kernel
def compare(old: Array, new: Array, traits: Array, lo: Int3, hi: Int3) -> tuple[int, Int3, Int3]:
    """The greatest kind of change, and the box of the voxels that look different.

    Both are uint32 [32, 32, 32], and are known to be equal outside the box from `lo` to `hi`.
    """
    kind = x1 = y1 = columns = 0
    x0 = y0 = CHUNK
    for x in range(lo[0], hi[0]):
        for y in range(lo[1], hi[1]):
            was, now, differs, changed = old[at(x), at(y)], new[at(x), at(y)], 0, 0
            for z in range(CHUNK):
                differs |= was[z] ^ now[z]
            if differs & 0xFFFF:
                for z in range(CHUNK):
                    changed |= signed((was[z] ^ now[z]) & 0xFFFF != 0) << z
                x0, y0, x1, y1 = min(x0, x), min(y0, y), x + 1, max(y1, y + 1)
                columns |= changed
                if kind != SHAPE:
                    kind = SHAPE if _changes_shape(was, now, traits, changed) else MATERIAL
            elif differs:
                kind = max(kind, DATA)
    z1 = 0
    while columns >> z1:
        z1 += 1
    return kind, (x0, y0, min(lowest_bit(columns), CHUNK)), (x1, y1, z1)


@kernel
def equals_pristine(voxels: Array, pristine: Array, likely: Int3) -> bool:
    """`voxels` is uint32 [32, 32, 32], `pristine` is uint16 [34, 34, 34], padded.

    The search starts at the row of `likely`, a voxel that has just been changed.
    """
    for n in range(CHUNK * CHUNK):
        x, y, differs = at((likely[0] + n // CHUNK) % CHUNK), at((likely[1] + n) % CHUNK), 0
        row, generated = voxels[x, y], pristine[x + at(1), y + at(1)]
        for z in range(CHUNK):
            differs |= row[z] ^ generated[z + 1]
        if differs:
            return False
    return True
