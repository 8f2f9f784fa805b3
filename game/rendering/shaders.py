"""Loads the GLSL in assets/shaders, and feeds it values that change every frame."""

import re
from functools import cache
from typing import Any

from panda3d.core import LVecBase4f, PTA_LVecBase4f, Shader

from engine.content.atlas import ASSETS
from engine.streaming.lod_tree import FADE_S
from game.errors import GameError
from game.rendering.window import panda_log
from game.settings.quality import VIEWS

_loaded: dict[str, Any] = {}


def _source(name: str) -> str:
    text = (ASSETS / "shaders" / name).read_text(encoding="utf-8")
    return re.sub(r'#include "(.+)"', lambda match: _source(match[1]), text)


@cache
def load_shader(name: str, *switches: str, view: str = "normal") -> Any:
    defines = [
        *switches,
        *(f"{each.upper()} {number}" for number, each in enumerate(VIEWS)),
        f"VIEW {view.upper()}",
        f"FADE_S {FADE_S}",
    ]
    head = "#version 150\n" + "".join(f"#define {define}\n" for define in defines)
    stages = (head + _source(f"{name}.{stage}") for stage in ("vert", "frag"))
    shader = Shader.make(Shader.SL_GLSL, *stages)
    _loaded[" ".join((name, view, *switches))] = shader
    return shader


def check_shaders() -> None:
    """Call after a frame: Panda3D only logs a shader that fails to compile."""
    for name, shader in _loaded.items():
        if shader.get_error_flag():
            log = panda_log.data.decode(errors="replace").strip()[-1500:]
            raise GameError(f"the graphics driver rejects the shader '{name}':\n{log}")


class Uniforms:
    """vec4 inputs that change in place. `set_shader_input` would rebuild every render state."""

    def __init__(self, root: Any, *names: str) -> None:
        self._arrays = {name: PTA_LVecBase4f.empty_array(1) for name in names}
        root.set_shader_inputs(**self._arrays)

    def set(self, name: str, *values: float) -> None:
        self._arrays[name].set_element(0, LVecBase4f(*(*values, 0, 0, 0)[:4]))
