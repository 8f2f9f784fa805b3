"""A worker process, from its start to its end.

Importing the engine takes a worker as long as it takes the game. This module imports none of it, so
that the game can start a worker first, and the two can do their importing side by side.
"""

import traceback
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple

from engine.core.background import CONTEXT, become_background_process


class Worker(NamedTuple):
    """It sends a greeting, is sent its `WorkerConfig`, and then answers lists of jobs."""

    process: BaseProcess
    pipe: Any


_spares: list[Worker] = []


def start_spare() -> None:
    """Start a worker now, for `start_worker` to hand out later."""
    with suppress(OSError):  # `start_worker` will meet the same error, where it can be reported
        _spares.append(start_worker())


def start_worker() -> Worker:
    if _spares:
        return _spares.pop()
    ours, theirs = CONTEXT.Pipe()
    process = CONTEXT.Process(target=_work, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    return Worker(process, ours)


def _work(pipe: Any) -> None:
    become_background_process()
    with suppress(EOFError, OSError):  # the game has closed the pipe, or gone
        pipe.send_bytes(b"started")
        from engine.jobs.executor import JobExecutor
        from engine.jobs.messages import Failure

        config = pipe.recv()
        executor = JobExecutor(config)
        for warm_up in config.warm_ups:
            warm_up()
        while True:
            for job in pipe.recv():
                try:
                    result: Any = executor.run(job)
                except Exception as error:
                    result = Failure(traceback.format_exception_only(error)[-1].strip())
                pipe.send(result)
