"""The settings, and what each may be. game/settings/file.py reads and writes them."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from engine.meshing.blocky.mesher import MESHERS
from engine.streaming.budgets import Budgets
from game.input.bindings import DEFAULT_KEYS, check_keys
from game.settings.quality import QUALITIES, Quality


def _setting(default: Any, about: str, **limits: Any) -> Any:
    return field(default=default, metadata={"about": about, **limits})


def preset(quality: str) -> dict[str, Any]:
    """The video settings that choose a quality, with its own distance and detail."""
    return {"quality": quality, "view_distance_m": 0, "detail": 0.0}


class _Section:
    def __post_init__(self) -> None:
        for setting in fields(self):  # type: ignore[arg-type]
            value, limits = getattr(self, setting.name), setting.metadata
            if "choices" in limits and value not in limits["choices"]:
                choices = ", ".join(limits["choices"])
                raise ValueError(f"{setting.name} must be one of {choices}, not '{value}'")
            if "range" in limits and value != setting.default:
                least, most = limits["range"]
                if not least <= value <= most:
                    raise ValueError(f"{setting.name} must be from {least} to {most}, not {value}")


@dataclass(frozen=True)
class Video(_Section):
    quality: str = _setting(
        "auto", "auto is high, or low on software OpenGL", choices=("auto", *QUALITIES)
    )
    view_distance_m: int = _setting(0, "0 leaves it to the quality", range=(64, 8000))
    detail: float = _setting(0.0, "K, from 2 (low) to 6 (ultra); 0 as above", range=(1, 10))
    automatic_detail: bool = _setting(True, "Lower the detail while frames are too slow")
    target_fps: int = _setting(
        0, "For automatic detail; 0 is 50, or 12 on software OpenGL", range=(5, 240)
    )
    field_of_view: int = _setting(85, "Degrees across the window", range=(40, 120))
    fullscreen: bool = _setting(False, "Fill the screen")

    def chosen_quality(self, software: bool) -> Quality:
        usual = QUALITIES.get(self.quality) or QUALITIES["low" if software else "high"]
        view_m, detail = self.view_distance_m or usual.view_m, self.detail or usual.detail
        return replace(usual, view_m=view_m, detail=detail)


@dataclass(frozen=True)
class ControlSettings(_Section):
    sensitivity: float = _setting(1.0, "How fast the mouse turns the view", range=(0.1, 5))
    invert_look: bool = _setting(False, "Push the mouse away to look down")


@dataclass(frozen=True)
class Sound(_Section):
    volume: float = _setting(0.6, "0 is silent", range=(0, 1))


@dataclass(frozen=True)
class Workers(_Section):
    count: int = _setting(0, "Processes that make terrain; 0 follows the cores", range=(1, 32))
    mesher: str = _setting("greedy", "culled is slower, with a quad for each face", choices=MESHERS)


@dataclass(frozen=True)
class Settings:
    video: Video = field(default_factory=Video)
    controls: ControlSettings = field(default_factory=ControlSettings)
    sound: Sound = field(default_factory=Sound)
    streaming: Budgets = field(default_factory=Budgets)
    workers: Workers = field(default_factory=Workers)
    keys: dict[str, str] = field(default_factory=DEFAULT_KEYS.copy)

    def __post_init__(self) -> None:
        check_keys(self.keys)

    def values(self) -> dict[str, dict[str, Any]]:
        sections = {section.name: getattr(self, section.name) for section in fields(self)}
        return {name: dict(s if isinstance(s, dict) else vars(s)) for name, s in sections.items()}

    def changed(self, section: str, **values: Any) -> "Settings":
        """A copy with other values in one section, or a ValueError that names a wrong one."""
        old = getattr(self, section)
        new: Any = old | values if isinstance(old, dict) else replace(old, **values)
        return replace(self, **{section: new})
