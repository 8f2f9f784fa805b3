"""Physics during play: its switch, its thread, and how it meets the player."""

import threading
from collections.abc import Callable

# Bullet is imported here, and not by the physics thread at the first fall: it registers its types
# and settings with Panda3D, which is not safe while the main thread is drawing.
import engine.physics.bullet  # noqa: F401
from engine.collision.character import Character
from engine.content.table import WOOD, block_table
from engine.core.coords import float3
from engine.core.errors import WorldError, describe_error
from engine.physics.bodies import Pusher
from engine.physics.budgets import PhysicsBudgets
from engine.physics.obstacles import Obstacles
from engine.physics.runner import Runner
from engine.physics.simulation import SWITCH, Physics
from engine.physics.surveys import key_of
from engine.state.editor import Editor
from engine.streaming.manager import Streamer
from game.session.warm_up import Kernels
from game.tools.aim import Aim


class LivePhysics:
    def __init__(
        self,
        editor: Editor,
        streamer: Streamer,
        budgets: PhysicsBudgets,
        kernels: Kernels,
        report: Callable[[str], None],
    ) -> None:
        self._state, self._editor = editor.state, editor
        self._streamer, self._report = streamer, report
        self.obstacles = Obstacles(streamer.clearance.chunk)
        self.physics = Physics(self._state, budgets)
        self.runner = Runner(self.physics)
        self._loaded = threading.Event()
        self._loader = threading.Thread(
            target=self._load, args=(kernels,), name="kernels", daemon=True
        )
        self._woken_for: object = None
        if SWITCH not in self._state.meta:
            report("Physics is off in this world, so nothing falls. Its switch is in the menu")
        self.switch(self.on)

    @property
    def on(self) -> bool:
        return self.physics.switched_on

    @property
    def paused(self) -> bool:
        """Whether an undo or a redo has left something hanging in mid-motion."""
        return self.on and self.physics.paused and not self.physics.at_rest

    def switch(self, on: bool) -> None:
        self.physics.switch(on)

    def resume(self) -> None:
        self._editor.run(self.physics.resume)

    def update(self, character: Character, aim: Aim | None, in_menu: bool) -> None:
        """Call in each frame of play, after streaming. `aim` is None unless the player is still."""
        physics, (lo, hi) = self.physics, character.box()
        physics.focus, physics.in_menu = character.eye, in_menu
        physics.shown_revision = self._streamer.pieces.shown_revision
        physics.pusher = Pusher(lo, hi, float3(character.velocity))
        at_wood = aim and aim.value and block_table().roles[aim.value & 0xFF] & WOOD
        physics.threatened = key_of(aim.voxel) if aim and at_wood else None
        self.obstacles.update(*physics.placed, lo, hi)
        if self.on and self._loader.ident is None:
            self._loader.start()
        self._wake_on_change()
        failure, self.runner.failure = self.runner.failure, None
        if isinstance(failure, WorldError):
            self._report(f"Physics is held up: {describe_error(failure)}")
        elif failure:
            raise failure

    def close(self) -> None:
        """Close the `Kernels` first, or this may wait for them to compile."""
        self.runner.close()
        if self._loader.is_alive():
            self._loader.join()

    def _wake_on_change(self) -> None:
        """The physics thread sleeps while all is at rest. Any of these may give it work."""
        physics = self.physics
        revisions = self._state.edited_at, physics.shown_revision
        situation = revisions, physics.threatened, self.on, physics.paused, physics.in_menu
        if situation != self._woken_for and self._loaded.is_set():
            self._woken_for = situation
            self.runner.wake()

    def _load(self, kernels: Kernels) -> None:
        """Nothing moves until this is done, which on a first launch takes some seconds."""
        if kernels.load(*kernels.moving):
            self._loaded.set()
