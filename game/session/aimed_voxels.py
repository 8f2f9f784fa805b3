"""What the tools get of the streaming manager: the voxels along their aim."""

from engine.core.coords import Float3
from engine.state.world_state import WorldState
from engine.streaming.manager import Streamer
from engine.streaming.presence import Presence

_CORE_M = 0.7  # either side of the aim: room for the largest brush


class AimedVoxels:
    """The game's `LoadedVoxels`."""

    def __init__(self, state: WorldState, streamer: Streamer) -> None:
        self.presence = Presence((0, 0, 0), core_m=0)
        self.chunk = state.chunks.peek
        self._streamer = streamer

    @property
    def showing_edit(self) -> bool:
        return self._streamer.showing_edit

    def load_along(self, start: Float3, travel: Float3) -> None:
        self.presence.position, self.presence.heading = start, travel
        self.presence.core_m = _CORE_M if any(travel) else 0
