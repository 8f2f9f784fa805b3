"""The figures that come from playing: filling the view, flying, and editing."""

import math
import time
from pathlib import Path

import numpy as np
import psutil

from engine.building.forms import Action
from engine.core.coords import Int3, int3, shifted
from engine.editing.profiles import Cuboid, Primitive
from game.bench import route
from game.bench.figures import Figure
from game.bench.options import Options
from game.bench.pilot import Pilot, piloting
from game.bench.plot import plot_frames
from game.ui.statistics import resident_bytes

_FLIGHT_S = 20
_FAR_AWAY_M = 10_000


def filling(options: Options) -> list[Figure]:
    """From no mesh to all of them, somewhere new, with no loading screen to hurry it."""
    with piloting(route.new_world(options.scratch / "filling"), options) as pilot:
        camera, streamer = pilot.session.world_view.camera, pilot.session.streamer
        pilot.settle()
        streamer.presences.remove(camera)
        pilot.player.character.flying = True
        pilot.player.character.put_eye_at(
            route.along(pilot.start_m, _FAR_AWAY_M, route.FLIGHT_HEIGHT_M)
        )
        pilot.until(lambda: not streamer.tiles.tiles)
        streamer.presences.append(camera)
        seconds = pilot.until(lambda: streamer.idle)
    return [Figure("Whole high view filled", seconds, "s", at_most=4)]


def flying(options: Options) -> list[Figure]:
    with piloting(route.new_world(options.scratch / "flying"), options) as pilot:
        pilot.settle()
        pilot.run(0.6)
        entities = []
        for _ in range(4):  # drawing every way, so that the driver holds every mesh too
            pilot.player.yaw += 90
            pilot.frame()
            pilot.draw()
            entities.append(pilot.entities_in_view())
        pilot.run(0.05)  # those slow frames would give the next ones a larger loading budget
        memory, holes = [resident_bytes()], []

        def watch() -> None:
            holes.append(not pilot.ground_is_drawn())
            if len(holes) % 120 == 0:
                entities.append(pilot.entities_in_view())
                memory.append(resident_bytes())

        seconds = _FLIGHT_S * options.scale
        cpu_ms = pilot.fly(seconds, route.FLIGHT_M_S, watch)
        family = psutil.Process(), *psutil.Process().children()
        private = sum(each.memory_full_info().uss for each in family)
        worker = max(
            psutil.Process(each.pid).memory_full_info().uss
            for each in filter(None, pilot.session.world_view.pool.processes)
        )
        plot_frames(cpu_ms, seconds).save(options.scratch / "flight.png")
        return [
            Figure("Main-thread CPU in flight, p99", np.percentile(cpu_ms, 99), "ms", at_most=4),
            Figure("Main-thread CPU in flight, worst", max(cpu_ms), "ms", at_most=16),
            Figure("Frames of that flight with ground missing", sum(holes), "frames", at_most=0),
            Figure("Entities in view at high, most", max(entities), "entities", at_most=400),
            Figure("Memory of all processes at high, most", max(memory) / 1e6, "MB", at_most=750),
            Figure("Memory of all processes, less shared libraries", private / 1e6, "MB"),
            Figure("Memory of each further worker", worker / 1e6, "MB", at_most=120),
        ]


def long_flight(options: Options) -> list[Figure]:
    with piloting(route.new_world(options.scratch / "long"), options) as pilot:
        began, samples = time.perf_counter(), [(0.0, resident_bytes())]

        def watch() -> None:
            if (now := time.perf_counter() - began) > samples[-1][0] + 2:
                samples.append((now, resident_bytes()))

        pilot.fly(600, route.FLIGHT_M_S, watch)
    second, tenth = (np.mean([size for at, size in samples if at // 60 == n]) for n in (1, 9))
    growth = float(100 * (tenth / second - 1))
    return [Figure("Memory growth from minute 2 to minute 10", growth, "%", at_most=5)]


def _held_brush_ms(pilot: Pilot) -> list[float]:
    player, began, pilot.cpu_ms = pilot.player, time.perf_counter(), []

    def sweep() -> None:
        elapsed = time.perf_counter() - began
        player.yaw, player.pitch = 50 * elapsed, -32 + 12 * math.sin(2 * elapsed)

    pilot.game.keyboard.press("mouse1")
    pilot.run(10, sweep)
    pilot.game.keyboard.release("mouse1")
    return pilot.cpu_ms


def _clicks_ms(pilot: Pilot) -> list[float]:
    """Clicks at the ground ahead while flying low over it, which keeps every level streaming.

    The list is empty if too few landed to give a percentile.
    """
    session, keyboard, latencies = pilot.session, pilot.game.keyboard, []
    clicked_at, before, next_click = 0.0, 0, time.perf_counter() + 1
    pilot.player.pitch = -35

    def watch() -> None:
        nonlocal clicked_at, before, next_click
        now = time.perf_counter()
        if clicked_at and session.edited_at > before and session.context.caught_up:
            latencies.append(1000 * (pilot.frame_ended - clicked_at))
            clicked_at, next_click = 0.0, now + 0.15
        elif not clicked_at and now > next_click:
            clicked_at, before = now, session.edited_at
            keyboard.press("mouse1")
            keyboard.release("mouse1")

    pilot.fly(16, 4, watch)
    return latencies if len(latencies) >= 40 else []


def _box_s(pilot: Pilot, action: Action, offset: Int3, size: Int3) -> float:
    pilot.settle()
    context, lo = pilot.session.context, shifted(int3(pilot.player.character.feet), offset)
    context.apply_shape(Primitive(lo, shifted(lo, size), Cuboid()), action)
    return pilot.until(lambda: context.caught_up)


def editing(options: Options) -> list[Figure]:
    with piloting(route.new_world(options.scratch / "editing"), options) as pilot:
        pilot.session.context.brush_size = 25
        wall_s = _box_s(pilot, "place", (-100, 0, 150), (200, 125, 10))
        tunnel_s = _box_s(pilot, "dig", (20, -130, -250), (50, 100, 500))
        pilot.settle()
        digging_ms = _held_brush_ms(pilot).copy()
        clicks_ms = _clicks_ms(pilot)
    digging_p99 = np.percentile(digging_ms, 99)
    clicks_p95 = np.percentile(clicks_ms, 95) if clicks_ms else None
    return [
        Figure("Main-thread CPU while digging, p99", digging_p99, "ms", at_most=4),
        Figure("Main-thread CPU while digging, worst", max(digging_ms), "ms", at_most=16),
        Figure("Click to changed mesh, p95", clicks_p95, "ms", at_most=50),
        Figure("A 4 x 2.5 x 0.2 m wall, until drawn", wall_s, "s", at_most=0.15),
        Figure("A 1 x 2 x 10 m tunnel, until drawn", tunnel_s, "s", at_most=0.6),
    ]


def mean_frame_ms(folder: Path, options: Options) -> float:
    with piloting(folder, options) as pilot:
        pilot.settle()
        return float(np.mean(pilot.fly(6, route.FLIGHT_M_S)))
