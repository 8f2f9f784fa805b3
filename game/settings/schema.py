"""The settings, and what each may be. game/settings/file.py reads and writes them."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from engine.core.fields import Validated, checked
from engine.meshing.registry import MESHERS, SURFACES
from engine.physics.budgets import PhysicsBudgets
from engine.streaming.budgets import Budgets
from game.input.bindings import Bindings, check_bindings, default_bindings, with_choices
from game.settings.quality import QUALITIES, Effects, Quality


def preset(quality: str) -> dict[str, Any]:
    """The video settings that choose a quality, and reset the distance and detail to its own."""
    return {"quality": quality, "view_distance_m": 0, "detail": 0.0}


@dataclass(frozen=True)
class Video(Validated):
    quality: str = checked(
        "auto", "auto is high, or low on software OpenGL", choices=("auto", *QUALITIES)
    )
    view_distance_m: int = checked(0, "0 leaves it to the quality", within=(64, 8000))
    detail: float = checked(0.0, "K, from 2 (low) to 6 (ultra); 0 as above", within=(1, 10))
    surface: str = checked("auto", "auto is cubes nearby, and smooth beyond", choices=SURFACES)
    automatic_detail: bool = checked(True, "Lower the detail while frames are too slow")
    target_fps: int = checked(
        0, "For automatic detail; 0 is 50, or 12 on software OpenGL", within=(5, 240)
    )
    field_of_view: int = checked(85, "Degrees across the window", within=(40, 120))
    fullscreen: bool = checked(False, "Fill the screen")


@dataclass(frozen=True)
class ControlSettings(Validated):
    sensitivity: float = checked(1.0, "How fast the mouse turns the view", within=(0.1, 5))
    invert_look: bool = checked(False, "Push the mouse away to look down")
    guide: bool = checked(True, "Show the guide to the first minutes")


@dataclass(frozen=True)
class Sound(Validated):
    volume: float = checked(0.6, "0 is silent", within=(0, 1))


@dataclass(frozen=True)
class Workers(Validated):
    count: int = checked(0, "Processes that make terrain; 0 follows the cores", within=(1, 32))
    mesher: str = checked("greedy", "culled is slower, with a quad for each face", choices=MESHERS)


@dataclass(frozen=True)
class Settings:
    video: Video = field(default_factory=Video)
    effects: Effects = field(default_factory=Effects)
    controls: ControlSettings = field(default_factory=ControlSettings)
    sound: Sound = field(default_factory=Sound)
    streaming: Budgets = field(default_factory=Budgets)
    physics: PhysicsBudgets = field(default_factory=PhysicsBudgets)
    workers: Workers = field(default_factory=Workers)
    keys: Bindings = field(default_factory=default_bindings)

    def __post_init__(self) -> None:
        check_bindings(self.keys)

    def chosen_quality(self, software: bool) -> Quality:
        video = self.video
        usual = QUALITIES.get(video.quality) or QUALITIES["low" if software else "high"]
        view_m, detail = video.view_distance_m or usual.view_m, video.detail or usual.detail
        effects = frozenset(name for name in usual.effects if getattr(self.effects, name))
        return replace(usual, view_m=view_m, detail=detail, effects=effects, surface=video.surface)

    def without(self, effect: str | None) -> "Settings":
        """A copy with an effect off; or for None, at `low`."""
        if effect is None:
            return self.changed("video", quality="low")
        return self.changed("effects", **{effect: False})

    def values(self) -> dict[str, dict[str, Any]]:
        sections = {section.name: getattr(self, section.name) for section in fields(self)}
        return {name: dict(s if isinstance(s, dict) else vars(s)) for name, s in sections.items()}

    def changed(self, section: str, **values: Any) -> "Settings":
        """A copy with other values in one section, or a Refusal that names a wrong one."""
        old = getattr(self, section)
        new: Any = with_choices(old, values) if section == "keys" else replace(old, **values)
        return replace(self, **{section: new})
