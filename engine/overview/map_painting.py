"""Paints a tile of the map: shaded land, water by its depth, and a ring round each build."""

import numpy as np

from engine.core.coords import CHUNK, VOXEL_M, WORLD_HI
from engine.core.voxel import Array
from engine.overview.map_view import TILE_CELLS, TILE_COLUMNS, MapKey
from engine.overview.top_view import Edits, TopView, joined, top_colors, top_view
from engine.state.pyramid import COVER, MATTER
from engine.terrain.generator import Generator

NOTHING = (22, 28, 33)  # where there is no land, and beyond the world's edge
BUILD_MARK, DIG_MARK = (255, 64, 160), (92, 44, 20)
_MARK_EDGE = (255, 255, 255)
LANDMARK_MARK, CAVE_MARK = (255, 250, 230), (16, 18, 22)  # each is edged with the other
_SIGHT_LEVELS = range(3, 9)  # nearer, the thing itself shows; farther, there are too many
_MARK_REACH = 3  # pixels
_TOWARD_LIGHT = np.array([-0.5, 0.7071, 0.5])  # from the north-west, as on printed maps
_DEPTHS_M = (0, 1, 4, 15, 60)
_WATER = np.array([(96, 168, 204), (74, 148, 196), (52, 120, 178), (36, 90, 150), (22, 56, 108)])
_FOAM_CURRENTS_M_S = (1.5, 4)
_TALLEST_STEP = 1.2  # cells; a wall or a tree of any height is shaded as a slope of this


def paint_tile(generator: Generator, tile: MapKey, edits: Edits, palette_rgb: Array) -> Array:
    """uint8 [row, column, RGB], with north at the top. `edits` reach a chunk beyond the tile."""
    level, x, z = tile
    xs, zs = (range(n * TILE_COLUMNS, (n + 1) * TILE_COLUMNS) for n in (x, z))
    view = joined([[top_view(generator, level, i, k, edits) for k in zs] for i in xs], padding=1)
    colors = 255 * top_colors(view.looks, palette_rgb) * _shading(view, level)[..., None]
    colors = _under_water(colors, view, level)
    colors[(view.looks == 0) & (view.water == -np.inf)] = NOTHING
    colors = colors[1:-1, 1:-1]
    if level in _SIGHT_LEVELS:
        _mark_sights(colors, tile, generator)
    if level and edits.keys:  # at level 0, every voxel is a pixel
        _mark_edits(colors, tile, edits)
    x_out, z_out = (
        abs((n * TILE_CELLS + np.arange(TILE_CELLS) + 0.5) * (1 << level)) > WORLD_HI[0]
        for n in (x, z)
    )
    colors[x_out[:, None] | z_out] = NOTHING
    return np.ascontiguousarray(colors.clip(0, 255).round().astype(np.uint8).swapaxes(0, 1)[::-1])


def _shading(view: TopView, level: int) -> Array:
    """A factor for each color, which is 1 on level ground."""
    standing = np.where(view.looks != 0, view.heights - view.ground, 0)
    steps = np.clip(np.gradient(standing), -_TALLEST_STEP, _TALLEST_STEP)
    steepening = 1.5 + 0.1 * level  # a coarse level has lost the steeper slopes
    on_ground = standing == 0
    east = steepening * view.east_slopes * (on_ground | ~view.changed) + 0.4 * steps[0]
    north = steepening * view.north_slopes * (on_ground | ~view.changed) + 0.4 * steps[1]
    facing = _TOWARD_LIGHT[1] - east * _TOWARD_LIGHT[0] - north * _TOWARD_LIGHT[2]
    lit = facing / np.sqrt(1 + east**2 + north**2) / _TOWARD_LIGHT[1]
    return (0.5 + 0.5 * np.maximum(lit, -0.1)) * np.where(view.is_wood, 0.85, 1)


def _under_water(colors: Array, view: TopView, level: int) -> Array:
    depths_m = view.depths * VOXEL_M * (1 << level)
    water = np.stack([np.interp(depths_m, _DEPTHS_M, channel) for channel in _WATER.T], axis=-1)
    water += (255 - water) * np.interp(view.currents, _FOAM_CURRENTS_M_S, (0, 0.6))[..., None]
    opacity = (depths_m > 0) * np.interp(depths_m, (0, 0.5, 3), (0.55, 0.8, 0.93))
    return colors + (water - colors) * opacity[..., None]


def _mark_sights(colors: Array, tile: MapKey, generator: Generator) -> None:
    level, x, z = tile
    west, south, cells = x * TILE_CELLS, z * TILE_CELLS, np.arange(TILE_CELLS)
    for place, is_cave in generator.sights(west << level, south << level, TILE_CELLS << level):
        east, north = cells + west - (place[0] >> level), cells + south - (place[2] >> level)
        apart = np.hypot(east[:, None], north)
        colors[apart < _MARK_REACH + 0.7] = LANDMARK_MARK if is_cave else CAVE_MARK
        colors[apart < _MARK_REACH - 0.5] = CAVE_MARK if is_cave else LANDMARK_MARK


def _mark_edits(colors: Array, tile: MapKey, edits: Edits) -> None:
    """A summary never loses an edit, however small or deep it is, and so neither does the map."""
    _, x, z = tile
    built, touched = np.zeros((2, TILE_CELLS + 2 * CHUNK, TILE_CELLS + 2 * CHUNK), bool)
    for key in edits.keys:
        if (summary := edits.words(key)) is not None:
            i, k = (key[1] - x * TILE_COLUMNS + 1) * CHUNK, (key[3] - z * TILE_COLUMNS + 1) * CHUNK
            built[i : i + CHUNK, k : k + CHUNK] |= summary[COVER].any(axis=1)
            touched[i : i + CHUNK, k : k + CHUNK] |= summary[MATTER].any(axis=1)
    inside = np.s_[CHUNK:-CHUNK, CHUNK:-CHUNK]
    colors[(_grown(touched, 1) & ~touched)[inside]] = DIG_MARK
    colors[(_grown(built, _MARK_REACH) & ~built)[inside]] = _MARK_EDGE
    colors[(_grown(built, _MARK_REACH - 1) & ~built)[inside]] = BUILD_MARK


def _grown(mask: Array, by: int) -> Array:
    """With round corners. It wraps at its edges, so those must be cut off afterwards."""
    for step in range(by):
        along_x = mask | np.roll(mask, 1, 0) | np.roll(mask, -1, 0)
        source = mask if step % 2 else along_x
        mask = along_x | np.roll(source, 1, 1) | np.roll(source, -1, 1)
    return mask
