"""Sun shadows: three depth maps, each wider and redrawn less often than the last."""

from typing import Any

from panda3d.core import (
    BitMask32,
    Camera,
    ColorWriteAttrib,
    CullFaceAttrib,
    FrameBufferProperties,
    GraphicsOutput,
    GraphicsPipe,
    LMatrix4f,
    LVector3f,
    NodePath,
    OrthographicLens,
    PTA_LMatrix4f,
    RenderState,
    SamplerState,
    ShaderAttrib,
    Texture,
    WindowProperties,
)

from engine.core.coords import VOXELS_PER_M, Float3
from game.rendering.shaders import Uniforms, load_shader

CASTS_SHADOW = BitMask32.bit(1)
_SIZE = 2048
_EVERY = (1, 4, 8)  # frames
_TO_TEXTURE = LMatrix4f.scale_mat(0.5) * LMatrix4f.translate_mat(0.5, 0.5, 0.5)
_TOWARD_SUN_M = 250  # what stands this far towards the sun still casts into a map


class Shadows:
    def __init__(self, app: Any, root: Any, casters: Any, reach_m: tuple[float, ...]) -> None:
        self.reach_m = reach_m
        self._app, self._root, self._frame = app, root, 0
        self._matrices = PTA_LMatrix4f.empty_array(len(reach_m))
        self._texels = [2 * reach * VOXELS_PER_M / _SIZE for reach in reach_m]
        root.set_shader_input("shadow_matrix", self._matrices)
        Uniforms(root, "shadow_texel").set("shadow_texel", *self._texels, 1 / _SIZE)
        self._maps = [self._make_map(n, casters) for n in range(len(reach_m))]
        lenses = (camera.node().get_lens() for _, camera in self._maps)
        self._projections = [lens.get_projection_mat() * _TO_TEXTURE for lens in lenses]
        self._face_the_sun((0, 1, 0))

    def update(self, eye: Float3, toward_sun: Float3, everything: bool = False) -> None:
        """`eye` is in the scene. Redraw `everything` after the scene's origin has moved."""
        self._frame += 1
        if toward_sun != self._toward_sun:
            self._face_the_sun(toward_sun)
        seen = self._to_sunlight.xform_point(eye)
        for n, (buffer, camera) in enumerate(self._maps):
            buffer.active = everything or self._frame <= 2 or (self._frame + n) % _EVERY[n] == 0
            if buffer.active:
                # Moving by whole texels keeps the edges of shadows from crawling.
                texel = self._texels[n]
                place = LVector3f(*(round(value / texel) * texel for value in seen))
                camera.set_pos_quat(self._turn.xform(place), self._turn)
                to_camera = self._to_sunlight * LMatrix4f.translate_mat(-place)
                self._matrices.set_element(n, to_camera * self._projections[n])

    def close(self) -> None:
        for buffer, camera in self._maps:
            self._app.graphicsEngine.remove_window(buffer)
            camera.remove_node()

    def _face_the_sun(self, toward_sun: Float3) -> None:
        facing = NodePath("facing")
        facing.look_at(-LVector3f(*toward_sun), LVector3f(0, 0.01, 1))
        self._toward_sun, self._turn = toward_sun, facing.get_quat()
        self._to_sunlight = LMatrix4f(facing.get_transform().get_inverse().get_mat())

    def _make_map(self, n: int, casters: Any) -> tuple[Any, Any]:
        app, wanted = self._app, FrameBufferProperties()
        wanted.depth_bits = 16
        buffer = app.graphicsEngine.make_output(
            app.pipe,
            f"shadow {n}",
            -10,
            wanted,
            WindowProperties(size=(_SIZE, _SIZE)),
            GraphicsPipe.BF_refuse_window,
            app.win.get_gsg(),
            app.win,
        )
        depth = Texture(f"shadow {n}")
        buffer.add_render_texture(depth, GraphicsOutput.RTM_bind_or_copy, GraphicsOutput.RTP_depth)
        buffer.set_clear_depth_active(True)
        depth.minfilter = depth.magfilter = SamplerState.FT_shadow
        depth.wrap_u = depth.wrap_v = SamplerState.WM_clamp
        self._root.set_shader_input(f"shadow_map{n}", depth)

        lens, reach = OrthographicLens(), self.reach_m[n] * VOXELS_PER_M
        lens.set_film_size(2 * reach, 2 * reach)
        lens.set_near_far(-2 * reach - _TOWARD_SUN_M * VOXELS_PER_M, 2 * reach)
        node = Camera(f"shadow {n}", lens)
        node.camera_mask = CASTS_SHADOW
        node.initial_state = RenderState.make(
            ShaderAttrib.make(load_shader("shadow"), 100),
            CullFaceAttrib.make(CullFaceAttrib.M_cull_none),
            ColorWriteAttrib.make(ColorWriteAttrib.C_off),
        )
        camera = self._root.attach_new_node(node)
        buffer.make_display_region().camera = camera
        self._root.hide(CASTS_SHADOW)
        casters.show_through(CASTS_SHADOW)
        return buffer, camera
