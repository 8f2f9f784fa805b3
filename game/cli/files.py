"""The commands that move voxels between worlds and files, and that look after saves."""

import math
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from engine.core.boxes import size_of
from engine.core.coords import VOXEL_M, VOXELS_PER_M, Float3, Int3, int3, to_metres
from engine.core.interrupts import shielded
from engine.core.progress import Progress
from engine.editing.modes import Edit, is_solid
from engine.editing.shapes import Box
from engine.formats.export import export_box
from engine.formats.importing import read_model
from engine.formats.reading import refusing_to_import
from engine.formats.registry import export_suffixes
from engine.state import repair as repairs
from engine.state.change import Label
from engine.state.world_state import WorldState
from engine.storage import check as checks
from engine.storage.backup import copy_world
from game.cli import arguments
from game.cli.progress import progress_bar
from game.errors import GameError
from game.settings import home
from game.settings.player_state import Pose

_MOST_LISTED = 30


def _nearest(position: Float3) -> Int3:
    return int3(value + 0.5 for value in position)


def _metres(voxels: Int3, between: str) -> str:
    return between.join(f"{value:.2f}".rstrip("0").rstrip(".") for value in to_metres(voxels))


def _in_front_of_player(state: WorldState, size: Int3) -> Int3:
    """Where a model's low corner goes so that it stands on the ground in plain view."""
    pose = Pose.load(state.meta.get("player")).or_spawn(state.generator)
    distance, yaw = 1.5 * VOXELS_PER_M + math.hypot(size[0], size[2]) / 2, math.radians(pose.yaw)
    x = int(pose.feet[0] + distance * math.sin(yaw))
    z = int(pose.feet[2] + distance * math.cos(yaw))
    return x - size[0] // 2, _floor(state, x, z, int3(pose.feet)), z - size[2] // 2


def _floor(state: WorldState, x: int, z: int, feet: Int3) -> int:
    """The height of the floor at a place, for a player who may be under a roof."""
    lowest, knees = feet[1] - 3 * VOXELS_PER_M, feet[1] + VOXELS_PER_M // 2
    solid = is_solid(state.read((x, lowest, z), (x + 1, knees, z + 1))).ravel()
    if solid.any() and not solid[-1]:
        return lowest + int(solid.nonzero()[0][-1]) + 1
    indoors = state.surface(feet[0], feet[2]) > knees
    return feet[1] if indoors else state.surface(x, z)


def _apply_and_save(state: WorldState, edit: Edit, progress: Progress) -> None:
    state.apply(edit, label=Label("Import"), progress=progress)
    state.flush()


@click.command("import")
@click.argument("world")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--at", type=arguments.Position(), help="Its low corner; else before the player.")
@click.option(
    "--scale",
    type=click.IntRange(1),
    metavar="N",
    help="Voxels for each block of a schematic (50), or each voxel of a .vox (1).",
)
@click.option(
    "--height",
    type=arguments.Number(VOXEL_M, 1000),
    metavar="METRES",
    help="Of a mesh; else each of its units is a metre.",
)
@click.option(
    "--up",
    type=click.Choice(["y", "z"], case_sensitive=False),
    help="A mesh's up: z for STL, else y.",
)
def import_(
    world: str,
    file: Path,
    at: Float3 | None,
    scale: int | None,
    height: float | None,
    up: str | None,
) -> None:
    """Place a mesh, a Minecraft schematic or a MagicaVoxel model, as one step that can be undone.

    FILE is a .glb, .gltf, .obj, .stl, .schem, .litematic, .schematic or .vox.
    """
    folder = home.existing_world(world)
    with (
        progress_bar() as report,
        closing(WorldState(folder, upgrading=partial(report, "Upgrading"))) as state,
    ):
        report("Reading", 0)
        model = read_model(file, scale, height and height * VOXELS_PER_M, up)
        with refusing_to_import(file):
            model.check_as_asked()
            lo = _nearest(at) if at else _in_front_of_player(state, model.size)
            edit = shielded(partial(model.placed_at, lo), partial(report, "Making voxels"))
        shielded(partial(_apply_and_save, state, edit), partial(report, "Importing"))
    for text in model.warnings:
        print(f"Warning: {text}", file=sys.stderr)
    print(f"Placed {file.name}, {_metres(model.size, ' x ')} m, at {_metres(lo, ',')}")


@click.command()
@click.argument("world")
@click.argument("out", type=arguments.FILE, metavar="OUT" + "|OUT".join(export_suffixes()))
@click.option(
    "--from", "start", type=arguments.Position(), required=True, help="One corner, in metres."
)
@click.option("--to", "end", type=arguments.Position(), required=True, help="The opposite corner.")
def export(world: str, out: Path, start: Float3, end: Float3) -> None:
    """Write a region as MagicaVoxel, binary glTF, or STL for a 3D printer."""
    corners = _nearest(start), _nearest(end)
    box = Box(int3(map(min, *corners)), int3(map(max, *corners)))
    if min(size_of(box.lo, box.hi)) == 0:
        raise GameError("--from and --to must differ by at least 2 cm along every axis")
    with (
        closing(WorldState(home.existing_world(world), read_only=True)) as state,
        progress_bar() as report,
    ):
        export_box(state.cells, state.palette, out, box, partial(report, "Exporting"))
    print(f"Wrote {out}")


@click.command()
@click.argument("world")
@click.option(
    "--repair", is_flag=True, help="Keep a copy, then rebuild the world from what is sound."
)
def check(world: str, repair: bool) -> None:
    """Verify every record of a world."""
    folder = home.existing_world(world)
    with progress_bar() as report:
        work = partial(repairs.repair if repair else checks.check, folder)
        found = shielded(work, partial(report, "Checking"))
    for problem in found.problems[:_MOST_LISTED]:
        print(f"Lost: {problem}" if repair else f"Found: {problem}")
    if len(found.problems) > _MOST_LISTED:
        print(f"...and {len(found.problems) - _MOST_LISTED:,} more")
    if found.foreign_blocks:
        print(f"It holds blocks that this Smidgen lacks: {', '.join(found.foreign_blocks)}")
    print(f"{found.chunks:,} edited chunks are sound")
    if found.kept_in:
        lost = "".join(f"{line}\n" for line in found.problems)
        (found.kept_in / "report.txt").write_text(lost, "utf-8")
        print(f"The coarse levels are rebuilt. The files as they were are in {found.kept_in}")
    elif found.problems:
        raise GameError(
            f"{folder.name} is damaged; `check --repair` keeps a copy and salvages the rest"
        )


@click.command()
@click.argument("world")
@click.argument("out", required=False)
def backup(world: str, out: str | None) -> None:
    """Copy a world safely, even while it is played. OUT is a name or a path, like WORLD."""
    folder = home.existing_world(world)
    copy_world(folder, target := home.locate(out) if out else home.backup_folder(folder))
    print(f"Copied {folder.name} to {target}")
