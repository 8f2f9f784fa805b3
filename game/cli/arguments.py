"""The kinds of value that the command line takes."""

import math
from pathlib import Path
from typing import Any

import click

from engine.core.coords import WORLD_LIMITS, Float3, in_world, to_voxels
from engine.core.errors import Refusal
from engine.terrain.registry import GENERATORS, SEEDS
from game.errors import GameError
from game.settings.picture_size import parse_picture_size
from game.settings.quality import QUALITIES


class Position(click.ParamType):
    """Metres in, voxels out."""

    name = "X,Y,Z"

    def convert(self, value: Any, param: Any, context: Any) -> Float3:
        try:
            x, y, z = metres = [float(part) for part in str(value).replace("−", "-").split(",")]
        except ValueError:
            self.fail(f"{value!r} is not a position; write metres as X,Y,Z, like 10,-2.5,0")
        if not all(map(math.isfinite, metres)) or not in_world(to_voxels(metres)):
            self.fail(f"{value} is outside the world, whose limit is {WORLD_LIMITS}")
        x, y, z = (round(voxels, 6) for voxels in to_voxels(metres))  # 0.58 m is 29, not 28.99…
        return x, y, z


class Size(click.ParamType):
    name = "WxH"

    def convert(self, value: Any, param: Any, context: Any) -> tuple[int, int]:
        try:
            return parse_picture_size(str(value))
        except Refusal as refusal:
            self.fail(str(refusal))


class Number(click.FloatRange):
    """Click's own range lets "nan" through."""

    def convert(self, value: Any, param: Any, context: Any) -> float:
        if math.isnan(number := super().convert(value, param, context)):
            self.fail(f"{value!r} is not a number", param, context)
        return number


class Seed(click.ParamType):
    name = "N"

    def convert(self, value: Any, param: Any, context: Any) -> int:
        if (seed := click.INT.convert(value, param, context)) not in SEEDS:
            self.fail(f"{seed} is not in the range {SEEDS[0]} to {SEEDS[-1]}", param, context)
        return seed


def check_png_path(out: Path, what: str) -> None:
    """Refuse, before the slow work begins, a path that the picture could not be written to."""
    if out.suffix.lower() != ".png":
        raise GameError(f"the {what} is a PNG, so its name must end in .png: {out}")
    if not out.parent.is_dir():
        raise GameError(f"there is no folder {out.parent} to write the {what} in")


def choice(options: Any) -> click.Choice:
    return click.Choice(list(options), case_sensitive=False)


FILE = click.Path(dir_okay=False, path_type=Path)
seed = click.option(
    "--seed",
    type=Seed(),
    help="For a new world; else random.",
)
terrain = click.option(
    "--terrain",
    type=choice(GENERATORS),
    help="For a new world; else hills, or valleys if `play` has no seed.",
)
quality = click.option(
    "--quality", type=choice(QUALITIES), help="In place of the settings' choice."
)
size = click.option(
    "--size",
    type=Size(),
    default="1280x720",
    metavar="WxH",
    help="In pixels; else 1280x720, or a window that suits the screen.",
)
eye = click.option("--at", type=Position(), help="The eye's position in metres.")
