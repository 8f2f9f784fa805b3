"""Opens a world and starts its workers. It needs no window, so the two can start side by side."""

from dataclasses import dataclass
from pathlib import Path

from engine.core.progress import Progress, no_progress
from engine.jobs.executor import WorkerConfig
from engine.jobs.pool import WorkerPool, default_worker_count
from engine.state.world_state import WorldState
from game.session.warm_up import Kernels
from game.settings.schema import Settings


@dataclass(frozen=True)
class OpenWorld:
    state: WorldState
    pool: WorkerPool
    kernels: Kernels

    def close(self) -> None:
        self.kernels.close()
        self.pool.close()
        self.state.close()


def open_world(
    folder: Path,
    settings: Settings,
    visiting: bool = False,
    read_only: bool = False,
    upgrading: Progress = no_progress,
    kernels: Kernels | None = None,
) -> OpenWorld:
    """Give it the `kernels` if they have been started already."""
    state, workers = WorldState(folder, visiting or read_only, upgrading), settings.workers
    cache_mb = settings.streaming.mesh_cache_mb
    kernels = kernels or Kernels(state.terrain, to_play=not read_only)
    warm_ups = kernels.compiled_for_workers()
    config = WorkerConfig(state.folder, state.terrain, workers.mesher, cache_mb, visiting, warm_ups)
    return OpenWorld(state, WorkerPool(config, workers.count or default_worker_count()), kernels)
