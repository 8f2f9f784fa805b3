"""The paste tool: sets the clipboard, or a stamp, down on a surface."""

from collections.abc import Callable

from engine.editing.clipboard import Clip
from engine.editing.profiles import Cuboid, Mirrored, Primitive
from game.tools.aim import Aim, box_of, centred_span, facing_axes, span_from
from game.tools.context import ToolAction, ToolContext
from game.tools.sizes import describe
from game.tools.tool import Preview, Tool


class PasteTool(Tool):
    name = "Paste"
    hint = (
        "{place} sets it down, {turn} turns, {flip} flips, Esc puts it away. Lift: {smaller bigger}"
    )
    uses_material = False

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.lift = 0  # voxels

    def primitive(self, aim: Aim, clip: Clip) -> Primitive:
        face, snap = aim.face, self.context.snap
        spans = [
            centred_span(voxel, n, snap) for voxel, n in zip(aim.voxel, clip.size, strict=True)
        ]
        foot = aim.voxel[1] // snap * snap  # on a wall it stands on the aim, as typed shapes do
        spans[1] = foot, foot + clip.size[1]
        low, high = span_from(face, face.outward, clip.size[face.axis])
        spans[face.axis] = low + self.lift * face.outward, high + self.lift * face.outward
        return Primitive(*box_of(spans), Cuboid())

    def press(self, action: ToolAction) -> None:
        context, clip = self.context, self.context.clipboard
        if self.aim is None or clip is None:
            return
        primitive, character, symmetry = (
            self.primitive(self.aim, clip),
            context.clearance(),
            context.symmetry,
        )
        pastes = [clip.pasted_at(primitive.lo, character)]
        if symmetry:
            lo, _ = Mirrored(primitive, symmetry.axis, symmetry.plane_halves).bounds()
            pastes.append(clip.flipped(symmetry.axis).pasted_at(lo, character))
        context.apply(pastes, "place")

    def scroll(self, by: int) -> None:
        self.lift += by * self.context.snap

    def turn(self) -> None:
        self._transform(Clip.turned)

    def flip(self) -> None:
        (axis, _), _ = facing_axes(self.ray.yaw)
        self._transform(lambda clip: clip.flipped(axis))

    def preview(self) -> Preview:
        clip = self.context.clipboard
        if self.aim is None or clip is None:
            return Preview()
        return Preview(adds=self.primitive(self.aim, clip), clip=clip, outlined=True)

    def size_text(self) -> str:
        if (clip := self.context.clipboard) is None:
            return "nothing copied"
        (right, _), (ahead, _) = facing_axes(self.ray.yaw)
        size = describe(clip.size[right], clip.size[1], clip.size[ahead])
        lift = f"{'up' if self.lift > 0 else 'down'} {describe(abs(self.lift))}"
        return f"{size}, {lift}" if self.lift else size

    def _transform(self, change: Callable[[Clip], Clip]) -> None:
        def work() -> None:  # on the editor's thread, so that quick presses add up in order
            if self.context.clipboard:
                self.context.clipboard = change(self.context.clipboard)

        self.context.editor.run(work)
