"""The kernels of the run-length codec."""

from engine.core.coords import CHUNK
from engine.core.jit import at, kernel, lowest_bit, signed, steps_32
from engine.core.voxel import Array

PLANE = CHUNK**3  # words


@kernel
def find_runs(words: Array, values: Array, lengths: Array) -> int:
    """Write the runs of `words` (uint32 [n], n a multiple of 32 and over it), and count them.

    `values` is uint32 [n] and `lengths` is uint16 [n]. A run ends where its plane does, so that
    its length fits.
    """
    count = start = 0
    for row in range(0, len(words), 32):
        starts = steps_32(words, row, 1)
        if row and row % PLANE == 0:
            starts |= 1
        while starts:
            end = row + lowest_bit(starts)
            values[at(count)], lengths[at(count)] = words[at(start)], end - start
            count, start = count + 1, end
            starts &= starts - 1
    values[at(count)], lengths[at(count)] = words[at(start)], len(words) - start
    return count + 1


@kernel
def expand_runs(values: Array, lengths: Array, words: Array) -> None:
    """The reverse of `find_runs`. The lengths must add up to that of `words`."""
    start = 0
    for run in range(len(values)):
        value, length = values[run], signed(lengths[run])
        for n in range(length):
            words[at(start + n)] = value
        start += length
