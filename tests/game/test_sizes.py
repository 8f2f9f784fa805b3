import pytest

from game.tools.sizes import parse_sizes, stepped


@pytest.mark.parametrize(
    ("text", "voxels"),
    [
        ("80x200", [40, 100]),
        (" 4 × 2,5 × 0.2 M", [200, 125, 10]),
        ("1m 20 cm", [50, 10]),
        ("20mm", [1]),
    ],
)
def test_typed_sizes(text, voxels):
    assert parse_sizes(text) == voxels


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("wide", "not a size"),
        ("-4", "not a size"),
        ("4 x", "not a size"),
        ("0", "from 2 cm"),
        ("101m", "to 100 m"),
        ("81", "whole number"),
    ],
)
def test_a_size_that_is_no_size(text, words):
    with pytest.raises(ValueError, match=words):
        parse_sizes(text)


def test_a_step_up_never_shrinks_what_is_past_the_last_step():
    assert (stepped(400, +1), stepped(500, +1), stepped(900, +1)) == (500, 500, 900)
    assert stepped(900, -1) == 500
