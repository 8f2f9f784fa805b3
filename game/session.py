"""One stay in one world: the player, their tools, and the stage that shows it all."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from engine.editing.change import Change
from engine.editing.editor import Editor
from engine.editing.shapes import Box
from engine.physics.body import CROUCHING, STANDING
from engine.physics.ray import material_at
from engine.physics.sweep import sweep
from engine.storage.backup import copy_world
from engine.streaming.presence import Presence
from engine.voxels.coords import VOXELS_PER_M, Float3, Key, float3, int3, shifted
from engine.voxels.table import block_table
from engine.voxels.voxel import AIR, Array, uniform
from game.home import backup_folder
from game.memory import Habits, Place, load_bookmarks
from game.opening import OpenWorld
from game.player import Player, Steering, room_to_stand
from game.rendering.viewpoint import Viewpoint
from game.settings import Settings
from game.sounds import Sounds
from game.stage import Stage
from game.tools.aim import REACH
from game.tools.previews import Previews
from game.tools.toolbox import TOOLS, Toolbox
from game.tools.workbench import Workbench
from game.warm_up import load_frame_kernels

DAY_S = 20 * 60
_REMEMBER_EVERY_S = 1.0
_LOOK_AHEAD_S = 0.6  # voxels are loaded along the way that the body will go in this time
_STRIDE = 1.5 * VOXELS_PER_M
_LOADING_FRAME_S = 0.1  # drawing the loading screen more often would slow the loading
_OPEN_AIR = uniform(AIR)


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
        self.document, self.visitor = world.document, world.document.read_only
        self.stage = Stage(app, world.document, world.pool, settings.streaming)
        self.streamer, self.scene = self.stage.streamer, self.stage.scene
        self.editor = Editor(self.document, self._changed, say)
        self.bench = Workbench(self.editor, self.streamer, say)
        self.bench.on_edit = self._editing
        self.toolbox = Toolbox(self.bench)
        self.previews = Previews(self.scene, self.streamer.errands)
        self.player = Player((0, 0, 0))
        self.bookmarks = load_bookmarks(self.document.meta.get("bookmarks"))
        self.arriving = True  # behind the loading screen
        self.must_save = True
        self._placed = self._may_hover = self._aiming = False
        self.edited_at = 0  # the revision
        self._say, self._sounds = say, sounds
        self._remembered_at = self._walked = 0.0
        self._anticipated = (0, 0, 0)
        self._body = Presence((0, 0, 0), core_m=1.4)
        self._aim = Presence((0, 0, 0), core_m=0.7)
        self.streamer.caches_meshes = self.visitor
        if not self.visitor:
            self.streamer.presences += [self._body, self._aim]
        self._restore(Habits.load(self.document.meta.get("habits")))
        self._find_start(Place.load(self.document.meta.get("player")), at)

    def steer(self, seconds: float, steering: Steering, glance: tuple[float, float] | None) -> None:
        """Move and aim. `glance` is where in the picture the tools point; None in a menu."""
        self.editor.poll()
        if not self.arriving:
            self._move(steering, seconds)
        self.stage.camera.set_speed(math.hypot(*self.player.body.velocity), seconds)
        view = self.player.viewpoint
        ray = view.glancing(*glance) if glance and any(glance) else view
        self._load_ahead(ray)
        speeding = self.stage.camera.finest > 1  # nobody builds at that speed
        self._aiming = bool(glance) and not (self.arriving or self.visitor or speeding)
        if self._aiming:
            self.toolbox.point(ray)
            if (aim := self.toolbox.tool.aim) and math.dist(aim.voxel, self._anticipated) > 8:
                self._anticipated = aim.voxel
                self.editor.anticipate(aim.voxel)
        elif speeding:
            self.toolbox.look_away()

    def update(self, seconds: float, frame_began: float) -> None:
        """Bring what is shown up to date."""
        if self.arriving:
            self._arrive()
            return
        view = self.player.viewpoint
        self.scene.under_water = self._is_water(view.eye)
        if self.time_runs:
            self.scene.hour = (self.scene.hour + 24 * seconds / DAY_S) % 24
        self.stage.update(view, frame_began)
        self.previews.show(self.toolbox, self._aiming)
        while self.streamer.problems:
            self._say(self.streamer.problems.popleft())
        if time.monotonic() > self._remembered_at + _REMEMBER_EVERY_S:
            self.remember()

    @property
    def place(self) -> Place:
        body, orbit = self.player.body, self.player.orbit
        yaw, pitch = orbit.facing_before if orbit else (self.player.yaw, self.player.pitch)
        return Place(list(body.feet), yaw, pitch, body.flying, body.height < STANDING)

    @property
    def edits_unsaved(self) -> bool:
        return self.edited_at > self.document.store.saved_revision

    def teleport(self, place: Place) -> None:
        self.toolbox.cancel()
        gear, self.player = self.player.gear, Player(float3(place.feet), place.yaw, place.pitch)
        self.player.gear, self.player.body.flying = gear, place.flying or self.visitor
        self.player.body.height = CROUCHING if place.crouching else STANDING
        self._placed = self.arriving = True
        self.stage.begin_loading()

    def unstick(self) -> None:
        """Lift the player to the nearest height at which they can stand."""
        box, place = self.player.body.voxels(), self.place

        def lift(feet: int) -> None:
            if feet > box[0][1]:
                place.feet[1], place.crouching = feet, False
                self.teleport(place)
            else:
                self._say("You are not stuck. To leave a pit, fly or dig")

        self.editor.run(lambda: room_to_stand(self.document.cells, *box), lift)

    def remember(self) -> None:
        self._remembered_at = time.monotonic()
        if self._placed:
            bench, scene = self.bench, self.scene
            habits = Habits(
                bench.hotbar,
                bench.slot,
                self.toolbox.tool.name,
                bench.brush_size,
                self.player.gear,
                scene.hour,
                self.time_runs,
                scene.headlamp,
                self.show_help,
            )
            self.document.remember("player", self.place.saved())
            self.document.remember("habits", habits.saved())
            self.document.remember("bookmarks", [place.saved() for place in self.bookmarks])

    def save(self) -> None:
        """Finish every edit and wait for the disk. Raises a WorldError if that fails."""
        self.editor.finish()
        try:
            self.remember()
        finally:  # a bug there must not cost the edits
            self.document.store.flush()

    def save_copy(self, target: Path) -> None:
        """Write the world, with the edits that are not saved yet, to a new folder."""
        copy_world(self.document.folder, target, self.document.store.unsaved_rows())

    def back_up(self) -> None:
        target = backup_folder(self.document.folder)
        self._say("Backup: under way")
        self.editor.run(
            lambda: self.save_copy(target), lambda _: self._say(f"Backup: saved as “{target.name}”")
        )

    def close(self) -> None:
        """Call `save` first."""
        self.editor.close()
        self.stage.close()
        self.document.close()

    def _editing(self, action: str) -> None:
        self._sounds.play("dig" if action == "dig" else "place")
        self.stage.pool.expect_edit()

    def _changed(self, change: Change) -> None:
        self.edited_at = change.revision
        self.stage.notify(change)
        if (
            not self.arriving
            and self.streamer.pages.has_core(self._body)
            and self.player.body.is_stuck(self._chunk)
        ):
            self.unstick()  # an undo has filled the hole that they stood in

    def _restore(self, habits: Habits) -> None:
        bench, scene = self.bench, self.scene
        bench.hotbar, bench.slot, bench.brush_size = habits.hotbar, habits.slot, habits.brush_size
        scene.hour, scene.headlamp = habits.hour, habits.headlamp
        self.time_runs, self.show_help, self.player.gear = (
            habits.time_runs,
            habits.help,
            habits.gear,
        )
        usable = [kind for kind in TOOLS[:-1] if kind.name == habits.tool]  # the clipboard is gone
        self.toolbox.take(usable[0] if usable else TOOLS[0])

    def _find_start(self, place: Place, at: Float3 | None) -> None:
        self._may_hover = at is not None or not place.feet
        if at is not None:
            self.player.body.put_eye_at(at)
            place = Place(self.player.body.feet, place.yaw, place.pitch)

        def prepare() -> Place:
            load_frame_kernels()
            return place.or_spawn(self.document.generator)

        self.editor.run(prepare, self._start)

    def _start(self, place: Place) -> None:
        self.teleport(place)
        if not self.visitor:
            self.editor.warm_up(int3(place.feet))

    def _arrive(self) -> None:
        """One frame of the loading screen."""
        if not self._placed:
            self.editor.finish(_LOADING_FRAME_S)
            return
        awaited = [self.stage.camera] if self.visitor else [self.stage.camera, self._body]
        loaded = self.stage.wait(
            self.player.viewpoint,
            lambda: all(map(self.streamer.has_core, awaited)),
            _LOADING_FRAME_S,
        )
        if not loaded or self.editor.busy:
            self.editor.finish(_LOADING_FRAME_S * loaded)
            return
        body = self.player.body
        if not self.visitor and body.is_stuck(self._chunk):
            self.unstick()
            return
        if self._may_hover:  # put in mid-air by a flag, or in a world with no ground
            drop = -0.5 * VOXELS_PER_M
            body.flying |= sweep(self._chunk, *body.box(), 1, drop) == drop
        self.arriving = self._may_hover = False
        self.stage.end_loading()

    def _chunk(self, key: Key) -> Array | None:
        """A visitor has no voxels, and so passes through everything."""
        return _OPEN_AIR if self.visitor else self.streamer.pages.chunk(key)

    def _is_water(self, position: Float3) -> bool:
        return material_at(self._chunk, position) == block_table()["water"].id

    def _move(self, steering: Steering, seconds: float) -> None:
        body = self.player.body
        before = body.feet[::2]
        self.player.move(self._chunk, steering, seconds)
        self._walked += math.dist(before, body.feet[::2]) if body.grounded else 0
        if self._walked > _STRIDE:
            self._walked = 0.0
            self._sounds.play("step")

    def _load_ahead(self, ray: Viewpoint) -> None:
        body, tool = self.player.body, self.toolbox.tool
        x, y, z = body.feet
        self._body.position = (x, y + body.height / 2, z)
        self._body.heading = float3(speed * _LOOK_AHEAD_S for speed in body.velocity)
        reach = 0 if not self._aiming else tool.aim.distance if tool.aim else REACH
        self._aim.position = ray.eye
        self._aim.heading = float3(d * min(reach, REACH) for d in ray.direction)
        lo, hi = body.voxels()
        self.bench.body = Box(shifted(lo, (-2, 0, -2)), shifted(hi, (2, 2, 2)))
