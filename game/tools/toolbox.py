"""The tools, which of them is in hand, and what the builder's keys do."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from engine.editing.clipboard import MOST_CLIP_VOXELS, Clip
from engine.editing.document import check_box
from engine.editing.operations import Dig, Edit
from engine.formats.export import export_box
from engine.formats.stamp import write_stamp
from engine.voxels.rotations import ROTATION_COUNT, TURNED
from engine.voxels.table import block_table
from game.rendering.viewpoint import Viewpoint
from game.tools.aim import aim_at_world, facing_axes
from game.tools.beam import BeamTool
from game.tools.box import BoxTool
from game.tools.brush import CubeBrush, CylinderBrush, SphereBrush
from game.tools.cylinder import CylinderTool
from game.tools.paste import PasteTool
from game.tools.ramp import RampTool
from game.tools.roof import RoofTool
from game.tools.room import RoomTool
from game.tools.select import SelectTool
from game.tools.stamps import read_stamp_file
from game.tools.tool import Tool
from game.tools.workbench import MODES, SNAPS, Symmetry, Workbench

T = TypeVar("T")
BRUSHES: tuple[type[Tool], ...] = (SphereBrush, CubeBrush, CylinderBrush)
SHAPES: tuple[type[Tool], ...] = (BoxTool, RoomTool, BeamTool, CylinderTool, RampTool, RoofTool)
TOOLS: tuple[type[Tool], ...] = (*BRUSHES, *SHAPES, SelectTool, PasteTool)


def _after(options: tuple[T, ...], current: object) -> T:
    return (
        options[(options.index(current) + 1) % len(options)] if current in options else options[0]
    )


class Toolbox:
    def __init__(self, bench: Workbench) -> None:
        self.bench = bench
        self.tools = {kind: kind(bench) for kind in TOOLS}
        self.tool = self.tools[SphereBrush]
        self._waiting_click: tuple[str, bool] | None = None  # its action, and if it is still held

    def take(self, kind: type[Tool]) -> None:
        self.cancel()
        ray, self.tool = self.tool.ray, self.tools[kind]
        self.tool.point(ray)

    def point(self, ray: Viewpoint) -> None:
        self.tool.point(ray)
        if self._waiting_click and self.tool.sure:
            (action, held), self._waiting_click = self._waiting_click, None
            self.press(action)
            if not held:
                self.release()

    def look_away(self) -> None:
        self.cancel()
        self.tool.aim, self.tool.sure = None, True

    def press(self, action: str) -> None:
        if self.tool.action:
            self.cancel()  # the other button calls a drag off
        elif not self.tool.sure:
            self._waiting_click = action, True  # the voxels it points at are a frame or two away
        elif self.tool.aim is None:
            self.bench.say("Nothing in reach")
        else:
            self.tool.press(action)

    def release(self) -> None:
        self._waiting_click = self._waiting_click and (self._waiting_click[0], False)
        self.tool.release()

    def cancel(self) -> None:
        self._waiting_click = None
        self.tool.cancel()

    def next_brush(self) -> None:
        self.take(_after(BRUSHES, type(self.tool)))

    def next_shape(self) -> None:
        self.take(_after(SHAPES, type(self.tool)))

    def next_mode(self) -> None:
        self.bench.mode = _after(MODES, self.bench.mode)

    def next_snap(self) -> None:
        self.bench.snap = _after(SNAPS, self.bench.snap)

    def pick(self) -> None:
        """The eyedropper."""
        bench = self.bench
        if (look := self._look_pointed_at()) is not None:
            name = bench.palette.name(look)
            if name in bench.hotbar:
                bench.slot = bench.hotbar.index(name)
            bench.hotbar[bench.slot] = name
            if block_table().by_material[look & 0xFF].oriented:
                bench.rotation = (look >> 8) % ROTATION_COUNT

    def toggle_mask(self) -> None:
        self.bench.mask = self._look_pointed_at() if self.bench.mask is None else None

    def toggle_plane(self) -> None:
        aim = self.tool.aim
        if self.bench.plane is None and aim is None:
            self.bench.say("Point at the surface to lock to")
        self.bench.plane = aim.face if aim and self.bench.plane is None else None

    def toggle_symmetry(self) -> None:
        """Mirror left and right about the voxel pointed at, or the snapping line nearest to it."""
        aim, snap = self.tool.aim, self.bench.snap
        if self.bench.symmetry or aim is None:
            if not self.bench.symmetry:
                self.bench.say("Point at where the mirror should stand")
            self.bench.symmetry = None
            return
        (axis, _), _ = facing_axes(self.tool.ray.yaw)
        place = aim.voxel[axis]
        self.bench.symmetry = Symmetry(
            axis, 2 * place + 1 if snap == 1 else 2 * snap * round(place / snap)
        )

    def turn(self) -> None:
        if isinstance(self.tool, PasteTool):
            self.tool.turn()
        elif self._is_oriented():
            self.bench.rotation = int(TURNED[self.bench.rotation])

    def flip(self) -> None:
        if isinstance(self.tool, PasteTool):
            self.tool.flip()
        elif self._is_oriented():
            self.bench.rotation = (self.bench.rotation + 4) % ROTATION_COUNT

    def travel(self, direction: int) -> None:
        self.cancel()
        nothing = f"Nothing to {'undo' if direction < 0 else 'redo'}"
        self.bench.editor.travel(
            direction, lambda moved: None if moved else self.bench.say(nothing)
        )

    def copy(self, cut: bool = False) -> None:
        bench, box = self.bench, self.bench.selection

        def copied(clip: Clip) -> None:
            bench.clipboard = clip
            bench.say("Cut" if cut else "Copied")
            if cut and box:
                bench.editor.edit(lambda: [Edit(box, Dig())])

        self.with_selection(copied)

    def paste(self) -> None:
        def ready(_: None) -> None:
            if self.bench.clipboard is None:
                self.bench.say("Copy something first, or choose a stamp")
            else:
                self.take(PasteTool)

        self.bench.editor.run(lambda: None, ready)  # after any copy that is under way

    def save_stamp(self, path: Path) -> None:
        said = f"Saved the stamp “{path.stem}”"
        run, say = self.bench.editor.run, self.bench.say
        self.with_selection(lambda clip: run(lambda: write_stamp(path, clip), lambda _: say(said)))

    def export(self, path: Path) -> None:
        editor, box = self.bench.editor, self.bench.selection

        def write() -> str:
            assert box
            with warnings.catch_warnings(record=True) as notes:
                warnings.simplefilter("always", UserWarning)
                export_box(editor.document, path, box, editor.set_progress)
            return "; ".join([f"Wrote {path}", *(str(note.message) for note in notes)])

        editor.run(write, self.bench.say)

    def take_stamp(self, path: Path) -> None:
        def loaded(clip: Clip) -> None:
            self.bench.clipboard = clip
            self.take(PasteTool)

        self.bench.editor.run(lambda: read_stamp_file(path, self.bench.palette), loaded)

    def with_selection(self, then: Callable[[Clip], None]) -> None:
        box, document = self.bench.selection, self.bench.editor.document
        if box is None:
            self.bench.say("Select something first")
            return

        def lift() -> Clip:
            check_box(box.lo, box.hi, MOST_CLIP_VOXELS, "the selection")
            return Clip.of(document.cells.box(box.lo, box.hi), document.palette)

        self.bench.editor.run(lift, then)

    def _look_pointed_at(self) -> int | None:
        aim, _ = aim_at_world(self.bench.streamer.pages.chunk, self.tool.ray)
        if aim is None or aim.value is None:
            self.bench.say("Nothing in reach")
            return None
        return aim.value & 0xFFFF

    def _is_oriented(self) -> bool:
        if not (oriented := block_table().by_material[self.bench.look & 0xFF].oriented):
            self.bench.say("This material looks the same every way round")
        return oriented
