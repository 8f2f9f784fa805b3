import sys

import pytest

from engine.meshing.registry import MESHERS
from game.app.auto_detail import AutoDetail
from game.errors import GameError
from game.settings.file import load_settings, save_settings
from game.settings.player_state import Pose, SavedTools, WorldPreferences
from game.settings.schema import Settings
from tests.support.window import ROOT

CLEAN = '# mine\n[video]\nquality = "medium"  # café\nfullscreen = true\n[keys]\nfly = "z"\n'
MEANT = Settings().changed("video", quality="medium", fullscreen=True).changed("keys", fly="z")


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode("utf-16-be"),
        CLEAN.encode("utf-16-le"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.replace("café", "кофе").encode("cp1251") + b"\x1a",
        CLEAN.replace(" = ", "\xa0=\xa0").encode(),
        CLEAN.upper().encode("cp1252"),
        CLEAN.replace('"medium"', "“Medium”").encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, data):
    (path := tmp_path / "settings.toml").write_bytes(data)
    assert load_settings(path) == MEANT
    save_settings(path, louder := MEANT.changed("sound", volume=1.0), MEANT)
    assert load_settings(path) == louder and b"# mine" in path.read_bytes().lower()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[video]\nqualty = 'low'", "'qualty': did you mean 'quality'"),
        ("[vidoe]", "'vidoe'"),
        ("quality = 'low'", "'quality' must come after"),
        ("[video]\nquality = low", "line 2.*quality = low"),
        ("[video]\nquality = 'best'", "quality must be one of"),
        ("[video]\nfield_of_view = 500", "field_of_view must be from 40 to 120"),
        ("[video]\ndetail = nan", "detail must be from"),
        ("[video]\ndetail = 2\nDetail = 3", "detail is given twice"),
        ("[sound]\nvolume = 'loud'", "volume must be a number"),
        ("[streaming]\nloaded_chunks = 3", "loaded_chunks must be from 64"),
        ("[keys]\nfly = 'w'", "'w' is bound twice: to forward and to fly"),
        ("[keys]\nfly = 'banana'", "fly: 'banana' is not a key"),
        ("[keys]\nfly = 'escape'", "fly: 'escape' is kept for the menu"),
        ("[keys]\nfly = 'mouse1'", "'mouse1' is bound twice: to fly and to dig"),
        ("[keys]\nfly = 'i'\npick = ['i']", "'i' is bound twice: to fly and to pick"),
        ("[keys]\nfly = ['z', 'z']", "'z' is bound twice"),
        ("[keys]\nfly = ['z', 'j', 'n']", "fly: an action can have 2 keys, not 3"),
        ("[keys]\nfly = [1]", "fly must be text in quotes, or a list"),
        ("[keys]\njump = 'ctrl+wheel_up'", "jump: this needs a key that can be held"),
    ],
)
def test_a_mistake_is_named_and_the_file_is_never_reset(tmp_path, text, words):
    (path := tmp_path / "settings.toml").write_text(text)
    for attempt in (lambda: load_settings(path), lambda: save_settings(path, Settings())):
        with pytest.raises(GameError, match=words):
            attempt()
    assert path.read_text() == text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_comments_are_kept_to_the_letter(tmp_path, encoding):
    comment = "# café, x = TRUE “here”"
    text = f"{comment}\r\n[sound]\r\nvolume = 0.5 {comment}\r\n"
    (path := tmp_path / "settings.toml").write_bytes(text.encode(encoding))
    before = load_settings(path)
    save_settings(path, after := before.changed("sound", volume=1.0), before)
    saved = path.read_text("cp1252" if encoding == "cp1252" else "utf-8")
    assert saved.startswith(f"{comment}\n[sound]\nvolume = 1.0 {comment}\n")
    assert load_settings(path) == after


def test_a_flag_for_one_run_is_not_saved(tmp_path):
    flagged = Settings().changed("video", quality="ultra")
    save_settings(path := tmp_path / "settings.toml", flagged.changed("sound", volume=0.1), flagged)
    assert load_settings(path) == Settings().changed("sound", volume=0.1)


def test_the_first_settings_file_still_means_the_same():
    settings = load_settings(path := ROOT / "tests" / "fixtures" / "settings-1.toml")
    assert (settings.video.quality, settings.streaming.loaded_chunks, settings.keys["fly"]) == (
        "medium",
        256,
        ("z",),
    )
    assert path.read_text().count(" = ") == 63


def test_the_manual_names_every_setting():
    manual = (ROOT / "docs" / "settings.md").read_text()
    values = Settings().values()
    assert not [
        name
        for section in values.keys() - {"keys"}
        for name in values[section]
        if f"`{name}`" not in manual
    ]


def test_nonsense_in_a_saved_player_becomes_the_default():
    assert Pose.load({"feet": [0, float("nan"), 0], "yaw": "x", "pitch": 9.0}) == Pose(pitch=9.0)
    saved = {"hotbar": [[]] * 9, "slot": 1.5, "gear": 99, "brush_size": 7}
    saved |= {"hour": 25.0, "headlamp": "yes", "help": False}
    assert SavedTools.load(saved) == SavedTools(brush_size=7)
    assert WorldPreferences.load(saved) == WorldPreferences(help=False)
    assert WorldPreferences.load(None) == WorldPreferences()


@pytest.mark.parametrize(("fps_at_full", "settles_at"), [(70, 4), (45, 3.4), (5, 2)])
def test_automatic_detail_holds_its_target_without_hunting(fps_at_full, settles_at):
    auto, details, now = AutoDetail(4), [], 0
    while now < 600:
        details.append(auto.detail)
        auto.observe(frame_s := (details[-1] / 4) ** 2 / fps_at_full, 50)
        now += frame_s
    changes = sum(a != b for a, b in zip(details, details[1:], strict=False))  # noqa: RUF007
    assert (
        details[-1] == settles_at
        and changes <= 9
        and details.count(settles_at) > 0.97 * len(details)
    )


@pytest.mark.parametrize(("refresh_hz", "target"), [(60, 60), (59.94, 60), (60, 55), (144, 144)])
def test_automatic_detail_recovers_when_vsync_holds_frames_at_the_target(refresh_hz, target):
    auto = AutoDetail(4)
    for _ in range(20 * 30):
        auto.observe(1 / 30, target)
    assert auto.detail == 2
    for _ in range(round(120 * refresh_hz)):
        auto.observe(1 / refresh_hz, target)
    assert auto.detail == 4


def test_settings_are_read_without_the_window_or_trimesh(smidgen):
    code = (
        "import sys, game.settings.file as f; f.load_settings(f.settings_path());"
        "print(sorted({'panda3d', 'ursina', 'trimesh'} & sys.modules.keys()))"
    )
    assert smidgen(program=(sys.executable, "-c", code), cwd=ROOT).stdout == "[]\n"


def test_a_registered_mesher_can_be_chosen(monkeypatch, tmp_path):
    monkeypatch.setitem(MESHERS, "smooth", MESHERS["greedy"])
    save_settings(path := tmp_path / "s.toml", Settings().changed("workers", mesher="smooth"))
    assert load_settings(path).workers.mesher == "smooth"
    assert "(greedy, culled, smooth)" in path.read_text()
