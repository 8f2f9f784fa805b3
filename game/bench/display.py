"""A display for the figures that need a real window."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def running(command: list[str], **options: object) -> Iterator["subprocess.Popen[str]"]:
    """A process that is asked to stop, and waited for, on the way out."""
    process = subprocess.Popen(command, text=True, **options)  # type: ignore[call-overload]
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()


@contextmanager
def window_environment() -> Iterator[dict[str, str] | None]:
    """Variables that let a window open: on Xvfb if there is no screen, and None if neither."""
    if sys.platform != "linux" or os.environ.get("DISPLAY"):
        yield dict(os.environ)
    elif shutil.which("Xvfb"):
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24"]
        with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            assert server.stdout
            yield {**os.environ, "DISPLAY": f":{server.stdout.readline().strip()}"}
    else:
        yield None
