"""The quality presets, and the effects that they choose from."""

from dataclasses import dataclass, fields

from engine.core.fields import Validated, checked


@dataclass(frozen=True)
class Effects(Validated):
    """An effect that is on here shows at the qualities that have it."""

    shadows: bool = checked(True, "Shadows of the sun and the moon")
    cloud_shadows: bool = checked(True, "Shadows of the clouds")
    sharp_lamp_shadows: bool = checked(True, "Finer shadows for the nearest lamps")
    ambient_occlusion: bool = checked(True, "Shade in corners and under things")
    light_shafts: bool = checked(True, "Sunlight in mist and dust")
    reflections: bool = checked(True, "The scene in water, glass and metal, and not only the sky")
    anti_aliasing: bool = checked(True, "Smooth edges")
    bloom: bool = checked(True, "A halo round bright lights")
    adaptation: bool = checked(True, "The eye gets used to the dark")
    voxel_edges: bool = checked(True, "Edges that catch the light up close")
    wind: bool = checked(True, "Grass and leaves sway")
    wildlife: bool = checked(True, "Birds by day, and fireflies at night")
    far_land: bool = checked(True, "At low, the land beyond the view distance as a backdrop")


ALL_EFFECTS = frozenset(field.name for field in fields(Effects))
_LOW = frozenset(("adaptation", "wind", "wildlife", "far_land"))
_HIGH = ALL_EFFECTS - {"far_land"}
_MEDIUM = _HIGH - {"sharp_lamp_shadows", "light_shafts", "reflections"}


@dataclass(frozen=True)
class Quality:
    name: str
    detail: float  # K: an octant is refined while the camera is within K of its widths
    view_m: float
    effects: frozenset[str]
    shadow_reach_m: tuple[float, ...] = ()  # from the camera to the edge of each shadow map
    surface: str = "auto"

    @property
    def is_low(self) -> bool:
        """Whether light is worked out for vertices, and drawn straight to the window."""
        return not self.shadow_reach_m


QUALITIES = {
    quality.name: quality
    for quality in (
        Quality("low", 2, 256, _LOW),
        Quality("medium", 3, 1000, _MEDIUM, (12, 50, 200, 1200)),
        Quality("high", 4, 4000, _HIGH, (12, 70, 450, 3500)),
        Quality("ultra", 6, 8000, _HIGH, (14, 90, 700, 5000)),
    )
}
VIEWS = ("normal", "levels", "holes")
