"""A world's folder: making one, locking it, and reading what it says about itself."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from engine.errors import WorldError
from engine.storage.database import FILE_NAME, FORMAT_VERSION, Database


@dataclass(frozen=True)
class Origin:
    """All that it takes to make a world's pristine chunks."""

    seed: int
    generator: str
    generator_version: int

    @classmethod
    def from_row(cls, row: Any, folder: Path) -> "Origin":
        if row is None or [type(value) for value in row] != [int, str, int]:
            raise WorldError(f"{folder} is damaged beyond repair: its seed is missing")
        return cls(*row)


def is_world(folder: Path) -> bool:
    try:
        return (folder / FILE_NAME).is_file()
    except OSError:
        return False


def require_world(folder: Path) -> None:
    if not is_world(folder):
        raise WorldError(f"there is no world at {folder}")
    for file in folder.glob("world.*"):
        if file.is_symlink():  # in a stranger's world it could lead our writes anywhere
            raise WorldError(f"{file} is a link, and a world's files must be inside its folder")


def open_database(folder: Path) -> Database:
    require_world(folder)
    return Database(folder / FILE_NAME)


def lock_folder(folder: Path) -> BaseFileLock:
    """The operating system holds this lock, so it cannot outlive its process."""
    lock = FileLock(folder / "world.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise WorldError(f"{folder} is locked: it is open in another game or script") from None
    except OSError as error:
        raise WorldError(f"cannot write to {folder}: {error.strerror}") from None
    return lock


def create_folder(folder: Path, origin: Origin) -> None:
    """The database gets its name only once it is complete."""
    draft = folder / f"{FILE_NAME}.new"
    if is_world(folder):
        raise WorldError(f"there is already a world at {folder}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = lock_folder(folder)
        try:
            if is_world(folder):
                raise WorldError(f"there is already a world at {folder}")
            draft.unlink(missing_ok=True)
            with closing(Database(draft, create=True)) as database:
                database.set_origin(origin.seed, origin.generator, origin.generator_version)
            draft.replace(folder / FILE_NAME)
        finally:
            lock.release()
    except OSError as error:
        raise WorldError(f"cannot create a world at {folder}: {error.strerror}") from None


def last_saved(folder: Path) -> float:
    files = [file.stat() for file in folder.glob(f"{FILE_NAME}*") if file.suffix != ".db-shm"]
    return max((stat.st_mtime for stat in files if stat.st_size), default=0.0)


def describe(folder: Path) -> dict[str, Any]:
    """Facts about a world, which may be open elsewhere."""
    with closing(open_database(folder)) as database:
        origin, edited = Origin.from_row(database.origin(), folder), database.edited_chunks()
    return {
        "name": folder.resolve().name,
        "path": str(folder.resolve()),
        "seed": origin.seed,
        "terrain": origin.generator,
        "generator_version": origin.generator_version,
        "format_version": FORMAT_VERSION,
        "edited_chunks": edited,
        "size_bytes": sum(file.stat().st_size for file in folder.glob(f"{FILE_NAME}*")),
    }
