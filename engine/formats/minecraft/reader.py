"""Reads a schematic. Its contents tell its format, since people rename these files freely."""

import math
from typing import Any

import numpy as np

from engine.core.coords import Int3, int3
from engine.core.errors import Refusal
from engine.core.jit import kernel, signed
from engine.core.voxel import Array
from engine.formats.minecraft.blocks import MOST_CELLS, Blocks, State, check_cells, size_in
from engine.formats.minecraft.mcedit import read_mcedit
from engine.formats.minecraft.nbt import read_nbt
from engine.formats.reading import refusing_nonsense

_MOST_PALETTE = 0xFFFF
_NEWEST_SPONGE = 3


def read_blocks(data: bytes) -> Blocks:
    root = read_nbt(data)
    with refusing_nonsense("as a schematic"):
        root = root.get("Schematic", root)  # Sponge 3 nests it
        if "Regions" in root:
            return _read_litematic(root)
        if "Data" in root:
            return read_mcedit(root)
        if "Width" in root:
            return _read_sponge(root)
    raise Refusal("it is NBT, but not a Sponge, Litematica or MCEdit schematic")


@kernel
def _unpack_varints(data: Array, out: Array) -> int:
    """Seven bits to a byte, the lowest first. Returns how many there were room for."""
    count = value = shift = 0
    for byte in data:
        value |= (signed(byte) & 0x7F) << min(shift, 35)
        shift += 7
        if byte < 0x80 and count < len(out):
            out[count] = min(value, _MOST_PALETTE)
            count, value, shift = count + 1, 0, 0
    return count


@kernel
def _unpack_bits(data: Array, bits: int, out: Array) -> None:
    """Numbers of up to 16 bits, packed from the lowest bit on. `data` has two bytes to spare."""
    for n in range(len(out)):
        byte, bit = divmod(n * bits, 8)
        word = signed(data[byte]) | (signed(data[byte + 1]) << 8) | (signed(data[byte + 2]) << 16)
        out[n] = (word >> bit) & ((1 << bits) - 1)


def _read_sponge(root: Any) -> Blocks:
    if (version := int(root.get("Version", 1))) > _NEWEST_SPONGE:
        raise Refusal(f"it is Sponge version {version}; Smidgen reads 1 to {_NEWEST_SPONGE}")
    cells = np.empty(size_in(root), np.uint16)
    holder, key = (root["Blocks"], "Data") if version == 3 else (root, "BlockData")
    data = np.array(holder[key], np.int8).view(np.uint8).ravel()
    if (count := _unpack_varints(data, cells.ravel())) < cells.size:
        raise Refusal(f"it is damaged: it has {count:,} blocks where its size needs {cells.size:,}")
    by_number = {int(number): State.parse(text) for text, number in holder["Palette"].items()}
    count = min(max(by_number, default=0) + 1, _MOST_PALETTE)
    return Blocks.of(cells, [by_number.get(n) for n in range(count)])


def _box_of(region: Any) -> tuple[Int3, Int3]:
    """Its low corner and size as [y, z, x]. A negative size runs back from its position."""
    position, size = ([int(region[key][axis]) for axis in "yzx"] for key in ("Position", "Size"))
    low = int3(p + min(n + 1, 0) for p, n in zip(position, size, strict=True))
    return low, int3(map(abs, size))


def _read_litematic(root: Any) -> Blocks:
    regions = list(root["Regions"].values())
    if not regions:
        raise Refusal("it has no regions")
    lows, sizes = np.array([_box_of(region) for region in regions], np.int64).swapaxes(0, 1)
    lows -= lows.min(axis=0)
    height, length, width = (lows + sizes).max(axis=0).tolist()
    check_cells((width, height, length))
    if sizes.prod(axis=1).sum() > 2 * MOST_CELLS:
        raise Refusal("its regions together are past the limit of 2^26 blocks")
    cells, palette = np.zeros((height, length, width), np.uint16), [State("air", {})]
    for region, low, size in zip(regions, lows.tolist(), sizes.tolist(), strict=True):
        entries = region["BlockStatePalette"]
        states = [State.of(each["Name"], each.get("Properties", {})) for each in entries]
        if len(palette) + len(states) > _MOST_PALETTE:
            raise Refusal(f"its palettes have more than the limit of {_MOST_PALETTE:,} entries")
        numbers = [0 if each.is_air else len(palette) + n for n, each in enumerate(states)]
        own = np.array(numbers, np.uint16)[_indices(region["BlockStates"], len(states), size)]
        place = tuple(slice(a, a + n) for a, n in zip(low, size, strict=True))
        np.copyto(cells[place], own, where=own != 0)
        palette += states
    return Blocks.of(cells, palette)


def _indices(longs: Any, states: int, size: Int3) -> Array:
    bits = max((states - 1).bit_length(), 2)
    data = np.append(np.asarray(longs, "<i8"), np.zeros(1, "<i8")).view(np.uint8)
    if 8 * (len(data) - 8) < bits * math.prod(size):
        raise Refusal("it is damaged: a region has fewer blocks than its size needs")
    _unpack_bits(data, bits, (indices := np.empty(size, np.uint16)).ravel())
    return indices
