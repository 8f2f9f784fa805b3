"""One stay in one world: the player, their tools, and the stage that shows it all."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from engine.editing.change import Change
from engine.editing.editor import Editor
from engine.storage.backup import copy_world
from engine.streaming.budgets import Budgets
from engine.voxels.coords import VOXELS_PER_M, Float3
from game.arrival import Arrival
from game.home import backup_folder
from game.memory import Habits, Kit, Place, load_bookmarks
from game.opening import OpenWorld
from game.player import Player, Steering, open_air
from game.rendering.scene import Ambience
from game.sounds import Sounds
from game.stage import Stage
from game.tools.previews import Previews
from game.tools.toolbox import Toolbox
from game.tools.workbench import Action, Workbench

DAY_S = 20 * 60
_REMEMBER_EVERY_S = 1.0
_RESTING_SPEED = 0.2 * VOXELS_PER_M
_FINEST_TO_BUILD = 1  # a level: nobody builds at the speeds that give up more


class Session:
    def __init__(
        self,
        app: Any,
        world: OpenWorld,
        budgets: Budgets,
        sounds: Sounds,
        say: Callable[[str], None],
        at: Float3 | None = None,
    ) -> None:
        self._world, self._sounds, self._say = world, sounds, say
        self.document, self.visitor = world.document, world.document.read_only
        saved = self.document.meta.get("habits")
        self.habits, kit = Habits.load(saved), Kit.load(saved)
        self.bookmarks = load_bookmarks(self.document.meta.get("bookmarks"))
        self.edited_at = 0  # the revision
        self._remembered_at, self._aiming = 0.0, False

        self.stage = Stage(app, world, budgets)
        self.streamer, self.scene = self.stage.streamer, self.stage.scene
        self.editor = Editor(self.document, self._after_edit, say)
        voxels = open_air if self.visitor else self.streamer.pages.chunk
        self.player = Player(voxels, kit.gear, on_step=lambda: sounds.play("step"))
        self.bench = Workbench(
            self.editor, self.streamer, kit, self.player.clearance, say, self._before_edit
        )
        self.toolbox = Toolbox(self.bench, kit.tool)
        self.previews = Previews(self.scene, self.streamer.queue)
        if not self.visitor:
            self.streamer.presences += [self.player.presence, self.toolbox.presence]
        self.arrival = Arrival(self.stage, self.editor, self.player, say)
        self.arrival.enter(Place.load(self.document.meta.get("player")), at)

    @property
    def arriving(self) -> bool:
        """Whether the loading screen is up."""
        return self.arrival.under_way

    @property
    def edits_unsaved(self) -> bool:
        return self.edited_at > self.document.store.saved_revision

    def steer(self, seconds: float, steering: Steering, glance: tuple[float, float] | None) -> None:
        """Move and aim. `glance` is where in the picture the tools point; None in a menu."""
        self.editor.poll()
        if not self.arriving:
            self.player.move(steering, seconds)
        self.stage.camera.set_speed(math.hypot(*self.player.body.velocity), seconds)
        view = self.player.viewpoint
        able = not (self.arriving or self.visitor or self.stage.camera.finest > _FINEST_TO_BUILD)
        self._aiming = able and glance is not None
        if not able:
            self.toolbox.look_away(view.eye)
        elif glance:
            self.toolbox.point(view.glancing(*glance) if any(glance) else view)

    def update(self, seconds: float, frame_began: float) -> None:
        """Bring what is shown up to date."""
        habits, view = self.habits, self.player.viewpoint
        if habits.time_runs:
            habits.pass_time(24 * seconds / DAY_S)
        self.scene.ambience = Ambience(habits.hour, habits.headlamp, self.player.sees_water)
        if self.arriving:
            self.arrival.wait()
            return
        self.stage.follow(view)
        self.previews.show(self.toolbox, self._aiming)
        while self.streamer.queue.problems:
            self._say(self.streamer.queue.problems.popleft())
        if time.monotonic() > self._remembered_at + _REMEMBER_EVERY_S:
            self._remember()
        calm = self.stage.camera.speed < _RESTING_SPEED and not self.toolbox.tool.action
        self.streamer.update(1000 * (time.perf_counter() - frame_began), calm)

    def save(self) -> None:
        """Finish every edit and wait for the disk. Raises a WorldError if that fails."""
        self.editor.finish()
        try:
            self._remember()
        finally:  # a bug there must not cost the edits
            self.document.store.flush()

    def save_copy(self, target: Path) -> None:
        """Write the world, with the edits that are not saved yet, to a new folder."""
        copy_world(self.document.folder, target, self.document.store.unsaved_rows())

    def back_up(self) -> None:
        target = backup_folder(self.document.folder)
        done = f"Backup: saved as “{target.name}”"
        self._say("Backup: under way")
        self.editor.run(lambda: self.save_copy(target), lambda _: self._say(done))

    def close(self) -> None:
        """Call `save` first."""
        self.editor.close()
        self.scene.close()
        self._world.close()

    def _before_edit(self, action: Action) -> None:
        self._sounds.play("dig" if action == "dig" else "place")
        self._world.pool.expect_edit()

    def _after_edit(self, change: Change) -> None:
        self.edited_at = change.revision
        self.stage.notify(change)
        settled = not self.arriving and self.streamer.pages.has_core(self.player.presence)
        if settled and self.player.is_stuck:
            self.arrival.unstick()  # an undo has filled the hole that they stood in

    def _remember(self) -> None:
        self._remembered_at, bench = time.monotonic(), self.bench
        if not self.arrival.placed:
            return
        tool = self.toolbox.tool.name
        kit = Kit(bench.hotbar, bench.slot, tool, bench.brush_size, self.player.gear)
        self.document.remember("player", self.player.place.saved())
        self.document.remember("habits", kit.saved() | self.habits.saved())
        self.document.remember("bookmarks", [place.saved() for place in self.bookmarks])
