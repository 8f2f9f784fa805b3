"""Textures made from arrays."""

from typing import Any

import numpy as np
from panda3d.core import SamplerState, Texture

from engine.content.table import block_table
from engine.core.voxel import Array
from engine.terrain.generator import STRATA_LEVELS, Strata

_FORMATS = {  # by the type and the number of channels
    ("uint8", 1): (Texture.T_unsigned_byte, Texture.F_red),
    ("uint8", 3): (Texture.T_unsigned_byte, Texture.F_rgb8),
    ("uint8", 4): (Texture.T_unsigned_byte, Texture.F_rgba8),
    ("uint16", 1): (Texture.T_unsigned_short, Texture.F_r16),
    ("float32", 1): (Texture.T_float, Texture.F_r32),
    ("float32", 4): (Texture.T_float, Texture.F_rgba32),
}
_PANDA_ORDER = {3: [2, 1, 0], 4: [2, 1, 0, 3]}


def fill_texture(
    texture: Any, texels: Array, kind: int = Texture.TT_2d_texture, bgra: bool = False
) -> Any:
    """`texels` are indexed [w, v, u, channel] or [v, u, channel].

    Panda3D wants blue first. A large texture that is `bgra` already is spared a slow copy.
    """
    *lengths, channels = texels.shape
    size = (*reversed(lengths), 1)[:3]
    if not texture.has_ram_image() or size != (texture.x_size, texture.y_size, texture.z_size):
        texture.setup_texture(kind, *size, *_FORMATS[texels.dtype.name, channels])
    if channels in _PANDA_ORDER and not bgra:
        texels = texels[..., _PANDA_ORDER[channels]]
    np.frombuffer(texture.modify_ram_image(), texels.dtype).reshape(texels.shape)[:] = texels
    return texture


def new_texture(smooth: bool, repeat: bool = False) -> Any:
    texture = Texture()
    sampling = SamplerState.FT_linear if smooth else SamplerState.FT_nearest
    texture.minfilter = texture.magfilter = sampling
    wrap = SamplerState.WM_repeat if repeat else SamplerState.WM_clamp
    texture.wrap_u = texture.wrap_v = texture.wrap_w = wrap
    return texture


def release_texture(texture: Any) -> None:
    """Free a texture's memory now, on both sides of the driver.

    Dropping the last reference is not enough: Panda3D's cache of render states keeps whatever
    was a shader input alive for an unknown time, and may even bind it once more. So it is emptied.
    """
    texture.release_all()
    texture.clear()


def atlas_texture(strata: Strata | None) -> Any:
    """Sharp voxels up close, and their average from afar. The last layer shows `strata`, if any."""
    table = block_table()
    layers = table.textures[:, ::-1]
    if strata:
        beds = np.full_like(layers[:1], 255)
        colors = table.colors[strata.rocks].reshape(beds.shape[1], -1, 1, 3).mean(axis=1)
        beds[..., :3] = 0.6 * colors + 0.4 * colors.mean(axis=0)  # or a mountain looks striped
        layers = np.concatenate([layers, beds])
    texture = new_texture(smooth=False, repeat=True)
    texture.minfilter = SamplerState.FT_nearest_mipmap_nearest
    return fill_texture(texture, layers, Texture.TT_2d_texture_array)


def strata_uniform(strata: Strata | None) -> tuple[float, ...]:
    """`strata` in terrain.vert."""
    if not strata:
        return (-1, 0, 0, 1)
    table = block_table()
    plain = table.texture_names.index(table.by_material[strata.plain_rock].textures[0])
    return (plain, 1 << STRATA_LEVELS, len(table.texture_names), len(strata.rocks))


def _wrapping_noise(seed: int, size: int, lowest: float, slope: float) -> Array:
    """Tiling noise of deviation 1. Above `lowest` cycles, amplitude is frequency ** -slope."""
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(size), np.fft.fftfreq(size))) * size
    phases = np.random.default_rng(seed).uniform(0, 2 * np.pi, frequency.shape)
    strength = (frequency > 0) / np.maximum(frequency, lowest) ** slope
    noise = np.fft.irfft2(np.exp(1j * phases) * strength)
    return noise / noise.std()


def noise_texture() -> Any:
    """Mottling, broad patches, and two kinds of ripples."""
    kinds = enumerate(((6, 1.15), (3, 1.9), (14, 2.0), (14, 2.0)))
    channels = np.stack([128 + 40 * _wrapping_noise(seed, 256, *kind) for seed, kind in kinds], -1)
    texture = new_texture(smooth=True, repeat=True)
    texture.minfilter = SamplerState.FT_linear_mipmap_nearest
    return fill_texture(texture, channels.clip(0, 255).astype(np.uint8))


def cloud_texture() -> Any:
    """How much of the sky clouds cover, and how thick they are."""
    density = _wrapping_noise(7, 512, 5, 1.65)
    cover, thickness = (
        ((density - start) / width).clip(0, 1) for start, width in ((0.35, 1.1), (1.1, 1.5))
    )
    texels = np.stack([cover**2 * (3 - 2 * cover), thickness, cover, cover], -1)
    return fill_texture(new_texture(smooth=True, repeat=True), (255 * texels).astype(np.uint8))
