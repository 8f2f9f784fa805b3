"""Every shader against the reference compiler, and what is drawn when a driver rejects one."""

import re
import shutil
import subprocess

import pytest

from game.errors import GameError
from game.rendering.shader_variants import STAGES, all_variants, glsl_of
from game.settings.file import settings_path
from game.settings.quality import QUALITIES
from tests.conftest import needs


def test_every_shader_is_valid_glsl_150(tmp_path):
    needs("glslangValidator, from glslang-tools", shutil.which("glslangValidator"))
    names = []
    for variant in all_variants():
        for stage in STAGES:
            names.append(f"{variant}.{stage}")
            (tmp_path / names[-1]).write_text(glsl_of(variant, stage), encoding="utf-8")
    command = ["glslangValidator", *sorted(names)]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_no_shader_uses_more_samplers_than_a_mac_has(tmp_path):
    needs("glslangValidator, from glslang-tools", shutil.which("glslangValidator"))
    counts = {}
    for variant in (each for each in all_variants() if each.view == "normal"):
        (path := tmp_path / "shader.frag").write_text(glsl_of(variant, "frag"), encoding="utf-8")
        used = subprocess.check_output(["glslangValidator", "-l", "-q", path], text=True)
        declared = re.findall(r"uniform \w*sampler\w+ ([^;]+);", path.read_text(encoding="utf-8"))
        samplers = set(re.findall(r"\w+", " ".join(declared)))
        counts[str(variant)] = len(samplers & set(re.findall(r"(?m)^(\w+): offset", used)))
    assert 8 < max(counts.values()) <= 16, max(counts, key=counts.get)


def test_every_shader_is_ascii_even_in_its_comments():
    sources = (glsl_of(variant, stage) for variant in all_variants() for stage in STAGES)
    assert not {line for source in sources for line in source.splitlines() if not line.isascii()}


def test_a_shader_that_is_not_listed_cannot_be_loaded(app):
    from game.rendering.shaders import load_shader

    with pytest.raises(LookupError, match="'sky normal CLOUDY' is not listed"):
        load_shader("sky", ("CLOUDY",))


@pytest.fixture
def reject(app, monkeypatch):
    """Spoils the shaders that are loaded from now on, if they pass a test."""
    from game.rendering import passes, shaders

    def reject(test):
        def spoilt(variant, stage):
            return glsl_of(variant, stage) + "\nnonsense;" * test(variant)

        kept = {variant: each for variant, each in shaders._loaded.items() if not test(variant)}
        monkeypatch.setattr(shaders, "_loaded", kept)
        monkeypatch.setattr(shaders, "glsl_of", spoilt)
        passes.pass_state.cache_clear()

    yield reject
    passes.pass_state.cache_clear()


@pytest.fixture
def drawn(builder, app, monkeypatch):
    """The shared game, drawing its frames."""
    game = builder.game
    builder.point(0, 0, 0)
    monkeypatch.setattr(game.preferences, "_refused", set())
    settings, app.win.active = game.preferences.settings, True
    yield game
    app.win.active = False
    game.session.scene.set_view("normal")
    game.preferences.settings = settings
    game._apply_settings()


@pytest.mark.parametrize(
    ("name", "effect"),
    [("shadow", "shadows"), ("pass_bloom", "bloom"), ("pass_copy", "anti_aliasing")],
)
def test_an_effect_whose_shader_is_rejected_turns_itself_off_and_says_so(
    drawn, builder, reject, name, effect
):
    reject(lambda variant: variant.name == name)
    drawn.preferences.change("video", quality="medium")
    builder.settle()
    quality = drawn.session.scene.quality
    assert quality.name == "medium" and QUALITIES["medium"].effects - quality.effects == {effect}
    assert f"the effect {effect} is now off" in drawn.hud.notices[-1][0]
    assert f"{effect} = true" in settings_path().read_text()


def test_a_shader_rejected_in_play_lowers_the_quality_for_this_run_and_says_so(
    drawn, builder, reject
):
    reject(lambda variant: "DETAILED" in variant.switches)
    drawn.preferences.change("video", quality="medium")
    builder.settle()
    assert drawn.preferences.quality.name == drawn.session.scene.quality.name == "low"
    assert "rejects the shader 'sky normal DETAILED'" in drawn.hud.notices[-1][0]
    assert 'quality = "medium"' in settings_path().read_text()
    with pytest.raises(GameError, match="rejects the shaders of that quality"):
        drawn.preferences.change("video", quality="high")


def test_a_view_whose_shader_is_rejected_is_left(drawn, builder, reject):
    reject(lambda variant: variant.view == "levels")
    builder.press("f4")
    assert drawn.session.scene.view == "normal" and "levels view" in drawn.hud.notices[-1][0]


def test_a_rejected_shader_that_nothing_can_replace_stops_the_game_by_name(drawn, reject):
    reject(lambda variant: "NIGHT" in variant.switches)
    preferences = drawn.session.world_preferences
    hour, preferences.hour = preferences.hour, 0.0
    try:
        with pytest.raises(GameError, match=r"(?s)'sky normal NIGHT'.*error"):
            drawn.frame()
    finally:
        preferences.hour = hour


def test_a_uniform_that_was_never_set_is_zero_whatever_was_in_memory(app):
    from panda3d.core import LVecBase4f, NodePath, PTA_LVecBase4f

    from game.rendering.shaders import Uniforms

    litter = [PTA_LVecBase4f([LVecBase4f(float("nan"))]) for _ in range(500)]
    del litter
    names = [f"unset{n}" for n in range(100)]
    uniforms = Uniforms(NodePath("root"), *names)
    assert not any(any(each[0]) for each in uniforms._arrays.values())
