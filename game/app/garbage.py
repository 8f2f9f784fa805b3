"""Keeps the garbage collector's pauses shorter than a frame."""

import gc
import itertools

_FRAMES_BETWEEN = 8
_frames = itertools.count()


def start_afresh() -> None:
    """A full collection visits every tile and Entity, and takes over a frame to find nothing.

    So what exists now is left to reference counting, which frees nearly all of it.
    """
    gc.freeze()


def collect_the_young() -> None:
    """Call every frame. What survives a few is left to reference counting too.

    Python's own schedule counts objects made less objects freed, so while tiles come and go it
    would let thousands gather.
    """
    if next(_frames) % _FRAMES_BETWEEN == 0:
        gc.collect(0)
        gc.freeze()


def collect_everything() -> None:
    """For when a pause does not matter, such as between worlds."""
    gc.unfreeze()
    gc.collect()
