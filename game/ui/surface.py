"""The layer of the window that the interface is drawn on, measured in pixels."""

from typing import Any

import ursina
from panda3d.core import DynamicTextFont, Filename, SamplerState

from game.rendering.shaders import load_shader
from game.text import font_file
from game.ui.theme import LAYOUT_SIZE


class Surface:
    def __init__(self) -> None:
        self.root = ursina.camera.ui_camera.attach_new_node("interface")
        self.root.set_shader(load_shader("flat"))  # a core profile has no fixed pipeline
        self.root.set_transparency(True)
        self.root.set_two_sided(True)
        self.root.set_depth_test(False)  # Ursina 8 turns both on, and all here is at one depth
        self.root.set_depth_write(False)
        self.root.set_bin("unsorted", 0)
        self.pixels, self.scale = (0, 0), 1.0
        # By size in pixels. They are kept for reuse, as Panda3D never frees a dropped font's pages.
        self._fonts: dict[int, Any] = {}

    @property
    def size(self) -> tuple[float, float]:
        """In layout units."""
        return self.pixels[0] / self.scale, self.pixels[1] / self.scale

    def resize(self, width: int, height: int) -> None:
        self.pixels = width, height = max(width, 1), max(height, 1)
        fit = min(width / LAYOUT_SIZE[0], height / LAYOUT_SIZE[1])
        self.scale = max(min(fit, 0.35 + 0.7 * fit), 0.2)  # a large window shows a bit more world
        ursina.camera.ui_lens.set_film_size(width, height)
        self.root.set_pos(-width / 2, height / 2, 0)

    def font(self, pixels: int) -> Any:
        """Glyphs are made at the size they are shown, so text is sharp at any scale."""
        if pixels not in self._fonts:
            path = Filename.from_os_specific(str(font_file()))
            font = self._fonts[pixels] = DynamicTextFont(path)
            font.pixels_per_unit, font.scale_factor = pixels, 1
            font.poly_margin = -1  # or a glyph at the edge of its page gets a line beside it
            font.set_page_size(512, 512)
            font.minfilter = font.magfilter = SamplerState.FT_linear
            font.anisotropic_degree = 1
        return self._fonts[pixels]
