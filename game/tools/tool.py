"""What a tool is. To add one, subclass `Tool` and list it in registry.py."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from engine.building.faces import Face, measure_face
from engine.building.forms import Action
from engine.building.placement import EditOptions, Placement
from engine.collision.ray import ChunkSource
from engine.core.coords import Float3, Int3
from engine.core.rotations import ROTATION_COUNT, TURNED
from engine.core.viewpoint import Viewpoint
from engine.core.voxel import Array
from engine.editing.profiles import Primitive
from engine.physics.water.surface import Spout
from engine.state.change import Label
from game.tools.aim import REACH, Aim, aim_at_plane, aim_at_world, on_level_ground
from game.tools.context import Plan, ToolContext, label_of, problem_with
from game.tools.lookout import Query
from game.tools.sizes import parse_sizes
from game.tools.spot import Spot

Keys = dict[str, str]  # the ids of some actions, with spaces between: what their keys do
WHEEL, TURN_AND_FLIP = "smaller bigger", "turn flip"
NUDGE, LIFT = "nudge_left nudge_right nudge_ahead nudge_back", "nudge_up nudge_down"


@dataclass(frozen=True)
class Preview:
    """What a click would do."""

    adds: Sequence[Placement] = ()  # drawn as ghosts. They differ only in place and orientation
    alters: Primitive | None = None  # its surfaces are tinted
    outline: tuple[Int3, Int3] | None = None
    options: EditOptions | None = None  # the ghosts' material, if not the one in hand
    lines: tuple[Array, ...] = ()  # each is some points, [n, 3]
    dots: tuple[Float3, ...] = ()
    chosen_dot: Float3 | None = None
    blue: bool = False  # the tint is of water or a selection
    stays: bool = False  # it is drawn even just after an edit
    spout: Spout | None = None


class Tool:
    name = ""
    hint = ""  # what to do next; {action} stands for its key, and {one other} for the keys of both
    uses_material = True
    size_prompt = ""  # asks for a typed size; empty if the tool takes none
    snaps = False  # whether it needs the face that it points at measured

    def __init__(self, context: ToolContext) -> None:
        self.context = context
        self.ray = Viewpoint((0, 0, 0))
        self.aim: Aim | None = None
        self.spot: Spot | None = None  # the aim, with what is known of its face
        self.sure = False  # whether all that the aim depends on has been read
        self.sight: float = REACH  # how far the ray goes before it meets the world
        self.action: Action | None = None  # of the button that is held
        self._face: Query[Face] = Query(context.lookout)

    @property
    def has_target(self) -> bool:
        """Whether a click can do anything."""
        return self.aim is not None

    @property
    def done(self) -> bool:
        """Whether it has served, and the tool before it should come back."""
        return False

    def key_help(self) -> Keys:
        return {}

    def taken(self) -> None:
        """It has been put in hand."""

    def put_away(self) -> None:
        """Another is about to be."""

    def point(self, ray: Viewpoint) -> None:
        """Update the aim. Called every frame, before the other methods."""
        self.ray = ray
        self.aim, self.sure = aim_at_world(self._world(), ray)
        self.sight = self.aim.distance if self.aim else REACH
        if self.aim and not self.is_fine():
            self.aim = on_level_ground(self._world(), self.aim)
        if plane := self.context.plane:
            self.aim = aim_at_plane(plane, ray, *([self.aim.distance] if self.aim else []))
        self.spot = self._spot_at(self.aim) if self.aim else None

    def look_away(self) -> None:
        self.aim, self.spot, self.sure = None, None, True

    def is_fine(self) -> bool:
        """Whether it aims at the sides of single voxels. Other tools take tiny steps for ground."""
        return False

    def press(self, action: Action) -> None:
        self.action = action

    def release(self) -> None:
        self.action = None

    def cancel(self) -> None:
        """End a stroke or a drag without any further edit."""
        self.action = None

    def escape(self) -> bool:
        """Forget what was marked by earlier clicks. Returns whether there was anything."""
        return False

    def scroll(self, by: int) -> None:
        """Make it a step bigger or smaller, as the wheel does."""

    def nudge(self, by: Int3) -> None:
        """Move what it holds."""

    def turn(self) -> None:
        self._reorient(int(TURNED[self.context.rotation]))

    def flip(self) -> None:
        self._reorient((self.context.rotation + 4) % ROTATION_COUNT)  # the next way to tilt

    def type_text(self, text: str) -> None:
        """Take the answer to `size_prompt`. Raises a Refusal to refuse it."""
        self.type_size(parse_sizes(text))

    def type_size(self, voxels: list[int]) -> None:
        """Take a typed size, or none to go back to the usual."""

    def plan(self) -> Plan | None:
        """What it would build now, if that is something which can be held and adjusted."""
        return None

    def preview(self) -> Preview:
        return Preview()

    def size_text(self) -> str:
        return ""

    def problem(self) -> str:
        """Why what it would build now would be refused."""
        plan = self.plan()
        return problem_with(plan.placement) if plan else ""

    def label(self, action: Action = "place") -> Label:
        return label_of(self.name, action, self.size_text())

    def _world(self) -> ChunkSource:
        return self.context.voxels.chunk

    def _spot_at(self, aim: Aim) -> Spot:
        context, plane, face = self.context, aim.face, None
        if self.snaps and aim.value is not None:
            where = aim.voxel, plane.axis, plane.outward
            key = context.state.edited_at, plane.axis, plane.outward, where
            face = self._face.ask(key, partial(measure_face, context.state.cells, *where))
            # One that was measured a moment ago serves, unless it is of another face.
            answered = self._face.key
            current = isinstance(answered, tuple) and answered[:3] == key[:3]
            if not current or (face and not face.may_hold(aim.voxel, plane.level)):
                face, self.sure = None, False
        return Spot(aim, self.ray.yaw, face, context.snap, context.snaps_to_builds)

    def _reorient(self, rotation: int) -> None:
        if not self.uses_material:
            return
        if self.context.block.oriented:
            self.context.rotation = rotation
        else:
            self.context.say("This material looks the same every way round")
