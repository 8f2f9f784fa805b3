from game.rendering.fade import Fade


def test_a_fade_that_is_reversed_in_the_same_frame_is_called_off():
    parent, child = Fade(), Fade()
    parent.jump_to(0xFF)
    for parent_shows, child_shows in ((0xFC, 0xFF), (0xFD, 0)):
        parent.fade_to(parent_shows, 5.0)
        child.fade_to(child_shows, 5.0)
    assert (parent.shown, parent.fading, child.drawn) == (0xFD, 0x02, 0)
    assert parent.times[0] > parent.times[8]  # the shader shows what faded in last
