"""Loads the GLSL in assets/shaders, and feeds it values that change every frame."""

from typing import Any

from panda3d.core import LVecBase4f, PTA_LVecBase4f, Shader

from game.errors import GameError
from game.rendering.shader_variants import STAGES, Variant, all_variants, glsl_of
from game.rendering.window import panda_log

_loaded: dict[Variant, Any] = {}


def load_shader(name: str, switches: tuple[str, ...] = (), view: str = "normal") -> Any:
    variant = Variant(name, switches, view)
    if variant not in _loaded:
        if variant not in all_variants():
            raise LookupError(f"the shader '{variant}' is not listed in shader_variants.py")
        stages = (glsl_of(variant, stage) for stage in STAGES)
        _loaded[variant] = Shader.make(Shader.SL_GLSL, *stages)
    return _loaded[variant]


def rejected_shaders() -> list[Variant]:
    """Ask after each frame. Panda3D compiles a shader at its first use, and only logs a failure."""
    return [variant for variant, shader in _loaded.items() if shader.get_error_flag()]


def rejection_error(variant: Variant) -> GameError:
    log = panda_log.data.decode(errors="replace").strip()[-1500:]
    return GameError(f"the graphics driver rejects the shader '{variant}':\n{log}")


def zero_vectors(count: int) -> Any:
    """Panda3D's `empty_array` holds whatever was in memory, and one NaN spoils a picture."""
    return PTA_LVecBase4f([LVecBase4f(0)] * count)


class Uniforms:
    """vec4 inputs that change in place. `set_shader_input` would rebuild every render state."""

    def __init__(self, root: Any, *names: str) -> None:
        self._arrays = {name: zero_vectors(1) for name in names}
        root.set_shader_inputs(**self._arrays)

    def set(self, name: str, *values: float) -> None:
        self._arrays[name].set_element(0, LVecBase4f(*(*values, 0, 0, 0)[:4]))
