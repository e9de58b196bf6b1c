"""The quick check of a policy agrees with pydantic, and the quick path patterns with pathspec."""

from dataclasses import fields
from itertools import product
from pathlib import Path

import pytest
from pathspec import GitIgnoreSpec

from buildgen._errors import BuildgenError
from buildgen._policy import schema
from buildgen._policy.patterns import path_matches, plain_paths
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
    "[[resolve_regexp]]\nlabel = '//a'": schema.ResolveRegexp,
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


def joined(names, most):
    paths = ("/".join(x) for count in range(1, most + 1) for x in product(names, repeat=count))
    return [start + path + end for path in paths for start in ("", "/") for end in ("", "/")]


def test_plain_path_patterns():
    paths = [*joined(["a", "ab", ".b", "a\nb"], 3), "", "./a", "a\n", "a/b/a/b/ab"]
    patterns = joined(["a", "*b", "a*", ".*", "*", "**", "."], 3)
    plain = [pattern for pattern in patterns if plain_paths([pattern])]
    assert {"a", "/a/", "*b", "/a/**/*b"} <= set(plain)
    for lines in [*zip(plain), *zip(plain, reversed(plain), strict=True)]:
        quick, spec = plain_paths(lines), GitIgnoreSpec.from_lines(lines, backend="simple")
        assert [*filter(quick.match, paths)] == [*filter(spec.match_file, paths)], lines


@pytest.mark.parametrize("line", ["!a", "a?", "[ab]", "a b", "#a", "a\\", "a/*", "a**b", "/", ""])
def test_other_path_patterns_are_left_to_pathspec(line):
    assert plain_paths(["a", line]) is None


def test_pathspec_takes_a_name_that_is_not_utf_8():
    assert path_matches(["a?"], "a\udce9")
