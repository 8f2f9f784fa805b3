"""What each pass of the renderer costs at `high`."""

import statistics
import time
from collections.abc import Collection

from game.bench import route
from game.bench.figures import Figure
from game.bench.options import Options
from game.bench.pilot import Pilot, piloting


def _frame_ms(pilot: Pilot, drawn: Collection[str], frames: int) -> float:
    """With only some targets drawn, and then the window."""
    app, times = pilot.game.app, []
    for output in app.graphicsEngine.windows:
        output.active = output == app.win or output.name in drawn
    for _ in range(frames + 1):  # the first may compile a shader
        began = time.perf_counter()
        pilot.draw_and_wait()
        times.append(1000 * (time.perf_counter() - began))
    return statistics.median(times[1:])


def measure(options: Options) -> list[Figure]:
    folder = route.new_world(options.scratch / "passes")
    with piloting(folder, options) as pilot:
        pilot.hover_at_start()
        pilot.settle()
        app, frames = pilot.game.app, options.count(7)
        targets = sorted(app.graphicsEngine.windows, key=lambda output: output.sort)
        names = dict.fromkeys(target.name for target in targets if target != app.win)
        _frame_ms(pilot, names, 1)  # so that each pass has a true picture to read
        present = _frame_ms(pilot, (), frames)
        costs = {name: max(_frame_ms(pilot, [name], frames) - present, 0) for name in names}
    costs["present, and the interface"] = present
    return [Figure(f"Pass at high: {name}", ms, "ms") for name, ms in costs.items()]
