"""Words as voxels: lying on a surface, or on a sign."""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from engine.building.forms import ORIGIN, Form, Layer, box, footing
from engine.core.coords import Int3
from engine.core.errors import Refusal
from engine.core.voxel import Array
from engine.editing.profiles import Points, Primitive, Spans
from engine.editing.shapes import Coverage

MOST_LETTERS = 60
LOWEST, HIGHEST, WIDEST = 5, 250, 3000  # voxels
_FONT_PIXELS, _BOLDER_BY = 160, 2
_NO_SUCH_LETTER = "\uffff"
_INKED = 105  # out of 255. It is under a half, so that small letters keep their strokes
_BOARD, _POST = 2, 4
_WOOD = "dark_planks"


@cache
def _font(path: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, _FONT_PIXELS, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=4)
def _drawn(text: str, font: Path) -> Image.Image:
    """Cropped to its ink."""
    left, top, right, bottom = map(int, _font(font).getbbox(text, stroke_width=_BOLDER_BY))
    picture = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(picture).text((-left, -top), text, 255, _font(font), stroke_width=_BOLDER_BY)
    return picture.crop(picture.getbbox())


@lru_cache(maxsize=4)
def _ink(words: "Words", width: int, height: int) -> Array:
    """bool [width, height]."""
    picture = _drawn(words.text, words.font).resize((width, height), Image.Resampling.BOX)
    return np.asarray(picture)[::-1].T >= _INKED


@dataclass(frozen=True)
class Words:
    """A profile, which is read along x."""

    text: str
    font: Path
    up: int = 1  # the axis on which the letters stand

    @classmethod
    def of(cls, text: str, font: Path) -> "Words":
        """Raises a Refusal that says why a text cannot be written."""
        text, glyph = unicodedata.normalize("NFC", text.strip()), _font(font).getmask
        if len(text) > MOST_LETTERS:
            raise Refusal(f"a text can have at most {MOST_LETTERS} letters, not {len(text)}")
        missing = np.array(glyph(_NO_SUCH_LETTER))
        for letter in dict.fromkeys(text):
            if np.array_equal(np.array(glyph(letter)), missing):
                name = unicodedata.name(letter, f"U+{ord(letter):04X}").lower()
                raise Refusal(f"the font lacks the {name}. It has Latin, Greek and Cyrillic")
        if not glyph(text).getbbox():
            raise Refusal("type some letters")
        return cls(text, font)

    def width_at(self, height: int) -> int:
        picture = _drawn(self.text, self.font)
        return max(round(picture.width * height / picture.height), 1)

    def holds(self, points: Points, size: Int3) -> Array:
        width, height = min(size[0], WIDEST), min(size[self.up], HIGHEST)
        x = (points[0] * width / size[0]).astype(int).clip(0, width - 1)
        y = (points[self.up] * height / size[self.up]).astype(int).clip(0, height - 1)
        return _ink(self, width, height)[x, y]

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        return Coverage.SOME

    def check(self, size: Int3) -> None:
        if not LOWEST <= size[self.up] <= HIGHEST or size[0] > WIDEST:
            raise Refusal("a text must be from 10 cm to 5 m high, and at most 60 m wide")


@dataclass(frozen=True)
class Lettering(Form):
    words: Words

    def outline(self, size: Int3) -> Primitive:
        return box(ORIGIN, size, self.words)

    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        return [Layer(self.outline(size))]

    def check(self, size: Int3) -> None:
        self.words.check(size)


@dataclass(frozen=True)
class Sign(Form):
    """Raised letters on a wooden board."""

    words: Words
    legs: int = 0  # their height

    def size_for(self, letter_height: int) -> Int3:
        margins = 2 * (letter_height // 3)
        depth = 1 + _BOARD + _POST * bool(self.legs)
        return (
            self.words.width_at(letter_height) + margins,
            self.legs + letter_height + margins,
            depth,
        )

    def outline(self, size: Int3) -> Primitive:
        margin = (size[1] - self.legs) // 5
        lo, hi = (margin, self.legs + margin, 0), (size[0] - margin, size[1] - margin, 1)
        return box(lo, hi, self.words)

    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        (width, height, depth), behind = size, 1 + _BOARD if self.legs else size[2]
        lefts = width // 8, width - width // 8 - _POST
        posts = [box((x, 0, behind), (x + _POST, height - 1, depth)) for x in lefts]
        wood = [box((0, self.legs, 1), (width, height, behind)), *posts]
        return [
            *(Layer(part, material=_WOOD) for part in wood),
            *(footing(post, _WOOD) for post in posts if on_ground),
            Layer(self.outline(size)),
        ]

    def check(self, size: Int3) -> None:
        self.words.check(self.outline(size).size)
