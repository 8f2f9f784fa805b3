"""Draws the tool's preview, the selection, and the planes of the modifiers."""

from engine.core.coords import Int3, int3
from engine.editing.profiles import Mirrored
from engine.jobs.queue import JobQueue
from engine.physics.water.surface import Spout
from game.rendering.ghost import Ghost, Outline
from game.rendering.scene import Scene
from game.tools.aim import Aim
from game.tools.select import SelectTool
from game.tools.tool import Preview
from game.tools.toolbox import Toolbox

_DIG, _ALTER, _SELECT = (1.0, 0.45, 0.25, 0.42), (1.0, 1.0, 1.0, 0.35), (0.3, 0.7, 1.0, 0.35)


def _square(axis: int, level: float, aim: Aim) -> tuple[Int3, Int3]:
    """A square on a plane, around the aim and small enough to be seen whole."""
    half = 4 + aim.distance // 5
    lo, hi = [p - half for p in aim.voxel], [p + half + 1 for p in aim.voxel]
    lo[axis], hi[axis] = level // 1, -(-level // 1)
    return int3(lo), int3(hi)


class Previews:
    def __init__(self, scene: Scene, queue: JobQueue) -> None:
        self.spout: Spout | None = None  # for the caller to have drawn with the water
        self._ghost = Ghost(scene, queue)
        self._outline = Outline(scene, (1, 1, 1, 0.9))
        self._selection = Outline(scene, (0.4, 0.8, 1, 1))
        self._plane = Outline(scene, (1, 0.85, 0.3, 0.9))
        self._mirror = Outline(scene, (0.9, 0.5, 1, 0.9))
        self._image = Outline(scene, (0.9, 0.5, 1, 0.9))  # of the preview, in the mirror

    def show(self, toolbox: Toolbox, visible: bool) -> None:
        tool, context = toolbox.tool, toolbox.context
        preview = tool.preview() if visible else Preview()
        self.spout = preview.spout
        self._ghost.set_colors(preview.clip.colors if preview.clip else context.colors)
        voxels = preview.clip.voxels if preview.clip else None
        opacity = 0.85 if preview.clip else 0.65 if tool.action else 0.4
        self._ghost.show(preview.adds, preview.look or context.look, voxels, opacity)
        digs = (tool.action or ("dig" if context.mode == "place" else context.mode)) == "dig"
        selecting = visible and isinstance(tool, SelectTool)
        self._ghost.tint(
            preview.alters, _SELECT if selecting or preview.waterline else _DIG if digs else _ALTER
        )
        boxed = preview.adds or preview.alters
        self._outline.show(boxed.bounds() if boxed and preview.outlined else None)

        self._selection.show(
            context.selection.bounds() if context.selection and selecting else None
        )
        aim, plane, mirror = tool.aim if visible else None, context.plane, context.symmetry
        self._plane.show(_square(plane.axis, plane.level, aim) if aim and plane else None)
        square = _square(mirror.axis, mirror.plane_halves / 2, aim) if aim and mirror else None
        self._mirror.show(square)
        image = Mirrored(boxed, mirror.axis, mirror.plane_halves) if boxed and mirror else None
        self._image.show(image.bounds() if image and not selecting else None)
