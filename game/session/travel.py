"""Journeys to a place on the map, and the way back."""

import math
import re
from collections import deque
from collections.abc import Callable

from engine.collision.character import HALF_WIDTH, STANDING
from engine.content.table import LEAVES, block_table
from engine.core.coords import CHUNK, VOXELS_PER_M, WORLD_HI, WORLD_LIMITS, Int3, in_world, int3
from engine.core.errors import Refusal
from engine.core.voxel import materials
from engine.editing.modes import is_solid
from engine.state.world_state import WorldState
from game.session.player import Player
from game.session.spawner import Spawner, room_to_stand
from game.settings.player_state import Pose

_MOST_DEPARTURES = 20
_EDGE = VOXELS_PER_M  # nobody is put nearer than this to the world's edge
_BESIDE_A_TRUNK = ((0, 0), (50, 0), (-50, 0), (0, 50), (0, -50))  # voxels
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)", re.ASCII)


def parse_place(text: str) -> tuple[float, float | None, float]:
    """Metres in, as "x, z" or "x, y, z", and voxels out."""
    words = re.sub(r"[,;()]|m\s*$", " ", text.replace("−", "-")).split()
    if len(words) not in (2, 3) or not all(map(_NUMBER.fullmatch, words)):
        raise Refusal("type metres east and north, like 120, -45; or x, y, z, like 120, 30, -45")
    x, *height, z = (float(word) * VOXELS_PER_M for word in words)
    if not in_world((x, sum(height), z)):
        raise Refusal(f"that is outside the world, whose limit is {WORLD_LIMITS}")
    return x, height[0] if height else None, z


class Travel:
    def __init__(self, state: WorldState, player: Player, spawner: Spawner) -> None:
        self.departures: deque[Pose] = deque(
            maxlen=_MOST_DEPARTURES
        )  # where each journey began, the latest last
        self.map_span_m = 1024.0  # as the map was last left
        self._state, self._player, self._spawner = state, player, spawner

    def to_place(self, x: float, y: float | None, z: float) -> None:
        """To the surface, unless a height is given and there is room at it."""
        if not in_world((x, y or 0, z)):
            raise Refusal(f"that is outside the world, whose limit is {WORLD_LIMITS}")
        yaw = self._player.pose.yaw
        self._leave(lambda: Pose(list(_landing(self._state, x, y, z)), yaw), may_hover=True)

    def to_bookmark(self, pose: Pose) -> None:
        self._leave(lambda: pose, may_hover=False)

    def back(self) -> None:
        if not self.departures:
            raise Refusal("you have not travelled yet")
        self._spawner.teleport(self.departures.pop())

    def _leave(self, find: Callable[[], Pose], may_hover: bool) -> None:
        if self._spawner.placed:
            self.departures.append(self._player.pose)
        self._spawner.travel(find, may_hover)


def _landing(state: WorldState, x: float, y: float | None, z: float) -> Int3:
    """Where the feet go. This may wait."""
    asked = int3(
        min(max(n, _EDGE - limit), limit - _EDGE - STANDING)
        for n, limit in zip((x, y or 0, z), WORLD_HI, strict=True)
    )
    if y is not None and not is_solid(state.cells.box(*_character_box(asked))).any():
        return asked
    east, _, north = asked
    top = state.surface(east, north)
    if not _is_a_crown(state, east, top, north):
        return east, room_to_stand(state.cells, *_character_box((east, top, north))), north

    def on_the_ground(i: int, k: int) -> Int3:
        relief = state.generator.relief(0, i // CHUNK, k // CHUNK)
        ground = math.floor(relief[0, i % CHUNK + 1, k % CHUNK + 1])
        return i, room_to_stand(state.cells, *_character_box((i, ground, k))), k

    places = [on_the_ground(east + i, north + k) for i, k in _BESIDE_A_TRUNK]
    lowest = min(place[1] for place in places)
    return next(place for place in places if place[1] < lowest + STANDING / 2)


def _is_a_crown(state: WorldState, x: int, top: int, z: int) -> bool:
    """Whether the top of a column is the leaves of a generated tree."""
    key = 0, x // CHUNK, (top - 1) // CHUNK, z // CHUNK
    look = state.pristine.voxels(key)[x % CHUNK, (top - 1) % CHUNK, z % CHUNK]
    return bool(block_table().roles[materials(look)] == LEAVES)


def _character_box(feet: Int3) -> tuple[Int3, Int3]:
    (x, y, z), half = feet, math.ceil(HALF_WIDTH)
    return (x - half, y, z - half), (x + half, y + math.ceil(STANDING), z + half)
