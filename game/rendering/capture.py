"""Pictures of what the camera sees."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from panda3d.core import GraphicsOutput, Texture
from PIL import Image

from engine.core.files import write_whole
from engine.core.voxel import Array


def capture(app: Any, buffer: Any = None) -> Image.Image:
    """Draw a frame, and read back a buffer; or the window, before it is flipped away."""
    texture, output = Texture(), buffer or app.win
    if buffer:
        app.graphicsEngine.render_frame()
        app.graphicsEngine.extract_texture_data(texture := buffer.get_texture(), app.win.get_gsg())
    else:
        output.add_render_texture(texture, GraphicsOutput.RTM_copy_ram, GraphicsOutput.RTP_color)
        app.graphicsEngine.render_frame()
        output.clear_render_textures()
    pixels, size = bytes(texture.get_ram_image_as("RGB")), (texture.x_size, texture.y_size)
    padded = Image.frombytes("RGB", size, pixels, "raw", "RGB", 0, -1)
    return padded.crop((0, size[1] - output.size[1], output.size[0], size[1]))


class Samples:
    """Averages pictures, as light adds up: in the squares of their colors."""

    def __init__(self) -> None:
        self.count = 0
        self._sum: Array = np.zeros((), np.uint32)

    def add(self, picture: Image.Image) -> None:
        self._sum, self.count = self._sum + np.asarray(picture, np.uint32) ** 2, self.count + 1

    def average(self) -> Image.Image:
        return Image.fromarray(np.sqrt(self._sum / np.float32(self.count)).round().astype(np.uint8))


def save_png(picture: Image.Image, path: Path) -> None:
    encoded = io.BytesIO()
    picture.save(encoded, "PNG")
    write_whole(path, encoded.getvalue())
