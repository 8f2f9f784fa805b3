"""Where a camera is and which way it looks."""

import math
from dataclasses import dataclass

from engine.core.coords import Float3, float3


@dataclass(frozen=True)
class Viewpoint:
    eye: Float3  # voxels
    yaw: float = 0.0  # degrees from north (+z) towards east (+x)
    pitch: float = 0.0  # degrees up

    @classmethod
    def towards(cls, eye: Float3, target: Float3) -> "Viewpoint":
        x, y, z = (to - at for to, at in zip(target, eye, strict=True))
        yaw, pitch = math.atan2(x, z), math.atan2(y, math.hypot(x, z))
        return cls(eye, math.degrees(yaw), math.degrees(pitch))

    @property
    def direction(self) -> Float3:
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        return math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch)

    def ahead(self, distance: float) -> Float3:
        return float3(p + distance * d for p, d in zip(self.eye, self.direction, strict=True))

    def glancing(self, right: float, up: float) -> "Viewpoint":
        """Looking through a point of the picture, given on a plane one unit ahead."""
        yaw = math.radians(self.yaw)
        rightward = (math.cos(yaw), 0.0, -math.sin(yaw))
        upward = Viewpoint(self.eye, self.yaw, self.pitch + 90).direction
        parts = zip(self.ahead(1), rightward, upward, strict=True)
        return Viewpoint.towards(self.eye, float3(p + right * r + up * u for p, r, u in parts))
