"""The quality presets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quality:
    name: str
    detail: float  # K: an octant is refined while the camera is within K of its widths
    view_m: float
    shadow_reach_m: tuple[float, ...] = ()  # from the camera to the edge of each shadow map


QUALITIES = {
    quality.name: quality
    for quality in (
        Quality("low", 2, 256),
        Quality("medium", 3, 1000, (12, 50, 200)),
        Quality("high", 4, 4000, (12, 70, 450)),
        Quality("ultra", 6, 8000, (14, 90, 700)),
    )
}
VIEWS = ("normal", "levels", "holes")
