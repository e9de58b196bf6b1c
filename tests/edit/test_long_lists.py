"""Long lists are read in pieces, which bounds the memory and changes no result."""

import ast
import random
import subprocess
import sys

import pytest
from msgspec import to_builtins
from support.edit_scenarios import scenario
from support.trust import DRIFTED
from support.workspace import LOAD

from buildgen._edit.concrete import read_call
from buildgen._edit.document import Document
from buildgen._edit.pieces import read_call_in_pieces
from buildgen._edit.style import Style
from buildgen._edit.text import from_bytes, statements
from buildgen._starlark import pieces, tokens

CALLS = [
    'f(a = ["a", "b,]", \'c\',  # d, "e",\n\n  # f\n  "g\\"" , """h,\ni""", r"j",\n])\n',
    'f(a = [g("a"), g("b", [1, 2, 3]), ("c"), "d" + E, "f" if G else "h", -1])\r\n',
    'f(a = {"a": [1, 2, 3], "b": {4: 5, 6: 7, 8: 9},\n "c": 1, "d": 2,\n})\n',
    "f(a = [x for x in [1, 2,\n 3, 4]] + ([5, 6, 7]), b = [1, 2, 3].index(2))\n",
    "f(a = [x for x, y, z in X], b = X[1, 2, 3])\n",
    "f(a = [lambda a, b, c: 1, 2, 3])\n",
]


@pytest.fixture(params=[1, 9])
def short_pieces(request, monkeypatch):
    monkeypatch.setattr(tokens, "RUN_LENGTH", request.param)
    monkeypatch.setattr(pieces, "_PART_LENGTH", 1)


def random_calls():
    texts = [from_bytes(scenario(random.Random(seed)).text) + "\n" for seed in range(40)]
    blocks = [x for text in texts for x in Document(text, statements(text), Style()).blocks]
    return [x.code for x in blocks if x.function not in ("", "load") and len(x.nodes) == 1]


def with_lines(tree):
    lines = [(x.lineno, x.end_lineno) for x in ast.walk(tree) if isinstance(x, ast.expr)]
    return ast.dump(tree), ast.unparse(tree), lines


def test_pieces_give_the_same_trees(short_pieces):
    calls = [*CALLS, *random_calls()]
    assert sum(bool(tokens.take_runs(code)[1]) for code in calls) > 30
    for code in calls:
        assert with_lines(pieces.parse_in_pieces(code)) == with_lines(ast.parse(code))
        assert to_builtins(read_call_in_pieces(code)) == to_builtins(read_call(code))


def test_an_error_in_a_piece_has_its_line(short_pieces):
    with pytest.raises(SyntaxError) as caught:
        pieces.parse_in_pieces("X = [\n" + '"a",\n' * 20 + "=,\n" + '"b",\n' * 20 + "]\n")
    assert caught.value.lineno == 22


LONG = "[" + "".join(f'"t{n}", ' for n in range(100_000)) + "]"
MAIN = 'py_library(name = "main", srcs = ["main.py"], deps = ["//lib:old"]{})\n'
BUILD_FILES = {
    "in the edited rule": MAIN.format(f", tags = {LONG}"),
    "in a rule that needs libcst": MAIN.format(f', tags = {LONG}, x = "%d" % 1'),
    "in a variable": f"TAGS = {LONG}\n" + MAIN.format(", tags = TAGS"),
    "in another rule": f'filegroup(name = "f", tags = {LONG})\n' + MAIN.format(""),
}
# `ru_maxrss` would count what the test's own process held when it forked.
TELL_OF_PEAK = """
import atexit, re, sys
from buildgen.__main__ import main
status = lambda: open("/proc/self/status").read()
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", status())[1], file=sys.stderr))
main()
"""


def peak_kilobytes(workspace, build):
    workspace.write(DRIFTED | {"app/BUILD": LOAD + build})
    command = [sys.executable, "-P", "-c", TELL_OF_PEAK, "sync", "--no-cache"]
    done = subprocess.run(command, cwd=workspace.root, capture_output=True, check=True)
    is_as_planned = workspace.read("app/BUILD") == LOAD + build.replace(":old", ":new")
    assert is_as_planned  # a diff of such lines would take minutes
    return int(done.stderr)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("build", BUILD_FILES.values(), ids=BUILD_FILES)
def test_memory(workspace, build):
    """Python's parser alone takes over a kilobyte for each element of a list."""
    usual = peak_kilobytes(workspace, build.replace(LONG, "[]"))
    assert peak_kilobytes(workspace, build) - usual < 85_000
