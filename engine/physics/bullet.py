"""Rigid bodies made of boxes, in Bullet. The engine's only use of Panda3D.

Callers give lengths in voxels, in the world. Bullet works in float32 metres from an origin.
"""

from typing import Any

import numpy as np
from panda3d.bullet import BulletBoxShape, BulletRigidBodyNode, BulletWorld

from engine.core.coords import VOXEL_M, VOXELS_PER_M
from engine.core.voxel import Array
from engine.physics.hits import BOUNCE

GRAVITY = 9.8 * VOXELS_PER_M
_LEAST_KG = 2.0  # Bullet lets a far heavier body press a light one through the floor

Node = Any
_Transform = type(BulletRigidBodyNode().transform)


class Dynamics:
    def __init__(self, origin: Array) -> None:
        self.origin, self._world = origin, BulletWorld()
        self._world.force_update_all_aabbs = False  # the ground's never change
        self._world.set_gravity((0, -GRAVITY * VOXEL_M, 0))

    def add_ground(self, corner: Array, boxes: Array) -> Node:
        node = self._made_of(boxes)
        node.transform = _Transform.make_pos(self._to_bullet(corner))
        self._world.attach(node)
        return node

    def add_body(self, boxes: Array, kilograms: float, gyration: Array, pose: Any) -> Node:
        """`pose` is one of rows.POSE. A body of no mass is held still."""
        node = self._made_of(boxes)
        if kilograms:
            node.mass = mass = max(kilograms, _LEAST_KG)
            node.inertia = tuple(mass * gyration * VOXEL_M**2)
            node.deactivation_enabled = False  # the caller tells rest far sooner
            self.set_velocity(node, pose["velocity"], pose["spin"])
        self.place(node, pose["position"], pose["rotation"])
        self._world.attach(node)
        return node

    def remove(self, node: Node) -> None:
        self._world.remove(node)

    def place(self, node: Node, position: Array, rotation: Array) -> None:
        node.transform = _Transform.make_pos_quat_scale(
            self._to_bullet(position), tuple(rotation), (1, 1, 1)
        )

    def set_velocity(self, node: Node, velocity: Array, spin: Array) -> None:
        node.linear_velocity, node.angular_velocity = (
            tuple((velocity * VOXEL_M).tolist()),
            tuple(spin.tolist()),
        )

    def set_drag(self, node: Node, linear: float, angular: float) -> None:
        """Each is the share of its speed that a body loses in a second."""
        node.linear_damping, node.angular_damping = linear, angular

    def step(self, seconds: float, parts: int) -> None:
        for _ in range(parts):
            self._world.do_physics(seconds / parts, 0)
        _Transform.garbage_collect()  # with no window, nothing else does

    def read(self, nodes: list[Node]) -> tuple[Array, ...]:
        """The position, rotation, velocity and spin of each body."""
        numbers: list[float] = []
        for node in nodes:  # unpacking Panda3D's vectors is slow
            place, v, w = node.transform, node.linear_velocity, node.angular_velocity
            p, q = place.pos, place.norm_quat
            numbers += p.x, p.y, p.z, q[0], q[1], q[2], q[3], v.x, v.y, v.z, w.x, w.y, w.z
        table = np.reshape(numbers, (len(nodes), -1))
        position, rotation, velocity, spin = np.split(table, (3, 7, 10), axis=1)
        return self.origin + position / VOXEL_M, rotation, velocity / VOXEL_M, spin

    def share_clear(self, start: Array, end: Array) -> float:
        """How much of a line comes before any ground."""
        ray = self._world.ray_test_all(self._to_bullet(start), self._to_bullet(end))
        return min((hit.hit_fraction for hit in ray.hits if hit.node.static), default=1.0)

    def touching(self, node: Node) -> set[Node]:
        contacts = self._world.contact_test(node).contacts
        return {each for contact in contacts for each in (contact.node0, contact.node1)} - {node}

    def _to_bullet(self, point: Array) -> tuple[float, ...]:
        return tuple(((point - self.origin) * VOXEL_M).tolist())

    @staticmethod
    def _made_of(boxes: Array) -> Node:
        node, (lo, hi) = BulletRigidBodyNode(), boxes.swapaxes(0, 1) * VOXEL_M
        for middle, half in zip(((lo + hi) / 2).tolist(), ((hi - lo) / 2).tolist(), strict=True):
            node.add_shape(BulletBoxShape(tuple(half)), _Transform.make_pos(tuple(middle)))
        node.friction, node.restitution = 0.85, BOUNCE**0.5  # Bullet multiplies those of two bodies
        return node
