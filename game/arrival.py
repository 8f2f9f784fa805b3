"""Puts the player somewhere, and keeps them behind the loading screen until they can stand."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.editing.cells import Cells
from engine.editing.editor import Editor
from engine.editing.operations import is_solid
from engine.physics.body import STANDING
from engine.voxels.coords import WORLD_HI, Float3, Int3, int3
from game.memory import Place
from game.player import Player
from game.stage import Stage
from game.warm_up import load_edit_kernels, load_frame_kernels

_LOADING_FRAME_S = 0.1  # drawing the loading screen more often would slow the loading


class Arrival:
    def __init__(
        self, stage: Stage, editor: Editor, player: Player, say: Callable[[str], None]
    ) -> None:
        self.under_way = True
        self.placed = False  # until a new player's spawn has been found
        self._stage, self._editor, self._player, self._say = stage, editor, player, say
        self._visitor = editor.document.read_only
        self._may_hover = False  # put in mid-air by a flag, or in a world that may have no ground

    def enter(self, last: Place, eye: Float3 | None) -> None:
        """Start at `eye`, or else where the player last was, or else at the spawn."""
        document, self._may_hover = self._editor.document, eye is not None or not last.feet
        if eye is not None:
            self._player.body.put_eye_at(eye)
            last = Place(self._player.body.feet, last.yaw, last.pitch)

        def find() -> Place:
            load_frame_kernels()
            return last.or_spawn(document.generator)

        def found(place: Place) -> None:
            self.teleport(place)
            if not self._visitor:
                self._editor.run(lambda: load_edit_kernels(document, int3(place.feet)))

        self._editor.run(find, found)

    def teleport(self, place: Place) -> None:
        self._player.put(replace(place, flying=place.flying or self._visitor))
        self.placed = self.under_way = True
        self._stage.begin_loading()

    def unstick(self) -> None:
        """Lift the player to the nearest height at which they can stand."""
        (lo, hi), place = self._player.body.voxels(), self._player.place

        def lift(feet: int) -> None:
            if feet > lo[1]:
                place.feet[1], place.crouching = feet, False
                self.teleport(place)
            else:
                self._say("You are not stuck. To leave a pit, fly or dig")

        self._editor.run(lambda: _room_to_stand(self._editor.document.cells, lo, hi), lift)

    def wait(self) -> None:
        """One frame of the loading screen."""
        stage, player = self._stage, self._player
        if self.placed and not stage.wait(player.viewpoint, self._is_loaded, _LOADING_FRAME_S):
            return
        if not self.placed or self._editor.busy:
            self._editor.finish(_LOADING_FRAME_S)
        elif player.is_stuck:
            self.unstick()
        else:
            player.body.flying |= self._may_hover and player.is_in_mid_air
            self.under_way = self._may_hover = False
            stage.end_loading()

    def _is_loaded(self) -> bool:
        has_core = self._stage.streamer.has_core
        return has_core(self._stage.camera) and (self._visitor or has_core(self._player.presence))


def _room_to_stand(cells: Cells, lo: Int3, hi: Int3) -> int:
    """The lowest height, from a body's own up, at which nothing is in it. This may wait."""
    feet, needed = lo[1], math.ceil(STANDING)
    while feet + needed < WORLD_HI[1]:
        column = cells.box((lo[0], feet, lo[2]), (hi[0], feet + needed, hi[2]))
        blocked = np.flatnonzero(is_solid(column).any(axis=(0, 2)))
        if not len(blocked):
            break
        feet += int(blocked[-1]) + 1
    return feet
