"""A measured figure, and the table that shows them."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Figure:
    name: str
    value: float | None  # None if it could not be measured here
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    @property
    def target(self) -> str | None:
        if self.at_most is not None:
            return f"<= {self.at_most:g}"
        return None if self.at_least is None else f">= {self.at_least:g}"

    @property
    def met(self) -> bool | None:
        """None for a figure that has no target."""
        if self.value is None:
            return False if self.target else None
        if self.at_most is not None:
            return bool(self.value <= self.at_most)
        return None if self.at_least is None else bool(self.value >= self.at_least)

    def as_json(self) -> dict[str, Any]:
        value = None if self.value is None else round(float(self.value), 3)
        return {
            "name": self.name,
            "value": value,
            "unit": self.unit,
            "target": self.target,
            "met": self.met,
        }


def ratio(above: float | None, below: float | None) -> float | None:
    """None unless both were measured."""
    return above / below if above is not None and below else None


def compared(ours: Figure, theirs: float | None, **target: float) -> list[Figure]:
    """The rows that follow a figure when another checkout has measured it too."""
    over = ratio(ours.value, theirs)
    return [
        Figure(f"{ours.name}, in the other checkout", theirs, ours.unit),
        Figure(f"{ours.name}, over the other checkout", over, "x", **target),
    ]


def print_table(figures: list[Figure]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("Figure", "Value", "Target", "", box=None)
    for figure in figures:
        value = "not measured"
        if figure.value is not None:
            value = f"{figure.value:,.2f}".removesuffix(".00") + f" {figure.unit}"
        verdict = {True: "[green]met", False: "[red]MISSED", None: ""}[figure.met]
        table.add_row(figure.name, value, figure.target or "", verdict)
    Console(width=None if Console().is_terminal else 120).print(table)
