import itertools

import numpy as np
import pytest

from engine import World
from engine.content.table import block_table
from tests.support.rig import Rig


@pytest.fixture(autouse=True)
def closed_rigs():
    """From Python 3.13, a database that is left open warns in whichever test collects it."""
    yield
    while Rig.executors:
        Rig.executors.pop().close()


@pytest.fixture
def empty(home):
    with World.create(home / "empty", terrain="empty") as world:
        yield world


class Imported:
    def __init__(self, world, box):
        self.box, self.voxels = box, world.extract(box.lo, box.hi)
        self.filled, self.rgb = self.voxels["material"] != 0, world.colors(self.voxels)

    def having(self, trait, value):
        """Where the block has a name, a finish or the like."""
        blocks = [block_table().by_material[n] for n in range(256)]
        chosen = np.array([getattr(block, trait) == value for block in blocks])
        return chosen[self.voxels["material"]] & self.filled

    def colored(self, rgb):
        return (np.abs(self.rgb.astype(int) - rgb).max(axis=-1) <= 1) & self.filled


@pytest.fixture
def imported(empty, tmp_path):
    """Imports a path, or bytes under a name, at a new place in an empty world."""
    places = itertools.count(-7, 5000)

    def run(name, data=None, **options):
        if data is not None:
            (name := tmp_path / name).write_bytes(data)
        return Imported(empty, empty.import_model(name, (next(places), 3, -9), **options))

    return run


@pytest.fixture
def refused(empty, imported):
    def run(message, *arguments, **options):
        with pytest.raises(ValueError, match=f"^cannot import .*{message}"):
            imported(*arguments, **options)
        assert not empty.undo()

    return run
