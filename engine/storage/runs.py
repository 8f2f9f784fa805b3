"""The kernel of the run-length codec."""

from engine.core.jit import at, kernel, lowest_bit, signed
from engine.core.voxel import Array


@kernel
def find_runs(words: Array, values: Array, lengths: Array) -> int:
    """Write the runs of `words` (uint32 [n], n a multiple of 32), and count them.

    `values` is uint32 [n] and `lengths` is uint16 [n].
    """
    count = start = 0
    for row in range(0, len(words), 32):
        starts = signed(row > 0 and words[at(row)] != words[at(row - 1)])
        for n in range(1, 32):  # without a branch, so that it compiles to vector instructions
            starts |= signed(words[at(row + n)] != words[at(row + n - 1)]) << n
        while starts:
            end = row + lowest_bit(starts)
            values[at(count)], lengths[at(count)] = words[at(start)], end - start
            count, start = count + 1, end
            starts &= starts - 1
    values[at(count)], lengths[at(count)] = words[at(start)], len(words) - start
    return count + 1
