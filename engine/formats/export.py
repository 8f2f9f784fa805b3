"""Exports a box of a world, in the format that the file's name asks for."""

from pathlib import Path

from engine.content.palette import Palette
from engine.core.boxes import check_box
from engine.core.errors import Refusal
from engine.core.files import write_whole
from engine.core.progress import Progress
from engine.editing.shapes import Box
from engine.formats.region import Region
from engine.formats.registry import encoder_for, export_suffixes
from engine.state.cells import Cells

MOST_ARRAY_VOXELS = 2**28


def export_box(cells: Cells, palette: Palette, path: Path, box: Box, progress: Progress) -> None:
    """The write is atomic: if it fails, a file that was there is unchanged."""
    if (encode := encoder_for(path)) is None:
        suffixes = " or ".join(export_suffixes())
        raise Refusal(f"cannot export {path.name}: its name must end in {suffixes}")
    if not path.parent.is_dir():
        raise Refusal(f"cannot export {path.name}: there is no folder {path.parent}")
    check_box(box.lo, box.hi, MOST_ARRAY_VOXELS, "this export")
    region = Region(cells.box, box.lo, box.hi, palette, progress)
    write_whole(path, encode(region))
