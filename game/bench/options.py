"""What every part of the benchmark is given."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from game.bench.checkout import Checkout


@dataclass(frozen=True)
class Options:
    scratch: Path  # a folder that is deleted after the run
    against: Checkout | None = None
    scale: float = 1.0  # of sizes and durations; below 1 the figures only show that the code runs
    full_size: tuple[int, int] = (1280, 720)
    automatic_detail: bool = True  # in a window

    def at_fixed_detail(self) -> "Options":
        """For a ratio of frame times, in which the game must not lighten the slower side."""
        return replace(self, automatic_detail=False)

    def count(self, usual: int) -> int:
        """A number of turns or of things, scaled, and at least one."""
        return max(1, round(usual * self.scale))

    @property
    def window(self) -> tuple[int, int]:
        return self.full_size if self.scale >= 1 else (320, 180)

    @property
    def video(self) -> dict[str, Any]:
        """The video settings to change, so that a scaled-down run has little to load."""
        return {} if self.scale >= 1 else {"view_distance_m": 64, "detail": 1.0}
