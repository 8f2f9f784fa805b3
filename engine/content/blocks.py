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
SOUNDS = ("stone", "soil", "wood", "glass", "metal", "leaves")
NAMED_MATERIALS = 160  # higher materials are the custom colors
COLOR_PATTERN = re.compile(r"#[0-9a-fA-F]{6}")

_FULL_FACES = {"cube": FACES, "cross": (), "wedge": ("bottom", "north")}
_SIDES = ("east", "west", "north", "south")
_CHOICES = {"shape": SHAPES, "pass": PASSES, "finish": FINISHES, "sound": SOUNDS}
_FLAGS = (
    *("drawn", "collides", "oriented", "natural", "hides_only_own_kind"),
    *("liquid", "load_bearing", "holds_leaves"),
)
_RANGES = {"light": (0, 1), "density": (1, 25_000), "strength": (1, 255), "loose": (15, 50)}
_RANGES["flow"] = (-10, 10)
_KEYS = ("id", "texture", "hides", "from_afar", *_CHOICES, *_FLAGS, *_RANGES)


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
            if block.from_afar not in entries:
                raise ValueError(f"from_afar names no block: '{block.from_afar}'")
        except ValueError as error:
            raise AssetError(f"block '{name}' in {path.name}: {error}") from None
        blocks[block.id] = block
    air = blocks.get(0)
    if air is None or air.name != "air" or air.drawn or air.collides:
        raise AssetError(f"block 'air' in {path.name}: it must have id 0, and not draw or collide")
    return list(blocks.values())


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
    return Block(
        name,
        number,
        _parse_textures(entry.get("texture")) if drawn else (),
        shape,
        entry.get("pass", "opaque"),
        entry.get("finish", "matte"),
        tuple(hides),
        from_afar=str(entry.get("from_afar", name)),
        **{key: entry[key] for key in (*_FLAGS, *_RANGES, "sound") if key in entry},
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
