"""A player who builds in the real game, through its keys and buttons, with no window."""

from engine import Box
from engine.core.viewpoint import Viewpoint
from engine.editing.modes import Edit, Fill
from tests.support.window import wait_for

LO, HI = (-80, -70, -80), (80, 90, 80)  # the box that is watched


class Builder:
    def __init__(self, game):
        self.game, self.session = game, game.session
        self.context, self.toolbox = game.session.context, game.session.toolbox

    def settle(self):
        def step():
            self.game.frame()
            waiting = self.session.arriving or self.context.lookout.busy
            return not waiting and self.context.caught_up and self.session.streamer.idle

        self.game.frame()
        wait_for(lambda: step() and step())

    def point(self, *target, eye=None):
        """Hover above and south of a point, and look at it."""
        target = tuple(n + 0.5 * (n == int(n)) * (axis != 1) for axis, n in enumerate(target))
        view, player = Viewpoint.towards(eye or (0.5, 260, -150), target), self.session.player
        player.character.flying, player.yaw, player.pitch = True, view.yaw, view.pitch
        player.character.put_eye_at(view.eye)
        self.settle()

    def take(self, name):
        self.toolbox.take(next(kind for kind in self.toolbox.tools if kind.name == name))
        return self.toolbox.tool

    def press(self, *keys):
        for key in keys:
            self.game.keyboard.press(key)
            self.game.keyboard.release(key)
            self.settle()

    def drag(self, button, *points):
        self.point(*points[0])
        self.game.keyboard.press(button)
        self.settle()
        for point in points[1:]:
            self.point(*point)
        self.game.keyboard.release(button)
        self.settle()

    def fill(self, lo, hi, look):
        self.session.editor.edit([Edit(Box(lo, hi), Fill(look))])
        self.settle()

    def voxels(self):
        with self.session.state.lock:
            return self.session.state.cells.box(LO, HI)

    def changed(self, action):
        before = self.voxels()
        action()
        return self.voxels() != before
