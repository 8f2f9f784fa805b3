"""A world's folder: making one, locking it, and reading what it says about itself."""

from contextlib import closing
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from engine.core.errors import WorldError
from engine.core.files import move, work_folder
from engine.core.terrain_spec import TerrainSpec
from engine.storage.database import FILE_NAME, Database, Rows
from engine.storage.schema import FORMAT_VERSION

_REPLACEMENT = "world.repaired"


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
    if (folder / _REPLACEMENT).exists():  # a repair was killed as it put that in place
        lock = lock_folder(folder)
        try:
            _finish_replacing(folder)
        except OSError as error:
            raise WorldError(f"cannot finish repairing {folder}: {error.strerror}") from None
        finally:
            lock.release()


def replace_database(folder: Path, new: Path) -> None:
    """Call with the folder locked. The old log must go first, since it must never meet `new`.

    From then on the old database may lack its latest edits, so `new` waits under a name that tells
    whoever next opens the world to finish the job.
    """
    move(new, folder / _REPLACEMENT)
    _finish_replacing(folder)


def _finish_replacing(folder: Path) -> None:
    with work_folder(folder) as work:
        for name in (f"{FILE_NAME}-shm", f"{FILE_NAME}-wal"):
            if (folder / name).exists():
                move(folder / name, work / name)
    move(folder / _REPLACEMENT, folder / FILE_NAME)


def open_database(folder: Path, read_only: bool = False) -> Database:
    require_world(folder)
    return Database(folder / FILE_NAME, read_only=read_only)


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


def create_folder(folder: Path, spec: TerrainSpec, meta: dict[str, Any] | None = None) -> None:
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
            with closing(Database(draft, create=spec)) as database:
                if meta:
                    database.write(Rows(meta=meta))
                    database.fold_log()
            move(draft, folder / FILE_NAME)
        finally:
            lock.release()
    except OSError as error:
        raise WorldError(f"cannot create a world at {folder}: {error.strerror}") from None


def needs_upgrade(folder: Path) -> bool:
    with closing(open_database(folder, read_only=True)) as database:
        return database.format_version() < FORMAT_VERSION


def last_saved(folder: Path) -> float:
    files = [file.stat() for file in folder.glob(f"{FILE_NAME}*") if file.suffix != ".db-shm"]
    return max((stat.st_mtime for stat in files if stat.st_size), default=0.0)


def describe(folder: Path) -> dict[str, Any]:
    """Facts about a world, which may be open elsewhere."""
    with closing(open_database(folder, read_only=True)) as database:
        spec, edited = database.terrain(), database.count_edited_chunks()
        version = database.format_version()
    return {
        "name": folder.resolve().name,
        "path": str(folder.resolve()),
        "seed": spec.seed,
        "terrain": spec.generator,
        "generator_version": spec.generator_version,
        "format_version": version,
        "edited_chunks": edited,
        "size_bytes": sum(file.stat().st_size for file in folder.glob(f"{FILE_NAME}*")),
    }
