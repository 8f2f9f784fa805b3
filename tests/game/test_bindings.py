"""Choosing keys, in the settings file and by exchange, and how they are written on screen."""

import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from panda3d.core import ButtonHandle, KeyboardButton

from game.errors import GameError
from game.input.actions import ACTIONS, Action, Topic
from game.input.bindings import MOST_KEYS, check_bindings, default_bindings, rebound
from game.input.layout import Layout
from game.settings.file import load_settings, save_settings
from game.settings.schema import Settings
from tests.support.window import ROOT

FIRST_FILE = ROOT / "tests" / "fixtures" / "settings-1.toml"
NOT_ON_A_LAPTOP = {"mouse2", "mouse4", "mouse5", "insert", "delete", "home", "end", "page_up"}
NOT_ON_A_LAPTOP |= {"page_down", "wheel_up", "wheel_down", *(f"f{n}" for n in range(1, 13))}


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "settings.toml").write_text(f"[keys]\n{text}")
        return load_settings(tmp_path / "settings.toml").keys

    return load


@pytest.mark.parametrize("path", [FIRST_FILE, ROOT / "absent.toml"], ids=["upgraded", "new"])
def test_every_action_has_a_key_that_a_laptop_has(path):
    keys = load_settings(path).keys
    plain = {action: {key.removeprefix("ctrl+") for key in keys[action]} for action in ACTIONS}
    assert not [action for action in ACTIONS if plain[action] <= NOT_ON_A_LAPTOP]


def test_the_actions_keep_their_first_names_and_keys():
    first = tomllib.loads(FIRST_FILE.read_text())["keys"]
    main_keys = {action: keys[0] for action, keys in default_bindings().items()}
    assert main_keys.items() >= (first | {"fly": "f"}).items()
    assert {action: load_settings(FIRST_FILE).keys[action][0] for action in first} == first


def test_text_sets_the_main_key_and_a_list_sets_them_all(load):
    keys = load('help = "F5"\nview = ["f6"]\nfly = ["Mouse4", "ctrl + 1"]\nmask = []')
    assert [keys[action] for action in ("help", "view", "fly", "mask")] == [
        ("f5", "/"),
        ("f6",),
        ("mouse4", "ctrl+1"),
        (),
    ]


def test_each_second_default_yields_to_a_file_from_release_1(load):
    for action in (each for each in ACTIONS.values() if each.second_key):
        for own_line in ("", f"{action.id} = '{action.key}'\n"):
            keys = load(f"{own_line}fly = {json.dumps(action.second_key)}")
            assert (keys["fly"], keys[action.id]) == ((action.second_key,), (action.key,))


def test_a_new_actions_key_yields_to_the_players_file_and_stays_so_when_saved(
    load, monkeypatch, tmp_path
):
    monkeypatch.setitem(ACTIONS, "wave", Action("wave", "f9", "Wave", Topic.GENERAL, print))
    assert load("")["wave"] == ("f9",)
    keys = load("fly = 'f9'")
    assert (keys["fly"], keys["wave"]) == (("f9",), ())
    before = load_settings(path := tmp_path / "settings.toml")
    save_settings(path, after := before.changed("sound", volume=0.1), before)
    assert load_settings(path) == after


def test_an_action_that_loses_its_key_gets_the_other_if_it_can_use_it():
    usual = default_bindings()
    swapped = rebound(usual, "dig", 0, "mouse3")
    assert (swapped["dig"], swapped["place"]) == (("mouse3",), ("mouse1",))
    assert rebound(usual, "dig", 1, "f")["fly"] == ()
    assert rebound(usual, "bigger", 0, "w")["forward"] == ()  # the wheel cannot be held
    assert rebound(usual, "pick", 0, "f")["fly"] == ()  # the orbit still has the middle button
    assert rebound(usual, "help", 0, "/")["help"] == ("/", "f1")
    assert rebound(usual, "help", 0, None)["help"] == ("/",)


_SOME_ACTIONS = st.sampled_from(["pick", "orbit_drag", "bigger", "forward", "dig", "help"])
_SOME_KEYS = st.sampled_from([None, "mouse1", "mouse2", "w", "/", "alt", "i", "ctrl+w", "z"])


@given(st.lists(st.tuples(_SOME_ACTIONS, st.integers(0, MOST_KEYS - 1), _SOME_KEYS), max_size=12))
def test_whatever_is_rebound_in_the_menu_is_what_the_next_start_reads(tmp_path, changes):
    (path := tmp_path / "settings.toml").write_bytes(FIRST_FILE.read_bytes())
    settings = before = load_settings(path)
    for action, slot, key in changes:
        check_bindings(keys := rebound(settings.keys, action, slot, key))
        assert key is None or key in keys[action]
        settings = settings.changed("keys", **keys)
    save_settings(path, settings, before)
    assert load_settings(path) == settings


def test_a_key_given_away_in_the_file_meanwhile_does_not_spoil_the_file(tmp_path):
    (path := tmp_path / "settings.toml").write_text(text := "[keys]\nmask = 'z'\n")
    with pytest.raises(GameError, match="'z' is bound twice"):
        save_settings(path, Settings().changed("keys", fly="z"))
    assert path.read_text() == text


class ButtonMap:
    """As Panda3D's, from rows of a position, a virtual key and a label."""

    def __init__(self, *rows):
        self.get_num_buttons = lambda: len(rows)
        self.get_raw_button = lambda n: KeyboardButton.ascii_key(rows[n][0])
        self.get_mapped_button_label = lambda n: rows[n][2]
        self.get_mapped_button = lambda n: (
            KeyboardButton.ascii_key(rows[n][1]) if rows[n][1] else ButtonHandle.none()
        )


@pytest.mark.parametrize(
    ("row", "label", "shortcut"),
    [
        (("w", "w", "Ц"), "Ц", "ctrl+w"),  # Windows keeps Latin virtual keys under other letters
        (("w", "", "ц"), "Ц", "ctrl+w"),
        (("w", "z", ""), "Z", "ctrl+z"),  # macOS gives no labels
        (("[", "^", "ACCENT CIRCONFLEXE"), "^", "ctrl+["),
        (("-", "", "ß"), "ß", "ctrl+-"),
        (("1", "&", "&"), "1", "ctrl+1"),
    ],
)
def test_a_key_is_shown_as_it_is_printed(row, label, shortcut):
    layout = Layout.read(ButtonMap(row))
    assert (layout.label(row[0]), layout.shortcut(row[0])) == (label, shortcut)
