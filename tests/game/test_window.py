"""The real game in a real window, with real keys and a real mouse."""

import contextlib
import signal
import sqlite3
import subprocess

import numpy as np
import psutil
import pytest
from PIL import Image

from engine import Box, World
from engine.storage.folder import describe
from game.settings.file import load_settings
from tests.drill.kills import kill_game
from tests.support.disk import full_disk, zero_a_leaf
from tests.support.killing import last_number
from tests.support.release_1 import BUILDS, UPGRADED_STATES, builds_state, copy_of
from tests.support.window import Window, all_gone, virtual_display, wait_for

NOTICES = "' '.join(words for words, _ in game.hud.notices)"


def material(home, voxel, name="w"):
    with World.open(home / name) as world:
        return world.extract(voxel, [n + 1 for n in voxel])["material"].item()


def dig(window):
    window.look(0, -50)
    voxel = window.ask("session.toolbox.tool.aim.voxel")
    window.x("click", 1)
    window.wait("session.edited_at or session.editor.busy")
    return voxel


def test_move_look_dig_place_close_and_find_it_all_again(play, home):
    with play() as window:
        window.do("keydown", "w")
        window.wait("player.character.feet[2] > 40")
        window.do("keyup", "w")
        window.wait("player.character.velocity[2] == 0")
        window.do("mousemove_relative", "--", 60, 60)
        for _ in range(4):
            window.do("mousemove_relative", "--", 0, 90)
        assert window.ask("[player.yaw, player.pitch]") == pytest.approx([7.2, -6 - 50.4])
        window.settle()
        dug = window.ask("session.toolbox.tool.aim.voxel")
        window.click(1)
        window.do("mousemove_relative", "--", 0, -100)
        window.keys("2", "F3", "F2")
        window.click(4)
        x, y, z = window.ask("session.toolbox.tool.aim.voxel")
        window.click(3)
        left_as = window.ask("[player.pose.saved(), context.slot, context.brush_size]")
        window.x("key", "alt+F4")
        assert window.ended() == (0, "")
    assert (material(home, dug), material(home, (x, y + 1, z))) == (0, 22) and left_as[1:] == [
        1,
        15,
    ]
    assert Image.open(next((home / "screenshots").iterdir())).size == (480, 300)
    with play() as window:
        window.settle()
        assert window.ask("[player.pose.saved(), context.slot, context.brush_size]") == left_as
        assert window.ask("session.toolbox.tool.aim.value & 255") == 22
        window.keys("ctrl+z")
        window.wait("session.toolbox.tool.aim.value == 1")


@pytest.mark.parametrize(
    "how",
    [
        "menu",
        pytest.param("close button", marks=pytest.mark.slow),
        pytest.param(signal.SIGINT, marks=pytest.mark.slow),
        signal.SIGTERM,
    ],
)
def test_dig_and_quit_at_once(play, home, how):
    with play() as window:
        window.ask(
            "import engine.storage.store as store; store.SAVE_DELAY_S = 999; 0"
        )  # only quitting saves
        voxel = dig(window)
        if how == "menu":
            window.keys("Escape")
            assert not window.ask("game.pointer.captured")
            window.choose("Save and quit")
        elif how == "close button":
            window.x("key", "alt+F4")
        else:
            for process in (*window.family, window.process):  # as a terminal sends it
                process.send_signal(how)
        assert window.ended() == (0, "")
    assert material(home, voxel) == 0


def test_nobody_falls_while_the_workers_are_stalled(play, world):
    for x in (0, 90_000):
        world.fill(Box((x - 30, 999, -30), (x + 30, 1000, 30)), "glass")
    world._state.remember("player", {"feet": [0, 1000, 0]})
    world.close()
    with play() as window:
        for worker in window.family:
            worker.suspend()
        window.ask(
            "from game.settings.player_state import Pose; session.spawner.teleport(Pose([90_000, 1000, 0]))"
        )
        window.frames(8)
        assert window.ask("[session.arriving, player.character.feet]") == [True, [90_000, 1000, 0]]
        for worker in window.family:
            worker.resume()
        window.wait("player.character.grounded")
        assert window.ask("player.character.feet[1]") == pytest.approx(1000)


def test_one_window_and_no_process_left_after_a_kill(play):
    with play() as window:
        assert len(window.x("search", "--name", "Smidgen|ursina").split()) == 1
        assert any("spawn_main" in " ".join(child.cmdline()) for child in window.family)
        assert not any(
            "panda" in m.path.lower() for child in window.family for m in child.memory_maps()
        )
        window.process.kill()
        assert all_gone(window.family)


def test_killing_workers_and_then_the_game(display, world, home):
    world.close()
    kill_game(display, home / "w", worker_kills=2)  # which fails if an old edit is lost
    with World.open(home / "w") as killed:
        assert last_number(killed) > 0 and killed.undo()


def test_switching_windows_leaves_no_stuck_key_jump_or_stray_dig(play):
    with play() as window:
        window.look(0, -50)
        window.do("keydown", "w")
        window.x("windowminimize", identity := window.id())
        window.wait("game.menus.stack and not game.pointer.captured")
        window.x("keyup", "w", "mousemove", 5, 5, "windowactivate", "--sync", identity)
        window.choose("Resume")
        window.wait("player.character.velocity[2] == 0")
        assert window.ask(
            "[player.yaw, player.pitch, session.edited_at, game.pointer.captured]"
        ) == [0, -50, 0, True]
        window.do("mousemove_relative", "--", 50, 0)
        assert window.ask("player.yaw") == pytest.approx(6)


@pytest.mark.usefixtures("display")
@pytest.mark.slow
def test_a_french_keyboard(home):
    with virtual_display() as french:  # its own: xdotool would keep the layout for later tests
        subprocess.run(["setxkbmap", "-display", french, "fr"], check=True)
        with Window(french, home, "w", "--terrain", "flat") as window:
            assert window.ask("[game.keyboard.cap(a) for a in ('forward', 'left', 'undo')]") == [
                "Z",
                "Q",
                "Ctrl+Z",
            ]
            window.do("keydown", 25)  # where W is on a US keyboard, and Z here
            window.wait("player.character.feet[2] > 10")
            window.do("keyup", 25)
            window.wait("player.character.velocity[2] == 0")
            window.keys("37+25", 11)  # with Control; then the key that is 2 on a US keyboard
            window.wait(f"'Nothing to undo' in {NOTICES} and context.slot == 1")


@pytest.mark.slow
def test_a_drag_a_paste_undo_and_a_vox_stamp(play, home):
    count = "int((session.state.cells.box((-150, 0, 0), (150, 99, 300)) != 0).sum())"
    with play() as window:
        window.look(0, -40)
        window.keys("t", "Return")
        window.enter("tall")
        assert "not a size" in window.ask("game.menus.stack[-1].message")
        window.keys("Escape", "g")
        window.do("mousedown", 3)
        window.do("mousemove_relative", "--", 60, -30)
        width, height, depth = (
            int(n) // 2 for n in window.ask("session.toolbox.tool.size_text()").split()[::2]
        )
        window.do("mouseup", 3)
        window.settle()
        assert window.ask(count) == (built := width * height * depth) > 1000
        window.keys("v", "Return")
        window.enter("200 100 200")
        window.look(0, -42)
        window.click(1)
        window.keys("ctrl+e")
        window.enter("block.vox")
        window.keys("ctrl+c", "ctrl+v")
        window.look(-30, -30)
        window.click(3)
        assert window.ask(count) == 2 * built
        (home / "exports").rename(home / "stamps")
        window.keys("Tab")
        window.choose("Stamps")
        window.choose("block")
        window.look(30, -22)
        window.click(3)
        assert window.ask(count) == 3 * built
        for key, expected in (("ctrl+z", 2), ("ctrl+z", 1), ("ctrl+y", 2)):
            window.keys(key)
            window.settle()
            assert window.ask(count) == expected * built


@pytest.mark.slow
def test_the_palette_settings_keys_places_and_orbit(play, home):
    with play() as window:
        window.keys("e")
        window.enter("dark p")
        window.keys("2", "e")
        window.choose("Glowing")
        window.keys("Escape", "Escape")
        assert window.ask("context.hotbar[:2]") == ["dark_planks", "#e07a30:glowing"]
        for name in ("Settings", "Field of view", "Change keys", "F"):
            window.choose(name)
        window.keys("w")
        assert window.ask("game.menus.stack[-1].message") == "“Forward” is now F"
        window.choose("W")
        window.keys("j", "Escape", "Escape", "Escape", "j", "p")
        window.enter("<red>home")
        saved = load_settings(home / "settings.toml")
        assert (saved.keys["fly"], saved.keys["forward"], saved.video.field_of_view) == (
            ("j",),
            ("f",),
            80,
        )
        assert window.ask(
            "[round(game.app.camLens.get_hfov()), player.character.flying, session.bookmarks[0].name]"
        ) == [80, True, "<red>home"]
        window.ask("player.character.feet[0] = 70_000; 0")
        window.choose("Go")
        window.look(0, -40)
        assert window.ask("player.character.feet[0]") == 0
        window.keys("o")
        window.do("mousemove", "--window", window.id(), 400, 150)
        assert window.ask("not game.pointer.captured and session.toolbox.tool.aim.voxel[0] > 50")


@pytest.mark.slow
def test_switching_renaming_and_deleting_worlds(play, home):
    with play() as window:
        window.ask("import engine.storage.store as store; store.SAVE_DELAY_S = 999; 0")
        voxel = dig(window)
        window.keys("Escape")
        for name in ("Back up this world", "Worlds", "New world", "Flat"):
            window.choose(name)
        window.enter("W")
        assert "letter case" in window.ask("game.menus.stack[-1].message")
        window.enter("est")
        assert window.ask("[session.state.folder.name, session.state.terrain.generator]") == [
            "West",
            "flat",
        ]
        window.settle()
        assert window.ask(f"session.state.cells.box({voxel}, {[n + 1 for n in voxel]}).item()") == 1
        window.keys("Escape")
        window.choose("Worlds")
        row = "[folder.name for folder in __import__('game.settings.home').settings.home.worlds()].index"
        window.choose("Rename", window.ask(f"{row}('West')"))
        window.enter("ward")
        window.choose("Delete", window.ask(f"{row}('w')"))
        assert (home / "w").exists() and material(home, voxel) == 0
        window.choose("Delete for good")
        window.keys("Escape")
        window.choose("Back up this world")  # the menu must have followed the renamed world
        window.wait(f"'Westward backup' in {NOTICES}")
        window.x("key", "alt+F4")
        assert window.ended() == (0, "")
    backup = next(home.glob("w backup *"))
    assert not (home / "w").exists() and describe(home / "Westward")["edited_chunks"] == 0
    assert material(home, voxel, backup.name) == 0


@pytest.mark.slow
def test_a_full_disk_is_told_and_quitting_offers_a_way_out(play, home, tmp_path):
    with play() as window:
        window.wait("session.state.meta.get('player') and not session.state.store.unsaved_rows()")
        with full_disk(window.process.pid):
            voxel = dig(window)
            window.wait("'Saving has failed' in str(game.hud._notices._shown)")
            window.keys("alt+F4")
            window.choose("Try again")
            window.choose("Save elsewhere")
            assert describe(home / "w")["edited_chunks"] == 0
            window.ask(f"game.menus.stack[-1].fields[0].text = {str(tmp_path / 'rescued')!r}; 0")
        window.wait("not session.edits_unsaved and not session.state.store.failure")
        window.x("key", "Return")
        assert window.ended() == (0, "")
    assert material(home, voxel) == material(tmp_path, voxel, "rescued") == 0


def test_a_damaged_chunk_is_told_and_never_overwritten(play, world, home):
    world.fill(Box((0, -1, 40), (30, 0, 90)), "brick")
    world.close()
    with contextlib.closing(sqlite3.connect(home / "w" / "world.db")) as sql:
        sql.executescript("UPDATE chunks SET record = x'00' WHERE level = 0")
        with play() as window:
            window.wait(f"'is damaged' in {NOTICES}")
            window.look(0, -50)
            window.click(1)
            assert window.ask("session.edited_at") == 0
        assert sql.execute("SELECT record FROM chunks WHERE level = 0").fetchall() == [(b"\0",)] * 2


@pytest.mark.slow
def test_a_worker_that_keeps_dying_is_told(play):
    with play() as window:
        window.ask("player.character.feet[0] += 500; 0")

        def kill_and_ask():
            with contextlib.suppress(psutil.NoSuchProcess):
                psutil.Process(
                    window.ask(
                        "player.character.feet[0] += 99; session.world_view.pool.processes[0].pid"
                    )
                ).kill()
            return "keeps dying" in window.ask(NOTICES)

        wait_for(kill_and_ask)
        window.settle()


def test_a_bug_saves_first_and_says_where_its_log_is(play, home):
    with play() as window:
        window.ask("import engine.storage.store as store; store.SAVE_DELAY_S = 999; 0")
        voxel = dig(window)
        window.send("1 / 0")
        status, errors = window.ended()
    log = next((home / "logs").iterdir())
    assert (
        status
        and str(log) in errors
        and "Traceback" not in errors
        and "ZeroDivisionError" in log.read_text()
    )
    assert material(home, voxel) == 0


@pytest.mark.slow
def test_a_visitor_cannot_edit_and_loads_no_voxels_on_a_second_visit(display, world, home):
    world.fill(Box((0, 0, 50), (50, 50, 99)), "brick")
    world.close()
    counters = []
    for _ in range(2):
        with Window(display, home, "w", "--visitor") as window:
            window.settle()
            window.click(1)
            assert (
                "visitor" in window.ask(NOTICES)
                and window.ask("len(session.streamer.pages.pages)") == 0
            )
            counters.append(window.ask("+session.streamer.queue.counters"))
    assert counters[0]["chunks read"] and set(counters[1]) == {"meshes from cache"}


def test_a_world_from_release_1_is_upgraded_played_and_found_again(display, home):
    folder = copy_of("world-1-builds", home / "old")
    with Window(display, home, "old") as window:
        window.wait(f"'format-1-backup' in {NOTICES}")
        assert window.ask(
            "[player.pose.saved(), context.hotbar[2], session.bookmarks[0].name]"
        ) == [
            BUILDS["meta"]["player"],
            "#10c080",
            "Café <red>",
        ]
        window.keys("ctrl+y")
        window.look(0, -40)
        window.click(1)
        window.do("keydown", "w")
        window.wait(f"player.character.feet[2] > {BUILDS['meta']['player']['feet'][2] + 20}")
        window.x("keyup", "w", "key", "alt+F4")
        assert window.ended() == (0, "")
    with World.open(folder) as world:
        assert world.undo() and builds_state(world) == UPGRADED_STATES[BUILDS["now"] + 1]


@pytest.mark.slow
def test_the_loading_screen_ends_and_names_the_repair_when_a_page_of_the_file_is_zeroed(
    play, world, home
):
    world.stamp((-320, 0, -320), np.random.default_rng(0).random((640, 3, 640)) < 0.01, "brick")
    world._state.remember("player", {"feet": [-300, 9, -300]})
    world.close()
    zero_a_leaf(home / "w", "chunks")
    with play() as window:
        window.wait(f"'--repair' in {NOTICES}")
        window.do("keydown", "w")
        window.wait("player.character.feet[2] > -280")
        window.do("keyup", "w")
