"""What the water tools do. Each is one undo step, and is for whoever holds the writer's lock."""

import numpy as np

from engine.content.table import block_table
from engine.core.coords import VOXELS_PER_M, Int3
from engine.core.voxel import AIR, materials
from engine.editing.modes import Edit, Fill, Place
from engine.physics import rows
from engine.physics.simulation import Physics
from engine.physics.water.currents import moving_surface, surface_near
from engine.physics.water.gaps import FULL
from engine.physics.water.hollows import REACH_M, find_hollow
from engine.state.change import Label, Stroke

_SPOUT_HEIGHT, _SPOUT_SPEED = 16, 60  # voxels over what it is poured on; and voxels a second
_DEEPEST = 200  # voxels of water that a spout is raised above


def pour(
    physics: Physics, onto: Int3, width: int, voxels: float, stroke: Stroke | None = None
) -> int:
    """Let some water fall from a little above a voxel, or above the water that covers that.

    Returns the height that it falls from.
    """
    x, y, z = onto
    with physics.synced() as moving:
        middle = x, y + _DEEPEST / 2, z
        water = surface_near(moving.surveys, moving.water.sheets, middle, _DEEPEST / 2)
        top = int(max(water.level if water else y, y)) + _SPOUT_HEIGHT + width
        column = moving.surveys.box(onto, (x + 1, top + 1, z + 1)).ravel()
    clear = int(np.append(block_table().collides[materials(column)], True).argmax())
    spout = y + max(clear - 1, 0)
    drop = x + 0.5, spout, z + 0.5, _SPOUT_SPEED, width, round(voxels * FULL)
    state = physics.state
    state.set_in_motion(
        rows.extended(state.motion, rows.DROPS, np.array([drop], rows.DROP)), stroke, Label("Pour")
    )
    return spout


def fill(physics: Physics, start: Int3, height: int) -> bool:
    """Fill the hollow that a voxel is in. False if it was full. Raises a Leak."""
    with physics.synced() as moving:
        hollow, sheets = find_hollow(moving.surveys, start, height), moving.water.sheets
        distances = np.hypot(sheets["x"] - start[0], sheets["z"] - start[2])
        if (distances < REACH_M * VOXELS_PER_M).any():
            moving.set_water_down()
    edit = Edit(hollow, Place(block_table().water))
    return physics.state.apply(edit, label=Label("Fill")) is not None


def drain(physics: Physics, start: Int3) -> bool:
    """Remove all the water that is joined to a voxel. False if there is none. Raises a Leak."""
    with physics.synced() as moving:
        if moving_surface(moving.water.sheets, start):
            moving.set_water_down()
    with physics.synced() as moving:
        hollow = find_hollow(moving.surveys, start, None)
    edit = Edit(hollow, Fill(AIR), only=block_table().water)
    return physics.state.apply(edit, label=Label("Drain")) is not None
