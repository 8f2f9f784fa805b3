"""How long work tells its caller how far it has come."""

import sys
import time
from collections.abc import Callable

Progress = Callable[[float], None]  # is told the share that is done, from any thread


def no_progress(share: float) -> None:
    """For a caller who does not care."""


def printed_progress(doing: str) -> Progress:
    """A line on standard error every three seconds, and so none for short work."""
    said_at = time.monotonic()

    def report(share: float) -> None:
        nonlocal said_at
        if time.monotonic() > said_at + 3:
            said_at = time.monotonic()
            print(f"{doing}: {share:.0%}", file=sys.stderr)

    return report
