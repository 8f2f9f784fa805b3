"""How soon a dab of a wide terrain brush is drawn."""

import statistics

from engine.core.coords import VOXELS_PER_M
from game.bench import route
from game.bench.figures import Figure
from game.bench.options import Options
from game.bench.pilot import Pilot, piloting

_WIDTH, _AIM_AFTER_S = 16 * VOXELS_PER_M, 1.0
_HEIGHT_M, _PITCH = 12, -32  # of the eye, which then sees all of the brush


def _dab_s(pilot: Pilot, yaw: float) -> float:
    """From a click to the frame that shows all that it did."""
    context, keyboard = pilot.session.context, pilot.game.keyboard
    pilot.player.yaw, before = yaw, pilot.session.edited_at
    pilot.settle()
    pilot.run(_AIM_AFTER_S)
    keyboard.press("mouse3")
    keyboard.release("mouse3")
    return pilot.until(lambda: pilot.session.edited_at > before and context.edits_shown)


def measure(options: Options) -> list[Figure]:
    folder = route.new_world(options.scratch / "landscaping")
    with piloting(folder, options) as pilot:
        pilot.player.character.flying, pilot.player.pitch = True, _PITCH
        pilot.player.character.put_eye_at(route.along(pilot.start_m, 0, _HEIGHT_M))
        pilot.session.toolbox.take_named("Raise, lower")
        pilot.session.toolbox.tool.type_size([_WIDTH])
        seconds = statistics.median(_dab_s(pilot, yaw) for yaw in range(0, 360, 72))
    return [Figure("A 16 m terrain dab, until drawn", seconds, "s", at_most=0.5)]
