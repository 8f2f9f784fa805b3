from dataclasses import dataclass

import pytest

from engine.core.fields import Validated, checked, rule_of, valid_entries


@dataclass(frozen=True)
class Sample(Validated):
    count: int = checked(0, "How many", within=(2, 9), why_least="one is too few")
    share: float = checked(0.5, within=(0, 1))
    kind: str = checked("a", "Which", choices=("a", "b"))
    pair: list = checked([], test=lambda values: len(values) == 2)


WRONG = [
    ("count", 1, "count must be from 2 to 9, not 1: one is too few"),
    ("count", 10, "not 10$"),
    ("count", 2.5, "count must be a whole number"),
    ("count", False, "count must be a whole number"),
    ("share", float("nan"), "share must be from 0 to 1"),
    ("share", "half", "share must be a number"),
    ("kind", "c", "kind must be one of a, b, not 'c'"),
    ("pair", [1], r"pair cannot be \[1\]"),
]


@pytest.mark.parametrize(("name", "value", "words"), WRONG)
def test_a_wrong_value_is_named_or_left_out(name, value, words):
    with pytest.raises(ValueError, match=words):
        Sample(**{name: value})
    assert valid_entries(Sample, {name: value}) == {}


def test_defaults_limits_and_whole_numbers_for_floats_are_accepted():
    for given in ({"count": 0, "pair": []}, {"count": 9, "share": 1, "kind": "b", "pair": [1, 2]}):
        assert vars(Sample(**given)).items() >= given.items()
        assert valid_entries(Sample, given | {"unknown": 1}) == given
    assert Sample().pair is not Sample().pair


def test_a_rule_describes_itself():
    described = [rule_of(Sample, name).describe() for name in ("count", "kind")]
    assert described == ["How many (2 to 9)", "Which (a, b)"]
