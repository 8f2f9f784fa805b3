"""Moves voxels between the selection, the clipboard and files, on the editor's threads."""

import warnings
from pathlib import Path

from engine.core.errors import Refusal
from engine.core.progress import Progress
from engine.editing.clipboard import Clip
from engine.editing.models import Model
from engine.editing.modes import Dig, Edit
from engine.formats.export import export_box
from engine.formats.registry import encoder_for, export_choices
from engine.formats.stamp import write_stamp
from engine.state.cells import Cells
from engine.state.change import Change, Label
from game.settings import home
from game.text import printable
from game.tools.aim import quarter_turns
from game.tools.context import ToolContext
from game.tools.importer import ImportTool, load
from game.tools.paste import PasteTool
from game.tools.selection import lift, selected
from game.tools.sizes import describe
from game.tools.stamps import read_stamp_file
from game.tools.toolbox import Toolbox


def copy(context: ToolContext, cut: bool = False) -> None:
    box = selected(context)
    lifted: list[Clip] = []

    def lift_and_dig(progress: Progress) -> Change | None:
        lifted.append(clip := lift(context, box, context.state.cells))
        if not cut:
            return None
        label = Label("Cut", describe(*clip.size))
        return context.state.apply(Edit(box, Dig()), label=label, progress=progress)

    def copied(_: object) -> None:
        context.clipboard, context.clipboard_name = lifted[0], ""
        context.say("Cut" if cut else "Copied")

    if cut:
        context.write(lift_and_dig, "dig", then=copied)
    else:
        context.editor.change(lift_and_dig, copied)


def paste(toolbox: Toolbox) -> None:
    def ready(_: None) -> None:
        if toolbox.context.clipboard is None:
            toolbox.context.say("Copy something first, or choose a stamp")
        else:
            toolbox.take(PasteTool)

    toolbox.context.editor.run(lambda: None, ready)  # after any copy that is under way


def take_stamp(toolbox: Toolbox, path: Path) -> None:
    context = toolbox.context

    def loaded(clip: Clip) -> None:
        context.clipboard, context.clipboard_name = clip, printable(path.stem)
        toolbox.take(PasteTool)

    context.editor.run_aside(lambda: read_stamp_file(path), loaded)


def take_model(toolbox: Toolbox, path: Path) -> None:
    context = toolbox.context

    def loaded(model: Model) -> None:
        if not toolbox.may_edit():
            return
        toolbox.take(ImportTool)
        assert isinstance(toolbox.tool, ImportTool)
        toolbox.tool.give(path, model)
        for text in model.warnings[:3]:
            context.say(text)

    context.editor.set_progress(0)
    context.editor.run_aside(lambda: load(path), loaded)


def save_stamp(toolbox: Toolbox, path: Path) -> None:
    context, quarters = toolbox.context, quarter_turns(toolbox.tool.ray.yaw)
    box, done = selected(context), f"Saved the stamp “{path.stem}”"

    def write(clip: Clip) -> None:
        context.editor.run_aside(
            lambda: write_stamp(path, clip.turned(-quarters)), lambda _: context.say(done)
        )

    context.editor.run(lambda: lift(context, box, context.state.cells), write)


def export(context: ToolContext, name: str) -> None:
    """Write the selection to the exports folder, never over another file."""
    file = Path(home.checked_name(name) if name else "")
    box, editor = selected(context), context.editor
    if encoder_for(file) is None:
        raise Refusal(f"end the name in {export_choices()}")

    def write(cells: Cells) -> str:
        (folder := home.home() / "exports").mkdir(parents=True, exist_ok=True)
        path = home.unused_name(folder, file.stem, file.suffix)
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always", UserWarning)
            export_box(cells, context.palette, path, box, editor.set_progress)
        return "; ".join([f"Wrote {path}", *(str(note.message) for note in notes)])

    editor.read_aside(write, context.say)
