"""The linear pipeline: from `medium` up, the passes between the scene and the window.

    opaque ─► occlusion ─► light ─► all that blends ─► focus ─► antialias ─► bloom ─► present

Each is one target and one shader. Those that no effect needs are left out.
"""

from collections.abc import Collection
from typing import Any

from panda3d.core import (
    Camera,
    DepthTestAttrib,
    GraphicsOutput,
    NodePath,
    RenderState,
    SamplerState,
    ShaderAttrib,
)

from game.rendering.geometry import screen_cover
from game.rendering.passes import SEES_BLENDED, SEES_OPAQUE, draw_blended
from game.rendering.shader_variants import BRIGHTEST, GROWING, SHRINKING, Variant, pass_variant
from game.rendering.shaders import load_shader
from game.rendering.targets import Layout, Target

_FIRST_SORT = -50
_AUXILIARY = GraphicsOutput.RTP_aux_rgba_0, GraphicsOutput.RTP_aux_rgba_1
_BLOOM_SHRINKS = (4, 8, 16, 32, 64)


class Pipeline:
    """It presents in the window; or, given a `size`, in a target of its own, which is `still`."""

    def __init__(
        self,
        app: Any,
        root: Any,
        effects: Collection[str],
        view: str,
        size: tuple[int, int] | None = None,
    ) -> None:
        self._app, self._root, self._size = app, root, size or tuple(app.win.size)
        self._effects, self._view = effects, view
        self._window_region = app.cam.node().get_display_region(0)
        self._targets: list[Target] = []
        self._nodes: list[Any] = []
        self._screens: list[Any] = []  # the cameras of the passes over the whole picture
        self._inputs: Any = None
        self.still: Target | None = None
        try:
            self._build(size is not None)
        except BaseException:
            self.close()
            raise

    def update(self) -> None:
        """Let the passes read the scene's own shader inputs."""
        if (inputs := self._root.get_attrib(ShaderAttrib)) != self._inputs:
            self._inputs = inputs
            for camera in self._screens:
                camera.node().initial_state = RenderState.make(inputs)

    def set_active(self, active: bool) -> None:
        for camera in self._screens:
            camera.node().active = active
        for target in self._targets:
            target.buffer.active = active

    def close(self) -> None:
        self._window_region.camera, self._window_region.active = self._app.cam, True
        for target in self._targets:
            target.close()
        for node in self._nodes:
            node.remove_node()

    def _build(self, still: bool) -> None:
        opaque = self._scene_pass("opaque", Layout(16, 24, g_buffer=True), SEES_OPAQUE)
        depth = opaque.add_texture(GraphicsOutput.RTP_depth, SamplerState.FT_nearest)
        surface, traits = (
            opaque.add_texture(plane, SamplerState.FT_nearest) for plane in _AUXILIARY
        )
        scene = {"scene_color": opaque.color, "scene_surface": surface, "scene_depth": depth}
        occlusion = opaque.color  # an input must be given even where it is not read
        if self._variant("pass_occlusion").switches:
            occlusion = self._pass(self._variant("pass_occlusion"), 2, **scene)
        scene["scene_color"] = self._pass(
            self._variant("pass_light"), occlusion=occlusion, scene_traits=traits, **scene
        )
        picture = self._blended_pass(**scene)
        if "focus" in self._effects:
            picture = self._pass(self._variant("pass_focus"), source=picture, **scene)
        if "anti_aliasing" in self._effects:
            now, history = self._target("antialias"), self._target("antialias")
            inputs = {"source": picture, "history": history.color, **scene}
            self._cover(now.region, self._variant("pass_antialias"), **inputs)
            self._cover(history.region, self._variant("pass_copy"), source=(picture := now.color))
        bloom = self._bloom(picture) if "bloom" in self._effects else picture
        if still:
            self.still, self._window_region.active = self._target("present", 1, Layout(8)), False
        region = self.still.region if self.still else self._window_region
        self._cover(region, self._variant("pass_present"), source=picture, bloom=bloom)

    def _bloom(self, picture: Any) -> Any:
        sizes: list[Any] = []
        for shrink in _BLOOM_SHRINKS:
            step = Variant("pass_bloom", SHRINKING if sizes else BRIGHTEST)
            sizes.append(picture := self._pass(step, shrink, source=picture, smaller=picture))
        for shrink, source in zip(_BLOOM_SHRINKS[-2::-1], sizes[-2::-1], strict=True):
            picture = self._pass(
                Variant("pass_bloom", GROWING), shrink, source=source, smaller=picture
            )
        return picture

    def _blended_pass(self, **inputs: Any) -> Any:
        target = self._scene_pass("blended", Layout(16, 24), SEES_BLENDED)
        target.region.camera.node().initial_state = RenderState.make(
            ShaderAttrib.make().set_shader_inputs(**inputs)
        )
        self._nodes.append(compose := screen_cover(self._root))
        compose.set_shader(load_shader(*self._variant("pass_compose")))
        compose.set_attrib(DepthTestAttrib.make(DepthTestAttrib.M_always))
        compose.set_bin("background", 0)
        draw_blended(compose)
        return target.color

    def _variant(self, name: str) -> Variant:
        return pass_variant(name, self._effects, self._view)

    def _target(self, name: str, shrink: int = 1, layout: Layout | None = None) -> Target:
        width, height = (-(-n // shrink) for n in self._size)
        sort = _FIRST_SORT + len(self._targets)
        self._targets.append(Target(self._app, name, (width, height), sort, layout or Layout()))
        return self._targets[-1]

    def _scene_pass(self, name: str, layout: Layout, mask: Any) -> Target:
        target, camera = self._target(name, 1, layout), Camera("scene", self._app.camLens)
        camera.camera_mask = mask
        self._nodes.append(path := self._app.cam.attach_new_node(camera))
        target.region.camera = path
        return target

    def _pass(self, variant: Variant, shrink: int = 1, **inputs: Any) -> Any:
        target = self._target(variant.name.removeprefix("pass_"), shrink)
        self._cover(target.region, variant, **inputs)
        return target.color

    def _cover(self, region: Any, variant: Variant, **inputs: Any) -> None:
        stage = NodePath("pass")
        cover = screen_cover(stage)
        cover.set_shader(load_shader(*variant))
        cover.set_shader_inputs(**inputs)
        cover.set_depth_test(False)
        cover.set_depth_write(False)
        region.camera = camera = stage.attach_new_node(Camera("pass"))
        self._screens.append(camera)
        self._nodes.append(stage)
