"""Runs the game from start to finish. However it ends, the world is saved first."""

import contextlib
import os
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from engine.core.coords import Float3
from engine.core.errors import AssetError, WorldError
from engine.core.terrain_spec import TerrainSpec
from engine.physics.simulation import SWITCH
from engine.storage.folder import create_folder, needs_upgrade
from game.errors import GameError
from game.session.opening import OpenWorld, open_world
from game.session.warm_up import Kernels
from game.settings import home
from game.settings.file import save_settings, settings_path
from game.settings.schema import Settings

if TYPE_CHECKING:
    from game.app.game import Game
    from game.session.session import Session

_STOP_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]


def play(
    folder: Path,
    new: TerrainSpec | None,
    settings: Settings,
    size: tuple[int, int],
    at: Float3 | None,
    visitor: bool,
    fit_screen: bool,
) -> None:
    """A `new` world is made only once there is a window, and an old one upgraded only then.

    With `fit_screen` the window is sized for the screen, and otherwise it has exactly `size`.
    """
    sys.setswitchinterval(0.001)  # so that the editor's thread cannot hold a frame up for long
    upgrading = not new and not visitor and needs_upgrade(folder)
    world = None if new or upgrading else open_world(folder, settings, visitor)
    kernels = Kernels(new, to_play=True) if new else None  # they compile while the window opens
    try:
        from game.rendering.window import open_window

        app = open_window(size)
        from game.app.game import Game
        from game.rendering.placement import fit_to_screen

        if fit_screen:
            fit_to_screen(app)
        if new:
            create_folder(folder, new, {SWITCH: True})
        if upgrading:
            world = _upgraded(app, folder, settings)
        world = world or open_world(folder, settings, visitor, kernels=kernels)
        if not settings_path().exists():
            with contextlib.suppress(OSError):
                save_settings(settings_path(), Settings())
        game = Game(app, world, settings, at)
        if new:  # so that a mistyped name is noticed
            game.session.say_after_loading(f"This is a new world, “{folder.name}”")
    except BaseException:
        if started := world or kernels:
            started.close()
        raise
    _run(game)


def _upgraded(app: Any, folder: Path, settings: Settings) -> OpenWorld:
    from game.ui.loading import upgrade_screen
    from game.ui.surface import Surface

    surface = Surface()
    try:
        with upgrade_screen(app, surface) as show:
            return open_world(folder, settings, upgrading=show)
    finally:
        surface.root.remove_node()


def _run(game: "Game") -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: setattr(game, "running", False))
    crash = None
    try:
        while game.running and game.session.arriving:
            game.frame()
        if game.running:
            print(f"ready in {_age_of_process():.1f} s", flush=True)
        while game.running:
            game.frame()
    except (KeyboardInterrupt, SystemExit):
        pass
    except (GameError, WorldError, AssetError):
        _save_and_close(game)
        raise
    except Exception:
        crash = traceback.format_exc()
    try:
        _save_and_close(game)
    finally:
        log = crash and _write_log(crash)
        if log:
            print(f"Smidgen stopped because of a bug. The details are in {log}", file=sys.stderr)
    if crash:
        raise GameError("the game crashed, and your world was saved first")


def _age_of_process() -> float:
    if sys.platform == "linux":  # where psutil adds the time of booting, known only to a second
        ticks = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19])
        return time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")
    return time.time() - psutil.Process().create_time()


def _save_and_close(game: "Game") -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    try:
        if game.must_save:
            game.session.save()
    except WorldError as error:  # there is no window left to ask in
        raise GameError(f"{error}. {_rescue(game.session)}") from None
    finally:
        game.session.close()


def _rescue(session: "Session") -> str:
    for parent in (Path(tempfile.gettempdir()), Path.home()):
        with contextlib.suppress(WorldError):
            session.save_copy(copy := home.rescue_folder(session.state.folder, parent))
            return f"A copy with all your edits is in {copy}"
    return "No other place could be written to either, so the edits since the last save are lost"


def _write_log(text: str) -> Path | None:
    for folder in (home.home() / "logs", Path(tempfile.gettempdir())):
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            path = home.unused_name(folder, time.strftime("crash %Y-%m-%d %H.%M.%S"), ".log")
            path.write_text(f"Python {sys.version} on {sys.platform}\n\n{text}", encoding="utf-8")
            return path
    print(text, file=sys.stderr)
    return None
