"""Every mesher. A new one is listed here, and `mesher` in settings.toml then accepts its name."""

from engine.content.table import BlockTable
from engine.core.errors import Refusal
from engine.meshing.blocky.meshers import CulledMesher, GreedyMesher
from engine.meshing.mesher import Mesher

MESHERS: dict[str, type[Mesher]] = {kind.name: kind for kind in (GreedyMesher, CulledMesher)}


def make_mesher(table: BlockTable, name: str = GreedyMesher.name) -> Mesher:
    if name not in MESHERS:
        raise Refusal(f"unknown mesher {name!r}: choose from {', '.join(MESHERS)}")
    return MESHERS[name](table)
