"""What a tool is. To add one, subclass `Tool` and list it in registry.py."""

import math
from functools import partial
from typing import NamedTuple

from engine.building.faces import Face, measure_face
from engine.building.forms import Action
from engine.collision.ray import ChunkSource
from engine.core.coords import VOXELS_PER_M, Int3
from engine.core.rotations import ROTATION_COUNT, TURNED
from engine.core.viewpoint import Viewpoint
from engine.state.change import Label
from game.tools.aim import REACH, Aim, aim_at_plane, aim_at_world, on_level_ground
from game.tools.context import ToolContext
from game.tools.lookout import Query
from game.tools.plan import Plan, label_of, problem_with
from game.tools.preview import Preview
from game.tools.sizes import parse_sizes
from game.tools.spot import Spot

# The lines of a tool's help. A key is an action's id, or several with spaces between them.
Keys = dict[str, str]
WHEEL, TURN_AND_FLIP = "smaller bigger", "turn flip"
NUDGE, LIFT = "nudge_left nudge_right nudge_ahead nudge_back", "nudge_up nudge_down"


class _FaceKey(NamedTuple):
    """What the measuring of a face depends on."""

    edited_at: int
    axis: int
    outward: int
    voxel: Int3


class Tool:
    """Each frame calls `point`, then any of the methods for keys and buttons, then `preview`."""

    name = ""
    hint = ""  # what to do next; {action} stands for its key, and {one other} for the keys of both
    no_target = f"Nothing in reach: come within {REACH // VOXELS_PER_M} m"  # said of a vain click
    uses_material = True
    size_prompt = ""  # asks for a typed size; empty if the tool takes none
    measures_faces = False  # whether it needs the edges of the face that it points at

    def __init__(self, context: ToolContext) -> None:
        self.context = context
        self.ray = Viewpoint((0, 0, 0))
        self.aim: Aim | None = None
        self.spot: Spot | None = None  # the aim, with what is known of its face
        self.aim_ready = False  # whether all that it depends on is loaded. A click waits for that
        self.ray_length: float = REACH  # from the eye to the first solid voxel
        self.action: Action | None = None  # of the button that is held
        self._face: Query[_FaceKey, Face] = Query(context.lookout)

    @property
    def has_target(self) -> bool:
        """Whether a click can do anything."""
        return self.aim is not None

    @property
    def done(self) -> bool:
        """Whether its job is over, and the previous tool should be back in hand."""
        return False

    def key_help(self) -> Keys:
        return {}

    def taken(self) -> None:
        """It has been put in hand."""

    def put_away(self) -> None:
        """Another tool is about to be put in hand."""

    def point(self, ray: Viewpoint) -> None:
        """Update the aim."""
        self.ray = ray
        self.aim, self.aim_ready = aim_at_world(self._world(), ray)
        self.ray_length = self.aim.distance if self.aim else REACH
        if self.aim and not self.aims_at_single_voxels():
            self.aim = on_level_ground(self._world(), self.aim)
        if plane := self.context.plane:
            self.aim = aim_at_plane(plane, ray, self.aim.distance if self.aim else math.inf)
        self.spot = self._spot_at(self.aim) if self.aim else None

    def look_away(self) -> None:
        self.aim, self.spot, self.aim_ready = None, None, True

    def aims_at_single_voxels(self) -> bool:
        """If not, the side of a one-voxel step in natural ground counts as the step's top."""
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
        face = self._measured_face(aim) if self.measures_faces and aim.value is not None else None
        return Spot(aim, self.ray.yaw, face, self.context.snap, self.context.snaps_to_builds)

    def _measured_face(self, aim: Aim) -> Face | None:
        """A measurement from another voxel of the same face will do. Failing that, clicks wait."""
        state, plane = self.context.state, aim.face
        key = _FaceKey(state.edited_at, plane.axis, plane.outward, aim.voxel)
        measure = partial(measure_face, state.cells, aim.voxel, plane.axis, plane.outward)
        face, answered = self._face.ask(key, measure), self._face.answered
        current = answered and answered._replace(voxel=aim.voxel) == key
        if current and (face is None or face.may_hold(aim.voxel, plane.level)):
            return face
        self.aim_ready = False
        return None

    def _reorient(self, rotation: int) -> None:
        if not self.uses_material:
            return
        if self.context.block.oriented:
            self.context.rotation = rotation
        else:
            self.context.say("This material looks the same every way round")
