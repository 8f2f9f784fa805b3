"""Tools that reach far beyond the voxels that are loaded, and aim at the ground alone."""

import math
from functools import partial

from engine.core.coords import Int3
from engine.core.viewpoint import Viewpoint
from engine.core.voxel import Array
from engine.landscaping.sighting import Sight, Sighting
from game.tools.context import ToolContext
from game.tools.lookout import Query
from game.tools.tool import Tool

_COMPARED_AT = 500  # voxels from the eye: two rays are alike if they are close together there


class FarTool(Tool):
    """While a button is held it sees the land as it was, so a hill does not creep nearer."""

    no_target = "Nothing in reach: point at the ground"

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.sighting: Sighting | None = None
        self._sight, self._sight_revision = Sight(context.state.cells), context.state.edited_at
        self._sighting: Query[tuple[Sight, Viewpoint], Sighting | None] = Query(context.lookout)
        self._ring: Query[object, Array] = Query(context.lookout)

    @property
    def has_target(self) -> bool:
        return self.sighting is not None

    def point(self, ray: Viewpoint) -> None:
        super().point(ray)
        context = self.context
        if (
            self._sight_revision != context.state.edited_at
            and context.edits_shown
            and not self.action
        ):
            self._sight, self._sight_revision = Sight(context.state.cells), context.state.edited_at
        self.sighting = self._sighting.ask((self._sight, ray), partial(self._sight.along, ray))
        self.aim_ready = self._is_recent(ray)

    def look_away(self) -> None:
        super().look_away()
        self.sighting = None

    def put_away(self) -> None:
        self._sight = Sight(self.context.state.cells)  # the old one holds some megabytes

    def ring(self, centre: Int3, radius: float) -> tuple[Array, ...]:
        """A circle on the ground, or no lines until it is known."""
        sight = self._sight
        ring = self._ring.ask((sight, centre, radius), partial(sight.ring, centre, radius))
        return () if ring is None else (ring,)

    def _is_recent(self, ray: Viewpoint) -> bool:
        """Whether the sighting is of this land, and of nearly this ray."""
        if self._sighting.answered is None:
            return False
        sight, sighted_along = self._sighting.answered
        apart = math.dist(sighted_along.ahead(_COMPARED_AT), ray.ahead(_COMPARED_AT))
        return sight is self._sight and apart < _COMPARED_AT / 8
