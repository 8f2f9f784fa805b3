"""Smidgen's world, without a window. The names below are public; everything else is internal."""

from engine.core.errors import WorldError
from engine.editing.shapes import Box, Sphere
from engine.world import World

__all__ = ["Box", "Sphere", "World", "WorldError"]
