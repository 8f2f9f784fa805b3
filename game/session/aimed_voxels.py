"""What the tools get of the streaming manager: the voxels along their aim."""

from engine.core.coords import Float3
from engine.streaming.manager import Streamer
from engine.streaming.presence import Presence


class AimedVoxels:
    def __init__(self, streamer: Streamer) -> None:
        self.presence = Presence((0, 0, 0), core_m=0.7)
        self.chunk = streamer.pages.chunk
        self._streamer = streamer

    @property
    def showing_edit(self) -> bool:
        return self._streamer.tiles.showing_edit

    def load_along(self, start: Float3, travel: Float3) -> None:
        self.presence.position, self.presence.heading = start, travel
