"""Starts Ursina with a core-profile OpenGL context, and without its unwanted side effects.

Import this module before any other that imports Ursina or Panda3D.
"""

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from panda3d.core import Notify, StringStream, WindowProperties, load_prc_file_data

from engine.content.atlas import ASSETS
from game.errors import GameError

_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swrast", "software", "basic render")
_CONFIG = """
gl-version 3 2
gl-check-errors false
model-cache-dir
notify-level error
default-directnotify-level error
transform-cache false
garbage-collect-states-rate 0.2
"""


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Ursina prints as it starts, scans the program's folder, and runs any settings.py in it."""
    program, sys.argv[0] = sys.argv[0], str(ASSETS / "shaders" / "smidgen")
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        sys.argv[0] = program


@contextlib.contextmanager
def _without_native_errors() -> Iterator[None]:
    """With no sound card, ALSA and OpenAL write a screenful straight to standard error."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


with _quietly():
    import ursina

panda_log = StringStream()  # what Panda3D would have printed


def open_window(size: tuple[int, int], offscreen: bool = False) -> Any:
    """Returns the Ursina app. With `offscreen` there is no window, and on Linux no display."""
    linux = sys.platform.startswith("linux")
    if linux and not offscreen and not os.environ.get("DISPLAY"):
        raise GameError(
            "there is no display to open a window on (DISPLAY is not set)."
            " `render` draws a picture without one"
        )
    Notify.ptr().set_ostream_ptr(panda_log, False)
    load_prc_file_data("", _CONFIG + f"win-size {size[0]} {size[1]}\n")
    if offscreen:
        load_prc_file_data("", "audio-library-name null")
    if offscreen and linux:
        load_prc_file_data("", "load-display p3headlessgl\naux-display pandagl")
    ursina.application.print_info = ursina.application.print_warnings = False
    try:
        with _quietly(), _without_native_errors():
            app = ursina.Ursina(
                title="Smidgen",
                icon="",
                size=size,
                borderless=False,
                development_mode=False,
                window_type="offscreen" if offscreen else "onscreen",
            )
    except Exception as error:  # Panda3D raises a bare Exception
        raise GameError(_why_not(error)) from None
    gsg = app.win.get_gsg()
    version = (gsg.get_driver_version_major(), gsg.get_driver_version_minor())
    if version < (3, 2) or not gsg.supports_glsl:
        raise GameError(_TOO_OLD)
    _disable_ursina_extras(app)
    return app


_TOO_OLD = "Smidgen needs OpenGL 3.2 or newer, which this graphics driver does not offer"


def _why_not(error: Exception) -> str:
    log = panda_log.data.decode(errors="replace")
    if "Could not open display" in log and "DISPLAY" in os.environ:
        return f"cannot open the display {os.environ['DISPLAY']}"
    return f"{_TOO_OLD} ({error})"


def _disable_ursina_extras(app: Any) -> None:
    """Turn off Ursina's editor keys, mouse picking and overlay, none of which the game uses."""
    ursina.window.input_entity.ignore = True
    ursina.mouse.enabled = False
    ursina.camera.overlay.enabled = False
    for camera in (app.cam2d, app.cam2dp):  # empty, but each frame would clear the depth for them
        camera.node().get_display_region(0).active = False
    ursina.scene.clear_fog()
    ursina.scene.entities.clear()
    for event in ("buttonDown", "buttonUp", "buttonHold", "keystroke", "aspectRatioChanged"):
        app.ignore(event)
    for task in ("collisionLoop", "ivalLoop", "resetPrevTransform"):
        app.taskMgr.remove(task)


def keep_on_screen(app: Any) -> None:
    """Shorten the window if its title bar has pushed the hotbar off a small screen."""
    app.graphicsEngine.render_frame()  # which reads where the desktop has put the window
    (width, height), top = app.win.size, app.win.get_properties().origin[1]
    if height / 2 < (room := app.pipe.get_display_height() - top) < height:
        app.win.request_properties(WindowProperties(size=(width, room)))


class FullScreen:
    """Switches a window to the whole screen, and back to the size that it had."""

    def __init__(self, app: Any) -> None:
        self._app = app
        self._windowed_size: tuple[int, ...] | None = None

    def set(self, wanted: bool) -> None:
        app, size = self._app, self._windowed_size
        if wanted == (size is not None) or not app.buttonThrowers:  # it has none when offscreen
            return
        self._windowed_size = tuple(app.win.size) if wanted else None
        screen = app.pipe.get_display_width(), app.pipe.get_display_height()
        app.win.request_properties(WindowProperties(fullscreen=wanted, size=size or screen))


def is_software_renderer(app: Any) -> bool:
    renderer = app.win.get_gsg().get_driver_renderer().lower()
    return any(name in renderer for name in _SOFTWARE_RENDERERS)
