"""Frees memory without pauses longer than a frame: Python's cycle collector, and the C heap."""

import ctypes
import gc
import itertools
import sys

_COLLECT_EVERY = 8  # frames
_TRIM_EVERY = 256  # frames; a trim costs 1 ms for each 10 MB, so little must gather between two
_TRIM_AFTER = 8  # frames; the driver frees what it was told to a few frames late
_frames = itertools.count()
_frames_until_trim = _TRIM_EVERY
_world_closed = False
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def freeze_all() -> None:
    """Call when loading ends. Hides every object that exists now from the cycle collector.

    A full collection would visit every tile and Entity, and take over a frame to find nothing.
    Reference counting still frees all that is not in a cycle. So whatever play makes must be in
    none: no nested function that calls itself, and no object that caches its own bound method.
    """
    global _world_closed
    if _world_closed:
        _world_closed = False
        gc.unfreeze()
        gc.collect()
    gc.freeze()


def collect_young() -> None:
    """Call every frame. Collects new cycles, and hides the survivors from the collector too.

    Python's own schedule counts objects made less objects freed, so while tiles come and go it
    would let thousands gather. Now and then this also trims the C heap, which would otherwise
    stay as large as the densest place that the player has passed needed it to be.
    """
    global _frames_until_trim
    if next(_frames) % _COLLECT_EVERY == 0:
        gc.collect(0)
        gc.freeze()
    _frames_until_trim -= 1
    if not _frames_until_trim:
        _frames_until_trim = _TRIM_EVERY
        _trim_heap()


def collect_after_loading() -> None:
    """Call when a world is closed. It cannot be collected yet, as the menus still refer to it."""
    global _world_closed
    _world_closed = True


def trim_soon() -> None:
    """Call after a change of quality, window size or world, which frees large buffers.

    The heap is trimmed once, a few frames after the last of a run of calls.
    """
    global _frames_until_trim
    _frames_until_trim = _TRIM_AFTER


def _trim_heap() -> None:
    """Give the C heap's free pages back to the system.

    By itself glibc returns only the top of a heap, so one live block keeps all the freed ones
    below it resident. Software OpenGL allocates its textures and triangles there.
    """
    if _malloc_trim:
        _malloc_trim(0)
