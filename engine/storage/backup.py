"""Consistent copies of a world, also of one that is being played."""

from contextlib import closing
from pathlib import Path

from engine.core.errors import DiskError, WorldError
from engine.core.files import move, work_folder
from engine.storage.database import FILE_NAME, Database, Rows
from engine.storage.folder import open_database


def copy_world(folder: Path, target: Path) -> None:
    with closing(open_database(folder, read_only=True)) as database:
        copy_database(database, target, Rows())


def copy_database(database: Database, target: Path, unsaved: Rows) -> None:
    """Make a new world at `target`, with these rows added. It appears only once it is whole."""
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise WorldError(f"{target} already exists")
        target.parent.mkdir(parents=True, exist_ok=True)
        with work_folder(target.parent) as work:
            _write_copy(database, work / FILE_NAME, unsaved, target)
            target.mkdir(exist_ok=True)
            move(work / FILE_NAME, target / FILE_NAME)
    except OSError as error:
        raise WorldError(f"cannot copy the world to {target}: {error.strerror}") from None


def _write_copy(database: Database, draft: Path, unsaved: Rows, target: Path) -> None:
    try:
        database.copy_to(draft)
        with closing(Database(draft)) as copy:
            # If a later commit got into the copy, it already has the rows, or newer ones.
            if unsaved and not 0 < unsaved.revision <= copy.revision():
                copy.write(unsaved)
                copy.fold_log()
    except DiskError as error:
        raise WorldError(f"cannot copy the world to {target}: {error.cause}") from None
