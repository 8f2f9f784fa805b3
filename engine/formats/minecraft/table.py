"""Looks a Minecraft block up in assets/minecraft.toml."""

import re
import tomllib
from functools import cache
from typing import Any, NamedTuple

from engine.content.atlas import ASSETS
from engine.formats.minecraft.blocks import Properties

STAND_IN = "#b4b0a8"

# A name that ends in one of these has that shape.
_SUFFIXES = re.compile(
    r"(.+?)_(wall_hanging_sign|hanging_sign|wall_sign|sign|pressure_plate|fence_gate|fence"
    r"|trapdoor|door|stairs|slab|wall|pane|button)"
)
_FINISHING = re.compile(
    r"^(waxed|infested|petrified|polished|smooth|cut|chiseled|cracked|cobbled|carved)_"
)


class Entry(NamedTuple):
    shape: str
    material: str  # and perhaps a grain


@cache
def read_table() -> dict[str, Any]:
    return tomllib.loads((ASSETS / "minecraft.toml").read_text("utf-8"))


@cache
def entries() -> dict[str, Entry]:
    table, found = read_table(), {}
    for shape, rows in table["shapes"].items():
        for names, material in rows.items():
            for name in names.split():
                family = re.search(r"{(\w+)}", name)
                members = table["families"][family[1]] if family else {"": {}}
                for member, fields in members.items():
                    own = name.replace(family[0], member) if family else name
                    found[own] = Entry(shape, material.format(**fields))
    return found


def entry_for(name: str, properties: Properties) -> Entry:
    """An unknown block gets STAND_IN, in the shape that its name suggests."""
    if lit := _named(f"{name}[lit={properties.get('lit')}]"):
        return lit
    if name.startswith("potted_"):
        return Entry("potted", entries()["flower_pot"].material)
    if entry := _named(name):
        return entry
    if (match := _SUFFIXES.fullmatch(name)) is None:
        return Entry("cube", STAND_IN)
    wholes = (_named(match[1] + ending) for ending in ("_planks", "", "s", "_block"))
    material = next((whole.material for whole in wholes if whole), STAND_IN)
    return Entry(match[2].replace("wall_hanging", "hanging"), material)


def _named(name: str) -> Entry | None:
    while name not in entries() and _FINISHING.match(name):
        name = name.partition("_")[2]
    return entries().get(name)
