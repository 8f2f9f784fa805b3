"""Which octants of a tile are drawn, and how they fade in and out."""

from dataclasses import dataclass, field

from engine.streaming.lod_tree import FADE_S

_LONG_AGO = -1e6


@dataclass(slots=True)
class Fade:
    shown: int = 0  # a bit for each octant that is visible, or fading in
    fading: int = 0  # a bit for each octant that is fading in or out
    ends: float = 0.0  # when the last fade ends
    # When each octant began to fade in, then when each began to fade out: see terrain.vert.
    times: list[float] = field(default_factory=lambda: [2 * _LONG_AGO] * 8 + [_LONG_AGO] * 8)

    @property
    def drawn(self) -> int:
        return self.shown | self.fading

    @property
    def steady(self) -> int:
        """The octants between which skirts can be left out, because neighbours cover them.

        That is all of them, unless they fade at different times. Then it is none, so that the
        indices are not rebuilt as each fade ends.
        """
        drawn = self.drawn
        as_one = self.fading == drawn and self.shown in (0, drawn) and len({*self.times}) == 2
        return drawn if as_one or not self.fading else 0

    def fade_to(self, octants: int, now: float) -> None:
        if self.fading:
            # A fade that is reversed in the frame that began it is called off. Otherwise it would
            # be fading both ways at once, and draw nothing.
            begun = sum(1 << n for n in range(8) if now in (self.times[n], self.times[8 + n]))
            self.jump_to(self.shown ^ (begun & (self.shown ^ octants)))
        self.fading |= self._turn_to(octants, now)
        self.ends = now + FADE_S

    def jump_to(self, octants: int) -> None:
        toggled = self._turn_to(octants, _LONG_AGO)
        self.fading &= ~toggled
        for n in range(8):
            if (toggled >> n) & 1:
                self.times[n + 8 * ((octants >> n) & 1)] = 2 * _LONG_AGO

    def _turn_to(self, octants: int, when: float) -> int:
        toggled, self.shown = self.shown ^ octants, octants
        for n in range(8):
            if (toggled >> n) & 1:
                self.times[n if (octants >> n) & 1 else 8 + n] = when
        return toggled
