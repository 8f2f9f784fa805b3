"""An interest in a place: the player's character, their aim, a camera, a teleport's destination."""

import math
from dataclasses import dataclass

from engine.core.coords import CHUNK, VOXELS_PER_M, Float3, Int3, float3

_FULL_DETAIL_SPEED = 6.5 * VOXELS_PER_M  # each doubling of this gives up one more level
_SPEED_HALVES_S = 0.2


@dataclass(eq=False)
class Presence:
    position: Float3  # voxels
    far_m: float = 0.0  # meshes are shown this far out, and never awaited
    core_m: float = 1.5  # what lies this close can be awaited
    detail: float = 2.0  # K: a node splits while this is closer than K of its widths
    loads_voxels: bool = True  # of its core range. A camera needs only meshes
    heading: Float3 = (0.0, 0.0, 0.0)  # voxels are loaded along this line, ahead of need
    # A character has half the size of a box that holds it. Along its heading it needs only to know
    # what blocks that box, and it keeps the terrain's bounds for `reach` voxels all round.
    half_size: Float3 | None = None
    reach: float = 0.0
    soon: tuple[Int3, Int3] | None = None  # voxels worth unpacking before they are asked for
    finest: int = 0  # the finest level that is meshed for it
    speed: float = 0.0  # voxels a second, as `set_speed` smooths it

    def set_speed(self, voxels_per_s: float, seconds: float) -> None:
        """Give up the levels that would be left behind before they were seen.

        The speed that counts dies away gently, or brushing a tree would reload them all.
        """
        self.speed = max(voxels_per_s, self.speed * 0.5 ** (seconds / _SPEED_HALVES_S))
        needed = math.log2(max(self.speed, 1) / _FULL_DETAIL_SPEED)
        if not self.finest - 1.4 < needed <= self.finest:
            self.finest = max(0, math.ceil(needed))


def zoomed_in(camera: Presence, direction: Float3, zoom: float) -> list[Presence]:
    """A chain along a line of sight, which gives it the detail of being `zoom` times as near."""
    chain, distance = [], 2 * camera.detail * CHUNK
    while zoom > 1 and distance < camera.far_m * VOXELS_PER_M:
        place = float3(
            p + distance * way for p, way in zip(camera.position, direction, strict=True)
        )
        finest = max(int(math.log2(distance / zoom / (camera.detail * CHUNK))), 0)
        far_m = 2 * distance / zoom / VOXELS_PER_M
        chain.append(Presence(place, far_m, 0, camera.detail, loads_voxels=False, finest=finest))
        distance *= 1 + 1 / zoom
    return chain
