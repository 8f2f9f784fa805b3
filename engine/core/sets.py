"""Disjoint sets, for kernels. `parents` starts as 0, 1, 2 and so on."""

from engine.core.jit import inline, signed
from engine.core.voxel import Array


@inline
def root_of(parents: Array, member: int) -> int:
    n = signed(member)
    while parents[n] != n:
        parents[n] = parents[parents[n]]
        n = signed(parents[n])
    return n


@inline
def join(parents: Array, one: int, other: int) -> None:
    """The lowest member is the root."""
    a, b = root_of(parents, one), root_of(parents, other)
    parents[max(a, b)] = min(a, b)
