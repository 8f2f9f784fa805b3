"""One entry is all that a new file format needs."""

import numpy as np
import pytest

from engine import Box
from engine.editing.clipboard import Clip
from engine.formats import registry
from game.tools import clips
from game.tools.stamps import stamp_files


def test_a_registered_format_is_exported_shelved_and_named(builder, home, monkeypatch):
    def read(path):
        return Clip(np.ones(tuple(path.read_bytes()), np.uint32), {})

    sizes = registry.Format(".size", "sizes alone", lambda region: bytes(region.size), read)
    monkeypatch.setattr(registry, "FORMATS", [*registry.FORMATS, sizes])
    builder.context.selection = Box((0, -3, 0), (2, 0, 2))
    with pytest.raises(ValueError, match=r"\.vox for MagicaVoxel, .*, or \.size for sizes alone$"):
        clips.export(builder.context, "box.stamp")
    clips.export(builder.context, "box.SIZE")
    builder.settle()
    (home / "exports").rename(home / "stamps")
    assert stamp_files()[0].name == "box.SIZE"
    clips.take_stamp(builder.toolbox, stamp_files()[0])
    builder.settle()
    assert builder.context.clipboard.size == (2, 3, 2)
