"""Writes a region as a MagicaVoxel scene of models up to 256 voxels a side."""

import struct
import warnings

import numpy as np
from PIL import Image

from engine.content.atlas import TEXTURE_SIZE
from engine.content.blocks import FINISHES, NAMED_MATERIALS
from engine.content.table import CUBE, FINISH, FLAGS, OCCLUDER, ORIENTED, TEXTURE, block_table
from engine.core.coords import Int3, shifted
from engine.core.errors import Refusal
from engine.core.rotations import (
    NORMALS,
    OWN_FACE,
    ROTATION_COUNT,
    TEXTURE_TURN,
    texture_coordinates,
)
from engine.core.voxel import Array
from engine.formats.region import Region

_SIDE, _MOST_COLORS = 256, 255
# A color is an int32: 0xRRGGBB, a key of _MATERIALS (or 0) at bit 24, and the _CUSTOM bit.
_MATERIALS = {
    1: {"_type": "_emit", "_emit": "0.6"},
    2: {"_type": "_glass", "_trans": "0.6", "_alpha": "0.6"},
}
_KIND_OF_FINISH = np.array(
    [{"glowing": 1, "glass": 2, "water": 2}.get(name, 0) for name in FINISHES]
)
_CUSTOM = 1 << 26


def _packed(rgb: Array) -> Array:
    return (rgb[..., 0].astype(np.int32) << 16) | (rgb[..., 1].astype(np.int32) << 8) | rgb[..., 2]


def _unpacked(colors: Array) -> Array:
    return (colors[:, None] >> (16, 8, 0)).astype(np.uint8)


def _texels(looks: Array, places: Array, face: int) -> Array:
    """The RGBA that the game draws on one face of n voxels. `places` is [3, n], in the world."""
    table, material = block_table(), looks & 0xFF
    rotation = np.where(table.traits[FLAGS, material] & ORIENTED, (looks >> 8) % ROTATION_COUNT, 0)
    middles = texture_coordinates(places.T + 0.5, face, TEXTURE_TURN[rotation, face])
    u, v = np.floor(middles).astype(int) % TEXTURE_SIZE
    texture = table.traits[TEXTURE + OWN_FACE[rotation, face], material]
    return table.textures[texture, TEXTURE_SIZE - 1 - v, u]


def _visible_colors(region: Region, place: Int3, padded: Array) -> tuple[Array, Array]:
    """A piece's voxels as uint8 rows of x, z and y; and each one's color, from a visible face."""
    traits, rows, colors = block_table().traits, [], []
    for x in range(padded.shape[0] - 2):  # by planes, to bound the temporaries
        y, z = np.nonzero(padded[x + 1, 1:-1, 1:-1] & 0xFF)
        looks, points = padded[x + 1, y + 1, z + 1], np.stack([np.full_like(y, x), y, z])
        rgb, material = region.palette.rgb[looks], looks & 0xFF
        custom = material >= NAMED_MATERIALS
        textured = np.flatnonzero(~custom & ((traits[FLAGS, material] & CUBE) != 0))
        for face in (3, 0, 1, 4, 5, 2):  # later ones overwrite earlier, so the top wins
            ahead = padded[tuple(points[:, textured] + 1 + NORMALS[face][:, None])]
            shows = textured[
                ((traits[FLAGS, ahead & 0xFF] & OCCLUDER) == 0) & (ahead != looks[textured])
            ]
            in_world = points[:, shows] + np.array(shifted(region.lo, place))[:, None]
            rgb[shows] = _texels(looks[shows], in_world, face)[:, :3]
        kind = (_KIND_OF_FINISH[traits[FINISH, material]] << 24) | _CUSTOM * custom
        rows.append(points[[0, 2, 1]].T.astype(np.uint8))
        colors.append((_packed(rgb) | kind).astype(np.int32))
    return np.concatenate(rows), np.concatenate(colors)


def _reduced(colors: Array) -> Array:
    """Map each color to one of at most 255. Custom colors stay exact if there is room."""
    plain = colors & ~_CUSTOM
    if len(np.unique(plain)) <= _MOST_COLORS:
        return plain
    warnings.warn(
        f"a .vox file holds {_MOST_COLORS} colors, so these {len(np.unique(plain)):,} were reduced",
        stacklevel=2,
    )
    exact = ((colors & _CUSTOM) != 0) & (((colors & _CUSTOM) != 0).sum() <= _MOST_COLORS - 24)
    kinds = np.unique(plain[~exact] >> 24)
    spare = _MOST_COLORS - int(exact.sum()) - len(kinds)
    for kind in kinds:
        group = ~exact & ((plain >> 24) == kind)
        picture = Image.fromarray(_unpacked(plain[group])[None])
        fewer = picture.quantize(1 + int(spare * group.sum() / (~exact).sum())).convert("RGB")
        plain[group] = _packed(np.asarray(fewer)[0]) | (kind << 24)
    return plain


def _encoded(part: bytes | int | dict[str, str]) -> bytes:
    if isinstance(part, dict):
        texts = (text.encode() for pair in part.items() for text in pair)
        return _encoded(len(part)) + b"".join(_encoded(len(text)) + text for text in texts)
    return part if isinstance(part, bytes) else struct.pack("<i", part)


def _chunk(name: str, *parts: bytes | int | dict[str, str]) -> bytes:
    content = b"".join(map(_encoded, parts))
    return name.encode() + struct.pack("<ii", len(content), 0) + content


def encode_vox(region: Region) -> bytes:
    models: list[tuple[Int3, Int3, Array, Array, Array]] = []
    for place, padded in region.sections(_SIDE, padding=1):
        rows, seen = _visible_colors(region, place, padded)
        own, numbers = np.unique(seen, return_inverse=True)
        size = shifted(padded.shape, (-2, -2, -2))
        models.append((place, size, rows, own, numbers.astype(np.uint16)))
    if not models:
        raise Refusal("there is nothing but air to export")
    colors = np.unique(np.concatenate([model[3] for model in models]))
    palette, slots = np.unique(_reduced(colors), return_inverse=True)

    chunks, scene = [], []
    for n, (place, size, rows, own, numbers) in enumerate(models):
        slot = (slots[np.searchsorted(colors, own)] + 1).astype(np.uint8)[numbers]
        chunks.append(_chunk("SIZE", size[0], size[2], size[1]))
        chunks.append(_chunk("XYZI", len(rows), np.column_stack([rows, slot]).tobytes()))
        x, y, z = (p + side // 2 for p, side in zip(place, size, strict=True))
        # The scene is centred, and stands on the ground.
        middle = f"{x - region.size[0] // 2} {z - region.size[2] // 2} {y}"
        scene.append(_chunk("nTRN", 2 * n + 2, {}, 2 * n + 3, -1, 0, 1, {"_t": middle}))
        scene.append(_chunk("nSHP", 2 * n + 3, {}, 1, n, {}))
    chunks.append(_chunk("nTRN", 0, {}, 1, -1, -1, 1, {}))
    chunks += [_chunk("nGRP", 1, {}, len(models), *range(2, 2 * len(models) + 2, 2)), *scene]
    rgba = np.full((256, 4), 255, np.uint8)
    rgba[: len(palette), :3] = _unpacked(palette)
    chunks += [_chunk("LAYR", 0, {}, -1), _chunk("RGBA", rgba.tobytes())]
    kinds = enumerate((palette >> 24).tolist(), start=1)
    chunks += [_chunk("MATL", slot, _MATERIALS[kind]) for slot, kind in kinds if kind]
    content = b"".join(chunks)
    return b"VOX " + struct.pack("<i4sii", 150, b"MAIN", 0, len(content)) + content
