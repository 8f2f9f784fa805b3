"""Shows the progress of a long command on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yields a function to tell what is being done, and the share of it that is done."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    said_at = time.monotonic()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)

        def report(doing: str, share: float) -> None:
            nonlocal said_at
            bar.update(task, description=escape(doing), completed=share)
            if not console.is_terminal and time.monotonic() > said_at + 3:
                said_at = time.monotonic()
                print(f"{doing}: {share:.0%}", file=sys.stderr)

        yield report
