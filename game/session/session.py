"""One stay in one world: the player, their tools, and the view that shows it all."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from engine.core.coords import VOXELS_PER_M, Float3
from engine.state.change import Change
from engine.state.editor import Editor
from engine.storage.backup import copy_world
from engine.streaming.budgets import Budgets
from game.rendering.scene import Ambience
from game.session.aimed_voxels import AimedVoxels
from game.session.opening import OpenWorld
from game.session.player import Player, Steering, open_air
from game.session.previews import Previews
from game.session.sounds import Sounds
from game.session.spawner import Spawner
from game.session.world_view import WorldView
from game.settings.home import backup_folder
from game.settings.player_state import Pose, SavedTools, WorldPreferences, load_bookmarks
from game.tools.context import Action, ToolContext
from game.tools.toolbox import Toolbox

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
        self.state, self.visitor = world.state, world.state.read_only
        saved = self.state.meta.get("habits")
        self.world_preferences, saved_tools = WorldPreferences.load(saved), SavedTools.load(saved)
        self.bookmarks = load_bookmarks(self.state.meta.get("bookmarks"))
        self.edited_at = 0  # the revision
        self._remembered_at, self._aiming = 0.0, False

        self.world_view = WorldView(app, world, budgets)
        self.streamer, self.scene = self.world_view.streamer, self.world_view.scene
        self.editor = Editor(self.state, self._after_edit, say)
        voxels = open_air if self.visitor else self.streamer.pages.chunk
        self.player = Player(voxels, saved_tools.gear, on_step=lambda: sounds.play("step"))
        aimed = AimedVoxels(self.streamer)
        self.context = ToolContext(
            self.editor, aimed, saved_tools, self.player.clearance, say, self._before_edit
        )
        self.toolbox = Toolbox(self.context, saved_tools.tool)
        self.previews = Previews(self.scene, self.streamer.queue)
        if not self.visitor:
            self.streamer.presences += [self.player.presence, aimed.presence]
        self.spawner = Spawner(self.world_view, self.editor, self.player, say)
        self.spawner.enter(Pose.load(self.state.meta.get("player")), at)

    @property
    def arriving(self) -> bool:
        """Whether the loading screen is up."""
        return self.spawner.under_way

    @property
    def edits_unsaved(self) -> bool:
        return self.edited_at > self.state.store.saved_revision

    def steer(self, seconds: float, steering: Steering, glance: tuple[float, float] | None) -> None:
        """Move and aim. `glance` is where in the picture the tools point; None in a menu."""
        self.editor.poll()
        if not self.arriving:
            self.player.move(steering, seconds)
        self.world_view.camera.set_speed(math.hypot(*self.player.character.velocity), seconds)
        view = self.player.viewpoint
        able = not (
            self.arriving or self.visitor or self.world_view.camera.finest > _FINEST_TO_BUILD
        )
        self._aiming = able and glance is not None
        if not able:
            self.toolbox.look_away(view.eye)
        elif glance:
            self.toolbox.point(view.glancing(*glance) if any(glance) else view)

    def update(self, seconds: float, frame_began: float) -> None:
        """Bring what is shown up to date."""
        world_preferences, view = self.world_preferences, self.player.viewpoint
        if world_preferences.time_runs:
            world_preferences.pass_time(24 * seconds / DAY_S)
        self.scene.ambience = Ambience(
            world_preferences.hour, world_preferences.headlamp, self.player.sees_water
        )
        if self.arriving:
            self.spawner.wait()
            return
        self.world_view.follow(view)
        self.previews.show(self.toolbox, self._aiming)
        while self.streamer.queue.problems:
            self._say(self.streamer.queue.problems.popleft())
        if time.monotonic() > self._remembered_at + _REMEMBER_EVERY_S:
            self._remember()
        player_idle = self.world_view.camera.speed < _RESTING_SPEED and not self.toolbox.tool.action
        self.streamer.update(1000 * (time.perf_counter() - frame_began), player_idle)

    def save(self) -> None:
        """Finish every edit and wait for the disk. Raises a WorldError if that fails."""
        self.editor.finish()
        try:
            self._remember()
        finally:  # a bug there must not cost the edits
            self.state.store.flush()

    def save_copy(self, target: Path) -> None:
        """Write the world, with the edits that are not saved yet, to a new folder."""
        copy_world(self.state.folder, target, self.state.store.unsaved_rows())

    def back_up(self) -> None:
        target = backup_folder(self.state.folder)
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
        self.world_view.notify(change)
        settled = not self.arriving and self.streamer.pages.has_core(self.player.presence)
        if settled and self.player.is_stuck:
            self.spawner.unstick()  # an undo has filled the hole that they stood in

    def _remember(self) -> None:
        self._remembered_at, context = time.monotonic(), self.context
        if not self.spawner.placed:
            return
        tool = self.toolbox.tool.name
        saved_tools = SavedTools(
            context.hotbar, context.slot, tool, context.brush_size, self.player.gear
        )
        self.state.remember("player", self.player.pose.saved())
        self.state.remember("habits", saved_tools.saved() | self.world_preferences.saved())
        self.state.remember("bookmarks", [pose.saved() for pose in self.bookmarks])
