"""The limits that streaming works within."""

from dataclasses import dataclass

from engine.core.fields import Validated, checked


@dataclass(frozen=True)
class Budgets(Validated):
    loaded_chunks: int = checked(
        2048,
        "Chunks held as arrays of 128 KB",
        within=(64, 65_536),
        why_least="a character and its aim touch that many",
    )
    page_mb: int = checked(
        64,
        "Compressed voxels held in memory",
        within=(8, 8192),
        why_least="the pages around a character need that much",
    )
    mesh_mb: int = checked(
        384,
        "Meshes; detail drops to make them fit",
        within=(16, 16_384),
        why_least="the coarsest view needs it",
    )
    mesh_cache_mb: int = checked(
        256, "Meshes that a visitor keeps on disk, per world", within=(1, 65_536)
    )
    jobs_in_flight: int = checked(
        64,
        "Jobs started but not yet uploaded",
        within=(2, 4096),
        why_least="one is kept free for edits",
    )
    starts_per_frame: int = checked(
        48, "Jobs started in a frame", within=(1, 4096), why_least="nothing would load"
    )
    uploads_per_frame: int = checked(
        32, "Results taken in a frame", within=(1, 4096), why_least="nothing would load"
    )
    frame_ms: float = checked(
        2.7, "Time into a frame after which loading stops; double at rest", within=(0.1, 1000)
    )
    compress_after_s: float = checked(
        3.0, "Idle time before a page is compressed", within=(0, 86_400)
    )
    drop_after_s: float = checked(
        15.0, "Further time before it is saved and dropped", within=(0, 86_400)
    )
