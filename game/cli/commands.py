"""The command line. Nothing here imports Ursina until a command needs a picture."""

import json
import sys
import time
import warnings
from contextlib import closing
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from engine.content.table import block_table
from engine.core.coords import Float3
from engine.core.errors import AssetError, Refusal, WorldError, describe_error
from engine.meshing.registry import SURFACES
from engine.physics.simulation import SWITCH
from engine.storage.folder import create_folder, describe, is_world, last_saved
from engine.terrain.registry import new_terrain
from game import __version__
from game.app import launch
from game.bench.checkout import find_checkout
from game.bench.figures import print_table
from game.bench.processes import apart
from game.bench.run import PARTS, PARTS_WITH_TARGETS, USUAL_PARTS, compile_kernels, run
from game.cli import arguments, files, map_picture
from game.cli.progress import progress_bar
from game.errors import GameError
from game.session.opening import open_world
from game.settings import home
from game.settings.file import load_settings, settings_path
from game.settings.quality import VIEWS
from game.settings.schema import Settings, preset

_HELP = ["-h", "--help"]


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # a world's name must not fail on an old console
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        smidgen(prog_name="smidgen")
    except (GameError, WorldError, AssetError, OSError, Refusal) as error:
        sys.exit(f"Error: {describe_error(error)}")


def _settings(quality: str | None) -> Settings:
    block_table()  # a mistake in it stops the start here, and not in a worker
    settings = load_settings(settings_path())
    return settings.changed("video", **preset(quality)) if quality else settings


class _Commands(click.Group):
    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        """A newcomer's first guess is to leave out `play`."""
        if args and args[0] not in (*self.commands, *_HELP, "--version"):
            context.fail(
                f"{args[0]!r} is not a command; to play, put `play` before it."
                f" The commands are {', '.join(self.commands)}"
            )
        return super().parse_args(context, args)


@click.group(
    cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": _HELP}
)
@click.version_option(__version__, prog_name="Smidgen")
@click.pass_context
def smidgen(context: click.Context) -> None:
    """A sandbox game whose voxels are 2 cm wide. With no command, plays the last world.

    WORLD is a name, or a path if it holds a path separator. Positions are metres, and y is up.
    """
    if context.invoked_subcommand is None:
        play.main([], standalone_mode=False)


@smidgen.command()
@click.argument("world", required=False)
@arguments.seed
@arguments.terrain
@arguments.quality
@arguments.size
@arguments.eye
@click.option("--visitor", is_flag=True, help="Fly around without changing anything.")
def play(
    world: str | None,
    seed: int | None,
    terrain: str | None,
    quality: str | None,
    size: tuple[int, int],
    at: Float3 | None,
    visitor: bool,
) -> None:
    """Play a world, creating it if it is new."""
    settings = _settings(quality)
    if world is not None:
        folder = home.locate(world)
    elif seed is None and terrain is None and home.worlds():
        folder = home.worlds()[0]
    else:
        folder = home.unused_name(home.home(), "World")
    usual_terrain = "valleys" if seed is None else "hills"  # so a seed gives what it always gave
    new = None if is_world(folder) else new_terrain(seed, terrain or usual_terrain)
    if not new and (seed is not None or terrain):
        facts = describe(folder)
        if seed not in (None, facts["seed"]) or terrain not in (None, facts["terrain"]):
            raise GameError(
                f"{folder.name!r} already exists, with seed {facts['seed']} and {facts['terrain']}"
                " terrain; choose another name for a new world"
            )
    no_size = click.get_current_context().get_parameter_source("size") is ParameterSource.DEFAULT
    launch.play(folder, new, settings, size, at, visitor, fit_screen=no_size)


@smidgen.command()
@click.argument("world")
@arguments.seed
@arguments.terrain
def new(world: str, seed: int | None, terrain: str | None) -> None:
    """Create a world."""
    folder, spec = home.locate(world), new_terrain(seed, terrain or "hills")
    create_folder(folder, spec, {SWITCH: True})
    print(f"Created {folder} with {spec.generator} terrain and seed {spec.seed}")


@smidgen.command()
def worlds() -> None:
    """List the worlds, the last played first."""
    folders = home.worlds()
    if not folders:
        print(f"There are no worlds in {home.home()} yet")
    for folder in folders:
        try:
            facts = describe(folder)
            saved = time.strftime("%Y-%m-%d %H:%M", time.localtime(last_saved(folder)))
            about = f"{saved}  {facts['terrain']}, seed {facts['seed']}"
            about += f", {facts['edited_chunks']:,} edited chunks"
        except WorldError as error:
            about = str(error)
        print(f"{folder.name:{max(len(each.name) for each in folders)}}  {about}")


@smidgen.command()
@click.argument("world")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def info(world: str, as_json: bool) -> None:
    """Show a world's seed, versions, edited chunks and size."""
    facts = describe(home.existing_world(world))
    if as_json:
        print(json.dumps(facts, indent=2))
    else:
        print("\n".join(f"{name.replace('_', ' '):18}{value}" for name, value in facts.items()))


@smidgen.command()
@click.argument("world")
@click.argument("out", type=arguments.FILE, metavar="OUT.png")
@arguments.eye
@click.option("--look-at", type=arguments.Position(), help="The point to look at, in metres.")
@arguments.quality
@click.option("--surface", type=arguments.choice(SURFACES), help="How natural ground is drawn.")
@arguments.size
@click.option("--view", type=arguments.choice(VIEWS), default="normal", show_default=True)
@click.option("--hour", type=arguments.Number(0, 24), help="The time of day; else the world's.")
@click.option("--headlamp", is_flag=True, help="Light the view from the eye.")
@click.option(
    "--samples",
    type=click.IntRange(1, 1024),
    default=1,
    help="Frames to average, for a clean still.",
)
def render(
    world: str,
    out: Path,
    at: Float3 | None,
    look_at: Float3 | None,
    quality: str | None,
    surface: str | None,
    size: tuple[int, int],
    **style: Any,
) -> None:
    """Draw the fully loaded view, with no window."""
    folder, settings = home.existing_world(world), _settings(quality)
    settings = settings.changed("video", surface=surface or settings.video.surface)
    arguments.check_png_path(out, "picture")
    if at is not None and at == look_at:
        raise GameError("--look-at must differ from --at")
    with closing(open_world(folder, settings, read_only=True)) as opened, progress_bar() as report:
        from game.rendering.window import open_window

        app = open_window(size, offscreen=True)
        from game.rendering.capture import save_png
        from game.session.offscreen import OffscreenRenderer, usual_viewpoint

        renderer = OffscreenRenderer(app, opened, settings)
        viewpoint = usual_viewpoint(opened, at, look_at)
        save_png(renderer.shoot(viewpoint, progress=report, **style), out)
        for problem in renderer.world_view.streamer.queue.problems:
            warnings.warn(problem, stacklevel=1)
    print(f"Wrote {out}")


@smidgen.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--only", type=arguments.choice(PARTS), multiple=True, help="Run just this part.")
@click.option("--long-flight", is_flag=True, help="Add the ten-minute flight.")
@click.option("--plot", type=arguments.FILE, metavar="PNG", help="Draw the flight's frame times.")
@click.option("--dump-chunks", type=arguments.FILE, help="Only write the chunks that are meshed.")
@click.option(
    "--against",
    type=click.Path(path_type=Path),
    metavar="CHECKOUT",
    help="Measure every target, by turns with another copy of Smidgen.",
)
def bench(
    as_json: bool,
    only: tuple[str, ...],
    long_flight: bool,
    plot: Path | None,
    dump_chunks: Path | None,
    against: Path | None,
) -> None:
    """Measure the game against its targets."""
    if dump_chunks:
        count = apart("kernels.dump_chunks", dump_chunks)
        print(f"Wrote {count} chunks of 34 x 34 x 34 bytes to {dump_chunks}")
        return
    other = find_checkout(against) if against else None
    default = PARTS_WITH_TARGETS if other else USUAL_PARTS
    parts = [*(only or default), *["flying"] * bool(plot), *["long-flight"] * long_flight]
    with progress_bar() as report:
        report("Compiling", 0)
        compile_kernels()
        figures = run(list(dict.fromkeys(parts)), plot, report, other)
    if as_json:
        print(json.dumps({"figures": [figure.as_json() for figure in figures]}, indent=2))
    else:
        print_table(figures)


for command in (map_picture.map_, files.import_, files.export, files.check, files.backup):
    smidgen.add_command(command)
