"""Opens a world and starts its workers. It needs no window, so the two can start side by side."""

from dataclasses import dataclass
from pathlib import Path

from engine.editing.document import Document
from engine.streaming.pool import WorkerPool, default_worker_count
from engine.streaming.workshop import Orders
from game.settings import Settings


@dataclass(frozen=True)
class OpenWorld:
    document: Document
    pool: WorkerPool

    def close(self) -> None:
        self.pool.close()
        self.document.close()


def open_world(
    folder: Path, settings: Settings, visiting: bool = False, read_only: bool = False
) -> OpenWorld:
    document, workers = Document(folder, visiting or read_only), settings.workers
    cache_mb = settings.streaming.mesh_cache_mb
    orders = Orders(document.folder, document.origin, workers.mesher, cache_mb, visiting)
    return OpenWorld(document, WorkerPool(orders, workers.count or default_worker_count()))
