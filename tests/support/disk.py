import sys
from contextlib import contextmanager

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
