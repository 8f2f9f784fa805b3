"""Every file format. A new one is listed here, and export, stamps and their messages follow."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from engine.editing.clipboard import Clip
from engine.formats import stamp
from engine.formats.region import Region
from engine.formats.vox import reader as vox_reader
from engine.formats.vox.writer import encode_vox

Encoder = Callable[[Region], bytes]
Reader = Callable[[Path], Clip]


@dataclass(frozen=True)
class Format:
    suffix: str  # in lower case, with its dot
    description: str  # completes "end the name in .vox for ..."
    encode: Encoder | None = None  # with one, a region can be exported in this format
    read: Reader | None = None  # with one, its files are offered as stamps


def _read_vox(path: Path) -> Clip:
    return vox_reader.read_vox(path).as_clip()


def _encode_glb(region: Region) -> bytes:
    from engine.formats.gltf import encode_glb  # trimesh is slow to import

    return encode_glb(region)


FORMATS = [
    Format(stamp.SUFFIX, "a stamp", read=stamp.read_stamp),
    Format(".vox", "MagicaVoxel", encode_vox, _read_vox),
    Format(".glb", "Blender and the like", _encode_glb),
]


def encoder_for(path: Path) -> Encoder | None:
    return next((each.encode for each in FORMATS if each.suffix == path.suffix.lower()), None)


def reader_for(path: Path) -> Reader | None:
    return next((each.read for each in FORMATS if each.suffix == path.suffix.lower()), None)


def export_suffixes() -> list[str]:
    return [each.suffix for each in FORMATS if each.encode]


def export_choices() -> str:
    """Such as ".vox for MagicaVoxel, or .glb for Blender and the like"."""
    return ", or ".join(f"{each.suffix} for {each.description}" for each in FORMATS if each.encode)
