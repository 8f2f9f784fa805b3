"""The meshers, and which draws each level.

A new one for cubes is listed in MESHERS, and `mesher` in settings.toml then accepts its name.
"""

from engine.content.table import BlockTable
from engine.core.coords import TOP_LEVEL
from engine.core.errors import Refusal
from engine.meshing.blocky.meshers import CulledMesher, GreedyMesher
from engine.meshing.mesher import Mesher
from engine.meshing.smooth.mesher import SmoothMesher

MESHERS: dict[str, type[Mesher]] = {kind.name: kind for kind in (GreedyMesher, CulledMesher)}
# For each choice of `surface`, the finest level that is smooth. A cell of level 3 is 16 cm wide.
SURFACES = {"cubes": TOP_LEVEL + 1, "smooth": 0, "auto": 3}


def make_mesher(table: BlockTable, name: str = GreedyMesher.name) -> Mesher:
    if name not in MESHERS:
        raise Refusal(f"unknown mesher {name!r}: choose from {', '.join(MESHERS)}")
    return MESHERS[name](table)


class TerrainMeshers:
    """One mesher for cubes, and the smooth one."""

    def __init__(self, table: BlockTable, name: str) -> None:
        self.cubes, self.smooth = make_mesher(table, name), SmoothMesher(table)

    def at(self, level: int, surface: str) -> Mesher:
        return self.smooth if level >= SURFACES[surface] else self.cubes
