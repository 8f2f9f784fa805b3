"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[float], None]  # is told the share that is done, from any thread


def no_progress(share: float) -> None:
    """For a caller who does not care."""
