"""Moves voxels between the selection, the clipboard and files, on the editor's thread."""

import warnings
from collections.abc import Callable
from pathlib import Path

from engine.editing.clipboard import MOST_CLIP_VOXELS, Clip
from engine.editing.document import check_box
from engine.editing.operations import Dig, Edit
from engine.editing.shapes import Box
from engine.formats.export import SUFFIXES, export_box
from engine.formats.stamp import write_stamp
from game import home
from game.tools.aim import quarter_turns
from game.tools.paste import PasteTool
from game.tools.stamps import read_stamp_file
from game.tools.toolbox import Toolbox
from game.tools.workbench import Workbench


def copy(bench: Workbench, cut: bool = False) -> None:
    box = _selection(bench)

    def copied(clip: Clip) -> None:
        bench.clipboard = clip
        bench.say("Cut" if cut else "Copied")
        if cut:
            bench.apply(lambda: [Edit(box, Dig())], "dig")

    bench.editor.run(_lifting(bench, box), copied)


def paste(toolbox: Toolbox) -> None:
    def ready(_: None) -> None:
        if toolbox.bench.clipboard is None:
            toolbox.bench.say("Copy something first, or choose a stamp")
        else:
            toolbox.take(PasteTool)

    toolbox.bench.editor.run(lambda: None, ready)  # after any copy that is under way


def take_stamp(toolbox: Toolbox, path: Path) -> None:
    """It faces the player as it did whoever saved it."""
    bench, quarters = toolbox.bench, quarter_turns(toolbox.tool.ray.yaw)

    def loaded(clip: Clip) -> None:
        bench.clipboard = clip
        toolbox.take(PasteTool)

    bench.editor.run(lambda: read_stamp_file(path, bench.palette).turned(quarters), loaded)


def save_stamp(toolbox: Toolbox, path: Path) -> None:
    bench, quarters = toolbox.bench, quarter_turns(toolbox.tool.ray.yaw)
    lift, done = _lifting(bench, _selection(bench)), f"Saved the stamp “{path.stem}”"
    bench.editor.run(lambda: write_stamp(path, lift().turned(-quarters)), lambda _: bench.say(done))


def export(bench: Workbench, name: str) -> None:
    """Write the selection to the exports folder, never over another file."""
    file, box, editor = Path(home.checked_name(name)), _selection(bench), bench.editor
    if file.suffix.lower() not in SUFFIXES:
        raise ValueError("end the name in .vox for MagicaVoxel, or .glb for Blender and the like")

    def write() -> str:
        (folder := home.home() / "exports").mkdir(parents=True, exist_ok=True)
        path = home.unused_name(folder, file.stem, file.suffix)
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always", UserWarning)
            export_box(editor.document, path, box, editor.set_progress)
        return "; ".join([f"Wrote {path}", *(str(note.message) for note in notes)])

    editor.run(write, bench.say)


def _selection(bench: Workbench) -> Box:
    assert bench.selection, "the commands ask for one first"
    return bench.selection


def _lifting(bench: Workbench, box: Box) -> Callable[[], Clip]:
    def lift() -> Clip:
        check_box(box.lo, box.hi, MOST_CLIP_VOXELS, "the selection")
        return Clip.of(bench.editor.document.cells.box(box.lo, box.hi), bench.palette)

    return lift
