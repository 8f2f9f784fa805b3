"""Writing, moving and deleting files so that each is either whole or as it was."""

import errno
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

# A work folder is named for its process. Release 1 gave them the other two names.
_WORK_FOLDER = re.compile(r"\.smidgen-(\d{1,9})-[0-9a-f]{8}|\.(?:copying|repairing)-\w{8}")
_WINDOWS_IN_USE = (5, 32, 33)  # access denied, sharing violation, lock violation
_RETRY_DELAYS_S = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4)


@contextmanager
def work_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder for unfinished files. If the process is killed, the next one removes it."""
    clear_abandoned_work(parent)
    (folder := _work_name(parent)).mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _work_name(parent: Path) -> Path:
    return parent / f".smidgen-{os.getpid()}-{secrets.token_hex(4)}"


def clear_abandoned_work(parent: Path) -> None:
    with suppress(OSError):  # a folder can be writable and yet not be listed
        for path in parent.glob(".*-*"):
            name = _WORK_FOLDER.fullmatch(path.name)
            if name and not (name[1] and psutil.pid_exists(int(name[1]))):
                shutil.rmtree(path, ignore_errors=True)


def move(source: Path, target: Path) -> Path:
    """Rename a file or a folder, over any file at `target`.

    Windows refuses while another program has either open, as virus scanners briefly do.
    """
    for delay_s in (*_RETRY_DELAYS_S, 0):
        try:
            return source.replace(target)
        except OSError as error:
            if getattr(error, "winerror", None) not in _WINDOWS_IN_USE:
                raise
        time.sleep(delay_s)
    why = "another program has it open, or it is read-only"
    raise OSError(errno.EBUSY, why, str(target if target.exists() else source))


def delete_folder(folder: Path) -> None:
    """It goes whole or not at all, and needs no free space. Of a link, only the link goes."""
    if folder.is_symlink():
        folder.unlink()
    else:
        shutil.rmtree(move(folder, _work_name(folder.parent)), ignore_errors=True)


def write_whole(path: Path, data: bytes) -> None:
    """Raises an OSError that names `path`, and leaves nothing behind, if it cannot."""
    try:
        with work_folder(path.parent) as work:
            with (work / "draft").open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            move(work / "draft", path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
