"""Broken, huge and hostile files."""

import subprocess
import sys

import pytest

from buildgen._python import reference, skim
from buildgen._python.audit import audit
from buildgen._python.source import Problem

DEFINITIONS = b"def f():\n    return g([1], {2: 3})\n" * 100  # 200 lines


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (b"\0", "the file holds binary data"),
        (b"x = '\xff'", "the text cannot be decoded"),
        (b"<<<<<<< ours\nx = 1\n=======\nx = 2\n>>>>>>> theirs", "the file has merge-conflict"),
        (b"import a b", "malformed import statement"),
        (b"from a-b import c", "malformed import statement"),
        (b"from a import", "malformed import statement"),
        (b'x = "abc', "a string is never closed"),
        (b"x = f(1", "'(' is never closed"),
        (b"x = [1)]", "')' matches no open bracket"),
        (b"x = " + b"[" * 201 + b"]" * 201, "brackets nest over 200 deep"),
        (b"x = " + b"[()," * 10_000 + b"]" * 10_000, "brackets nest over 200 deep"),
    ],
    ids=lambda value: str(value[:20]),
)
@pytest.mark.parametrize("after", [b"", b"import last\n"])
def test_damage_is_reported_with_the_imports_around_it(damage, message, after):
    source = skim.scan(b"import first\n" + DEFINITIONS + damage + b"\n" + DEFINITIONS + after)
    assert source.problem.line == 202
    assert source.problem.message.startswith(message)
    assert [item.module for item in source.imports] == ["first", "last"][: 1 + bool(after)]


@pytest.mark.parametrize("opening", [b"'''", b'"""', b"f'{", b"f'{x:"])
def test_open_string_that_hides_an_import(opening):
    problem = skim.scan(DEFINITIONS + b"x = " + opening + b"\nimport a\n").problem
    assert problem == Problem(201, "a string is never closed")


def test_from_without_import():
    problem = skim.scan(b"import a\nfrom b imprt c\n" + DEFINITIONS).problem
    assert problem == Problem(2, "malformed import statement")


@pytest.mark.parametrize(
    "sound",
    [
        b'x = "(" + \'"\'  # 1)',
        b"x = '''\n<<<<<<< ours\n=======\n'''",
        b"x = '''(" + b"\n    def f(): pass" * 500 + b"'''",
        b"x = " + b"[" * 200 + b"]" * 200,
    ],
    ids=lambda value: str(value[:20]),
)
def test_what_only_looks_like_damage(sound):
    assert skim.scan(DEFINITIONS + sound + b"\n" + DEFINITIONS).problem is None


@pytest.mark.parametrize("coding", ["nonsense", "hex", "utf-16", "ascii"])
def test_coding_line_that_does_not_fit(coding):
    source = skim.scan(f"# coding: {coding}\nimport a  # é\n".encode().ljust(41))
    assert source.problem.message.startswith("the text cannot be decoded")
    assert [item.module for item in source.imports] == ["a"]


def test_only_a_small_file_gets_the_full_syntax_check():
    broken = b"import a\nx = = 1\n"
    assert skim.scan(broken).problem == Problem(2, "invalid syntax")
    assert skim.scan(broken + DEFINITIONS).problem is None
    assert audit(broken + DEFINITIONS).problem == Problem(2, "invalid syntax")


def test_size_limits():
    large = DEFINITIONS * 600 + b"import a\n"
    source = skim.scan(large)
    assert (source.imports[0].line, source.problem) == (120_001, None)
    assert audit(large).problem == Problem(1, "more than 2 MB of code is too much to check")


@pytest.mark.parametrize("link", ["-", "a+", "a.", "not ", "lambda a, b:", "a if a else ", "'' "])
def test_chain_that_would_overflow_the_parser(link):
    data = f"type T = int\nx = {link * 8000}a\n".encode()
    assert "too deeply nested" in reference.scan(data).problem.message
    # From 3.14, Python's own parser bears a long sum, and so libcst is never asked.
    assert audit(data).problem or (link == "a+" and sys.version_info >= (3, 14))


def test_long_chain_within_the_limit():
    source = reference.scan(b"x = (" + b"'a'\n" * 1000 + b")\nimport a")
    assert (source.imports[0].line, source.problem) == (1002, None)


# At this size a scanner that is quadratic on one of these would take minutes.
@pytest.mark.parametrize(
    "unit",
    [
        '"',
        "'\n",
        '\\"""',
        "f'{",
        "f'{x:",
        "(\nimport a\n",
        "import ",
        "\\\n",
        " ",
        "#\n",
        "\f",
        "1",
    ],
    ids=repr,
)
def test_repetitive_text(unit):
    data = ("import first\n" + unit * (100_000 // len(unit)) + "?import_module(").encode()
    source = skim.scan(data, is_package=True)
    assert source.imports[0].module == "first"
    assert source.problem is not None


def test_ordinary_files_load_no_libcst():
    program = (
        "import sys; from buildgen._python import audit, skim\n"
        "for data in b'try: import a\\nexcept OSError: pass', b'import a\\nprint 1':\n"
        "    assert skim.scan(data).imports and not audit.audit(data).problem\n"
        "print('libcst' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
