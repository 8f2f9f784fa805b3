"""Windows's build of the game, under Wine, in a folder whose name is not in the code page."""

import shutil

from engine import World
from engine.storage.check import check
from tests.drill.platforms.wine import CHECKOUT, VENV_PYTHON, windows
from tests.support.window import Window

HOME = CHECKOUT.parent / "Moje światy"
SERVER, SHARE = "nas", "share"
# What the player types for a world, and the folder of drive C: in which it ends up.
WORLDS = {
    "łąka": HOME / "łąka",
    rf"\\{SERVER}\{SHARE}\wyspa": HOME / "wyspa",
    rf"\\?\{HOME}\góry": HOME / "góry",
}


def engine_tests(_scratch):
    with windows() as wine:
        wine.run(VENV_PYTHON, "-m", "pip", "install", "--quiet", "pytest", "hypothesis")
        tests = (r"tests\engine", r"tests\test_scripts.py")
        wine.run(VENV_PYTHON, "-m", "pytest", "-q", "--tb=short", *tests, timeout_s=3600)


def play(_scratch):
    with windows() as wine:
        home = wine.host_path(HOME)
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()
        wine.share(home, SERVER, SHARE)
        for typed, folder in WORLDS.items():
            dug = walk_dig_and_quit(wine, typed)
            with World.open(wine.host_path(folder)) as world:
                around = world.extract(dug, [dug[0] + 100, dug[1] + 1, dug[2] + 1])["material"]
            assert around.flat[0] == 0 and around.flat[-1] != 0, "the hole was not saved"
            assert not check(wine.host_path(folder)).problems
            print(f"{typed}: walked, dug and quit, and the hole is in the world", flush=True)


def walk_dig_and_quit(wine, world):
    """Returns the voxel that was dug."""
    program = ("wine", VENV_PYTHON, CHECKOUT / "tests" / "support" / "probe.py")
    options = (world, "--terrain", "flat")
    with Window(wine.display, HOME, *options, program=program, **wine.variables) as window:
        assert window.ask("import sys; sys.platform") == "win32"
        window.do("keydown", "w")
        window.wait("player.character.feet[2] > 40")
        window.do("keyup", "w")
        window.wait("player.character.velocity[2] == 0")
        for _ in range(5):
            window.do("mousemove_relative", "--", 0, 70)
        assert window.ask("player.pitch") < -30, "the mouse did not turn the view"
        window.settle()
        dug = window.ask("session.toolbox.tool.aim.voxel")
        window.click(1)
        window.x("key", "alt+F4")
        wine.wait_for_all_to_end()
        assert window.ended() == (0, "")
    return dug
