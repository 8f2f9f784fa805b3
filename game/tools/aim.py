"""Where the player is pointing, and how a shape sits against the surface there."""

import math
from dataclasses import dataclass, replace

from engine.collision.ray import ChunkSource, cast_ray, material_at
from engine.content.table import block_table
from engine.core.coords import VOXELS_PER_M, Int3, int3, with_axis
from engine.core.rotations import turned_vector
from engine.core.viewpoint import Viewpoint
from engine.core.voxel import AIR

REACH = 12 * VOXELS_PER_M
PLANE_REACH = 40 * VOXELS_PER_M


@dataclass(frozen=True)
class Plane:
    """A face of the voxel grid."""

    axis: int
    level: int  # its coordinate on that axis
    outward: int  # ±1: the side that the air is on


@dataclass(frozen=True)
class Aim:
    voxel: Int3  # just behind the face
    face: Plane
    distance: float
    value: int | None = None  # of the voxel; None on a locked plane, where there may be nothing

    @property
    def in_front(self) -> Int3:
        """The voxel on the air's side of the face."""
        axis = self.face.axis
        return with_axis(self.voxel, axis, self.voxel[axis] + self.face.outward)


def aim_at_world(world: ChunkSource, ray: Viewpoint) -> tuple[Aim | None, bool]:
    """The surface in reach, if any, and whether every voxel along the ray was loaded."""
    hit = cast_ray(world, ray.eye, ray.direction, REACH)
    if hit is None or hit.value is None:
        return None, hit is None
    axis = [abs(n) for n in hit.normal].index(1)
    outward = hit.normal[axis]
    face = Plane(axis, hit.voxel[axis] + (outward > 0), outward)
    return Aim(hit.voxel, face, hit.distance, hit.value), True


def on_level_ground(world: ChunkSource, aim: Aim) -> Aim:
    """Move an aim from the side of a one-voxel step in natural ground to the step's top."""
    table, (x, y, z) = block_table(), aim.voxel
    if aim.face.axis == 1 or aim.value is None or not table.by_material[aim.value & 0xFF].natural:
        return aim
    if table.collides[material_at(world, (x, y + 1, z)) or AIR]:
        return aim
    return replace(aim, face=Plane(1, y + 1, 1))


def aim_at_plane(plane: Plane, ray: Viewpoint, blocked_at: float = math.inf) -> Aim | None:
    """Where a ray meets a plane; or, if it is blocked sooner, the plane's nearest point to that."""
    closing = ray.direction[plane.axis]
    distance = (plane.level - ray.eye[plane.axis]) / closing if closing else -1.0
    distance = min(distance if distance > 0 else math.inf, blocked_at)
    if distance > PLANE_REACH:
        return None
    voxel = list(ray.ahead(distance))
    voxel[plane.axis] = plane.level - (plane.outward > 0)
    return Aim(int3(voxel), plane, distance)


def quarter_turns(yaw: float) -> int:
    """The compass point nearest to a heading: 0 is north, and 1 is east."""
    return round(yaw / 90) % 4


def facing_axes(yaw: float) -> tuple[tuple[int, int], tuple[int, int]]:
    """The axis and sign that are nearest to the player's right, and to straight ahead."""
    compass = ((2, 1), (0, 1), (2, -1), (0, -1))
    quarter = quarter_turns(yaw)
    return compass[(quarter + 1) % 4], compass[quarter]


def relative_to(yaw: float, way: Int3) -> Int3:
    """A vector in the world, given as so much to the player's right, up and ahead."""
    return turned_vector(way, quarter_turns(yaw))


def span_from(face: Plane, direction: int, length: int, snap: int = 1) -> tuple[int, int]:
    """A span that leaves a face along its axis. Snapping never leaves a gap at the face."""
    if direction > 0:
        start = face.level // snap * snap
        return start, start + length
    end = -(-face.level // snap) * snap
    return end - length, end


def centred_span(voxel: int, length: int, snap: int = 1) -> tuple[int, int]:
    start = math.floor((voxel - (length - 1) // 2) / snap + 0.5) * snap
    return start, start + length


def box_of(spans: list[tuple[int, int]]) -> tuple[Int3, Int3]:
    return int3(span[0] for span in spans), int3(span[1] for span in spans)
