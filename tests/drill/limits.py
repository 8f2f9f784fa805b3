"""The largest request of each kind, within limits of time and memory."""

import multiprocessing
import time

from engine import Box, World


def largest(folder, what):
    """Runs in a process of its own, with 6 GB of address space."""
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (6 << 30, 6 << 30))
    with World.create(folder, 1, "hills" if what == "slab" else "flat") as world:
        if what == "fill":
            world.fill(Box((7, -3, 7), (1031, 1021, 1031)), "brick")
            assert world.surface(1030, 1030) == 1021 and world.undo() and world.surface(7, 7) == 0
        elif what == "slab":  # the most chunks that one edit can touch, and through a landscape
            y = world.surface(80_500, -70_000)
            world.fill(Box((70_007, y, -80_007), (102_775, y + 1, -47_239)), "brick")
            assert world.extract((99_000, y, -50_000), (99_001, y + 1, -49_999))["material"] == 22
        elif what == "extract and infuse":
            world.infuse((0, 9, 0), world.extract((0, -128, 0), (1024, 128, 1024)))
            assert world.surface(1023, 1023) == 137
        elif what == "import":
            world.fill(Box((0, 0, 0), (128, 128, 128)), "#123456")
            world.export(folder / "cube.vox", (0, 0, 0), (128, 128, 128))
            assert world.import_vox(folder / "cube.vox", (0, 0, 0), 4).hi == (512, 512, 512)
        else:
            world.export(folder / f"out{what[-4:]}", (0, -64, 0), (1024, 192, 1024))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def limits(folder):
    """The largest request of each kind. The quick suite has the smallest that is refused."""
    for what in ("fill", "slab", "extract and infuse", "import", "export .vox", "export .glb"):
        began = time.monotonic()
        with multiprocessing.get_context("spawn").Pool(1) as process:
            gigabytes = process.apply_async(largest, (folder / what, what)).get(timeout=300)
        print(
            f"The largest {what}: {time.monotonic() - began:.0f} s, {gigabytes:.1f} GB", flush=True
        )
