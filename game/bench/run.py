"""The parts of the benchmark, in order."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from game.bench.figures import Figure
from game.bench.processes import apart

PARTS = {
    "kernels": "kernels.measure",
    "filling": "playing.filling",
    "flying": "playing.flying",
    "editing": "playing.editing",
    "launching": "launching.launching",
    "many-edits": "launching.many_edits",
    "frame-rate": "frame_rate.measure",
    "importing": "importing.measure",
    "long-flight": "playing.long_flight",
}
USUAL_PARTS = [name for name in PARTS if name != "long-flight"]


def run(
    parts: Sequence[str], plot: Path | None, progress: Callable[[str, float], None]
) -> list[Figure]:
    figures = []
    with tempfile.TemporaryDirectory(prefix="smidgen-bench-") as scratch:
        for n, part in enumerate(parts):
            progress(f"Measuring {part}", n / len(parts))
            figures += apart(PARTS[part], Path(scratch))
        if plot and "flying" in parts:
            shutil.copyfile(Path(scratch, "flight.png"), plot)
    return figures
