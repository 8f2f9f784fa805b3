"""Finds reference cycles, which the game never frees once they outlive a few frames."""

import gc
from collections import Counter
from contextlib import contextmanager
from types import FunctionType

from engine.core.helper_compiler import HelperCompiler


@contextmanager
def leaving_no_cycles():
    """Fails if any of our objects or functions is left for the cycle collector to free."""
    gc.unfreeze()
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        yield
        gc.unfreeze()
        gc.collect()
        kinds = [each if type(each) is FunctionType else type(each) for each in gc.garbage]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    ours = Counter(
        f"{kind.__module__}.{kind.__qualname__}"
        for kind in kinds
        if str(kind.__module__).startswith(("engine.", "game."))
        and kind is not HelperCompiler  # numba's own cycle, made once when a kernel is compiled
    )
    assert not ours, f"left in cycles: {ours}"
