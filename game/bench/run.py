"""The parts of the benchmark, in order."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from game.bench.checkout import Checkout
from game.bench.figures import Figure
from game.bench.options import Options
from game.bench.processes import apart
from game.errors import GameError

PARTS = {
    "kernels": "kernels.measure",
    "filling": "playing.filling",
    "flying": "playing.flying",
    "editing": "playing.editing",
    "landscaping": "landscaping.measure",
    "api-editing": "api_editing.measure",
    "live": "live.measure",
    "walking": "walking.measure",
    "clicking": "clicking.measure",
    "low-flight": "low_flight.measure",
    "falling": "falling.measure",
    "flooding": "flooding.measure",
    "burning": "burning.measure",
    "launching": "launching.launching",
    "many-edits": "launching.many_edits",
    "frame-rate": "frame_rate.measure",
    "frame-time": "frame_time.measure",
    "importing": "importing.measure",
    "models": "models.measure",
    "passes": "passes.measure",
    "presets": "presets.measure",
    "town": "town.measure",
    "long-flight": "playing.long_flight",
}
_NO_TARGET = {"live", "passes", "presets"}
_LONG = {"falling", "flooding", "burning", "frame-time", "models", "town", "long-flight"}
PARTS_WITH_TARGETS = [name for name in PARTS if name not in _NO_TARGET]
USUAL_PARTS = [name for name in PARTS_WITH_TARGETS if name not in _LONG]  # under ten minutes


def compile_kernels() -> None:
    """Done first, so that no part is measured beside a compiler."""
    for terrain in ("hills", "valleys"):
        apart("launching.compile_everything", terrain)


def run(
    parts: Sequence[str],
    plot: Path | None,
    progress: Callable[[str, float], None],
    against: Checkout | None = None,
    scale: float = 1.0,
) -> list[Figure]:
    figures = []
    with tempfile.TemporaryDirectory(prefix="smidgen-bench-") as scratch:
        for n, part in enumerate(parts):
            progress(f"Measuring {part}", n / len(parts))
            try:
                figures += apart(PARTS[part], Options(Path(scratch), against, scale))
            except (GameError, TimeoutError) as error:  # the other parts' figures are still wanted
                figures.append(Figure(f"Failures of {part}: {error}", 1, "failures", at_most=0))
        if plot and (flight := Path(scratch, "flight.png")).exists():
            shutil.copyfile(flight, plot)
    return figures
