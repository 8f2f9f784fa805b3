"""Which octants of a tile are drawn, and how they fade in and out."""

from dataclasses import dataclass, field

from engine.streaming.tile import FADE_S

_LONG_AGO = -1e6


@dataclass(slots=True)
class Fade:
    shown: int = 0  # octants
    fading: int = 0
    ends: float = 0.0
    # When each octant began to fade in, then when each began to fade out: see terrain.vert.
    times: list[float] = field(default_factory=lambda: [2 * _LONG_AGO] * 8 + [_LONG_AGO] * 8)

    @property
    def drawn(self) -> int:
        return self.shown | self.fading

    @property
    def steady(self) -> int:
        """The octants that can be trusted to bury each other's skirts.

        Those that fade as one can. While they come and go separately every skirt is drawn, which
        spares a rebuild for each of them.
        """
        drawn = self.drawn
        as_one = self.fading == drawn and self.shown in (0, drawn) and len({*self.times}) == 2
        return drawn if as_one or not self.fading else 0

    def fade_to(self, octants: int, now: float) -> None:
        self.fading |= self._turn_to(octants, now)
        self.ends = now + FADE_S

    def jump_to(self, octants: int) -> None:
        toggled = self._turn_to(octants, _LONG_AGO)
        self.fading &= ~toggled
        for n in range(8):
            if toggled >> n & 1:
                self.times[n + 8 * (octants >> n & 1)] = 2 * _LONG_AGO

    def _turn_to(self, octants: int, when: float) -> int:
        toggled, self.shown = self.shown ^ octants, octants
        for n in range(8):
            if toggled >> n & 1:
                self.times[n if octants >> n & 1 else 8 + n] = when
        return toggled
