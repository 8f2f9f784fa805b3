"""Views of a world from release 1, against the pictures in tests/fixtures/pictures.

After a change that is meant to alter the picture, look at the new ones and then keep them:

    python3 scripts/check.py -m "" -k reference_picture --remake-pictures
"""

import numpy as np
import pytest
from PIL import Image

from tests.support.release_1 import FIXTURES, copy_of

VIEWS = {
    "builds-low": "--quality low --at 1610.4,11.6,-1403 --look-at 1610.4,11.4,-1397",
    "builds-high": "--quality high --at 1610.4,11.6,-1403 --look-at 1610.4,11.4,-1397",
    "night": "--quality medium --hour 22 --at 1614,11.6,-1402 --look-at 1610,11.4,-1396",
    "from-afar": "--quality medium --at 1590,26,-1415 --look-at 1610,12,-1396",
}
WIDE_VIEWS = "builds-high", "from-afar"
# Versions of Mesa round a few edges differently, so a few pixels may differ by more than a little.
A_LITTLE, A_FEW = 12, 0.004


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in WIDE_VIEWS)) for name in VIEWS]
)
def test_a_view_matches_its_reference_picture(name, smidgen, opengl, tmp_path, request):
    folder, drawn = copy_of("world-1-builds", tmp_path / "w"), tmp_path / f"{name}.png"
    result = smidgen("render", folder, drawn, "--size", "400x240", *VIEWS[name].split())
    assert (result.returncode, "Warning" in result.stderr) == (0, False), result.stderr
    reference = FIXTURES / "pictures" / drawn.name
    if request.config.getoption("--remake-pictures"):
        reference.write_bytes(drawn.read_bytes())
    now, then = (np.asarray(Image.open(path), int) for path in (drawn, reference))
    assert (np.abs(now - then).max(axis=-1) > A_LITTLE).mean() < A_FEW, f"see {drawn}"
