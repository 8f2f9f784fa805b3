"""How far the eye has got used to the dark.

It goes by the light that falls where the eye is, and not by the picture. So a color in daylight is
always shown the same, however light or dark the things around it are.
"""

import math

from engine.core.coords import Float3

_MOST_GAIN, _LEAST_GAIN = 3.2, 0.5
_GLARE = 0.16  # bounced lamplight beyond this narrows the eye, indoors
_TO_DARK_S, _TO_LIGHT_S = 0.9, 0.3


class Exposure:
    def __init__(self) -> None:
        self.gain = 1.0
        self.bounce: Float3 = (0.0, 0.0, 0.0)  # of lamplight, eased

    def adapt(
        self, sky: float, bounce: Float3, outdoors: float, lit: float, seconds: float
    ) -> None:
        """Move towards the gain that suits the light at the eye.

        `outdoors` is the brightness of the whole sky, and `sky` the square root of the share of it
        that reaches the eye. `lit` is the brightness of the headlamp and of fires.
        """
        quick = 1 - math.exp(-seconds / _TO_LIGHT_S)
        red, green, blue = (a + (b - a) * quick for a, b in zip(self.bounce, bounce, strict=True))
        self.bounce = red, green, blue
        here = min(1.8 * sky * sky, 1) * outdoors + 6 * max(bounce) + lit
        wanted = min(max(math.sqrt(outdoors / (here + 1e-6)), 1), _MOST_GAIN)
        wanted *= max(1 / (1 + 4 * max(max(bounce) - _GLARE, 0) * (1 - sky * sky)), _LEAST_GAIN)
        share = quick if wanted < self.gain else 1 - math.exp(-seconds / _TO_DARK_S)
        self.gain *= (wanted / self.gain) ** share
