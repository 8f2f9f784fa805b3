import itertools
from types import SimpleNamespace

import pytest

from game.bench import clock


@pytest.mark.parametrize(("tick_s", "waits_count"), [(1e-6, False), (1 / 64, True)])
def test_a_short_frame_is_timed_truly_however_coarsely_cpu_time_ticks(
    monkeypatch, tick_s, waits_count
):
    readings, worked, waited = itertools.count(), 0.0, 0.0

    def cpu_s():
        return worked + next(readings) * 1e-5

    fake = SimpleNamespace(
        thread_time=lambda: cpu_s() // tick_s * tick_s, perf_counter=lambda: cpu_s() + waited
    )
    monkeypatch.setattr(clock, "time", fake)
    began = (read := clock.work_clock())()
    worked, waited = 0.003, 0.001
    assert read() - began == pytest.approx(0.003 + 0.001 * waits_count, abs=1e-4)
