"""Keeps the garbage collector's pauses shorter than a frame."""

import gc


def _freeze_survivors(phase: str, info: dict[str, int]) -> None:
    if phase == "stop" and info["generation"] > 0:
        gc.freeze()


def collect_only_the_young() -> None:
    """A full collection visits every tile and Entity, and takes over a frame to find nothing.

    So what survives two collections is left to reference counting, which frees nearly all of it.
    """
    gc.freeze()
    if _freeze_survivors not in gc.callbacks:
        gc.callbacks.append(_freeze_survivors)


def collect_everything() -> None:
    """For when a pause does not matter, such as between worlds."""
    gc.unfreeze()
    gc.collect()
