import pytest

from engine.streaming.lighting import Lighting
from tests.support.rig import Rig


@pytest.mark.parametrize(("frame_s", "boxes"), [(1 / 64, 20), (1 / 8, 5)])
def test_the_light_keeps_up_with_a_long_run_of_edits_at_any_frame_rate(world, frame_s, boxes):
    rig, shown = Rig(world), []
    rig.settle()
    lighting = Lighting(rig.state.store, rig.streamer.queue, shown.append)
    for frame in range(round(5 / frame_s)):
        if frame * frame_s % 0.25 == 0:
            lighting.notify(rig.now - frame_s)
        lighting.follow(rig.here, rig.now)
        rig.frame(frame_s)
        [rig.finish(job) for job in rig.running]
    assert len(shown) == boxes
