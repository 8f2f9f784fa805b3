"""The texture atlas: square tiles in one PNG, whose `tiles` text entry names them in order."""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from engine.core.errors import AssetError
from engine.core.voxel import Array

ASSETS = Path(__file__).parents[2] / "assets"
ATLAS = ASSETS / "atlas.png"
TEXTURE_SIZE = 128  # one texel a voxel, so a pattern repeats every 2.56 m
COLUMNS = 8


@cache
def texture_names() -> list[str]:
    try:
        with Image.open(ATLAS) as image:
            return str(image.info["tiles"]).split()
    except (OSError, KeyError) as error:
        raise AssetError(f"{ATLAS} is not a readable atlas: {error}") from None


def load_textures(names: list[str]) -> Array:
    """RGBA texels [texture, row, column], top row first. A name like "#rrggbb" is a plain color."""
    with Image.open(ATLAS) as image:
        pixels = np.asarray(image.convert("RGBA"))
    grid = pixels.reshape(-1, TEXTURE_SIZE, COLUMNS, TEXTURE_SIZE, 4).swapaxes(1, 2)
    textures = np.empty((len(names), TEXTURE_SIZE, TEXTURE_SIZE, 4), np.uint8)
    for texture, name in zip(textures, names, strict=True):
        if name.startswith("#"):
            texture[:] = (*bytes.fromhex(name[1:]), 255)
        else:
            texture[:] = grid[divmod(texture_names().index(name), COLUMNS)]
    return textures
