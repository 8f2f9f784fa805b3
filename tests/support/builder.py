"""A player who builds in the real game, through its keys and buttons, with no window."""

import numpy as np

from engine import Box
from engine.core.viewpoint import Viewpoint
from engine.editing.modes import Edit, Fill
from engine.editing.shapes import mask_anywhere
from tests.support.window import wait_for

LO, HI = (-80, -70, -80), (80, 90, 80)  # the box that is watched
X, Y, Z = np.ogrid[-80:80, -70:90, -80:80]
GRASS, STONE, BRICK, PLANKS, WEDGE = 1, 3, 22, 20, 27


def inside(lo, hi):
    return mask_anywhere(Box(lo, hi), LO, HI)


class Builder:
    def __init__(self, game):
        self.game, self.session = game, game.session
        self.context, self.toolbox = game.session.context, game.session.toolbox
        self.now = 0.0  # on the tools' clock, which stands still

    def settle(self):
        def step():
            # An answer is taken only by a frame that begins after it, and may raise a question.
            answered, asked = not lookout.busy, lookout._newest
            self.game.frame()
            waiting = self.session.arriving or not answered or lookout._newest is not asked
            return not waiting and self.context.caught_up and self.session.streamer.idle

        lookout = self.context.lookout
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
        self.toolbox.take_named(name)
        return self.toolbox.tool

    def press(self, *keys):
        for key in keys:
            for each in (held := key.split("+")):
                self.game.keyboard.press(each)
            for each in reversed(held):
                self.game.keyboard.release(each)
            self.settle()

    def type(self, text):
        """Answer the prompt of the tool in hand. Returns why that was refused, if it was."""
        self.press("enter")
        prompt = self.game.menus.stack[-1]
        prompt.fields[0].text = text
        self.press("enter")
        self.game.menus.close()
        return prompt.message

    @property
    def notice(self):
        return self.game.hud.notices[-1][0]

    @property
    def status(self):
        from game.ui.status import status_of  # it imports Ursina

        return status_of(self.session, self.game.keyboard).hand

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

    def voxels(self, lo=LO, hi=HI):
        return self.session.state.read(lo, hi)

    def changed(self, action):
        before = self.voxels()
        action()
        return self.voxels() != before
