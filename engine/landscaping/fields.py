"""Fields over the map: arrays indexed [x, z]."""

import numpy as np

from engine.core.voxel import Array

_LATTICE = np.random.default_rng(1).uniform(-1, 1, (64, 64)).astype(np.float32)


def ease(share: Array) -> Array:
    """Rises smoothly from 0 at 0 to 1 at 1."""
    share = share.clip(0, 1)
    return share * share * (3 - 2 * share)


def interpolate(grid: Array, x: Array, z: Array, eased: bool = False) -> Array:
    """A grid at each x and z, which count its cells. It repeats beyond its edges."""
    for axis, places in enumerate((x, z)):
        first, share = np.divmod(places.ravel(), 1)
        share = np.expand_dims(ease(share) if eased else share, 1 - axis).astype(np.float32)
        near, far = (grid.take((first.astype(int) + n) % grid.shape[axis], axis) for n in (0, 1))
        grid = near + (far - near) * share
    return grid


def noise(x: Array, z: Array, wavelength: float, seed: int = 0) -> Array:
    """Between −1 and 1."""
    return interpolate(_LATTICE, x / wavelength + seed % 61, z / wavelength + seed % 59, eased=True)


def blurred(field: Array, reach: int) -> Array:
    """The mean within `reach` along each axis. A slope stays the same right up to the edges."""
    for _ in range(2):
        first, last = field[:1], field[-1:]
        before = 2 * first - field[reach + 1 : 0 : -1]  # reflected through the edge
        after = 2 * last - field[-2 : -reach - 2 : -1]
        sums = np.concatenate([before, field, after]).cumsum(axis=0)
        field = ((sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)).T
    return field


def steepness(heights: Array) -> Array:
    """Rise over run."""
    east, north = np.gradient(heights)
    return np.sqrt(east * east + north * north)


def tufts(shape: tuple[int, ...], share: float, random: np.random.Generator) -> tuple[Array, Array]:
    """Clumps like the generator's, in a share of the squares of 8 × 8.

    Returns each stalk's height as a share of the tallest, or 0; and a number from 0 to 1 that is
    the same all through a clump.
    """
    squares = random.random((5, shape[0] // 8, shape[1] // 8), np.float32)
    there, east, north, tall, kind = squares.repeat(8, axis=1).repeat(8, axis=2)
    x, z = (axis % 8 for axis in np.ogrid[: shape[0], : shape[1]])
    spread, stalks = (x - 2 - 3 * east) ** 2 + (z - 2 - 3 * north) ** 2, random.random(shape)
    grows = (there < share) & (spread < 5) & (stalks < 0.55)
    return grows * (0.45 + 0.4 * tall) * (0.7 + stalks), kind
