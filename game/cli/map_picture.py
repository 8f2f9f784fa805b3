"""The `map` command. It draws with Pillow, and needs no OpenGL."""

import io
import math
import warnings
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import click
from PIL import Image, ImageDraw, ImageFont

from engine.core.coords import VOXELS_PER_M, Float3
from engine.core.files import write_whole
from engine.core.progress import Progress
from engine.jobs.overview_jobs import MapJob, OverviewJobs
from engine.overview.map_painting import NOTHING
from engine.overview.map_view import MapView, Point
from engine.state.world_state import WorldState
from game.cli import arguments
from game.cli.progress import progress_bar
from game.errors import GameError
from game.settings import home
from game.settings.player_state import Pose, load_bookmarks
from game.text import font_file
from game.ui import map_symbols

SIDE = 1024  # pixels
SPANS_M = 1, 200_000  # at the longest, the coarsest cells are about a pixel wide
_MARGIN, _SYMBOL, _LONGEST_BAR = 20, 28, 200
_WHITE, _BLACK = (255, 255, 255), (16, 20, 24)


@click.command("map")
@click.argument("world")
@click.argument("out", type=arguments.FILE, metavar="OUT.png")
@click.option("--at", type=arguments.Position(), help="Its middle; else where the player is.")
@click.option("--span", type=float, default=1000, metavar="METRES", help="Its width; else 1000.")
def map_(world: str, out: Path, at: Float3 | None, span: float) -> None:
    """Draw a shaded map from above, with what was built."""
    folder = home.existing_world(world)
    if not SPANS_M[0] <= span <= SPANS_M[1]:
        raise GameError(f"--span must be from {SPANS_M[0]} to {SPANS_M[1]:,} metres, not {span:g}")
    arguments.check_png_path(out, "map")
    with closing(WorldState(folder, read_only=True)) as state, progress_bar() as report:
        player = Pose.load(state.meta.get("player"))
        x, _, z = at or player.or_spawn(state.generator).feet
        view = MapView((x, z), span * VOXELS_PER_M / SIDE, (SIDE, SIDE))
        picture = _land(state, view, partial(report, "Drawing the map"))
        _annotate(picture, view, player, load_bookmarks(state.meta.get("bookmarks")))
    picture.save(encoded := io.BytesIO(), "PNG")
    write_whole(out, encoded.getvalue())
    print(f"Wrote {out}")


def _land(state: WorldState, view: MapView, progress: Progress) -> Image.Image:
    """All of it is from one commit, even if somebody is building meanwhile."""
    picture, tiles = Image.new("RGB", (SIDE, SIDE), NOTHING), view.tiles(view.level)
    problems: set[str] = set()
    jobs = OverviewJobs(state.generator, state.database, problems.add)
    with state.database.reading():
        state.palette.extend(state.database.meta().get("palette", {}))
        for done, tile in enumerate(tiles):
            pixels = jobs.map_tile(MapJob(tile=tile, palette_rgb=state.palette.rgb)).pixels
            left, top, right, bottom = view.square_of(tile)
            resampling = Image.Resampling.BILINEAR if tile[0] else Image.Resampling.BOX
            scaled = Image.fromarray(pixels).resize((right - left, bottom - top), resampling)
            picture.paste(scaled, (left, top))
            progress((done + 1) / len(tiles))
    for problem in sorted(problems):
        warnings.warn(problem, stacklevel=1)
    return picture


def _annotate(picture: Image.Image, view: MapView, player: Pose, bookmarks: list[Pose]) -> None:
    draw = ImageDraw.Draw(picture)
    font = ImageFont.truetype(io.BytesIO(font_file().read_bytes()), 15)
    write: Callable[..., None] = partial(
        draw.text, fill=_WHITE, font=font, stroke_width=2, stroke_fill=_BLACK
    )

    def put(symbol: Image.Image, middle: Point, turn: float = 0) -> None:
        turned = symbol.rotate(-turn, Image.Resampling.BICUBIC)
        small = turned.resize((_SYMBOL, _SYMBOL), Image.Resampling.LANCZOS)
        picture.paste(
            small, (round(middle[0] - _SYMBOL / 2), round(middle[1] - _SYMBOL / 2)), small
        )

    def in_view(pose: Pose) -> Point | None:
        pixel = view.pixel_of(pose.feet[0], pose.feet[2])
        return pixel if min(pixel) >= 0 and max(pixel) < SIDE else None

    labels = map_symbols.Labels()
    for pose in bookmarks:
        if pixel := in_view(pose):
            put(map_symbols.bookmark(), pixel)
            if labels.claim(pixel, font.getlength(pose.name), 18):
                write((pixel[0], pixel[1] + 19), pose.name, anchor="mm")
    if player.feet and (pixel := in_view(player)):
        put(map_symbols.player(), pixel, player.yaw)
    put(map_symbols.north(), (SIDE - _MARGIN - 10, _MARGIN + 30))
    write((SIDE - _MARGIN - 10, _MARGIN + 6), "N", anchor="mm")
    length, words = view.scale_bar(_LONGEST_BAR)
    y = SIDE - _MARGIN
    draw.rectangle((_MARGIN - 1, y - 6, _MARGIN + math.ceil(length), y), _WHITE, _BLACK)
    write((_MARGIN, y - 12), words, anchor="ls")
    x_m, z_m = (n / VOXELS_PER_M for n in view.middle)
    write((SIDE - _MARGIN, y), f"Middle: x {x_m:z.0f}, z {z_m:z.0f} m", anchor="rs")
