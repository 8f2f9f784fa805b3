"""Sizes as players read and type them."""

import re

from engine.core.coords import VOXELS_PER_M
from engine.core.errors import Refusal

CM_PER_VOXEL = 100 // VOXELS_PER_M
LONGEST_CM = 10_000
STEPS = (
    *(1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50),
    *(60, 75, 100, 125, 150, 200, 250, 300, 400, 500),
)

_LENGTH = re.compile(r"([0-9]{1,9}(?:[.,][0-9]{1,9})?|\.[0-9]{1,9})(mm|cm|m)?")
_CM_PER_UNIT = {"mm": 0.1, "cm": 1, "m": 100}


def stepped(voxels: int, by: int, most: int = STEPS[-1]) -> int:
    """The next size up or down the wheel."""
    if by > 0:
        return min(most, next((step for step in STEPS if step > voxels), voxels))
    return max((step for step in STEPS if step < voxels), default=1)


def describe(*voxels: int) -> str:
    return " × ".join(str(n * CM_PER_VOXEL) for n in voxels) + " cm"


def parse_sizes(text: str) -> list[int]:
    """Voxels, from text like "80 x 200" or "4 × 2.5 × 0.2 m". A last unit serves for all."""
    if not text:
        return []
    joined = re.sub(r"\s+(?=[mc])", "", text.strip().lower())
    matches = [_LENGTH.fullmatch(part) for part in re.split(r"\s*[x×*]\s*|,?\s+", joined)]
    lengths = [match for match in matches if match]
    if len(lengths) < len(matches):
        raise Refusal(f"“{text[:30]}” is not a size. Type centimetres, like 80 x 200 x 20")
    sizes = []
    for length in lengths:
        cm = float(length[1].replace(",", ".")) * _CM_PER_UNIT[length[2] or lengths[-1][2] or "cm"]
        if not CM_PER_VOXEL <= cm <= LONGEST_CM:
            raise Refusal(f"A length must be from {CM_PER_VOXEL} cm to 100 m, not {cm:g} cm")
        if abs(cm / CM_PER_VOXEL - round(cm / CM_PER_VOXEL)) > 1e-6:
            raise Refusal(f"{cm:g} cm is not a whole number of {CM_PER_VOXEL} cm voxels")
        sizes.append(round(cm / CM_PER_VOXEL))
    return sizes
