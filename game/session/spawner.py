"""Puts the player somewhere, and keeps them behind the loading screen until they can stand."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.collision.character import STANDING
from engine.core.coords import WORLD_HI, Float3, Int3
from engine.core.errors import Cancelled
from engine.editing.modes import is_solid
from engine.state.cells import Cells
from engine.state.editor import Editor
from game.session.player import Player
from game.session.warm_up import Kernels, load_frame_kernels
from game.session.world_view import WorldView
from game.settings.player_state import Pose

_LOADING_FRAME_S = 0.1  # drawing the loading screen more often would slow the loading


class Spawner:
    def __init__(
        self, world_view: WorldView, editor: Editor, player: Player, say: Callable[[str], None]
    ) -> None:
        self.under_way = True  # whether the loading screen is up
        self.placed = False  # whether the player has a position: finding a spawn takes a while
        self._world_view, self._editor, self._player, self._say = world_view, editor, player, say
        self._lifted = False
        self._visitor = editor.state.read_only
        self._may_hover = False  # whether to start flying if there is no ground underfoot

    def enter(self, last: Pose, eye: Float3 | None, kernels: Kernels) -> None:
        """Start at `eye`, or else where the player last was, or else at the spawn."""
        state, self._may_hover = self._editor.state, eye is not None or not last.feet
        if eye is not None:
            self._player.character.put_eye_at(eye)
            last = Pose(self._player.character.feet, last.yaw, last.pitch)

        def find() -> Pose:
            if not kernels.wait_for(*kernels.standing):
                raise Cancelled("The world was closed")
            load_frame_kernels()
            return last.or_spawn(state.generator)

        self._editor.run(find, self.teleport)

    def teleport(self, pose: Pose) -> None:
        self._player.put(replace(pose, flying=pose.flying or self._visitor))
        self.placed = self.under_way = True
        self._world_view.begin_loading()

    def travel(self, find: Callable[[], Pose], may_hover: bool) -> None:
        """Teleport to a pose that takes a while to find, and so is found on the editor's thread."""

        def found(pose: Pose) -> None:
            self._may_hover = may_hover
            self.teleport(pose)

        self.under_way = True
        self._world_view.begin_loading()
        self._editor.run(find, found)

    def unstick(self) -> None:
        """Lift the player to the nearest height at which they can stand."""
        (lo, hi), pose = self._player.character.voxels(), self._player.pose

        def lift(feet: int) -> None:
            if feet > lo[1]:
                pose.feet[1], pose.crouching = feet, False
                self.teleport(pose)
            else:
                self._say("You are not stuck. To leave a pit, fly or dig")

        self._editor.run(lambda: room_to_stand(self._editor.state.cells, lo, hi), lift)

    def wait(self) -> None:
        """One frame of the loading screen."""
        world_view, player = self._world_view, self._player
        if self.placed and not world_view.wait(player.viewpoint, self._is_loaded, _LOADING_FRAME_S):
            return
        if not self.placed or self._editor.busy:
            self._editor.finish(_LOADING_FRAME_S * (1 if self.placed else 4))
        elif player.is_stuck and not self._lifted:
            self._lifted = True  # only once: the voxels above may be unreadable
            self.unstick()
        else:
            player.character.flying |= self._may_hover and player.is_in_mid_air
            self.under_way = self._may_hover = self._lifted = False
            world_view.end_loading()

    def _is_loaded(self) -> bool:
        has_core = self._world_view.streamer.has_core
        return has_core(self._world_view.camera) and (
            self._visitor or has_core(self._player.presence)
        )


def room_to_stand(cells: Cells, lo: Int3, hi: Int3) -> int:
    """The lowest height, from `lo` up, at which a character of this box can stand. It may wait."""
    feet, needed = lo[1], math.ceil(STANDING)
    while feet + needed < WORLD_HI[1]:
        column = cells.box((lo[0], feet, lo[2]), (hi[0], feet + needed, hi[2]))
        blocked = np.flatnonzero(is_solid(column).any(axis=(0, 2)))
        if not len(blocked):
            break
        feet += int(blocked[-1]) + 1
    return feet
