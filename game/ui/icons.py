"""Pictures of materials, made from the same textures as the world, and of the map's symbols."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from panda3d.core import SamplerState
from PIL import Image

from engine.content.palette import COLOR_NAME
from engine.content.table import block_table
from engine.core.voxel import Array
from game.rendering.textures import fill_texture, new_texture

_PIXELS, _VOXELS = 128, 24  # across the picture, and along the cube's edge


def _faces(material: str) -> tuple[Array, Array]:
    """The texels of a material's top and side."""
    table = block_table()
    if color := COLOR_NAME.fullmatch(material):
        opacity = 120 if color[2] == "glass" else 255
        plain = np.full((128, 128, 4), (*bytes.fromhex(color[1]), opacity))
        return plain, plain
    side, _, top = (table.texture_names.index(name) for name in table[material].textures[:3])
    return table.textures[top], table.textures[side]


@cache
def symbol_icon(symbol: Callable[[], Image.Image]) -> Any:
    """Given a function of map_symbols.py."""
    texture = fill_texture(new_texture(smooth=True), np.flipud(np.asarray(symbol())))
    texture.minfilter = SamplerState.FT_linear_mipmap_linear
    return texture


@lru_cache(maxsize=128)
def material_icon(material: str) -> Any:
    """An isometric cube, wedge or sprite."""
    top, side = _faces(material)
    shape = "cube" if material.startswith("#") else block_table()[material].shape
    picture = np.zeros((_PIXELS, _PIXELS, 4))
    if shape == "cross":
        picture[:, 43:86] = side[:, ::3]
    else:
        down, across = (np.mgrid[:_PIXELS, :_PIXELS] + 0.5) / _PIXELS * 2 - 1
        x = across / 0.866
        left, right = (-x, down - x / 2), (x, down + x / 2)
        faces = [
            (top, (-down - x / 2, -down + x / 2), 1.08),
            (side, left, 0.86),
            (side, right, 0.68),
        ]
        if shape == "wedge":  # the slope runs from the near left foot to the far right top
            rise = (1 - down + x / 2) / 2
            faces = [
                (top, (rise - x, rise), 1.0),
                (side, (x, np.where(right[1] > 1 - x, right[1], -1)), 0.68),
            ]
        for texels, (u, v), light in faces:
            inside = (u >= 0) & (u < 1) & (v >= 0) & (v < 1)
            rows, columns = ((axis[inside] * _VOXELS).astype(int) + 4 for axis in (v, u))
            picture[inside] = texels[rows, columns] * (light, light, light, 1.6)
    texture = new_texture(smooth=True)
    texture.minfilter = texture.FT_linear_mipmap_nearest
    return fill_texture(texture, picture[::-1].clip(0, 255).astype(np.uint8))


def material_label(material: str) -> str:
    return material.replace("_", " ").replace(":", " ")
