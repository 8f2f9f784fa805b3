"""The size of a window or a picture, as people type it."""

import re

from engine.core.errors import Refusal

SMALLEST, LARGEST = 64, 8192


def parse_picture_size(text: str) -> tuple[int, int]:
    size = re.fullmatch(r"\s*([0-9]{1,9})\s*[xX×]\s*([0-9]{1,9})\s*", text)
    if size is None:
        raise Refusal(f"{text!r} is not a size; write pixels as WxH, like 1280x720")
    if not all(SMALLEST <= int(side) <= LARGEST for side in size.groups()):
        raise Refusal(f"each side must be from {SMALLEST} to {LARGEST} pixels, not {text}")
    return int(size[1]), int(size[2])
