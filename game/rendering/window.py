"""Starts Ursina with a core-profile OpenGL context, and without its unwanted side effects.

Import this module before any other that imports Ursina or Panda3D.
"""

import contextlib
import importlib
import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import panda3d.core
from panda3d.core import Notify, StringStream, load_prc_file_data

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


@contextlib.contextmanager
def _without_audio() -> Iterator[None]:
    """Ursina 8 opens the sound device as it is imported, for a player that the game does not use.

    Naming the null audio library meanwhile would not do: Panda3D loads a library only once.
    """
    importlib.import_module("direct.showbase.ShowBase")  # which must get the real class
    real, silent = panda3d.core.AudioManager, SimpleNamespace(update=lambda: None)
    panda3d.core.AudioManager = SimpleNamespace(create_AudioManager=lambda: silent)
    try:
        yield
    finally:
        panda3d.core.AudioManager = real


with _quietly(), _without_audio():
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
    ursina.window.make_editor_gui = _make_empty_editor_gui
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
    except Exception as error:
        raise GameError(_why_not(error)) from None
    gsg = app.win.get_gsg()
    version = (gsg.get_driver_version_major(), gsg.get_driver_version_minor())
    if version < (3, 2) or not gsg.supports_glsl:
        raise GameError(_why_too_old(gsg))
    _disable_ursina_extras(app)
    return app


def _why_too_old(gsg: Any) -> str:
    """Without a usable OpenGL, Ursina falls back to other renderers, so the log may say more."""
    offered = " ".join((gsg.get_driver_renderer(), gsg.get_driver_version())).strip()
    why = f"Smidgen needs OpenGL 3.2 or newer, and the graphics driver offers {offered or 'none'}"
    return why + _last_logged()


def _why_not(error: Exception) -> str:
    if b"Could not open display" in panda_log.data and "DISPLAY" in os.environ:
        return f"cannot open the display {os.environ['DISPLAY']}"
    if type(error) is Exception and "Could not open window" in str(error):  # Panda3D's own
        return f"the graphics driver opened no window with OpenGL 3.2{_last_logged()}"
    return f"cannot open a window: {type(error).__name__}: {error}{_last_logged()}"


def _last_logged() -> str:
    lines = panda_log.data.decode(errors="replace").strip().splitlines()
    return f" (Panda3D's last message was “{lines[-1].strip()}”)" if lines else ""


def _make_empty_editor_gui() -> None:
    """Ursina's own brings counters, a menu and keys, and takes a tenth of a second to make."""
    ursina.window.editor_ui = ursina.Entity(enabled=False)


def _disable_ursina_extras(app: Any) -> None:
    """Turn off Ursina's mouse picking, overlay and tasks, none of which the game uses."""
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


def is_software_renderer(app: Any) -> bool:
    renderer = app.win.get_gsg().get_driver_renderer().lower()
    return any(name in renderer for name in _SOFTWARE_RENDERERS)
