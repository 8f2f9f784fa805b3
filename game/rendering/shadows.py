"""Sun shadows: four depth maps, each wider and redrawn less often than the last."""

import math
from typing import Any, NamedTuple

from panda3d.core import (
    BoundingBox,
    Camera,
    ClockObject,
    ColorWriteAttrib,
    ConfigVariableBool,
    GraphicsOutput,
    LMatrix4f,
    LVector3f,
    NodePath,
    OrthographicLens,
    PTA_LMatrix4f,
    RenderState,
    SamplerState,
    ShaderAttrib,
)

from engine.core.coords import VOXELS_PER_M, Float3
from game.rendering.passes import SEES_CASTERS
from game.rendering.shader_variants import SHADOW_SIZE
from game.rendering.shaders import Uniforms, load_shader
from game.rendering.targets import Layout, Target

_EVERY = (1, 4, 8, 32)  # each map is redrawn at most once in this many frames
_SLACK = 32  # texels that the eye may stray from the middle of a map that is otherwise current
_SUN_JUMP = 0.02  # radians. After more, maps of different ages would show two suns.
_SORT = -100
_TO_TEXTURE = LMatrix4f.scale_mat(0.5) * LMatrix4f.translate_mat(0.5, 0.5, 0.5)
_TOWARD_SUN_M = 250  # what stands this far towards the sun still casts into a map


class _Map(NamedTuple):
    target: Target
    camera: Any


class _Drawn(NamedTuple):
    """What a map was last drawn from."""

    eye: Float3
    toward_sun: Float3
    casters_version: int


class Shadows:
    """Shadows of `casters` on all that is under `root`. Call `set_reach` before the first frame."""

    def __init__(self, app: Any, root: Any, casters: Any) -> None:
        self._app, self._root, self._frame = app, root, 0
        self.drawn = True  # if not, the maps stay only because the shaders name them
        self._reach_m: tuple[float, ...] = ()
        self._matrices = PTA_LMatrix4f([LMatrix4f.ident_mat()] * len(_EVERY))
        root.set_shader_input("shadow_matrix", self._matrices)
        self._uniforms = Uniforms(root, "shadow_texel")
        self._maps = [self._make_map(n) for n in range(len(_EVERY))]
        self._current: dict[int, _Drawn] = {}
        self._rendered = 0  # frames, at the last update. While loading there are none in between.
        casters.show_through(SEES_CASTERS)
        self._face_the_sun((0, 1, 0))

    def set_reach(self, reach_m: tuple[float, ...]) -> None:
        """Say how far from the eye each map reaches. Only the maps' lenses change."""
        if reach_m == self._reach_m:
            return
        self._reach_m, self._frame, self._current = reach_m, 0, {}
        self._texels, self._projections = [], []
        for metres, shadow_map in zip(reach_m, self._maps, strict=True):
            lens, reach = shadow_map.camera.node().get_lens(), metres * VOXELS_PER_M
            lens.set_film_size(2 * reach, 2 * reach)
            lens.set_near_far(near := -2 * reach - _TOWARD_SUN_M * VOXELS_PER_M, 2 * reach)
            # Panda3D takes a wide lens's matrix for a singular one, and would cull everything.
            bounds = BoundingBox((-reach, -reach, near), (reach, reach, 2 * reach))
            shadow_map.camera.node().cull_bounds = bounds
            self._texels.append(2 * reach / SHADOW_SIZE)
            self._projections.append(lens.get_projection_mat() * _TO_TEXTURE)
        self._uniforms.set("shadow_texel", *self._texels)

    def update(
        self, eye: Float3, toward_sun: Float3, casters_version: int, everything: bool = False
    ) -> None:
        """`eye` is in scene coordinates. Redraw `everything` after the scene's origin has moved."""
        self._frame += 1
        if not self.drawn:
            self._current.clear()
        rendered_before, self._rendered = self._rendered, ClockObject.get_global_clock().frame_count
        everything |= math.dist(toward_sun, self._toward_sun) > _SUN_JUMP or not self._current
        if toward_sun != self._toward_sun:
            self._face_the_sun(toward_sun)
        seen, now = self._to_sunlight.xform_point(eye), _Drawn(eye, toward_sun, casters_version)
        for n, (target, camera) in enumerate(self._maps):
            still_due = target.buffer.active and self._rendered == rendered_before
            outdated = (self._frame + n) % _EVERY[n] == 0 and self._is_outdated(n, now)
            due = everything or still_due or outdated
            target.buffer.active = due and self.drawn
            if due and self.drawn:
                self._current[n] = now
                # Moving by whole texels keeps the edges of shadows from crawling.
                texel = self._texels[n]
                place = LVector3f(*(round(value / texel) * texel for value in seen))
                camera.set_pos_quat(self._turn.xform(place), self._turn)
                to_camera = self._to_sunlight * LMatrix4f.translate_mat(-place)
                self._matrices.set_element(n, to_camera * self._projections[n])

    def hold(self) -> None:
        """Keep the maps as they are for the next frame."""
        self._current.clear()  # one that was due may not have been drawn
        for target, _ in self._maps:
            target.buffer.active = False

    def close(self) -> None:
        for n, (target, camera) in enumerate(self._maps):
            target.close()
            camera.remove_node()
            self._root.clear_shader_input(f"shadow_map{n}")

    def _is_outdated(self, n: int, now: _Drawn) -> bool:
        then = self._current.get(n)
        if then is None or then._replace(eye=now.eye) != now:
            return True
        return math.dist(then.eye, now.eye) > _SLACK * self._texels[n]

    def _face_the_sun(self, toward_sun: Float3) -> None:
        facing = NodePath("facing")
        facing.look_at(-LVector3f(*toward_sun), LVector3f(0, 0.01, 1))
        self._toward_sun, self._turn = toward_sun, facing.get_quat()
        self._to_sunlight = LMatrix4f(facing.get_transform().get_inverse().get_mat())

    def _make_map(self, n: int) -> _Map:
        # Panda3D adds 16 MB of color to each map, because some of Intel's drivers need that.
        on_intel = "intel" in self._app.win.get_gsg().get_driver_vendor().lower()
        ConfigVariableBool("gl-force-fbo-color").value = on_intel
        target = Target(
            self._app,
            f"sun shadows {n + 1}",
            (SHADOW_SIZE, SHADOW_SIZE),
            _SORT,
            Layout(0, 24),
        )
        depth = target.add_texture(GraphicsOutput.RTP_depth, SamplerState.FT_shadow)
        self._root.set_shader_input(f"shadow_map{n}", depth)

        node = Camera(f"shadow {n}", OrthographicLens())
        node.camera_mask = SEES_CASTERS
        node.initial_state = RenderState.make(
            ShaderAttrib.make(load_shader("shadow"), 100),
            ColorWriteAttrib.make(ColorWriteAttrib.C_off),
        )
        camera = self._root.attach_new_node(node)
        target.region.camera = camera
        return _Map(target, camera)
