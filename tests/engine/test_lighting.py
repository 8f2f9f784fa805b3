import itertools

import pytest

from engine.editing.modes import Fill
from engine.streaming.skylight import Skylight
from tests.support.rig import Rig


@pytest.mark.parametrize(("frame_s", "boxes"), [(1 / 64, 20), (1 / 8, 5)])
def test_the_light_keeps_up_with_a_long_run_of_edits_at_any_frame_rate(world, frame_s, boxes):
    rig, shown, edits = Rig(world), [], itertools.count()
    rig.settle()
    lighting = Skylight(rig.state, rig.streamer.queue, shown.append)
    for frame in range(round(5 / frame_s)):
        if frame * frame_s % 0.25 == 0:
            rig.edit((0, 0, 0), (40, 40, 40), Fill((3, 22)[next(edits) % 2]))
        lighting.follow(rig.here, rig.now, rig.streamer.showing_edit)
        rig.frame(frame_s)
        [rig.finish(job) for job in rig.running]
    assert len(shown) == boxes
