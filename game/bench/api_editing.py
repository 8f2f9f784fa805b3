"""Editing through the Python API, here and in another checkout."""

import json
import tempfile
from pathlib import Path

from game.bench.checkout import THIS_CHECKOUT, Checkout
from game.bench.figures import Figure, compared
from game.bench.options import Options
from game.bench.turns import medians_by_turns

_SCRIPT = Path(__file__).with_name("timed_edits.py")
_RUN_SCRIPT = "import runpy; runpy.run_path(sys.argv.pop(1), run_name='__main__')"
# Each of the script's timings: its row, its unit, and the most it may be of the other checkout's.
_ROWS = {
    "voxel": ("2,000 fills of one voxel, each", "ms", 0.2),
    "dig": ("50 cm digs, each", "ms", 0.4),
    "cube": ("A 10 m cube", "s", 0.2),
    "undo": ("Undoing a 10 m cube", "s", 0.2),
    "slab": ("A 50 x 0.4 x 50 m slab", "s", 0.3),
}
_PER_SECOND = {"s": 1, "ms": 1000}


def measure(options: Options) -> list[Figure]:
    def turn(checkout: Checkout) -> dict[str, float]:
        with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
            seconds = json.loads(checkout.output(_RUN_SCRIPT, _SCRIPT, folder, options.scale))
        return {key: seconds[key] * _PER_SECOND[unit] for key, (_, unit, _) in _ROWS.items()}

    checkouts = [THIS_CHECKOUT, options.against] if options.against else [THIS_CHECKOUT]
    ours, *others = medians_by_turns(turn, checkouts, options.count(3))
    figures = []
    for key, (name, unit, at_most) in _ROWS.items():
        figures.append(figure := Figure(name, ours[key], unit))
        for theirs in others:
            figures += compared(figure, theirs[key], at_most=at_most)
    return figures
