"""Reads and checks the table of blocks."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.content.atlas import texture_names
from engine.core.errors import AssetError
from engine.core.rotations import FACES

SHAPES = ("cube", "cross", "wedge")
PASSES = ("opaque", "cutout", "translucent")
FINISHES = ("matte", "glowing", "glass", "water", "foliage", "metal")
SOUNDS = ("stone", "soil", "wood", "glass", "metal", "leaves", "water")
LANDS = ("none", "turf", "soil", "rock", "growth")
NAMED_MATERIALS = 160  # higher materials are the custom colors
COLOR_PATTERN = re.compile(r"#[0-9a-fA-F]{6}")

_FULL_FACES = {"cube": FACES, "cross": (), "wedge": ("bottom", "north")}
_SIDES = ("east", "west", "north", "south")
_CHOICES = {"shape": SHAPES, "pass": PASSES, "finish": FINISHES, "sound": SOUNDS, "land": LANDS}
_FLAGS = (
    *("drawn", "collides", "oriented", "natural", "hides_only_own_kind"),
    *("liquid", "load_bearing", "holds_leaves"),
)
_RANGES: dict[str, tuple[float, float]] = {
    "light": (0, 1),
    "density": (1, 25_000),
    "strength": (1, 255),
    "loose": (15, 50),
    "flow": (-10, 10),
    "flammability": (0.2, 1),
    "burn_s": (1, 60),
    "charring": (0, 1),
    "flame_m": (0.05, 2),
    "wildfire_m": (0, 50),
}
_OTHER_BLOCKS = ("from_afar", "burns_as", "melts_to", "cools_to", "sheds")
_KEYS = ("id", "texture", "hides", *_OTHER_BLOCKS, *_CHOICES, *_FLAGS, *_RANGES)


@dataclass(frozen=True)
class Block:
    name: str
    id: int
    textures: tuple[str, ...] = ()  # one for each of FACES
    shape: str = "cube"
    draw_pass: str = "opaque"
    finish: str = "matte"
    hides: tuple[str, ...] = FACES
    hides_only_own_kind: bool = False
    drawn: bool = True
    collides: bool = True
    oriented: bool = False
    natural: bool = False
    land: str = "none"  # what it is to the terrain brushes
    light: float = 0.0
    from_afar: str = ""
    liquid: bool = False
    load_bearing: bool = True
    holds_leaves: bool = False
    loose: float = 0.0  # the angle of its heaps, in degrees; 0 if it holds together
    flow: float = 0.0  # litres of water a second that its top gives, or takes
    density: float = 1800.0  # kg/m³
    strength: float = 200.0  # the stress past which it breaks
    sound: str = "stone"
    burns_as: str = ""  # its ember, if it is fuel
    flammability: float = 0.5
    burn_s: float = 6.0
    charring: float = 0.0  # the share of it that is left as what its ember cools to
    flame_m: float = 0.6
    wildfire_m: float = (
        8.0  # where it was generated, it burns only this near to where a fire was lit
    )
    melts_to: str = ""
    cools_to: str = "air"  # of an ember
    sheds: str = "air"  # of an ember


def read_blocks(path: Path) -> list[Block]:
    """Every block in a table, or an AssetError that names the block and its mistake."""
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise AssetError(f"cannot read the block table {path}: {error}") from None
    blocks: dict[int, Block] = {}
    for name, entry in entries.items():
        try:
            block = _parse(name, entry)
            if block.id in blocks:
                raise ValueError(f"id {block.id} already belongs to '{blocks[block.id].name}'")
            for key in _OTHER_BLOCKS:
                if key in entry and entry[key] not in list(entries):
                    raise ValueError(f"{key} names no block: '{entry[key]}'")
            if block.burns_as and block.melts_to:
                raise ValueError("it may have burns_as or melts_to, but not both")
            if (ember := entries.get(block.burns_as)) and _is_heated(ember):
                raise ValueError(f"burns_as names '{block.burns_as}', which itself burns or melts")
        except ValueError as error:
            raise AssetError(f"block '{name}' in {path.name}: {error}") from None
        blocks[block.id] = block
    air = blocks.get(0)
    if air is None or air.name != "air" or air.drawn or air.collides:
        raise AssetError(f"block 'air' in {path.name}: it must have id 0, and not draw or collide")
    return list(blocks.values())


def _is_heated(entry: Any) -> bool:
    return isinstance(entry, dict) and ("burns_as" in entry or "melts_to" in entry)


def _parse(name: str, entry: Any) -> Block:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or not isinstance(entry, dict):
        raise ValueError("a block is a [table] named with lower-case letters, digits and _")
    for key, value in entry.items():
        if key not in _KEYS:
            raise ValueError(f"unknown key '{key}'; the keys are {', '.join(_KEYS)}")
        if key in _FLAGS and not isinstance(value, bool):
            raise ValueError(f"{key} must be true or false, not {value!r}")
        if key in _CHOICES and value not in _CHOICES[key]:
            raise ValueError(f"{key} must be one of {', '.join(_CHOICES[key])}, not {value!r}")
        if key in _RANGES:
            least, most = _RANGES[key]
            if type(value) not in (int, float) or not least <= value <= most:
                raise ValueError(f"{key} must be a number from {least} to {most}, not {value!r}")
    number = entry.get("id")
    if type(number) is not int or not 0 <= number < NAMED_MATERIALS:
        raise ValueError(f"id must be a whole number from 0 to {NAMED_MATERIALS - 1}")
    shape, drawn = entry.get("shape", "cube"), entry.get("drawn", True)
    full_faces = _FULL_FACES[shape] if drawn else ()
    hides = entry.get("hides", list(full_faces))
    if not isinstance(hides, list) or any(face not in full_faces for face in hides):
        raise ValueError(f"hides must list faces that the block fills: {list(full_faces)}")
    as_given = (*_FLAGS, *_RANGES, *_OTHER_BLOCKS, "sound", "land")
    plain: dict[str, Any] = {"from_afar": name} | {
        key: entry[key] for key in as_given if key in entry
    }
    return Block(
        name,
        number,
        _parse_textures(entry.get("texture")) if drawn else (),
        shape,
        entry.get("pass", "opaque"),
        entry.get("finish", "matte"),
        tuple(hides),
        **plain,
    )


def _parse_textures(texture: Any) -> tuple[str, ...]:
    if texture is None:
        raise ValueError("a block that is drawn needs a texture")
    given = texture if isinstance(texture, dict) else dict.fromkeys(FACES, texture)
    for key, name in given.items():
        if key not in (*FACES, "sides"):
            raise ValueError(f"texture has no face '{key}'; use sides, {', '.join(FACES)}")
        if name not in texture_names() and not COLOR_PATTERN.fullmatch(str(name)):
            raise ValueError(f"texture {name!r} is neither in the atlas nor a color like #rrggbb")
    by_face = dict.fromkeys(_SIDES, given.get("sides")) | given
    for face in FACES:
        if by_face.get(face) is None:
            raise ValueError(f"no texture for the {face} face")
    return tuple(str(by_face[face]) for face in FACES)
