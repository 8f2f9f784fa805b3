"""One stay in one world: the player, their tools, and the view that shows it all.

A frame calls `steer`, then runs the frame's key presses and clicks, and then calls `update`.
"""

import math
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from engine.building.forms import Action
from engine.core.coords import VOXELS_PER_M, Float3
from engine.state.editor import Editor
from game.rendering.scene import Ambience
from game.session.aimed_voxels import AimedVoxels
from game.session.feedback import Feedback
from game.session.live_physics import LivePhysics
from game.session.nature import Nature
from game.session.opening import OpenWorld
from game.session.photo import PhotoMode
from game.session.player import Player, Steering, open_air
from game.session.previews import Previews
from game.session.sounds import Sounds
from game.session.spawner import Spawner
from game.session.travel import Travel
from game.session.world_view import WorldView
from game.settings.home import backup_folder
from game.settings.player_state import Pose, SavedTools, WorldPreferences, load_bookmarks
from game.settings.schema import Settings
from game.tools.aim import Aim
from game.tools.context import ToolContext
from game.tools.toolbox import Toolbox

DAY_S = 20 * 60
_REMEMBER_EVERY_S = 1.0
_RESTING_SPEED = 0.2 * VOXELS_PER_M
_FINEST_TO_BUILD = 1  # no aiming in flight so fast that even the nearest tiles are above this level


class Session:
    def __init__(
        self,
        app: Any,
        world: OpenWorld,
        settings: Settings,
        sounds: Sounds,
        say: Callable[[str], None],
        at: Float3 | None = None,
    ) -> None:
        self._world, self._sounds, self._say = world, sounds, say
        self.state, self.visitor = world.state, world.state.read_only
        saved = self.state.meta.get("habits")
        self.world_preferences, saved_tools = WorldPreferences.load(saved), SavedTools.load(saved)
        self.bookmarks = load_bookmarks(self.state.meta.get("bookmarks"))
        self._checked_revision = 0  # the last change that may have buried the player
        self.last_action: Action | None = None  # of the latest edit
        self._postponed_notices: deque[str] = deque()
        self._remembered_at, self._aiming, self._in_menu = 0.0, False, False

        self.world_view = WorldView(app, world, settings.streaming)
        self.kernels = kernels = world.kernels
        self._tools_prepared = self.visitor
        self.world_view.allow_smooth(kernels.has(kernels.smooth))
        self.streamer, self.scene = self.world_view.streamer, self.world_view.scene
        self.editor = Editor(self.state, say)
        self._feedback = Feedback(self.scene.particles, sounds, self.state.palette)
        self.physics: LivePhysics | None = None
        if not self.visitor:
            report = self.streamer.queue.report
            self.physics = LivePhysics(
                self.editor, self.streamer, settings.physics, kernels, report
            )
        voxels = self.physics.obstacles.chunk if self.physics else open_air
        currents = self.world_view.water.current_at
        self.player = Player(voxels, saved_tools.gear, lambda: sounds.play("step"), currents)
        aimed = AimedVoxels(self.state, self.streamer)
        simulation = self.physics.physics if self.physics else None
        self.context = ToolContext(
            self.editor, aimed, simulation, saved_tools, self.player.clearance, say, self._on_edit
        )
        self.toolbox = Toolbox(self.context, saved_tools.tool)
        self.photo: PhotoMode | None = None
        self.previews = Previews(self.scene, self.streamer.queue, self.context.lookout)
        if self.visitor:
            self.state.follow_commits()
        else:
            self.streamer.presences += [self.player.presence, aimed.presence]
        if backup := self.state.backup_of_old_format:
            self.say_after_loading(f"World upgraded. A copy from before is in its “{backup.name}”")
        self.spawner = Spawner(self.world_view, self.editor, self.player, say)
        self.travel = Travel(self.state, self.player, self.spawner)
        self.nature = Nature(self.world_view, sounds)
        self.spawner.enter(Pose.load(self.state.meta.get("player")), at, kernels)

    @property
    def arriving(self) -> bool:
        """Whether the loading screen is up."""
        return self.spawner.under_way

    @property
    def edited_at(self) -> int:
        """The revision of the last edit, undo or redo; 0 before the first."""
        return self.state.edited_at

    @property
    def edits_unsaved(self) -> bool:
        """What is in motion does not count, or a fountain would say so for ever."""
        return self.edited_at > self.state.store.saved_revision

    @property
    def progress(self) -> float:
        """How far the work that the player waits for has come: making an edit, then meshing it."""
        if self.editor.writing:
            return self.editor.progress / 2
        if self.editor.busy:  # with a file, which has no meshing to follow
            return self.editor.progress
        return 0.5 + self.streamer.tiles.swap_progress / 2

    def say_after_loading(self, words: str) -> None:
        """For a notice that would run out behind the loading screen."""
        self._postponed_notices.append(words)

    def steer(self, seconds: float, steering: Steering, cursor: tuple[float, float] | None) -> None:
        """Take the editor's results, move, and aim.

        `cursor` is where the tools point, as in `Viewpoint.glancing`. It is None in a menu and in
        photo mode.
        """
        self.editor.poll()
        self._move(steering, seconds)
        self._aim(cursor)

    def update(self, seconds: float, frame_began: float) -> None:
        """Bring what is shown up to date."""
        view = (self.photo or self.player).viewpoint
        self._update_ambience(seconds, view.eye)
        if self.photo and self.photo.progress:  # it loads and draws the view by itself
            return
        if self.arriving:
            self.spawner.wait()
            return

        self._use_what_is_compiled()
        self.world_view.follow(view)
        self.nature.update(view.eye)
        self._sounds.loop("fire", self.scene.fires.intensity)
        self.previews.show(self.toolbox, self._aiming)
        self.world_view.water.spout = self.previews.spout
        for notices in (self.streamer.queue.problems, self._postponed_notices):
            while notices:
                self._say(notices.popleft())
        if time.perf_counter() > self._remembered_at + _REMEMBER_EVERY_S:
            self._remember()

        # Streaming comes late, as it takes whatever is left of the frame's time.
        resting = self.world_view.camera.speed < _RESTING_SPEED
        player_idle = resting and not self.toolbox.tool.action
        self.streamer.update(1000 * (time.perf_counter() - frame_began), player_idle, seconds)
        self.world_view.place_pieces()
        self._feedback.splash(self.world_view.water.mesh, view.eye)
        self._update_physics(self.toolbox.tool.aim if resting and self._aiming else None)

    def save(self) -> None:
        """Finish every edit and wait for the disk. Raises a WorldError if that fails."""
        if not self.spawner.placed:  # no edits yet, and the editor may be waiting for a compiler
            self.state.flush()
            return
        self.editor.finish()
        try:
            self._put_back_what_is_held()
            self._remember()
        finally:  # a bug there must not cost the edits
            self.state.flush()

    def save_copy(self, target: Path) -> None:
        self.state.save_copy(target)

    def back_up(self) -> None:
        target = backup_folder(self.state.folder)
        done = f"Backup: saved as “{target.name}”"
        self._say("Backup: under way")
        self.editor.run_after_edits(lambda: self.save_copy(target), lambda _: self._say(done))

    def close(self) -> None:
        """Call `save` first."""
        self._sounds.loop("fire", 0)
        self._sounds.loop("water", 0)
        self.nature.close()
        self.world_view.water.close()
        self.kernels.close()
        self.context.lookout.close()
        self.editor.close()
        if self.physics:
            self.physics.close()
        self.scene.close()
        self._world.close()

    def _move(self, steering: Steering, seconds: float) -> None:
        if self.photo:
            self.photo.move(steering, self.player.flight_speed(steering) * min(seconds, 0.25))
        elif not self.arriving:
            self.streamer.take_collision_results()
            self._free_if_buried()
            self.player.move(steering, seconds)
        speed = 0 if self.photo else math.hypot(*self.player.character.velocity)
        self.world_view.camera.set_speed(speed, seconds)

    def _aim(self, cursor: tuple[float, float] | None) -> None:
        view, too_fast = self.player.viewpoint, self.world_view.camera.finest > _FINEST_TO_BUILD
        can_build = not (self.arriving or self.visitor or too_fast)
        self._in_menu = cursor is None
        self._aiming = can_build and not self._in_menu
        if not can_build:
            self.toolbox.look_away(view.eye)
        elif cursor:
            self.toolbox.point(view.glancing(*cursor) if any(cursor) else view)

    def _update_ambience(self, seconds: float, eye: Float3) -> None:
        preferences, photo = self.world_preferences, self.photo
        if preferences.time_runs and not photo:
            preferences.pass_time(24 * seconds / DAY_S)
        hour, focus = (photo.hour, photo.focus) if photo else (preferences.hour, None)
        water_level = self.world_view.water_level(self.state.chunks.peek, eye)
        self.scene.ambience = Ambience(hour, preferences.headlamp, water_level, focus)

    def _use_what_is_compiled(self) -> None:
        kernels = self.kernels
        self.world_view.allow_smooth(kernels.has(kernels.smooth))
        if not self._tools_prepared:
            self._tools_prepared = True
            self.editor.prepare(lambda: kernels.load(*kernels.editing))

    def _put_back_what_is_held(self) -> None:
        if self.toolbox.picking_up:
            self.editor.poll()
        if held := self.toolbox.holding:
            held.put_away()
            self.editor.finish()

    def _on_edit(self, action: Action, width: int) -> None:
        self.last_action = action
        self._feedback.edit(action, self.toolbox.tool.aim, width)
        self._world.pool.expect_edit()

    def _update_physics(self, aim: Aim | None) -> None:
        if self.physics:
            self.physics.update(self.player.character, aim, self._in_menu)
            while impacts := self.physics.physics.impacts:
                self._feedback.impact(impacts.popleft(), self.player.viewpoint.eye)
            if self.physics.physics.left_hanging:
                self.physics.physics.left_hanging = False
                self._say("What you cut off is too large to fall")

    def _free_if_buried(self) -> None:
        """An undo may have filled the hole that the player stood in, or a piece come down."""
        player, revision = self.player, self.state.feed.revision
        if revision <= self._checked_revision or not player.knows_surroundings:
            return
        by_an_edit = self.edited_at > self._checked_revision
        self._checked_revision = revision
        stuck = player.is_stuck and (by_an_edit or not player.make_room())
        # This second test leaves out falling pieces, which will move on by themselves.
        if stuck and player.character.is_stuck(self.streamer.clearance.chunk):
            self.spawner.unstick()

    def _remember(self) -> None:
        self._remembered_at, context = time.perf_counter(), self.context
        if not self.spawner.placed:
            return
        tool = self.toolbox.tool.name
        saved_tools = SavedTools(
            context.hotbar, context.slot, tool, context.brush_size, self.player.gear
        )
        self.state.remember("player", self.player.pose.saved())
        self.state.remember("habits", saved_tools.saved() | self.world_preferences.saved())
        self.state.remember("bookmarks", [pose.saved() for pose in self.bookmarks])
