import ast

import pytest

from buildgen._starlark.limits import StarlarkError
from buildgen._starlark.parse import as_load, comments, decode, parse


def test_load_may_rename_before_it_names():
    tree = parse('load(\n  ":a.bzl",\n  x = "y",  # (z)\n  "z",\n)\nf(a = 1)\n')
    assert as_load(tree.body[0]) == (":a.bzl", {"z": "z", "x": "y"})
    assert ast.unparse(tree.body[1]) == "f(a=1)"


def test_old_octals_change_only_where_they_are_numbers():
    tree = parse("f(0755, '0755', x0755, 1.05, 0, async = 1)")
    assert ast.unparse(tree) == "f(493, '0755', x0755, 1.05, 0, async_=1)"


def test_octal_escapes_are_bytes():
    assert parse(r"'\303\251'").body[0].value.value == "é"


def test_odd_escapes_do_not_warn(recwarn):
    assert parse(r"'\d'").body[0].value.value == r"\d"
    assert not recwarn


@pytest.mark.parametrize("name", ["é.py".encode(), "文.py".encode(), b"\xe9.py", b"\x85\xa0.py"])
def test_strings_are_spelled_as_file_names_are(name):
    tree = parse(decode(b"# coding: ascii \xe9\n'" + name + b"'"))
    assert tree.body[0].value.value == name.decode("utf-8", "surrogateescape")


@pytest.mark.parametrize("text", ["f(\n)\n\ng(\n)\nh()", "x = '''\n)\n'''\nf(g(\n)\n)\n"])
def test_a_file_that_is_parsed_in_parts_gives_the_same_tree(text, monkeypatch):
    monkeypatch.setattr("buildgen._starlark.pieces._PART_LENGTH", 1)
    expected = ast.dump(ast.parse(text), include_attributes=True)
    assert ast.dump(parse(text), include_attributes=True) == expected


def test_comments_are_told_from_strings():
    text = 'a = \'#\\\'#\'  # one\nb = """\n# no "\n"""\n\t# it\'s two \n' + "'' " * 600 + "#3"
    expected = [(1, False, "# one"), (5, True, "# it's two"), (6, False, "#3")]
    assert list(comments(text)) == expected


@pytest.mark.parametrize(
    ("data", "line", "reason"),
    [
        (b"a = 1\nb = = 2\n", 2, "syntax error"),
        (b"load(':a.bzl', a = 'b', 'c')\n\nf(\n", 3, "syntax error"),
        (b"f([\n<<<<<<< HEAD\n'a',\n=======\n>>>>>>> x\n])", 2, "merge-conflict markers"),
        (b"\n\n\x7fELF\0", 3, "binary data"),
    ],
)
def test_errors_have_a_line_and_a_reason(data, line, reason):
    with pytest.raises(StarlarkError, match=reason) as caught:
        parse(decode(data))
    assert caught.value.line == line
