"""The quick check of a policy accepts nothing that pydantic would refuse."""

from dataclasses import fields
from pathlib import Path

import pytest

from buildgen._errors import BuildgenError
from buildgen._policy import schema
from buildgen._policy.plain import plainly_valid
from buildgen._policy.validation import validated

PRESETS = sorted((Path(__file__).parents[2] / "policies").glob("*.toml"))
TABLES = {
    "": schema.Policy,
    "[subtree.a]": schema.Policy,
    "[generate]": schema.Generate,
    "[[generate.rules]]": schema.GenerateRule,
    "[visibility]": schema.Visibility,
    "[pip]": schema.Pip,
    "[[macros]]\nname = 'm'": schema.Macro,
    "[[helpers]]\nname = 'h'\nload = '//:h.bzl'": schema.Helper,
    "[[frameworks]]\nname = 'f'\nplugins = ['p']": schema.Framework,
    "[[forbid]]\nfrom_ = '//a'\nto = '//b'\nreason = 'r'": schema.Forbid,
}
VALUES = [
    *("true", "1", "1.0", "1" * 30, "2020-01-01", "''", "'true'", "'a'", "'//a'", "'file'"),
    *("[]", "['a']", "['//a']", "[1]", "[['a']]", "[{}]"),
    *("{}", "{a = 'b'}", "{a = 1.0}", "{a = ['//b']}", "{a = {}}", "{cycle = 'off'}"),
]


@pytest.mark.parametrize("preset", PRESETS, ids=lambda path: path.stem)
def test_a_sound_policy(preset):
    assert plainly_valid(preset.read_bytes()) == validated("", preset.read_bytes())


@pytest.mark.parametrize(("header", "table"), TABLES.items())
def test_every_key_with_every_kind_of_value(header, table):
    for key in ["unknown", *(field.name for field in fields(table))]:
        for value in VALUES:
            text = f"{header}\n{key} = {value}\n".encode()
            try:
                expected = validated("", text)
            except BuildgenError:
                expected = None
            assert plainly_valid(text) == expected, text
