"""The manual names what the game has, and its links lead somewhere."""

import re

import click
import pytest

import engine
from engine.content.table import block_table
from game.cli import commands as cli
from tests.support.window import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FILES = (ROOT / "docs" / "files.md").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.is_file(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w ]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("name", cli.smidgen.commands)
def test_each_command_is_listed_with_exactly_its_flags(name):
    usage = re.search(rf"(?m)^\| `{name}\b(.*?)`", FILES)[1]
    options = [p for p in cli.smidgen.commands[name].params if isinstance(p, click.Option)]
    assert re.findall(r"--[a-z-]+", usage) == [option.opts[0] for option in options]


def test_every_public_name_and_block_is_listed():
    calls = [name for name in vars(engine.World) if not name.startswith("_")]
    for name in (*engine.__all__, *calls, *block_table().named):
        assert re.search(rf"[`.]{name}[`(]", FILES), name


def test_the_script_in_the_manual_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"(?s)```python\n(.*?)```", FILES)[1], {})
    with engine.World.open("saves/demo") as world:
        assert (world.surface(0, 100), world.surface(300, 100)) == (125, 64)
