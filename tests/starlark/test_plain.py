"""The quick way to parse a BUILD file gives what a full parse gives."""

import ast
import random
from pathlib import Path

import pytest
from support.edit_scenarios import scenario

from buildgen._bazel import build_file
from buildgen._bazel.reader import Reader
from buildgen._starlark.limits import StarlarkError
from buildgen._starlark.parse import parse
from buildgen._starlark.plain import PlainKeyword, parse_build_file

TESTDATA = Path(__file__).parents[2] / "testdata"


def keywords_of(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.keyword)]


def shape(tree):
    nodes = [node for node in ast.walk(tree) if hasattr(node, "lineno")]
    lines = [(node.lineno, node.end_lineno) for node in nodes]
    return ast.dump(tree).replace("PlainKeyword", "keyword"), lines


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ('f(\n    a = "x",\n    b = g(),\n    c = True,  # why\n    d = 12,\n)\nh()\n', "acd"),
        ('f(\n    a = [\n        "x",\n\n        # "y",\n        "z",\n    ],\n)\n', "a"),
        ('f(\n    a = 0,\n    b = "\xc3\xa9",\n    c = 010,\n    d = ["x"],\n)\n', "ad"),
        ('f(\n    a = "x",\n    b = "x\\n",\n)\n', "a"),
        ('f(\n    a = """\n    b = "x",\n""",\n)\n', ""),
        ('f(\n    a = g(\n    b = "x",\n    ),\n)\n', ""),
        ('f(\n    a = "x",\n)\n[g(\n    b = "x",\n) for x in y]\n', "a"),
        ('X = dict(\n    a = "x",\n)\n', ""),
    ],
)
def test_plain_arguments_leave_the_tree_as_it_is(text, plain):
    tree = parse_build_file(text)
    assert "".join(k.arg for k in keywords_of(tree) if isinstance(k, PlainKeyword)) == plain
    assert shape(tree) == shape(parse(text))


def test_the_strings_of_a_plain_list_have_their_lines():
    text = 'f(\n    a = [  # "w"\n        "x#",  # "y"\n\n        "z",\n    ],\n)\n'
    assert keywords_of(parse_build_file(text))[0].elements() == (("x#", "z"), (3, 5))


@pytest.mark.parametrize(
    "text",
    [
        'f(\n    if = "x",\n)\n',
        'f(\n    a = g()\n    b = "x",\n)\n',
        'f(\n    a = "x",\n    "y",\n)\n',
        'f(\n    a = "x",\n',
    ],
)
def test_a_fault_among_plain_arguments_is_reported_as_ever(text):
    with pytest.raises(StarlarkError) as full:
        parse(text)
    with pytest.raises(StarlarkError) as quick:
        parse_build_file(text)
    assert (quick.value.line, quick.value.reason) == (full.value.line, full.value.reason)


def test_whole_packages_are_read_alike_without_it(monkeypatch):
    texts = [scenario(random.Random(seed)).text for seed in range(100)]
    texts += [path.read_bytes() for path in sorted(TESTDATA.rglob("BUILD*"))]
    reader = Reader(lambda path: b"")
    quick = [reader.package("p", "p/BUILD", text, []) for text in texts]
    monkeypatch.setattr(build_file, "parse_build_file", parse)
    assert quick == [reader.package("p", "p/BUILD", text, []) for text in texts]
    assert sum(len(package.rules) for package in quick) > 300
