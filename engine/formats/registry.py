"""Every file format. A new one is listed here, and import, export, stamps and messages follow."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

from engine.editing.clipboard import Clip
from engine.formats import stamp
from engine.formats.region import Region
from engine.formats.vox import reader as vox_reader
from engine.formats.vox.writer import encode_vox

Encoder = Callable[[Region], bytes]
Reader = Callable[[Path], Clip]


class Importer(NamedTuple):
    """A mesh's `parse` takes its bytes and `Sidecars`; the others', their bytes and a scale."""

    parse: Callable[..., Any]
    up: Literal["y", "z"] | None = None  # of a mesh, unless told otherwise


@dataclass(frozen=True)
class Format:
    suffix: str  # in lower case, with its dot
    description: str  # completes "end the name in .vox for ..."
    encode: Encoder | None = None  # with one, a region can be exported in this format
    read: Reader | None = None  # with one, its files are offered as stamps
    importer: Importer | None = None


def _lazy(name: str) -> Callable[..., Any]:
    """A function whose module is slow to import, as those that use trimesh are."""
    return lambda *arguments: resolve_name(f"engine.formats.{name}")(*arguments)


def _read_vox(path: Path) -> Clip:
    return vox_reader.read_vox(path).as_clip()


_GLTF = Importer(_lazy("gltf.reader:read_gltf"), "y")
_STL = Importer(_lazy("stl.reader:read_stl"), "z")
_SCHEMATIC = Importer(_lazy("minecraft.model:parse_schematic"))
FORMATS = [
    Format(stamp.SUFFIX, "a stamp", read=stamp.read_stamp),
    Format(".vox", "MagicaVoxel", encode_vox, _read_vox, Importer(vox_reader.parse_vox)),
    Format(".glb", "Blender and the like", _lazy("gltf.writer:encode_glb"), importer=_GLTF),
    Format(".gltf", "glTF as text", importer=_GLTF),
    Format(".obj", "Wavefront", importer=Importer(_lazy("obj:read_obj"), "y")),
    Format(".stl", "a 3D printer", _lazy("stl.writer:encode_stl"), importer=_STL),
    Format(".schem", "WorldEdit", importer=_SCHEMATIC),
    Format(".litematic", "Litematica", importer=_SCHEMATIC),
    Format(".schematic", "MCEdit", importer=_SCHEMATIC),
]


def importer_for(path: Path) -> Importer | None:
    return next((each.importer for each in FORMATS if each.suffix == path.suffix.lower()), None)


def import_suffixes() -> list[str]:
    return [each.suffix for each in FORMATS if each.importer]


def encoder_for(path: Path) -> Encoder | None:
    return next((each.encode for each in FORMATS if each.suffix == path.suffix.lower()), None)


def reader_for(path: Path) -> Reader | None:
    return next((each.read for each in FORMATS if each.suffix == path.suffix.lower()), None)


def export_suffixes() -> list[str]:
    return [each.suffix for each in FORMATS if each.encode]


def export_choices() -> str:
    """Such as ".vox for MagicaVoxel, or .glb for Blender and the like"."""
    return ", or ".join(f"{each.suffix} for {each.description}" for each in FORMATS if each.encode)
