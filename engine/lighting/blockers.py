"""What each material does to light."""

from functools import cache

import numpy as np

from engine.content.table import block_table
from engine.core.voxel import Array

STOPS_DAYLIGHT, STOPS_LAMPLIGHT, DAPPLES, LAMP = 1, 2, 4, 8


@cache
def light_roles() -> Array:
    """uint8 by material, of those bits. An ember is no lamp: its fire gives the light."""
    table, roles = block_table(), np.zeros(256, np.uint8)
    embers = {table[block.burns_as].id for block in table.named.values() if block.burns_as}
    for material, block in table.by_material.items():
        opaque = block.collides and block.draw_pass == "opaque"
        roles[material] = (
            STOPS_DAYLIGHT * opaque
            | STOPS_LAMPLIGHT * (opaque and not block.light)
            | DAPPLES * (block.collides and block.draw_pass == "cutout")
            | LAMP * (block.light > 0 and material not in embers)
        )
    return roles
