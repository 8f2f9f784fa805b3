"""Sizes as players read and type them."""

import re
from typing import TypeVar

from engine.core.coords import VOXELS_PER_M
from engine.core.errors import Refusal

T = TypeVar("T")

CM_PER_VOXEL = 100 // VOXELS_PER_M
LONGEST_CM = 10_000
STEPS = (
    *(1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50),
    *(60, 75, 100, 125, 150, 200, 250, 300, 400, 500),
)

_LENGTH = re.compile(r"(-?[0-9]{1,9}(?:[.,][0-9]{1,9})?|-?\.[0-9]{1,9})(mm|cm|m)?")
_CM_PER_UNIT = {"mm": 0.1, "cm": 1, "m": 100}


def following(options: tuple[T, ...], current: object) -> T:
    """The option after `current`, wrapping round; or the first if `current` is not one of them."""
    index = options.index(current) + 1 if current in options else 0
    return options[index % len(options)]


def stepped(voxels: int, by: int, most: int = STEPS[-1], steps: tuple[int, ...] = STEPS) -> int:
    """The next size up or down the wheel. With none above it, a size stays as it is."""
    if by > 0:
        above = next((step for step in steps if step > voxels), voxels)
        return max(min(above, most), voxels)
    return max((step for step in steps if step < voxels), default=1)


def describe(*voxels: int) -> str:
    return " × ".join(str(n * CM_PER_VOXEL) for n in voxels) + " cm"


def describe_long(voxels: float, decimals: int = 1) -> str:
    """In metres, unless it is less than one."""
    cm = round(voxels * CM_PER_VOXEL)
    return f"{cm} cm" if cm < 100 else f"{round(cm / 100, decimals):g} m"


def check_typed_box(voxels: list[int]) -> None:
    """Nothing at all is allowed too."""
    if len(voxels) not in (0, 2, 3):
        raise Refusal("Type a width and a height, like 80 x 200, and a depth if you like")


def parse_count(text: str) -> tuple[int, list[int]]:
    """A number of things, and any lengths after it. Those may be zero or negative."""
    if not (match := re.fullmatch(r"([0-9]{1,9})(?:(?:\s*[xX×*]\s*|,?\s+)(.+))?", text.strip())):
        raise Refusal(f"“{text[:30]}” does not start with a whole number, like 20")
    return int(match[1]), parse_sizes(match[2] or "", signed=True)


def parse_sizes(text: str, signed: bool = False) -> list[int]:
    """Voxels, from text like "80 x 200" or "4 × 2.5 × 0.2 m". A last unit serves for all."""
    if not text:
        return []
    joined = re.sub(r"\s+(?=[mc])", "", text.strip().lower())
    matches = [_LENGTH.fullmatch(part) for part in re.split(r"\s*[x×*]\s*|,?\s+", joined)]
    lengths = [match for match in matches if match]
    if len(lengths) < len(matches) or ("-" in text and not signed):
        raise Refusal(f"“{text[:30]}” is not a size. Type centimetres, like 80 x 200 x 20")
    sizes = []
    for length in lengths:
        cm = float(length[1].replace(",", ".")) * _CM_PER_UNIT[length[2] or lengths[-1][2] or "cm"]
        if not (-LONGEST_CM if signed else CM_PER_VOXEL) <= cm <= LONGEST_CM:
            raise Refusal(f"A length must be from {CM_PER_VOXEL} cm to 100 m, not {cm:g} cm")
        if abs(cm / CM_PER_VOXEL - round(cm / CM_PER_VOXEL)) > 1e-6:
            raise Refusal(
                f"{cm:g} cm is not a whole number of {CM_PER_VOXEL} cm voxels. For metres, add “m”"
            )
        sizes.append(round(cm / CM_PER_VOXEL))
    return sizes
