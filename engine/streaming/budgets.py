"""The limits that streaming works within."""

from dataclasses import dataclass, field, fields
from typing import Any


def _budget(default: float, least: float, most: float, about: str, why_least: str = "") -> Any:
    limits = {"range": (least, most), "about": about, "why": why_least}
    return field(default=default, metadata=limits)


@dataclass(frozen=True)
class Budgets:
    loaded_chunks: int = _budget(
        2048, 64, 65_536, "Chunks held as arrays of 128 KB", "a body and its aim touch that many"
    )
    page_mb: int = _budget(
        64, 8, 8192, "Compressed voxels held in memory", "the pages around a body need that much"
    )
    mesh_mb: int = _budget(
        384, 16, 16_384, "Meshes; detail drops to make them fit", "the coarsest view needs it"
    )
    mesh_cache_mb: int = _budget(256, 1, 65_536, "Meshes that a visitor keeps on disk, per world")
    jobs_in_flight: int = _budget(
        64, 2, 4096, "Jobs started but not yet uploaded", "one is kept free for edits"
    )
    starts_per_frame: int = _budget(48, 1, 4096, "Jobs started in a frame", "nothing would load")
    uploads_per_frame: int = _budget(32, 1, 4096, "Results taken in a frame", "nothing would load")
    frame_ms: float = _budget(
        2.7, 0.1, 1000, "Time into a frame after which loading stops; double at rest"
    )
    compress_after_s: float = _budget(3.0, 0, 86_400, "Idle time before a page is compressed")
    drop_after_s: float = _budget(15.0, 0, 86_400, "Further time before it is saved and dropped")

    def __post_init__(self) -> None:
        for budget in fields(self):
            value, (least, most) = getattr(self, budget.name), budget.metadata["range"]
            if not least <= value <= most:
                why = budget.metadata["why"]
                reason = f": {why}" if why and value < least else ""
                raise ValueError(
                    f"{budget.name} must be from {least} to {most}, not {value}{reason}"
                )
