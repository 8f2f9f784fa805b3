"""What a world remembers of its player. A value that makes no sense is replaced by its default.

In the world's `meta`, "player" holds a Pose and "bookmarks" a list of them. "habits" holds
SavedTools and WorldPreferences, in one map.
"""

from dataclasses import asdict, dataclass
from typing import Any, Self

from engine.content.palette import COLOR_NAME
from engine.content.table import block_table
from engine.core.coords import in_world
from engine.core.fields import checked, valid_entries
from engine.terrain.generator import Generator
from game.settings.home import LONGEST_NAME

MOST_BOOKMARKS = 200
DEFAULT_HOTBAR = ("stone", "brick", "planks", "plaster", "shingle", "glass", "log", "lamp", "grass")


def _is_name(text: str) -> bool:
    return text.isprintable() and len(text) <= LONGEST_NAME


def _is_position(values: list[Any]) -> bool:
    numbers = all(type(value) in (int, float) and abs(value) <= 1e9 for value in values)
    return len(values) == 3 and numbers and in_world(values)


def _is_material(value: Any) -> bool:
    named = block_table().named.keys() - {"air"}
    return isinstance(value, str) and bool(value in named or COLOR_NAME.fullmatch(value))


def _is_hotbar(values: list[Any]) -> bool:
    return len(values) == len(DEFAULT_HOTBAR) and all(map(_is_material, values))


@dataclass
class _Saved:
    @classmethod
    def load(cls, saved: Any) -> Self:
        return cls(**valid_entries(cls, saved if isinstance(saved, dict) else {}))

    def saved(self) -> dict[str, Any]:
        return asdict(self)


@dataclass
class Pose(_Saved):
    """`feet` is in voxels, and empty before the first visit."""

    feet: list[float] = checked([], test=_is_position)
    yaw: float = checked(0.0, within=(-360, 360))
    pitch: float = checked(0.0, within=(-90, 90))
    flying: bool = checked(False)
    crouching: bool = checked(False)
    name: str = checked("", test=_is_name)

    def or_spawn(self, generator: Generator) -> "Pose":
        if self.feet:
            return self
        feet, yaw = generator.spawn()
        return Pose(list(feet), yaw, -6.0)


@dataclass
class SavedTools(_Saved):
    """What the player had in hand, and their flying speed."""

    hotbar: list[str] = checked(list(DEFAULT_HOTBAR), test=_is_hotbar)
    slot: int = checked(0, within=(0, len(DEFAULT_HOTBAR) - 1))
    tool: str = checked("", test=_is_name)
    brush_size: int = checked(12, within=(1, 50))
    gear: int = checked(4, within=(0, 7))


@dataclass
class WorldPreferences(_Saved):
    hour: float = checked(9.0, within=(0, 24))
    time_runs: bool = checked(False)
    headlamp: bool = checked(False)
    help: bool = checked(True)

    def pass_time(self, hours: float) -> None:
        self.hour = (self.hour + hours) % 24


def load_bookmarks(saved: Any) -> list[Pose]:
    poses = map(Pose.load, saved[:MOST_BOOKMARKS]) if isinstance(saved, list) else ()
    return [pose for pose in poses if pose.feet]
