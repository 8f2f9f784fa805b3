"""The kernel that judges thousands of octants each time a presence enters another chunk."""

from engine.jit import kernel
from engine.voxels.voxel import Array

UNLOAD_FACTOR = 1.2  # what is loaded stays until this much beyond where it would be loaded
_VIEW_UNLOAD_FACTOR = 1.05
_BUILT_FACTOR, _BUILT_DETAIL = 4, 12  # edited nodes keep two levels more, up to this K

OCCUPIED, EDITED, SPLIT, IN_VIEW = range(4)  # columns of octant masks
WIDTH = 3  # columns of a tile's bounds: x, y and z, then the width of an octant; 0 if it is free
FAR, DETAIL, FINEST_WIDTH = 3, 4, 5  # columns of a viewer, after x, y and z


@kernel
def judge(
    bounds: Array, viewers: Array, scale: float, masks: Array, distance_sq: Array, changed: Array
) -> int:
    """Update SPLIT, IN_VIEW and the distances. Lists and counts the tiles whose masks changed."""
    count = 0
    for tile in range(len(bounds)):
        width, split, in_view, nearest = bounds[tile, WIDTH], 0, 0, 1e30
        for n in range(len(viewers) if width else 0):
            viewer = viewers[n]
            built = max(viewer[DETAIL], min(_BUILT_FACTOR * viewer[DETAIL], _BUILT_DETAIL))
            for octant in range(8):
                bit, across, squared = 1 << octant, 0.0, 0.0
                for axis in range(3):
                    low = bounds[tile, axis] + width * (octant >> 2 - axis & 1) - viewer[axis]
                    gap = max(low, -low - width, 0.0) ** 2
                    across, squared = across + gap * (axis != 1), squared + gap
                nearest = min(nearest, squared)
                far = viewer[FAR] * (_VIEW_UNLOAD_FACTOR if masks[tile, IN_VIEW] & bit else 1)
                if across < far * far:
                    in_view |= bit
                    reach = width * scale * (built if masks[tile, EDITED] & bit else viewer[DETAIL])
                    reach *= UNLOAD_FACTOR if masks[tile, SPLIT] & bit else 1
                    if squared < reach * reach and width > viewer[FINEST_WIDTH]:
                        split |= bit & masks[tile, OCCUPIED]
        distance_sq[tile] = nearest
        if split != masks[tile, SPLIT] or in_view != masks[tile, IN_VIEW]:
            masks[tile, SPLIT], masks[tile, IN_VIEW], changed[count] = split, in_view, tile
            count += 1
    return count
