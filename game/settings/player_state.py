"""What a world remembers of its player. A value that makes no sense is replaced by its default."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from engine.content.palette import COLOR_NAME
from engine.content.table import block_table
from engine.core.coords import in_world
from engine.terrain.generator import Generator
from game.settings.home import LONGEST_NAME

MOST_BOOKMARKS = 200
DEFAULT_HOTBAR = ("stone", "brick", "planks", "plaster", "shingle", "glass", "log", "lamp", "grass")


def _number(least: float, most: float, kinds: tuple[type, ...] = (int, float)) -> Any:
    return lambda value: type(value) in kinds and least <= value <= most


def _flag(value: Any) -> bool:
    return type(value) is bool


def _name(value: Any) -> bool:
    return isinstance(value, str) and value.isprintable() and len(value) <= LONGEST_NAME


def _list_of(count: int, check: Any, value: Any) -> bool:
    return isinstance(value, list) and len(value) == count and all(map(check, value))


def _position(value: Any) -> bool:
    return _list_of(3, _number(-1e9, 1e9), value) and in_world(value)


def _material(value: Any) -> bool:
    named = block_table().named.keys() - {"air"}
    return isinstance(value, str) and bool(value in named or COLOR_NAME.fullmatch(value))


def _hotbar(value: Any) -> bool:
    return _list_of(len(DEFAULT_HOTBAR), _material, value)


def _checked(default: Any, check: Any) -> Any:
    return field(default=default, metadata={"check": check})


@dataclass
class _Saved:
    @classmethod
    def load(cls, saved: Any) -> Self:
        saved = saved if isinstance(saved, dict) else {}
        checks = {each.name: each.metadata["check"] for each in fields(cls)}
        sound = [name for name in checks if name in saved and checks[name](saved[name])]
        return cls(**{name: saved[name] for name in sound})

    def saved(self) -> dict[str, Any]:
        return asdict(self)


@dataclass
class Pose(_Saved):
    """`feet` is in voxels, and empty before the first visit."""

    feet: list[float] = field(default_factory=list, metadata={"check": _position})
    yaw: float = _checked(0.0, _number(-360, 360))
    pitch: float = _checked(0.0, _number(-90, 90))
    flying: bool = _checked(False, _flag)
    crouching: bool = _checked(False, _flag)
    name: str = _checked("", _name)

    def or_spawn(self, generator: Generator) -> "Pose":
        if self.feet:
            return self
        feet, yaw = generator.spawn()
        return Pose(list(feet), yaw, -6.0)


@dataclass
class SavedTools(_Saved):
    """What the player had in hand. It is saved in one map with WorldPreferences."""

    hotbar: list[str] = field(
        default_factory=lambda: list(DEFAULT_HOTBAR), metadata={"check": _hotbar}
    )
    slot: int = _checked(0, _number(0, len(DEFAULT_HOTBAR) - 1, (int,)))
    tool: str = _checked("", _name)
    brush_size: int = _checked(12, _number(1, 50, (int,)))
    gear: int = _checked(4, _number(0, 7, (int,)))


@dataclass
class WorldPreferences(_Saved):
    hour: float = _checked(9.0, _number(0, 24))
    time_runs: bool = _checked(False, _flag)
    headlamp: bool = _checked(False, _flag)
    help: bool = _checked(True, _flag)

    def pass_time(self, hours: float) -> None:
        self.hour = (self.hour + hours) % 24


def load_bookmarks(saved: Any) -> list[Pose]:
    poses = map(Pose.load, saved[:MOST_BOOKMARKS]) if isinstance(saved, list) else ()
    return [pose for pose in poses if pose.feet]
