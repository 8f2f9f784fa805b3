"""Sun shadows: three depth maps, each wider and redrawn less often than the last."""

from typing import Any, NamedTuple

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
from game.rendering.textures import release_texture

CASTS_SHADOW = BitMask32.bit(1)
_SIZE = 2048
_EVERY = (1, 4, 8)  # each map is redrawn once in this many frames
_TO_TEXTURE = LMatrix4f.scale_mat(0.5) * LMatrix4f.translate_mat(0.5, 0.5, 0.5)
_TOWARD_SUN_M = 250  # what stands this far towards the sun still casts into a map


class _Map(NamedTuple):
    buffer: Any
    depth: Any  # the Texture that the buffer draws into
    camera: Any


class Shadows:
    """Shadows of `casters` on all that is under `root`. Call `set_reach` before the first frame."""

    def __init__(self, app: Any, root: Any, casters: Any) -> None:
        self._app, self._root, self._frame = app, root, 0
        self._reach_m: tuple[float, ...] = ()
        self._matrices = PTA_LMatrix4f.empty_array(len(_EVERY))
        root.set_shader_input("shadow_matrix", self._matrices)
        self._uniforms = Uniforms(root, "shadow_texel")
        self._maps = [self._make_map(n) for n in range(len(_EVERY))]
        root.hide(CASTS_SHADOW)
        casters.show_through(CASTS_SHADOW)
        self._face_the_sun((0, 1, 0))

    def set_reach(self, reach_m: tuple[float, ...]) -> None:
        """Say how far from the eye each map reaches. Only the maps' lenses change."""
        if reach_m == self._reach_m:
            return
        self._reach_m, self._frame = reach_m, 0
        self._texels, self._projections = [], []
        for metres, shadow_map in zip(reach_m, self._maps, strict=True):
            lens, reach = shadow_map.camera.node().get_lens(), metres * VOXELS_PER_M
            lens.set_film_size(2 * reach, 2 * reach)
            lens.set_near_far(-2 * reach - _TOWARD_SUN_M * VOXELS_PER_M, 2 * reach)
            self._texels.append(2 * reach / _SIZE)
            self._projections.append(lens.get_projection_mat() * _TO_TEXTURE)
        self._uniforms.set("shadow_texel", *self._texels, 1 / _SIZE)

    def update(self, eye: Float3, toward_sun: Float3, everything: bool = False) -> None:
        """`eye` is in scene coordinates. Redraw `everything` after the scene's origin has moved."""
        self._frame += 1
        if toward_sun != self._toward_sun:
            self._face_the_sun(toward_sun)
        seen = self._to_sunlight.xform_point(eye)
        for n, (buffer, _, camera) in enumerate(self._maps):
            buffer.active = everything or self._frame <= 2 or (self._frame + n) % _EVERY[n] == 0
            if buffer.active:
                # Moving by whole texels keeps the edges of shadows from crawling.
                texel = self._texels[n]
                place = LVector3f(*(round(value / texel) * texel for value in seen))
                camera.set_pos_quat(self._turn.xform(place), self._turn)
                to_camera = self._to_sunlight * LMatrix4f.translate_mat(-place)
                self._matrices.set_element(n, to_camera * self._projections[n])

    def close(self) -> None:
        for n, (buffer, depth, camera) in enumerate(self._maps):
            self._app.graphicsEngine.remove_window(buffer)
            camera.remove_node()
            self._root.clear_shader_input(f"shadow_map{n}")
            release_texture(depth)

    def _face_the_sun(self, toward_sun: Float3) -> None:
        facing = NodePath("facing")
        facing.look_at(-LVector3f(*toward_sun), LVector3f(0, 0.01, 1))
        self._toward_sun, self._turn = toward_sun, facing.get_quat()
        self._to_sunlight = LMatrix4f(facing.get_transform().get_inverse().get_mat())

    def _make_map(self, n: int) -> _Map:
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

        node = Camera(f"shadow {n}", OrthographicLens())
        node.camera_mask = CASTS_SHADOW
        node.initial_state = RenderState.make(
            ShaderAttrib.make(load_shader("shadow"), 100),
            CullFaceAttrib.make(CullFaceAttrib.M_cull_none),
            ColorWriteAttrib.make(ColorWriteAttrib.C_off),
        )
        camera = self._root.attach_new_node(node)
        buffer.make_display_region().camera = camera
        return _Map(buffer, depth, camera)
