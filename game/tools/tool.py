"""What a tool is. To add one, subclass `Tool` in a file of its own and list it in registry.py."""

from dataclasses import dataclass

from engine.collision.ray import ChunkSource
from engine.core.rotations import ROTATION_COUNT, TURNED
from engine.core.viewpoint import Viewpoint
from engine.editing.clipboard import Clip
from engine.editing.profiles import Primitive
from engine.physics.water.surface import Spout
from game.tools.aim import REACH, Aim, aim_at_plane, aim_at_world, on_level_ground
from game.tools.context import ToolAction, ToolContext


@dataclass(frozen=True)
class Preview:
    """What a click would do."""

    adds: Primitive | None = None  # drawn as a ghost
    alters: Primitive | None = None  # its surfaces are tinted
    clip: Clip | None = None  # the ghost's voxels, if not the material
    outlined: bool = False
    waterline: bool = False  # `alters` shows where water would go
    look: int | None = None  # the ghost's, if not the material's
    spout: Spout | None = None


class Tool:
    name = ""
    hint = ""  # how to use it; {action} stands for its key, and {one other} for the keys of both
    uses_material = True
    size_prompt = ""  # asks for a typed size; empty if the tool takes none

    def __init__(self, context: ToolContext) -> None:
        self.context = context
        self.ray = Viewpoint((0, 0, 0))
        self.aim: Aim | None = None
        self.sure = False  # whether every voxel along the ray is loaded, so the aim is right
        self.sight: float = REACH  # how far the ray goes before it meets the world
        self.action: ToolAction | None = None  # of the button that is held

    def point(self, ray: Viewpoint) -> None:
        """Update the aim. Called every frame, before the other methods."""
        self.ray = ray
        self.aim, self.sure = aim_at_world(self._world(), ray)
        self.sight = self.aim.distance if self.aim else REACH
        if self.aim and not self.is_fine():
            self.aim = on_level_ground(self._world(), self.aim)
        if plane := self.context.plane:
            self.aim = aim_at_plane(plane, ray, *([self.aim.distance] if self.aim else []))

    def is_fine(self) -> bool:
        """Whether it aims at the sides of single voxels. Other tools take tiny steps for ground."""
        return False

    def press(self, action: ToolAction) -> None:
        self.action = action

    def release(self) -> None:
        self.action = None

    def cancel(self) -> None:
        """End a stroke or a drag without any further edit."""
        self.action = None

    def scroll(self, by: int) -> None:
        """Make it a step bigger or smaller, as the wheel does."""

    def turn(self) -> None:
        self._reorient(int(TURNED[self.context.rotation]))

    def flip(self) -> None:
        self._reorient((self.context.rotation + 4) % ROTATION_COUNT)  # the next way to tilt

    def type_size(self, voxels: list[int]) -> None:
        """Take a typed size, or none to go back to the usual. Raises a Refusal to refuse it."""

    def preview(self) -> Preview:
        return Preview()

    def size_text(self) -> str:
        return ""

    def _world(self) -> ChunkSource:
        return self.context.voxels.chunk

    def _reorient(self, rotation: int) -> None:
        if self.context.block.oriented:
            self.context.rotation = rotation
        else:
            self.context.say("This material looks the same every way round")
