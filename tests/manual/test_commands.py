import re
from pathlib import Path

import click
import pytest

from buildgen._cli.main import cli

MANUAL = (Path(__file__).parents[2] / "docs/reference/commands.md").read_text("utf-8")


def section(title):
    """The text under a heading, down to the next of its rank or above."""
    found = re.search(rf"^(#+) {title}\n", MANUAL, re.MULTILINE)
    assert found, f"no heading {title}"
    return re.split(rf"^#{{2,{len(found[1])}}} ", MANUAL[found.end() :], flags=re.MULTILINE)[0]


@pytest.mark.parametrize("name", cli.commands)
def test_every_command_and_option_is_in_the_manual(name):
    shared = section("What all commands share") + section("Questions").partition("###")[0]
    options = [p for p in cli.commands[name].params if isinstance(p, click.Option)]
    flags = [flag for option in options if not option.hidden for flag in option.opts]
    assert [flag for flag in flags if f"`{flag}" not in section(name) + shared] == []


def test_the_formats_of_check_are_those_in_the_manual():
    (option,) = (p for p in cli.commands["check"].params if "--format" in p.opts)
    assert re.findall(r"^\| `(\w+)` ", section("check"), re.MULTILINE) == list(option.type.choices)
