"""The time of a frame at `high`, here and in another checkout, on software OpenGL."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.core.coords import VOXELS_PER_M
from game.bench import route
from game.bench.checkout import THIS_CHECKOUT, Checkout
from game.bench.figures import Figure, compared
from game.bench.options import Options
from game.bench.overlay import Runner, counting, race, suspended, write_settings
from game.bench.processes import playing

# The usual budgets load a little in each frame, which takes minutes at one frame a second.
_FAST_LOADING = """
[streaming]
frame_ms = 1000
jobs_in_flight = 4096
starts_per_frame = 4096
uploads_per_frame = 4096
"""


@contextmanager
def _at_high(checkout: Checkout, folder: Path, options: Options) -> Iterator[Runner]:
    """The checkout's own `play` makes the world, since it may not read another's save format."""
    x, z = (voxels / VOXELS_PER_M for voxels in route.SPAWN)  # `--at` faces north
    flags = ["--quality", "high", "--at", f"{x},{route.ground_m(x, z) + 2},{z}"]
    with counting(folder) as environment:
        write_settings(folder, options, _FAST_LOADING)
        with (
            playing(folder / "world", environment, flags, options.window, checkout) as (pid, _),
            suspended(pid, folder, 0) as runner,
        ):
            if options.scale >= 1:  # even a small view takes ten slow frames
                runner.run_until_loaded()
            yield runner


def measure(options: Options) -> list[Figure]:
    programs = {"ours": _at_high(THIS_CHECKOUT, options.scratch / "our high", options)}
    if options.against:
        programs["theirs"] = _at_high(options.against, options.scratch / "their high", options)
    ms = {name: 1000 / fps for name, fps in race(programs, 3, options).items() if fps}
    ours = Figure("Frame time at high on software OpenGL", ms.get("ours"), "ms")
    return [ours, *(compared(ours, ms.get("theirs"), at_most=2) if options.against else [])]
