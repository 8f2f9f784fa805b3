"""What a change of quality, window size or world makes obsolete is freed."""

import ctypes
import mmap
import platform
import weakref

import numpy as np
import pytest

from engine import World
from game.session.opening import open_world
from game.settings.schema import Settings
from tests.support.builder import Builder

SETTINGS = Settings().changed(
    "video", quality="low", view_distance_m=64, detail=1.0, automatic_detail=False
)


@pytest.fixture
def game(app, home):
    """One that draws, and has a second world to go to."""
    from game.app.game import Game

    for name in ("a", "b"):
        World.create(home / name, terrain="flat").close()
    game = Game(app, open_world(home / "a", SETTINGS), SETTINGS)
    Builder(game).settle()
    yield game
    game.session.close()
    game.surface.root.remove_node()


def frames(game, count=3):
    for _ in range(count):
        game.frame()


def textures_held(game):
    return sum(each.x_size > 0 for each in game.app.win.get_gsg().get_prepared_textures())


def show(game, quality):
    game.preferences.change("video", quality=quality)
    frames(game)
    return textures_held(game), game.app.graphicsEngine.get_num_windows()


def test_only_the_shadow_maps_and_targets_in_use_are_held(game):
    textures, windows = show(game, "medium")
    for quality in ("high", "ultra", "low", "medium") * 2:
        held, buffers = show(game, quality)
        unused = windows - 1 if quality == "low" else 0
        assert held <= textures - unused and buffers == windows - unused, quality


def test_going_back_and_forth_between_window_sizes_makes_no_more_textures(game):
    def go_back_and_forth():
        for size in ((1280, 720), (800, 500)):
            game.surface.resize(*size)
            game.hud.update(game.session, 0.1, in_menu=False)
            game.app.step()
        return textures_held(game)

    first = go_back_and_forth()
    assert max(go_back_and_forth() for _ in range(3)) <= first


@pytest.mark.parametrize("how", ["switch", pytest.param("rename", marks=pytest.mark.slow)])
def test_a_world_that_is_left_from_the_menu_is_freed(game, home, how):
    show(game, "medium")
    Builder(game).settle()
    textures, _ = show(game, "medium")
    left = weakref.ref(game.session.scene.terrain)
    game.menus.open(game._pause_screen())
    frames(game)
    if how == "switch":
        game.switch_to(home / "b")
    else:
        game.reopen_after(lambda: (home / "a").rename(home / "c"))
        game.menus.close()
    Builder(game).settle()
    assert left() is None
    assert textures_held(game) <= textures + 2  # the menu's two sizes of text


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's heap is trimmed")
def test_freed_pages_go_back_to_the_system_after_a_change_of_quality(game):
    libc, page = ctypes.CDLL(None), mmap.PAGESIZE
    size = 100_000  # too small to get a mapping of its own
    libc.malloc.restype = ctypes.c_void_p

    def resident(block):
        flag, start = np.zeros(1, np.uint8), (block + size // 2) // page * page
        assert not libc.mincore(ctypes.c_void_p(start), 1, ctypes.c_void_p(flag.ctypes.data))
        return int(flag[0] & 1)

    frames(game, 12)
    blocks = [libc.malloc(size) for _ in range(1000)]
    for block in blocks:
        ctypes.memset(block, 1, size)
    freed, kept = blocks[::2], blocks[1::2]  # those that are kept stop the heap from shrinking
    for block in freed:
        libc.free(ctypes.c_void_p(block))
    assert sum(map(resident, freed)) > 0.9 * len(freed)
    game.preferences.change("video", detail=1.5)
    frames(game, 12)
    assert sum(map(resident, freed)) < 0.5 * len(freed)
    for block in kept:
        libc.free(ctypes.c_void_p(block))
