"""The guide to the first minutes: one thing to try at a time, each ticked off by doing it."""

import math
from collections.abc import Callable
from typing import NamedTuple

from engine.core.coords import VOXELS_PER_M
from game.session.session import Session
from game.settings.preferences import Preferences
from game.tools.registry import TOOLS, Group
from game.ui import theme
from game.ui.canvas import Canvas, Rect

WIDTH = 230


class _Baseline(NamedTuple):
    """How things stood when a lesson began."""

    feet: tuple[float, ...]
    edited_at: int
    built: object  # the label of the last build

    @classmethod
    def of(cls, session: Session) -> "_Baseline":
        built = session.context.built
        return cls(
            tuple(session.player.character.feet),
            session.edited_at,
            built[-1].label if built else None,
        )


class Lesson(NamedTuple):
    title: str
    words: str  # as a tool's hint is written
    learnt: Callable[[Session, _Baseline], bool]


def _edited_with(group: Group) -> Callable[[Session, _Baseline], bool]:
    """Met once the button is let go."""

    def learnt(session: Session, _: _Baseline) -> bool:
        tool = session.toolbox.tool
        return session.context.just_edited and not tool.action and TOOLS.get(type(tool)) is group

    return learnt


def _walked(session: Session, before: _Baseline) -> bool:
    return math.dist(session.player.character.feet[::2], before.feet[::2]) > 2 * VOXELS_PER_M


def _placed(session: Session, before: _Baseline) -> bool:
    done = session.edited_at > before.edited_at and not session.toolbox.tool.action
    return done and session.last_action == "place"


def _built(session: Session, before: _Baseline) -> bool:
    return _Baseline.of(session).built is not before.built


def _built_or_planted(session: Session, before: _Baseline) -> bool:
    return _built(session, before) or _edited_with(Group.PLANT)(session, before)


LESSONS = (
    Lesson(
        "Walk",
        "Look with the mouse, and walk with {forward left back right}. To fly, press {fly}.",
        _walked,
    ),
    Lesson(
        "Dig and place",
        "Point at the ground. Dig with {dig}, then place with {place}. {undo} undoes anything.",
        _placed,
    ),
    Lesson(
        "Drag out a box",
        "Press {shape} for the Box. Then hold {place} and drag over the ground.",
        _built,
    ),
    Lesson(
        "Pick it up",
        "{pick_up} picks up the shape that you built last, so a miss never matters.",
        lambda session, _: session.toolbox.holding is not None,
    ),
    Lesson(
        "Adjust it",
        "Drag one of its dots with {dig}, or turn it with {turn}. {place} builds it again.",
        _built,
    ),
    Lesson(
        "Raise a hill",
        "Press {land}, point a little way off, and hold {place}.",
        _edited_with(Group.LAND),
    ),
    Lesson(
        "Find the rest",
        "{tools} has stairs, doors, roofs, trees and furniture. Set one down.",
        _built_or_planted,
    ),
)


class Guide:
    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self._lesson = 0
        self._before: tuple[Session, _Baseline] | None = None

    def toggle(self) -> None:
        self._lesson, self._before = 0, None
        self._preferences.change("controls", guide=not self._preferences.settings.controls.guide)

    def lesson(self, session: Session) -> int | None:
        """The number of the one to show, from 0. Call it in each frame of play."""
        if not self._preferences.settings.controls.guide:
            return None
        if self._before is None or self._before[0] is not session:
            self._before = session, _Baseline.of(session)
        elif LESSONS[self._lesson].learnt(*self._before):
            self._lesson, self._before = self._lesson + 1, None
        if self._lesson == len(LESSONS):
            self.toggle()
            session.context.say("That is the whole guide. Each tool lists its keys in the corner")
            return None
        return self._lesson


def draw_guide(canvas: Canvas, content: tuple[int, str, str]) -> None:
    """Given a lesson's number, its words, and how to skip it."""
    (number, words, skip), wrap = content, WIDTH - 24
    area = Rect(canvas.whole.right - WIDTH - 12, 12, WIDTH, canvas.height_of(words, wrap) + 76)
    canvas.panel(area, theme.GLASS, 8)
    canvas.text(area.x + 12, area.y + 18, LESSONS[number].title, color=theme.ACCENT)
    count = f"{number + 1} of {len(LESSONS)}"
    canvas.text(area.right - 12, area.y + 18, count, theme.SMALL, theme.FAINT, "right")
    canvas.text(area.x + 12, area.y + 44, words, wrap=wrap)
    canvas.text(area.x + 12, area.bottom - 17, skip, theme.SMALL, theme.FAINT)
