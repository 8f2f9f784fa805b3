"""What a tool asks to have drawn. game/session/previews.py draws it."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.building.placement import EditOptions, Placement
from engine.core.coords import Float3, Int3
from engine.core.voxel import Array
from engine.editing.profiles import Primitive
from engine.physics.water.surface import Spout
from game.tools.spot import Spot


@dataclass(frozen=True)
class Preview:
    """What a click would do."""

    adds: Sequence[Placement] = ()  # drawn as ghosts. They differ only in place and orientation
    alters: Primitive | None = None  # its surfaces are tinted
    outline: tuple[Int3, Int3] | None = None
    options: EditOptions | None = None  # the ghosts' material, if not the one in hand
    lines: tuple[Array, ...] = ()  # polylines, each float[n, 3]
    dots: tuple[Float3, ...] = ()
    chosen_dot: Float3 | None = None
    blue: bool = False  # the tint is of water or a selection
    stays: bool = False  # it is drawn even just after an edit
    spout: Spout | None = None  # water that is being poured


def preview_of(placement: Placement, spot: Spot | None) -> Preview:
    """A ghost of what it places, or else a tint on what it changes."""
    box = placement.lo, placement.hi
    lines = spot.guides(*box) if spot else ()
    if placement.action == "place":
        return Preview([placement], outline=box, lines=lines)
    layers = placement.layers()  # the first is the widest: it includes any turf
    return Preview(alters=layers[0].shape if layers else None, outline=box, lines=lines)
