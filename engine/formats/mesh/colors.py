"""The color of a point on a mesh, and the few colors to which one import is reduced."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from engine.core.coords import Float3
from engine.core.jit import helper, kernel, signed
from engine.core.voxel import Array
from engine.formats.mesh.materials import (
    CLAMP,
    FINISHES,
    FIRST,
    GLOWING,
    HEIGHT,
    HOLE,
    MIRROR,
    WIDTH,
    WRAP_U,
    WRAP_V,
    Atlas,
)
from engine.formats.mesh.triangles import Triangles

MOST_COLORS = 255
_SAMPLES = 1 << 17
_INWARDS = 0.001  # keeps a point on a triangle's edge from taking the texel beyond


class Swatches(NamedTuple):
    colors: Array  # int32 [RGB and finish, number]. Number 0 is unused
    cores: Array  # uint8 [triangle]: the commonest number on its piece, for the inside
    cut_out: Array  # bool [triangle]: whether a texture makes holes in its piece

    def names(self) -> dict[int, str]:
        return {
            number: f"#{red:02x}{green:02x}{blue:02x}:{FINISHES[finish]}"
            for number, (red, green, blue, finish) in enumerate(self.colors.T.tolist())
            if number
        }


@helper
def _wrapped(place: float, length: int, wrap: int) -> int:
    texel = math.floor(place * length)
    if wrap == CLAMP:
        return min(max(texel, 0), length - 1)
    if wrap == MIRROR and texel // length % 2:
        return length - 1 - texel % length
    return texel % length


@helper
def color_at(mesh: Triangles, atlas: Atlas, n: int, weights: Float3) -> tuple[int, int, int, int]:
    """Red, green, blue and the finish, given the weights of triangle n's corners."""
    u = v = red = green = blue = 0.0
    for corner in range(3):
        weight = weights[corner] * (1 - _INWARDS) + _INWARDS / 3
        u, v = u + weight * mesh.uv[n, corner, 0], v + weight * mesh.uv[n, corner, 1]
        red += weight * mesh.colors[n, corner, 0]
        green += weight * mesh.colors[n, corner, 1]
        blue += weight * mesh.colors[n, corner, 2]
    tile = atlas.tiles[mesh.materials[n]]
    row, column = _wrapped(v, tile[HEIGHT], tile[WRAP_V]), _wrapped(u, tile[WIDTH], tile[WRAP_U])
    texel = atlas.texels[tile[FIRST] + row * tile[WIDTH] + column]
    if texel[3] == GLOWING:  # its light has a color of its own
        red = green = blue = 255.0
    return (
        int(texel[0] * red / 255 + 0.5),
        int(texel[1] * green / 255 + 0.5),
        int(texel[2] * blue / 255 + 0.5),
        signed(texel[3]),
    )


@helper
def nearest_number(colors: Array, color: tuple[int, int, int, int]) -> int:
    """One of the same finish, if there is any."""
    least = 1 << 40
    for number in range(1, colors.shape[1]):
        red, green, blue = (
            colors[0, number] - color[0],
            colors[1, number] - color[1],
            colors[2, number] - color[2],
        )
        distance = 3 * red * red + 4 * green * green + 2 * blue * blue
        least = min(least, ((distance + ((colors[3, number] != color[3]) << 20)) << 8) | number)
    return least & 0xFF


@kernel
def _sample(mesh: Triangles, atlas: Atlas, chosen: Array, weights: Array, out: Array) -> None:
    for n in range(len(chosen)):
        color = color_at(mesh, atlas, chosen[n], (weights[n, 0], weights[n, 1], weights[n, 2]))
        out[n, 0], out[n, 1], out[n, 2], out[n, 3] = color


@kernel
def _number_all(colors: Array, samples: Array, out: Array) -> None:
    for n in range(len(samples)):
        each = samples[n]
        color = signed(each[0]), signed(each[1]), signed(each[2]), signed(each[3])
        out[n] = nearest_number(colors, color)


def choose_swatches(mesh: Triangles, atlas: Atlas, areas: Array, pieces: Array) -> Swatches:
    """From points spread evenly over the surface, and a point on each triangle for the details."""
    random, count = np.random.default_rng(0), len(areas)
    evenly = np.searchsorted(areas.cumsum(), np.arange(0.5, _SAMPLES) * areas.sum() / _SAMPLES)
    chosen = np.r_[np.minimum(evenly, count - 1), np.arange(0, count, count // _SAMPLES + 1)]
    samples = np.empty((len(chosen), 4), np.uint8)
    _sample(mesh, atlas, chosen, random.dirichlet((1, 1, 1), len(chosen)), samples)
    holes, cut_out = samples[:, 3] == HOLE, np.zeros(count, bool)
    cut_out[pieces[chosen[holes]]] = True
    samples, chosen = samples[~holes], chosen[~holes]
    colors = np.vstack([np.zeros(4, np.uint8), *_reduced(samples)]).T.astype(np.int32, order="C")

    numbers = np.empty(len(samples), np.int64)
    _number_all(colors, samples, numbers)
    pairs, counts = np.unique((pieces[chosen].astype(np.int64) << 8) | numbers, return_counts=True)
    pairs = pairs[counts.argsort(kind="stable")]
    cores = np.full(count, np.bincount(numbers, minlength=1).argmax(), np.uint8)
    cores[pairs >> 8] = pairs & 0xFF  # the commonest is written last
    return Swatches(colors, cores[pieces], cut_out[pieces])


def _reduced(samples: Array) -> list[Array]:
    """Exact if they are few. Otherwise each finish gets a share of the colors."""
    distinct = np.unique(samples.view("<u4")).view(np.uint8).reshape(-1, 4)
    if len(distinct) <= MOST_COLORS:
        return [distinct]
    groups, spare = [], MOST_COLORS
    finishes, counts = np.unique(distinct[:, 3], return_counts=True)
    for left, finish in zip(range(len(counts), 0, -1), finishes[counts.argsort()], strict=True):
        picture = Image.fromarray(samples[samples[:, 3] == finish, :3][None])
        # Half are by how much they cover, and half by how unlike they are, so that eyes stay blue.
        share, methods = spare // left // 2, (Image.Quantize.MEDIANCUT, Image.Quantize.MAXCOVERAGE)
        fewer = [picture.quantize(share, method).convert("RGB") for method in methods]
        rgb = np.unique([color for each in fewer for _, color in each.getcolors() or ()], axis=0)
        groups.append(np.c_[rgb, np.full(len(rgb), finish)].astype(np.uint8))
        spare -= len(rgb)
    return groups
