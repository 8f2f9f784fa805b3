"""The worlds that release 1 saved, and what it read from them. They are never made again.

`world-1-builds` has a floating hut and boulder, placed water, sand and gravel, hot and stressed
voxels, a brush stroke, a bookmark, and two steps that can be redone. Its .json file has the hashes
of a box at several levels, before its first step and after each one. Where a wall shares a coarse
cell with glass or water, an upgraded world has another hash, which rebuilt_hashes.json gives.
"""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np

FIXTURES = Path(__file__).parents[1] / "fixtures"
BUILDS = json.loads((FIXTURES / "world-1-builds.json").read_text("utf-8"))
_REBUILT = json.loads(Path(__file__).with_name("rebuilt_hashes.json").read_text("utf-8"))
# The hashes once the world is upgraded. Those of its voxels are always release 1's.
UPGRADED_STATES = [
    [voxels, *(_REBUILT.get(each, each) for each in coarse)] for voxels, *coarse in BUILDS["states"]
]


def copy_of(name, folder):
    return Path(shutil.copytree(FIXTURES / name, folder))


def digest(world, lo, hi, level):
    voxels = world.extract(lo, hi, level)
    custom_colors = world.colors(voxels[voxels["material"] >= 160])
    return hashlib.sha256(voxels.tobytes() + custom_colors.tobytes()).hexdigest()[:12]


def builds_state(world):
    lo, hi = np.array(BUILDS["lo"]), np.array(BUILDS["hi"])
    return [digest(world, lo >> level, (hi >> level) + 1, level) for level in BUILDS["levels"]]
