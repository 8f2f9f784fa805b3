"""Workarounds for software OpenGL. They do nothing on a graphics card."""

import ctypes
from contextlib import suppress
from typing import Any

from panda3d.core import CallbackNode, ConfigVariableBool, OmniBoundingVolume, PythonCallbackObject

from game.rendering.passes import FLUSH_BIN, LAST_BIN
from game.rendering.window import is_software_renderer


def limit_queued_passes(app: Any, limit: bool) -> None:
    """Finish each pass before the next, or Mesa queues every shadow pass: 200 MB at `high`."""
    ConfigVariableBool("gl-finish").value = limit and is_software_renderer(app)


def overlap_pixels_with_vertices(app: Any, root: Any) -> None:
    """Mesa transforms vertices on one core, and fills no pixel until it is flushed.

    The near terrain has most of the pixels and the far has most of the vertices, so a flush
    between the two keeps the other cores busy.
    """
    _flush_in_bin(app, root, FLUSH_BIN)


def overlap_pixels_with_next_frame(app: Any, interface: Any) -> None:
    """Panda3D shows a frame as it begins to draw the next, and only then would Mesa finish it.

    A flush after the interface has its pixels filled while the game works out the next frame.
    """
    _flush_in_bin(app, interface, LAST_BIN)


def _flush_in_bin(app: Any, parent: Any, cull_bin: str) -> None:
    if not is_software_renderer(app):
        return
    with suppress(OSError):  # Panda3D has no call for it, and this library is Linux's
        flush, node = ctypes.CDLL("libGL.so.1").glFlush, CallbackNode("flush")
        node.set_draw_callback(PythonCallbackObject(lambda _: flush()))
        node.set_bounds(OmniBoundingVolume())
        parent.attach_new_node(node).set_bin(cull_bin, 0)
