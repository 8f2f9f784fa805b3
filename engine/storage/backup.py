"""Consistent copies of a world, also of one that is being played."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from engine.core.errors import WorldError
from engine.storage.database import FILE_NAME, Database, Rows
from engine.storage.folder import open_database


def copy_world(folder: Path, target: Path, unsaved: Rows | None = None) -> None:
    """Make a new world at `target`, which appears only once it is whole."""
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise WorldError(f"{target} already exists")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".copying-", dir=target.parent))
        try:
            with closing(open_database(folder)) as database:
                database.copy_to(draft / "copy")
            with closing(Database(draft / "copy")) as copy:
                # If a later commit got into the copy, it already has the rows, or newer ones.
                if unsaved and not 0 < unsaved.revision <= copy.revision():
                    copy.write(unsaved)
            target.mkdir(exist_ok=True)
            (draft / "copy").replace(target / FILE_NAME)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise WorldError(f"cannot copy the world to {target}: {error.strerror}") from None
