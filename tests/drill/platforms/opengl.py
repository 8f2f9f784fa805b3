"""The same pictures on a second driver, and on the oldest OpenGL that the game claims to need."""

import os
import subprocess
import sys

import numpy as np
from PIL import Image

from tests.drill.platforms.tools import MESA, need_display, need_packages
from tests.game.test_reference_pictures import A_FEW, A_LITTLE, VIEWS
from tests.support.release_1 import copy_of
from tests.support.window import ROOT, virtual_display

# Mesa's settings for each, and what the driver must then say of itself.
DRIVERS = {
    "llvmpipe": ({"GALLIUM_DRIVER": "llvmpipe"}, "llvmpipe"),
    "zink": ({"MESA_LOADER_DRIVER_OVERRIDE": "zink", "GALLIUM_DRIVER": "zink"}, "zink"),
    "OpenGL 3.2": (
        {
            "GALLIUM_DRIVER": "llvmpipe",
            "MESA_GL_VERSION_OVERRIDE": "3.2",
            "MESA_GLSL_VERSION_OVERRIDE": "150",
            "MESA_EXTENSION_MAX_YEAR": "2009",
        },
        "3.2 (Core Profile)",
    ),
}
# The command line, which then names the driver that it drew with.
PROGRAM = """
import builtins
from game import cli
try:
    cli.main()
finally:
    gsg = builtins.base.win.get_gsg()
    print(gsg.get_driver_renderer(), "-", gsg.get_driver_version())
"""


def draw(world, view, driver, display):
    variables, name = DRIVERS[driver]
    picture, home = world.with_name(f"{view} on {driver}.png"), str(world.parent)
    command = ["render", world, picture, "--size", "400x240", *VIEWS[view].split()]
    usual = {"DISPLAY": display, "SMIDGEN_HOME": home, "LIBGL_ALWAYS_SOFTWARE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, *command],
        cwd=ROOT,
        env=os.environ | usual | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
    used = done.stdout.splitlines()[-1]
    assert name in used, f"{used} is not {driver}"
    with Image.open(picture) as image:
        return np.asarray(image, int), used


def same_pictures(scratch):
    need_packages("mesa-vulkan-drivers", *MESA)
    need_display()
    world, (ordinary, *others) = copy_of("world-1-builds", scratch / "w"), DRIVERS
    with virtual_display() as display:
        for view in VIEWS:
            expected, _ = draw(world, view, ordinary, display)
            assert expected.std(axis=(0, 1)).max() > 1, f"{view} is blank"
            for driver in others:
                picture, used = draw(world, view, driver, display)
                share = (np.abs(picture - expected).max(axis=-1) > A_LITTLE).mean()
                print(f"{view}: {share:.2%} of the pixels differ on {used}", flush=True)
                assert share < A_FEW
