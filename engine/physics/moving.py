"""All that is in motion, as objects. It is read from the saved rows, and published as rows."""

from typing import Any

import numpy as np

from engine.core.coords import VOXELS_PER_M, Float3, Int3, Key
from engine.core.voxel import Array
from engine.physics import rows, starts
from engine.physics.bodies import Bodies
from engine.physics.budgets import PhysicsBudgets
from engine.physics.fire.burning import Aftermath, Fire
from engine.physics.piece import Piece, measure
from engine.physics.sand import Sand, disturbed_by, pack_awake, unpack_awake
from engine.physics.surveys import Surveys, Trial
from engine.physics.waking import after_losses, still_waiting
from engine.physics.water.water import Water
from engine.physics.work import finish
from engine.state.change import Cause, Change
from engine.state.world_state import WorldState
from engine.storage.records import Motion, damaged_motion

NewPieces = list[tuple[Piece, Any]]  # new pieces, each with its pose

_BLAST_LINGERS_TICKS = 10  # so that it also throws what it has cut off


class Moving:
    def __init__(self, state: WorldState, surveys: Surveys, budgets: PhysicsBudgets) -> None:
        self._state, self.surveys, self.budgets = state, surveys, budgets
        self.bodies, self.sand = Bodies(surveys, budgets), Sand(surveys, budgets)
        self.water = Water(surveys, budgets, state.motion)
        self.fire = Fire(surveys, budgets)
        self.fire.wet = self.water.wet_voxels
        self.focus: Float3 | None = None  # where the player is
        self.ticks = 0
        self.pieces_made = 0
        self.felled: list[list[Key]] = []  # where trees stood, until their stray leaves are shed
        self._last_blast: tuple[Any, int] | None = None  # and the tick that it went off in
        self._load_pieces()
        self._load_tables()

    @property
    def room(self) -> int:
        """How many more pieces may be made. Those out of the player's reach do not count."""
        return self.budgets.pieces - int(self.within_reach(self.bodies.poses["position"]).sum())

    def within_reach(self, points: Array) -> Array:
        if self.focus is None:
            return np.ones(len(points), bool)
        return abs(points - self.focus).max(axis=1, initial=0) < self.budgets.reach_m * VOXELS_PER_M

    def after_edit(self, change: Change) -> None:
        self.bodies.let_go_near(change.chunks)
        if change.motion:
            self._load_tables()

    def _load_tables(self) -> None:
        """Read the rows that an edit can change."""
        motion = self._state.motion
        self.seeds = rows.unpack_table(rows.CUT_OFF, motion)
        self.blasts = rows.unpack_table(rows.BLASTS, motion)
        self.sand.awake = unpack_awake(rows.unpack_table(rows.SAND, motion))
        self.water.read_disturbances(motion)
        self.fire.load(motion)

    def note_losses(self, trial: Trial, keys: list[Key]) -> None:
        if keys:
            self.seeds = after_losses(trial, keys, self.seeds, self.budgets.piece_chunks)

    def note_burning(self, trial: Trial, aftermath: Aftermath) -> None:
        if lost := sorted(aftermath.lost & trial.changes.keys()):
            most = self.budgets.piece_chunks
            self.seeds = after_losses(trial, lost, self.seeds, most, strays=False)
        if aftermath.leaves:
            self.cut_off_leaves(aftermath.leaves)
        if aftermath.undermined:
            self.sand.awake = disturbed_by(trial, self.sand.awake, aftermath.undermined)

    def cut_off_leaves(self, voxels: list[Int3]) -> None:
        """Have the leaves around these voxels lifted, if nothing holds them by then."""
        self.seeds = np.concatenate([self.seeds, rows.new_seeds(voxels, leaves=True)])

    def set_off_blast(self) -> None:
        """Take the oldest waiting blast, and throw the pieces that are near it."""
        self._last_blast, self.blasts = (self.blasts[0], self.ticks), self.blasts[1:]
        for number in self.bodies.by_number:
            self._throw(number)

    def publish(
        self, trial: Trial, pieces: Motion | None = None, cause: Cause = Cause.SIMULATION
    ) -> None:
        self.water.stir(trial)
        self._publish(trial, pieces or {}, cause)

    def move_water(self, deadline: float) -> None:
        """It has a change of its own, so that it works on the world as all else has left it."""
        settled = self.water.step(trial := Trial(self.surveys), self.ticks % 2 == 0, deadline)
        self._publish(trial, {}, Cause.HANDOVER if settled else Cause.SIMULATION)

    def set_water_down(self) -> None:
        self.water.set_down(trial := Trial(self.surveys))
        self._publish(trial, {}, Cause.HANDOVER)

    def _publish(self, trial: Trial, pieces: Motion, cause: Cause) -> None:
        if not (self.fire.awake.chunks or self.bodies.by_number):  # a piece may carry embers
            self.fire.awake.forget_where_lit()
        motion = {
            rows.POSES: rows.pack_table(self.bodies.poses),
            rows.CUT_OFF: rows.pack_table(self.seeds),
            rows.BLASTS: rows.pack_table(self.blasts),
            rows.SAND: pack_awake(self.sand.awake),
            **self.fire.awake.as_rows(),
        }
        self.surveys.expect(trial)
        self._state.simulated(trial.changes, motion | self.water.rows() | pieces, cause)
        if not self.sand.awake:
            self.sand.release()

    def hand_over(self, trial: Trial, new: NewPieces, gone: int | None = None) -> None:
        """Publish a trial as one change, which adds the `new` pieces and removes the `gone` one."""
        pieces: Motion = {}
        if gone is not None:
            self.bodies.remove(gone)
            pieces[rows.piece_row(gone)] = None
        for piece, pose in new:
            pose["id"] = number = self.pieces_made = self.pieces_made + 1
            pieces[rows.piece_row(number)] = rows.pack_model(piece.model)
            if gone is None:  # it leaves the terrain, and stays put until that is on screen
                self.bodies.add(piece, pose, shown_by=self._state.feed.revision + 1)
                self._throw(number)
            else:  # a fragment of what was moving goes on at once
                self.bodies.add(piece, pose)
        if new and trial.changes:
            self.seeds = still_waiting(trial, self.seeds)
            self.sand.awake = disturbed_by(trial, self.sand.awake)
        if len(self.fire.awake.lit):  # or else nothing is alight
            self.fire.awake.drop_lost_flames(trial)
            if gone is not None:
                self.fire.awake.wake_new_embers(trial)
        if gone is not None:
            self.water.displace(trial)
        self.publish(trial, pieces, Cause.HANDOVER if pieces else Cause.SIMULATION)

    def _throw(self, number: int) -> None:
        """Give a piece the push of the last blast, if that has only just gone off."""
        if self._last_blast and self.ticks < self._last_blast[1] + _BLAST_LINGERS_TICKS:
            piece, pose = self.bodies.by_number[number].piece, self.bodies.pose_of(number)
            if motion := starts.thrown(self.surveys, piece, pose, self._last_blast[0]):
                self.bodies.set_velocity(number, *motion)

    def _load_pieces(self) -> None:
        """A piece whose pose a repair has dropped starts again from where it was lifted."""
        motion = self._state.motion
        poses = {int(pose["id"]): pose for pose in rows.unpack_table(rows.POSES, motion).copy()}
        for number in sorted(filter(None, map(rows.piece_number, motion))):
            if not (piece := finish(measure(rows.unpack_model(motion[rows.piece_row(number)])))):
                raise damaged_motion(rows.piece_row(number))
            pose = poses[number] if number in poses else starts.where_it_stood(piece)
            pose["id"] = self.pieces_made = number
            self.bodies.add(piece, pose)
