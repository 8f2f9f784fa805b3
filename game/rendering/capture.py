"""Pictures of what the camera sees."""

import io
from pathlib import Path
from typing import Any

from panda3d.core import GraphicsOutput, Texture
from PIL import Image

from engine.core.files import write_whole


def capture(app: Any) -> Image.Image:
    """Draw a frame, and read it back before it is flipped away."""
    texture = Texture()
    app.win.add_render_texture(texture, GraphicsOutput.RTM_copy_ram, GraphicsOutput.RTP_color)
    app.graphicsEngine.render_frame()
    app.win.clear_render_textures()
    pixels, size = bytes(texture.get_ram_image_as("RGB")), (texture.x_size, texture.y_size)
    padded = Image.frombytes("RGB", size, pixels, "raw", "RGB", 0, -1)
    return padded.crop((0, size[1] - app.win.size[1], app.win.size[0], size[1]))


def save_png(picture: Image.Image, path: Path) -> None:
    encoded = io.BytesIO()
    picture.save(encoded, "PNG")
    write_whole(path, encoded.getvalue())
