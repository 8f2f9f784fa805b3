"""Physics for one world: what edits disturb, and the tick that moves it.

An edit does no moving itself. It only notes, in the same change, what it has cut off and which sand
it has woken. From there everything happens in two ways:

- A *tick* moves the bodies, the sand, the fires and the water on by a sixtieth of a second.
- A *job* hands voxels over between the world and the bodies: it lifts what was cut off, breaks what
  was struck, or lands what has come to rest. It can be put off at any point, so that a tree holds
  nothing else up. If the world changes under it, it starts again.

Either ends by publishing one change, with the rows of all that is then in motion. Those rows are
the truth: after an undo, a restart or an error, everything here is rebuilt from them.

Every method but `switch` is for whoever holds the writer's lock.
"""

import math
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.content.table import LEAVES, SOLID, block_table
from engine.core.coords import VOXELS_PER_M, Float3, Key, float3
from engine.core.errors import DamagedRecord
from engine.core.progress import Progress, no_progress
from engine.core.voxel import Array
from engine.editing.modes import Edit
from engine.physics import handovers, rows
from engine.physics.bodies import Pusher
from engine.physics.budgets import PhysicsBudgets
from engine.physics.consequences import after_landscaping, with_waking, without_waking
from engine.physics.fire.ignition import fire_after
from engine.physics.handovers import Handover, Job
from engine.physics.lifting import read_ahead
from engine.physics.moving import Moving
from engine.physics.piece import Piece
from engine.physics.surveys import Surveys, Trial
from engine.physics.work import finish, work_until
from engine.state.change import Cause
from engine.state.draft import Changes
from engine.state.world_state import WorldState
from engine.storage.records import Motion

TICK_S = 1 / 60
SWITCH = "physics"  # its name among a world's saved values
_NO_PIECES: tuple[list[Piece], Array] = [], np.zeros(0, rows.POSE)


class Impact(NamedTuple):
    """Something to hear, and perhaps to throw up dust."""

    point: Float3
    speed_m_s: float
    kilograms: float
    look: int  # of the part that hit


@dataclass
class _RunningJob:
    start: Job
    trial: Trial
    work: Handover
    stale: set[Key] = field(default_factory=set)  # the chunks that have changed since it last ran


class Physics:
    def __init__(self, state: WorldState, budgets: PhysicsBudgets) -> None:
        self.state, self.budgets = state, budgets
        self.wakes = False  # whether edits disturb anything
        self.paused = bool(state.motion) and state.can_redo  # moving on would end redo
        # The game sets these from its own thread.
        self.focus: Float3 | None = None  # where the player is
        self.in_menu = False  # time stands still meanwhile
        self.pusher: Pusher | None = None
        self.threatened: Key | None = None  # a chunk of a tree that the player may be about to cut
        self.shown_revision: float = math.inf  # a new piece waits until its lifting is on screen
        # And reads these: the pieces with their poses, and what they have hit.
        self.placed = _NO_PIECES
        self.impacts: deque[Impact] = deque(maxlen=64)
        self.left_hanging = False  # an edit has cut off something that is too large to fall
        self._changes, self._surveys = state.feed.subscribe(), Surveys(state)
        self._moving: Moving | None = None
        self._strikes: deque[Job] = deque(maxlen=16)  # past that, the oldest hits do no harm
        self._jobs: dict[str, _RunningJob] = {}  # by lane: see `_next_lane`
        self._reading_ahead: tuple[Key | None, Iterator[None]] = None, iter(())
        state.after_edits, state.after_landscaping = self._after_edits, self._after_landscaping

    @property
    def switched_on(self) -> bool:
        return self.state.meta.get(SWITCH) is True

    @property
    def at_rest(self) -> bool:
        return not self.state.motion

    def switch(self, on: bool) -> None:
        self.wakes = on
        self.state.remember(SWITCH, on)

    def resume(self) -> None:
        """Go on after an undo or a redo. Once anything moves, there is nothing left to redo."""
        self._follow()
        self.paused = False

    def simulate(self, seconds: float, progress: Progress = no_progress) -> bool:
        """Let so much time pass, as fast as can be, stopping early at rest. True if all is."""
        self.resume()
        ticks = math.ceil(round(seconds / TICK_S, 6)) if self.switched_on else 0
        for done in range(ticks):
            progress(done / ticks)
            while self.work(time.perf_counter() + 0.1):
                progress(done / ticks)
            if self.at_rest:
                break
            self.tick()
        return self.at_rest

    def is_moving(self) -> bool:
        """Whether a tick would move anything."""
        with self.synced() as moving:
            moving.bodies.admit(self.focus, self.shown_revision)
            near = (each.within_reach(self.focus) for each in (moving.sand, moving.fire))
            return moving.bodies.moving or any(map(any, near)) or moving.water.is_near(self.focus)

    def tick(self, deadline: float = math.inf) -> bool:
        """Move everything on. False if loading what that needs took all the time: call again."""
        with self.synced() as moving:
            bodies, sand, trial = moving.bodies, moving.sand, Trial(self._surveys)
            bodies.admit(self.focus, self.shown_revision)
            flowing = moving.water.is_near(self.focus)
            if not bodies.load_ground(deadline) or (flowing and not moving.water.load(deadline)):
                return False
            # Moving water gets the second half of the time that is left.
            dry_deadline = (time.perf_counter() + deadline) / 2 if flowing else deadline
            sand.choose(moving.ticks, self.focus, dry_deadline)
            moving.ticks += 1
            self._step_bodies(moving)
            moving.note_losses(trial, sand.step(trial))
            moving.note_burning(trial, moving.fire.step(trial, TICK_S, self.focus, dry_deadline))
            moving.publish(trial)
            if flowing:
                self._follow()
                moving.move_water(deadline)
            return True

    def work(self, deadline: float) -> bool:
        """Get on with the jobs. Returns whether there may be more to do."""
        with self.synced() as moving:
            if not moving.bodies.load_ahead(deadline):
                return True
            while lane := self._next_lane(moving):
                job = self._jobs[lane]
                if job.stale.isdisjoint(job.trial.read):
                    job.stale.clear()
                    commit = work_until(job.work, deadline)
                else:
                    # What it read has changed, so the parts that it holds may be gone.
                    # Do it again without pausing, or that could recur.
                    commit = finish(job.start(moving, Trial(self._surveys)))
                if commit is None:
                    return True
                del self._jobs[lane]
                commit()
                self._follow()
                if time.perf_counter() > deadline:
                    return True
            return False

    def read_ahead(self, deadline: float) -> bool:
        """Use idle time to survey the `threatened` tree. Returns whether there is more to do."""
        if (start := self.threatened) is None:
            return False
        if start != self._reading_ahead[0]:
            self._reading_ahead = start, read_ahead(self._surveys, start, self.budgets.piece_chunks)
        with self.synced():
            return any(time.perf_counter() > deadline for _ in self._reading_ahead[1])

    def _step_bodies(self, moving: Moving) -> None:
        """Move the pieces, note what they hit, and queue the damage."""
        bodies = moving.bodies
        for hit in bodies.step(TICK_S, self.pusher, moving.water.sheets):
            piece, speed_m_s = bodies.by_number[hit.number].piece, hit.speed / VOXELS_PER_M
            look = piece.main_look(LEAVES if hit.cushioned else SOLID)
            self.impacts.append(Impact(float3(hit.point), speed_m_s, piece.mass, look))
            self._strikes += handovers.strikes_of(hit, moving)
        while bodies.splashes:
            point, speed, kilograms = bodies.splashes.pop()
            water = block_table().water
            self.impacts.append(Impact(point, speed / VOXELS_PER_M, kilograms, water))

    def _follow(self) -> None:
        """Take in the changes that have been published, our own among them."""
        for change in self._changes.take():
            self._surveys.follow(change)
            if change.cause in (Cause.UNDO, Cause.REDO) or change.reverts:
                self.paused = True
                self._forget()
            if change.cause is Cause.EDIT:
                self.paused = False
            if moving := self._moving:
                moving.bodies.ground_changed(change.chunks)
                moving.sand.follow(change)
                moving.water.follow(change)
                if change.cause is Cause.EDIT:
                    moving.after_edit(change)
            for job in self._jobs.values():
                job.stale.update(change.chunks)

    @contextmanager
    def synced(self) -> Iterator[Moving]:
        """All that is in motion, brought up to date with the feed.

        After an error inside, it is rebuilt from the rows that were last published.
        """
        try:
            self._follow()
            self._moving = moving = self._moving or Moving(self.state, self._surveys, self.budgets)
            moving.focus, revision = self.focus, self.state.feed.revision
            yield moving
            if self.placed is _NO_PIECES or self.state.feed.revision != revision:
                pieces = [body.piece for body in moving.bodies.by_number.values()]
                self.placed = pieces, moving.bodies.poses.copy()
        except BaseException:
            self._forget()
            raise

    def _forget(self) -> None:
        self._moving, self.placed, self._jobs = None, _NO_PIECES, {}
        self._strikes.clear()

    def _after_edits(self, edits: Sequence[Edit], changes: Changes) -> Motion:
        with suppress(DamagedRecord):  # damage nearby must not stop the edit itself
            self._follow()
            trial, motion = Trial(self._surveys, changes), self.state.motion
            fire = fire_after(edits, trial, motion)
            if not self.wakes or any(edit.at_rest for edit in edits):
                return without_waking(edits, trial, motion) | fire
            woken = with_waking(edits, trial, motion, self.budgets.piece_chunks)
            self._surveys.expect(trial)
            self.left_hanging |= trial.left_hanging
            return woken | fire
        return {}

    def _after_landscaping(self, changes: Changes) -> Motion:
        with suppress(DamagedRecord):
            self._follow()
            return after_landscaping(Trial(self._surveys, changes), self.state.motion, self.wakes)
        return {}

    def _next_lane(self, moving: Moving) -> str | None:
        """The lane whose job should run now, starting one if need be. A lane holds one job.

        Blasts, hits and lifting are urgent, because the player is waiting to see them. Shedding
        and landing start only when nothing else is running, and pause for an urgent job.
        """
        if "urgent" not in self._jobs:
            if len(moving.blasts):
                self._begin("urgent", handovers.explode, moving)
            elif self._strikes:
                self._begin("urgent", self._strikes.popleft(), moving)
            elif moving.within_reach(moving.seeds["voxel"]).any() and moving.room > 0:
                self._begin("urgent", handovers.lift_cut_off, moving)
        if not self._jobs and moving.felled:
            self._begin("shedding", partial(handovers.shed_leaves, moving.felled.pop(0)), moving)
        if not self._jobs and (resting := moving.bodies.held()):
            self._begin("landing", partial(handovers.land_piece, resting[0]), moving)
        return "urgent" if "urgent" in self._jobs else next(iter(self._jobs), None)

    def _begin(self, lane: str, start: Job, moving: Moving) -> None:
        trial = Trial(self._surveys)
        self._jobs[lane] = _RunningJob(start, trial, start(moving, trial))
