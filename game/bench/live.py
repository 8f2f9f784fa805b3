"""A world that keeps changing: what a write costs, and how often the picture follows."""

import itertools
import time
from contextlib import closing

import numpy as np

from engine import Box
from engine.core.coords import CHUNK, TOP_LEVEL, Int3, chunks_in, int3, octant_of, shifted, tile_of
from engine.editing.modes import Edit, Fill
from engine.state.world_state import WorldState
from game.bench import route
from game.bench.figures import Figure
from game.bench.options import Options
from game.bench.pilot import Pilot, piloting

_PLACES = ((0, 30, 100), (200, 30, 0), (-300, 30, -300), (0, 60, 1500))  # voxels from the feet
_LOOKS = range(20, 27)  # each edit of a place gets the next


def _write_us(options: Options) -> float:
    """A chunk's share of a write of 100 chunks, 30 times a second, as physics would make it."""
    folder = route.new_world(options.scratch / "writing")
    with closing(WorldState(folder)) as state:
        feet, _ = state.generator.spawn()
        keys = list(chunks_in(feet, shifted(feet, (9 * CHUNK + 1, 1, 9 * CHUNK + 1))))
        voxels, seconds = {key: state.cells.chunk(key) for key in keys}, []
        for tick in range(options.count(90)):
            voxels = {key: chunk.copy() for key, chunk in voxels.items()}
            for chunk in voxels.values():
                chunk[8:16, tick % CHUNK, 8:16] = _LOOKS[tick % len(_LOOKS)]
            began = time.perf_counter()
            state.write(voxels)
            seconds.append(time.perf_counter() - began)
            time.sleep(1 / 30)
    return 1e6 * float(np.median(seconds)) / len(keys)


def _mesh_drawn_at(pilot: Pilot, voxel: Int3) -> object:
    for level in range(TOP_LEVEL + 1):
        chunk = (level, *int3((n >> level) // CHUNK for n in voxel))
        tile = pilot.session.scene.terrain.drawn.get(tile_of(chunk))
        if tile and (tile.fade.shown >> octant_of(chunk)) & 1:
            return tile
    return None


def _redraws_per_s(options: Options) -> float:
    """In the place that is redrawn least, while each frame edits the next of four."""
    folder = route.new_world(options.scratch / "live")
    with piloting(folder, options) as pilot:
        pilot.settle()
        places = [shifted(int3(pilot.player.character.feet), offset) for offset in _PLACES]
        drawn = dict.fromkeys(places, object())
        redraws, edits = dict.fromkeys(places, 0), itertools.count()

        def edit() -> None:
            for place in places:
                mesh = _mesh_drawn_at(pilot, place)
                redraws[place] += mesh is not drawn[place]
                drawn[place] = mesh
            turn, n = divmod(next(edits), len(places))
            box = Box(places[n], shifted(places[n], (25, 25, 25)))
            pilot.session.editor.edit([Edit(box, Fill(_LOOKS[turn % len(_LOOKS)]))])

        pilot.run(seconds := 6 * options.scale, edit)
    return min(redraws.values()) / seconds


def measure(options: Options) -> list[Figure]:
    return [
        Figure("A write with no undo step, for each chunk", _write_us(options), "us"),
        Figure(
            "Redraws of a place that gets 15 of 60 edits a second", _redraws_per_s(options), "/s"
        ),
    ]
