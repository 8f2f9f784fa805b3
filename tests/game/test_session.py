"""What the game says and plays while it works, with its drawing turned off."""

import threading

from engine import Box
from engine.editing.modes import Edit, Fill
from engine.meshing.layouts import SMOOTH
from game.settings.file import load_settings
from game.tools import clips
from tests.support.window import wait_for


def test_digging_placing_cutting_and_walking_each_have_a_sound(builder, monkeypatch):
    played = []

    def play(name, volume=None):
        if volume is None:  # a bird, which may sing at any moment, has one
            played.append(name)

    monkeypatch.setattr(builder.game.sounds, "play", play)
    builder.point(0, 0, 0)
    builder.press("mouse3", "mouse1")
    builder.context.selection = Box((20, -1, 0), (22, 0, 2))
    clips.copy(builder.context, cut=True)
    builder.settle()
    assert played == ["place", "dig", "dig"]
    builder.session.player.character.flying = False
    builder.game.keyboard.press("s")
    wait_for(lambda: builder.game.frame() or "step" in played)
    builder.game.keyboard.release("s")
    wait_for(lambda: builder.game.frame() or not any(builder.session.player.character.velocity))


def test_a_slow_edit_shows_its_progress_while_frames_go_on(builder):
    def slowly():
        editor.set_progress(0.4)
        release.wait()
        editor.state.apply(Edit(Box((0, 0, 0), (9, 9, 9)), Fill(22)))

    editor, bar, release = builder.session.editor, builder.game.hud._progress, threading.Event()
    editor.run(slowly)
    try:
        # Meshing is the other half.
        assert wait_for(lambda: builder.game.frame() or bar._shown[0]) == (0.2, True)
    finally:
        release.set()
    builder.settle()
    assert not bar._shown[0] and builder.voxels()[80, 70, 80] == 22


def test_a_changed_setting_applies_and_is_saved_or_the_player_is_told(builder, home):
    preferences, camera = builder.game.preferences, builder.session.world_view.camera
    before = preferences.settings.video.view_distance_m
    preferences.change("video", view_distance_m=128)
    builder.settle()
    assert camera.far_m == load_settings(home / "settings.toml").video.view_distance_m == 128
    (home / "settings.toml").write_text("half = typed")
    preferences.change("video", view_distance_m=before)
    builder.settle()
    assert camera.far_m == before and "not saved" in builder.game.hud.notices[-1][0]
    assert (home / "settings.toml").read_text() == "half = typed"


def test_far_terrain_is_cubes_until_the_smooth_mesher_is_compiled(builder, monkeypatch):
    def is_smooth():
        builder.settle()
        tiles = session.scene.terrain.drawn.values()
        return any(tile.mesh.layout == SMOOTH for tile in tiles if tile.fade.shown)

    session, compiling = builder.game.session, threading.Event()
    compiling.set()
    monkeypatch.setattr(session.kernels, "has", lambda *_: not compiling.is_set())
    assert not is_smooth()
    compiling.clear()
    assert is_smooth()
    builder.game.preferences.change("video", surface="cubes")
    assert not is_smooth()
    builder.game.preferences.change("video", surface="auto")
