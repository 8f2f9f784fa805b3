import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress

import psutil
import pytest


@contextmanager
def full_disk(pid):
    """The system refuses every write of a process to a file, past its first few pages."""
    if sys.platform != "linux":
        pytest.skip("limits on another process's files are Linux's")
    process = psutil.Process(pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (8192, usual[1]))
    try:
        yield
    finally:
        if process.is_running():
            process.rlimit(psutil.RLIMIT_FSIZE, usual)


def make_link(link, target):
    if sys.platform != "win32":
        link.symlink_to(target)
        return
    with suppress(OSError):
        link.symlink_to(target)
    if not link.is_symlink():
        pytest.skip("Windows makes links only in Developer Mode, and Wine makes none")


def zero_a_leaf(folder, tree):
    """The first child of the root of a b-tree."""
    with closing(sqlite3.connect(folder / "world.db")) as sql:
        (root,) = sql.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = ?", (tree,)
        ).fetchone()
    data = bytearray((folder / "world.db").read_bytes())
    page = data[4096 * (root - 1) : 4096 * root]
    assert page[0] in (2, 5), "the root must be an interior page"
    cell = int.from_bytes(page[12:14])
    child = int.from_bytes(page[cell : cell + 4])
    data[4096 * (child - 1) : 4096 * child] = bytes(4096)
    (folder / "world.db").write_bytes(data)


class SmallDisk:
    """A real file system of its own, which can be filled up or made read-only."""

    def __init__(self, path):
        self.path = path

    def fill(self):
        with suppress(OSError), (self.path / "filler").open("wb", buffering=0) as file:
            while True:
                file.write(bytes(4096))
        assert shutil.disk_usage(self.path).free == 0

    def make_room(self):
        (self.path / "filler").unlink()

    def protect(self):
        subprocess.run(["mount", "-o", "remount,ro", self.path], check=True)


@contextmanager
def small_disk(path):
    path.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "smidgen", path]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this test needs the right to mount a file system on Linux")
    try:
        yield SmallDisk(path)
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)
