"""Each command still takes the arguments and flags that it took."""

import click
import pytest
from released.stored import RELEASES

from buildgen._cli.main import cli

COMMANDS = [
    pytest.param(name, released, id=f"{release}/{name or 'buildgen'}")
    for release in RELEASES
    for name, released in release.json("interface.json")["commands"].items()
]


def parameters(name, kind):
    context = click.Context(cli, **cli.context_settings)
    if name:
        context = click.Context(cli.get_command(context, name), context)
    described = (each.to_info_dict() for each in context.command.get_params(context))
    return [each for each in described if each["param_type_name"] == kind]


@pytest.mark.parametrize(("name", "released"), COMMANDS)
def test_arguments(name, released):
    old, new = released["arguments"], parameters(name, "argument")
    assert len(new) >= len(old)
    for was, now in zip(old, new, strict=False):
        assert was["required"] or not now["required"], was
        assert now["nargs"] == -1 if was["many"] else now["nargs"] in (1, -1), was
    assert not any(added["required"] for added in new[len(old) :])


@pytest.mark.parametrize(("name", "released"), COMMANDS)
def test_options(name, released):
    options = {flag: option for option in parameters(name, "option") for flag in option["opts"]}
    assert not any(option["required"] for option in options.values())
    for was in released["options"]:
        now = options[was["flags"][0]]
        assert set(was["flags"]) <= set(now["opts"])
        assert now["is_flag"] != was["takes_value"], was
        assert now["default"] == was["default"] if was["takes_value"] else not now["default"], was
        if "choices" in was and "choices" in now["type"]:
            assert set(was["choices"]) <= set(now["type"]["choices"])
        if "least" in was:
            assert (now["type"].get("min") or 0) <= was["least"], was
