"""The skim equals the reference on generated programs."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from buildgen._python import reference, skim

STATEMENTS = [
    "import a",
    "import a.b as c, d",
    "from . import e",
    "from ..f.g import (h,  # )\n i as j,\n)",
    "from k \\\n import l",
    "from m import *",
    "from __future__ import annotations",
    "importlib.import_module('n.o')",
    "x = [\n__import__('p'), Lazy('q', 'r.q')]",
    "from importlib import import_module as load",
    "import importlib as il, runpy",
    "import pytest",
    "again = load",
    "load = il.import_module",
    "load = None",
    "load(f'{__package__}.v'), again('.w', __spec__.parent)",
    "runpy.run_module('x'), pytest.importorskip('y')",
    "__import__('z', fromlist=['a'])",
    "pytest_plugins = ['s', 't']",
    "__getattr__ = None",
    "pass",
    "raise",
    "raise Error(\n'import no')",
    "x = {1: lambda: 2,\n3: y[4:]}",
    "x = (yield\nfrom y)",
    "x: int = 0x1F + 1.e5 + 2j",
    "'''\nimport no\ndef f(): (\n'''",
    '"""\\"""\nif __name__ == "__main__":\n# """',
    "x = 'a\\\nimport no' r'\\'' \"#(\"",
    'x = f"{y["k"]!r:>{w}} {{ {\'"\'}"',
    "x = rf'''\\{y}\nimport no\n{'''a'''}'''",
]
COMMENTS = ["", "", "", "  # it's (", "  # buildgen: ignore", " # gazelle:ignore a", " # import no"]
COMPOUNDS = [
    ["if TYPE_CHECKING", "else"],
    ["if not typing.TYPE_CHECKING", "elif x", "else"],
    ["if (y := x[1:])", "elif TYPE_CHECKING"],
    ['if __name__ == "__main__"'],
    ["if ('__main__' ==\n__name__)"],
    ["try", "except ImportError"],
    ["try", "except OSError", "except (A,\nException) as e", "else", "finally"],
    ["try", "except ModuleNotFoundError", "except"],
    ["with suppress(ImportError)"],
    ["with open(x) as y"],
    ["for x in y", "else"],
    ["def f(a: int = 1,\nb=__import__('u')) -> int"],
    ["async def g()"],
    ["def load(il)"],
    ["class C(Base)"],
]


@st.composite
def simple_line(draw):
    statements = draw(st.lists(st.sampled_from(STATEMENTS), min_size=1, max_size=2))
    return "; ".join(statements) + draw(st.sampled_from(COMMENTS)) + "\n"


@st.composite
def block(draw, indent="", depth=0):
    text = ""
    for _ in range(draw(st.integers(1, 3 if depth else 5))):
        text += draw(st.sampled_from(["", "", "\n", "# margin\n", "        # deep\n"]))
        if depth == 3 or draw(st.integers(0, depth + 1)):
            text += indent + draw(simple_line())
            continue
        for header in draw(st.sampled_from(COMPOUNDS)):
            inner = indent + draw(st.sampled_from([" ", "    "]))
            body = simple_line() | block(inner, depth + 1).map(lambda lines: "\n" + lines)
            text += f"{indent}{header}:{draw(body)}"
    return text


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
@given(block(), st.sampled_from(["\n", "\r\n", "\r"]), st.booleans(), st.booleans())
def test_skim_equals_reference(text, line_end, is_package, ends_with_definition):
    if ends_with_definition:
        text += "def last(): pass\n"
    data = text.replace("\n", line_end).encode()
    exact = reference.scan(data, is_package=is_package, loaders=("Lazy",))
    assert exact.problem is None
    assert skim.scan(data, is_package=is_package, loaders=("Lazy",)) == exact
