"""Smidgen's world, without a window. The names below are public; everything else is internal."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine.core.errors import WorldError
    from engine.editing.shapes import Box, Sphere
    from engine.world import World

__all__ = ["Box", "Sphere", "World", "WorldError"]

# They are imported on first use, so that importing one module of the engine does not import all.
_MODULES = {
    "Box": "engine.editing.shapes",
    "Sphere": "engine.editing.shapes",
    "World": "engine.world",
    "WorldError": "engine.core.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
