"""Runs physics in real time, on a thread of its own, so that no frame waits for it."""

import threading
import time

from engine.core.errors import WorldError
from engine.physics.simulation import TICK_S, Physics

_MOST_TICKS_BEHIND = 4  # after a longer hitch, the lost time is not made up
# The deadlines of a tick and of the jobs after it, as shares of the budget. The rest is slack.
_TICK_SHARE, _JOBS_SHARE = 0.75, 0.58
# However busy the ticks are, jobs get at least this long, at least this often.
_LEAST_JOB_S, _MOST_TICKS_WITHOUT_WORK = 0.001, 2
_YIELD_S = 0.0003  # between slices of work, so that an edit can have the writer's lock
_WAITING_S = 0.02  # between checks on what waits for the screen, or for the player
_RETRY_S = 1.0


class Runner:
    """Call `wake` whenever there may be something new to do."""

    def __init__(self, physics: Physics) -> None:
        self.physics = physics
        self.failure: BaseException | None = None  # for the caller to take
        self.tick_times_s: list[float] | None = None  # given a list, it gets each tick's CPU time
        self._woken, self._closing = threading.Event(), False
        self._ticks_without_work = 0
        self._due = 0.0  # when the next tick is
        self._spent = self._cpu = 0.0  # wall and CPU seconds on that tick, over all its slices
        self._thread = threading.Thread(target=self._run, name="physics", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def close(self) -> None:
        self._closing = True
        self.wake()
        self._thread.join()

    def _run(self) -> None:
        pause_s: float | None = None
        while True:
            self._woken.wait(pause_s)
            self._woken.clear()
            if self._closing:
                return
            try:
                with self.physics.state.lock:
                    pause_s = self._advance()
            except WorldError as error:  # a full disk, or a damaged chunk
                self.failure, pause_s = error, _RETRY_S
            except Exception as error:
                self.failure = error
                return

    def _advance(self) -> float | None:
        """Do one slice of work. Returns how long to wait before the next; None is until woken."""
        physics, began, cpu = self.physics, time.perf_counter(), time.thread_time()
        moving, budget_s = physics.is_moving(), physics.budgets.tick_ms / 1000
        if physics.paused or physics.in_menu or not physics.switched_on:
            return None
        if physics.at_rest:
            return _YIELD_S if physics.read_ahead(began + budget_s / 2) else None
        if not moving:  # so no time need pass, and the jobs can have all of it
            self._due = began
            return _YIELD_S if physics.work(began + budget_s) else _WAITING_S
        if began < self._due:
            return self._due - began
        start = max(began - self._spent, began - budget_s / 2)  # as if no slice had come between
        planned = start + _JOBS_SHARE * budget_s
        if ticked := physics.tick(start + _TICK_SHARE * budget_s):
            self._ticks_without_work += 1
            if time.perf_counter() < planned or self._ticks_without_work > _MOST_TICKS_WITHOUT_WORK:
                self._ticks_without_work = 0
                physics.work(max(planned, time.perf_counter() + _LEAST_JOB_S))
        now = time.perf_counter()
        self._spent, self._cpu = self._spent + now - began, self._cpu + time.thread_time() - cpu
        if not ticked:
            return _YIELD_S
        if self.tick_times_s is not None:
            self.tick_times_s.append(self._cpu)
        # A tick that runs over its budget is followed by a longer rest: motion slows down.
        length_s = TICK_S * max(min(self._spent, self._cpu or self._spent) / budget_s, 1)
        self._due = max(self._due + length_s, now - _MOST_TICKS_BEHIND * TICK_S)
        self._spent = self._cpu = 0.0
        return max(self._due - now, _YIELD_S)
