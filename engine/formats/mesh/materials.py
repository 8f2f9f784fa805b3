"""A mesh's materials, baked into pictures that hold their colors and their finishes."""

import io
import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from engine.core.errors import Refusal
from engine.core.voxel import Array

FINISHES = ("", "matte", "glass", "glowing")
HOLE, MATTE, GLASS, GLOWING = range(len(FINISHES))
REPEAT, CLAMP, MIRROR = range(3)
FIRST, WIDTH, HEIGHT, WRAP_U, WRAP_V, HAS_HOLES = range(6)  # the columns of `Atlas.tiles`
WHITE = (1.0, 1.0, 1.0)
PLAIN = (0.78, 0.76, 0.73)  # of a model that has no colors

MOST_TEXTURE_SIDE = 8192
_LARGEST_BAKED, _ALL_TEXELS = 2048, 1 << 25
_PICTURES = ("PNG", "JPEG", "WEBP", "TGA", "BMP", "GIF", "TIFF", "DDS")
_CLEAR, _LEAST_GLOW = 0.9, 100  # an opacity, and a byte
_FOLIAGE_GAPS = 0.05  # a blended texture with this share of empty texels is cut out, not glass


@dataclass(frozen=True)
class Texture:
    source: str | int  # a file's name, or the number of a picture within the model
    name: str = field(compare=False)  # as a message shows it
    read: Callable[[], bytes] = field(compare=False)
    wrap: tuple[int, int] = (REPEAT, REPEAT)


@dataclass(frozen=True)
class Material:
    """Colors are sRGB from 0 to 1. A texture is multiplied by its color."""

    color: tuple[float, ...] = PLAIN
    texture: Texture | None = None
    opacity: float = 1.0  # it is glass if this is low
    blends: bool = False  # whether the texture's alpha is opacity too
    cutoff: float = 0.0  # texels with less alpha are holes
    mask: Texture | None = None  # gives that alpha, if the texture does not
    glow: tuple[float, ...] = (0.0, 0.0, 0.0)
    glow_texture: Texture | None = None


class Atlas(NamedTuple):
    texels: Array  # uint8 [texel, RGB and finish]: each material's rows, the top one first
    tiles: Array  # int64 [material, column]


def srgb(linear: Array) -> Array:
    linear = np.clip(np.nan_to_num(linear), 0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def bake(materials: Sequence[Material], warn: Callable[[str], None]) -> Atlas:
    """A material's `color` is left to its triangles, so that those which differ in it share a tile.

    Textures shrink as their number grows, so that the atlas has a bounded size.
    """
    plain = [replace(each, color=WHITE) for each in materials]
    distinct = dict.fromkeys(plain, (0,) * 6)
    textured = sum(bool(each.texture or each.mask or each.glow_texture) for each in distinct)
    side = min(_LARGEST_BAKED, math.isqrt(_ALL_TEXELS // max(textured, 1)))
    load = cache(lambda texture: texture and _load(texture, side, warn))
    pictures, first = [], 0
    for material in distinct:
        textures = material.texture, material.mask, material.glow_texture
        height, width, _ = (picture := _baked(material, *map(load, textures))).shape
        wrap = next((each.wrap for each in textures if each), (REPEAT, REPEAT))
        distinct[material] = (first, width, height, *wrap, int((picture[..., 3] == HOLE).any()))
        pictures.append(picture.reshape(-1, 4))
        first += width * height
    return Atlas(np.concatenate(pictures), np.array([distinct[each] for each in plain], np.int64))


def _load(texture: Texture, side: int, warn: Callable[[str], None]) -> Image.Image | None:
    large = f"is larger than the limit of {MOST_TEXTURE_SIDE:,} pixels a side"
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(texture.read()), formats=_PICTURES) as image,
        ):
            if max(image.size) > MOST_TEXTURE_SIDE:
                raise Refusal(f"{texture.name} {large}")
            image.draft(None, (side, side))
            deep = image.mode.startswith("I")  # 16 bits of gray, which `convert` would clip
            picture = (image.point(lambda level: level / 257) if deep else image).convert("RGBA")
        # By bands, as Pillow would otherwise lose the color of texels that are transparent.
        factors = [math.ceil(length / side) for length in picture.size]
        return Image.merge(
            "RGBA", [band.reduce((factors[0], factors[1])) for band in picture.split()]
        )
    except Refusal as refusal:
        problem = str(refusal)
    except Image.DecompressionBombError:
        problem = f"{texture.name} {large}"
    except (OSError, ValueError, SyntaxError, NotImplementedError):  # Pillow raises them all
        problem = f"{texture.name} is damaged, or is not one of {', '.join(_PICTURES)}"
    warn(f"the texture {problem}; a plain color stands in")
    return None


def _tinted(picture: Image.Image, color: Sequence[float]) -> Array:
    levels = np.outer((*np.clip(np.nan_to_num(color), 0, 1), 1), np.arange(256)) + 0.5
    return np.array(picture.point(levels.astype(int).ravel().tolist()))


def _baked(
    material: Material, base: Image.Image | None, mask: Image.Image | None, glow: Image.Image | None
) -> Array:
    white = Image.new("RGBA", (1, 1), "white")
    size = max((each or white).size for each in (base, mask, glow))
    color = PLAIN if material.texture and base is None else WHITE
    picture = _tinted((base or white).resize(size, Image.Resampling.NEAREST), color)
    alpha, cutoff = picture[..., 3].copy(), 255 * material.cutoff
    if mask:  # it is in its alpha, or else in its gray
        bands = np.asarray(mask.resize(size, Image.Resampling.NEAREST))
        alpha = bands[..., 3] if mask is base or bands[..., 3].min() < 255 else bands[..., 1]
    picture[..., 3] = GLASS if material.opacity < _CLEAR else MATTE
    if material.blends and (alpha < 16).mean() > _FOLIAGE_GAPS:
        cutoff = 100
    elif material.blends:
        picture[alpha < 255 * _CLEAR, 3] = GLASS
    if max(material.glow) > 0 and (glow or not material.glow_texture):
        light = _tinted((glow or white).resize(size, Image.Resampling.NEAREST), material.glow)
        lit, light[..., 3] = light[..., :3].max(axis=2) >= _LEAST_GLOW, GLOWING
        picture[lit] = light[lit]
    if alpha.max() >= cutoff or material.blends:  # some pictures have an alpha that is all zero
        picture[alpha < cutoff, 3] = HOLE
    return picture
