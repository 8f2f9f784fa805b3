"""The figures behind F3."""

import contextlib
from collections.abc import Sequence

import psutil

from engine.core.coords import to_metres
from engine.jobs.lifecycle import State
from game.session.session import Session


def resident_bytes() -> int:
    """Of this process and its workers."""
    process, total = psutil.Process(), 0
    for member in (process, *process.children()):
        with contextlib.suppress(psutil.Error):
            total += member.memory_info().rss
    return total


def statistics(session: Session, frames_s: Sequence[float], resident: int) -> list[tuple[str, str]]:
    streamer, camera, terrain = session.streamer, session.world_view.camera, session.scene.terrain
    mean = sum(frames_s) / max(len(frames_s), 1) or 1
    states, made = streamer.chunks_by_state(), streamer.queue.counters
    detail = camera.detail * streamer.tiles.scale.value
    return [
        ("Frame", f"{1000 * mean:.1f} ms, {1 / mean:.0f} fps"),
        ("Slowest", f"{1000 * max(frames_s, default=0):.1f} ms"),
        ("Eye", "{:.2f}, {:.2f}, {:.2f} m".format(*to_metres(camera.position))),
        ("View", f"{camera.far_m:g} m, K {detail:.1f}, from level {camera.finest}"),
        ("Entities", f"{len(terrain.entities()):,}"),
        ("Quads", f"{sum(tile.mesh.quads for tile in terrain.drawn.values()):,}"),
        ("Chunks", ""),
        *((f"   {state.name.replace('_', ' ').lower()}", f"{states[state]:,}") for state in State),
        ("   generated, read in all", f"{made['chunks generated']:,}, {made['chunks read']:,}"),
        ("Meshes made, from cache", f"{made['meshes made']:,}, {made['meshes from cache']:,}"),
        ("Memory, all processes", f"{resident / 2**20:,.0f} MB" if resident else "…"),
        *((f"   {tier}", f"{size / 2**20:,.1f} MB") for tier, size in streamer.memory().items()),
    ]
