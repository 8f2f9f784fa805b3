"""Reads a model, in the format that the file's name tells."""

from pathlib import Path

from engine.core.errors import Refusal
from engine.editing.models import Model
from engine.formats.reading import read_limited, refusing_to_import
from engine.formats.registry import Importer, import_suffixes, importer_for
from engine.formats.vox.reader import parse_vox


def read_model(
    path: Path, scale: int | None = None, height: float | None = None, up: str | None = None
) -> Model:
    """Its size may still be past a limit: see `Model.check`."""
    with refusing_to_import(path):
        data, importer = read_limited(path), importer_for(path)
        if importer is None and data.startswith(b"VOX "):  # release 1 took these by any name
            importer = Importer(parse_vox)
        if importer is None:
            known = ", ".join(import_suffixes())
            raise Refusal(
                f"it is not a MagicaVoxel file, a mesh or a schematic that Smidgen reads ({known})."
                " Blender can convert most other meshes to .glb"
            )
        if importer.up is None:
            if height is not None or up is not None:
                raise Refusal("--height and --up are for meshes; size this with --scale")
            return importer.parse(data) if scale is None else importer.parse(data, scale)
        if height is not None and not height >= 1:  # NaN too
            raise Refusal("--height must be at least one voxel, which is 2 cm")
        if scale not in (None, 1):
            raise Refusal("--scale is for voxels and blocks; size a mesh with --height")
        from engine.formats.mesh.model import MeshModel  # slow to import
        from engine.formats.mesh.sidecars import Sidecars

        files = Sidecars(path)
        return MeshModel(importer.parse(data, files), files, height, up or importer.up)
