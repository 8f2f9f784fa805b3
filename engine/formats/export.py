"""Exports a box of a world, in the format that the file's name asks for."""

from pathlib import Path

from engine.core.boxes import check_box
from engine.core.files import write_whole
from engine.editing.shapes import Box
from engine.formats.region import Region
from engine.formats.vox.writer import encode_vox
from engine.state.draft import Progress
from engine.state.world_state import WorldState

MOST_ARRAY_VOXELS = 2**28
SUFFIXES = (".vox", ".glb")


def export_box(state: WorldState, path: Path, box: Box, progress: Progress | None = None) -> None:
    """The file is whole afterwards, or as it was before."""
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(f"cannot export {path.name}: its name must end in {' or '.join(SUFFIXES)}")
    if not path.parent.is_dir():
        raise ValueError(f"cannot export {path.name}: there is no folder {path.parent}")
    check_box(box.lo, box.hi, MOST_ARRAY_VOXELS, "this export")
    region = Region(state.cells.box, box.lo, box.hi, state.palette, progress)
    with state.lock:
        if path.suffix.lower() == ".vox":
            data = encode_vox(region)
        else:
            from engine.formats.gltf import encode_glb  # trimesh is slow to import

            data = encode_glb(region)
    write_whole(path, data)
