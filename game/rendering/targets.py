"""Offscreen buffers that draw into textures."""

from typing import Any, NamedTuple

from panda3d.core import (
    ATS_none,
    FrameBufferProperties,
    GraphicsOutput,
    GraphicsPipe,
    SamplerState,
    WindowProperties,
)

from game.rendering.textures import new_texture, release_texture


class RefusedTarget(Exception):
    """The graphics driver cannot make a buffer of that kind or size."""


class Layout(NamedTuple):
    color_bits: int = 16  # of each of four channels. 16 are floating point, and 0 is no color
    depth_bits: int = 0
    g_buffer: bool = False  # two more colors


class Target:
    """Targets are drawn in the order of their `sort`, which is below the window's 0."""

    def __init__(
        self, app: Any, name: str, size: tuple[int, int], sort: int, layout: Layout
    ) -> None:
        wanted, self._app = FrameBufferProperties(), app
        wanted.set_rgba_bits(*[layout.color_bits] * 4)
        wanted.rgb_color, wanted.float_color = layout.color_bits > 0, layout.color_bits == 16
        wanted.depth_bits, wanted.aux_rgba = layout.depth_bits, 2 * layout.g_buffer
        flags, gsg = GraphicsPipe.BF_refuse_window, app.win.get_gsg()
        refused = RefusedTarget(f"a buffer of {size[0]} × {size[1]}")
        if max(size) > gsg.max_texture_dimension:
            raise refused
        self.buffer = app.graphicsEngine.make_output(
            app.pipe, name, sort, wanted, WindowProperties(size=size), flags, gsg, app.win
        )
        if self.buffer is None:
            raise refused
        self.buffer.disable_clears()
        if layout.g_buffer:
            # No sky is drawn under the horizon, so ground that is still loading leaves a gap.
            self.buffer.set_clear_color((0, 0, 0, 1))
            self.buffer.set_clear_color_active(True)
        self.buffer.set_clear_depth_active(layout.depth_bits > 0)
        self.region = self.buffer.make_display_region()
        self._textures: list[Any] = []
        if layout.color_bits:
            self.color = self.add_texture(GraphicsOutput.RTP_color, SamplerState.FT_linear)

    def add_texture(self, plane: int, sampling: int) -> Any:
        self._textures.append(texture := new_texture(smooth=False))
        texture.minfilter = texture.magfilter = sampling
        texture.auto_texture_scale = ATS_none
        self.buffer.add_render_texture(texture, GraphicsOutput.RTM_bind_or_copy, plane)
        return texture

    def close(self) -> None:
        self._app.graphicsEngine.remove_window(self.buffer)
        for texture in self._textures:
            release_texture(texture)
