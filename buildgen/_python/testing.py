"""Whether a file defines tests, and whether running it as a script starts them."""

import ast
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Literal

from buildgen._python.names import Names
from buildgen._python.statements import is_main_guard
from buildgen._python.syntax import parse_source
from buildgen._record import Record

Starter = Literal["", "unittest", "pytest", "framework", "script"]

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_STARTING_WORDS = ("main", "run")


class Suite(Record, frozen=True):
    """What a file holds for a test runner."""

    has_plain_tests: bool = False
    """Functions, or classes with no base, which only pytest finds."""
    has_test_cases: bool = False
    """Classes with a base and a test, which unittest may find too."""
    may_have_tests: bool = False
    """Also true if it may inherit, import or compute some."""
    starter: Starter = ""
    """What its own code calls, if it is run. `script` is anything that could call a test."""
    starts_on_import: bool = False
    """It calls such a framework with no main guard, and so no runner can import it."""
    has_doctests: bool = False

    @property
    def runs_nothing(self) -> bool:
        """Whether it is proven that, as a script, it runs none of the tests that it has."""
        if self.starter == "unittest":
            return self.has_plain_tests and not self.has_test_cases
        return not self.starter and (self.has_plain_tests or self.has_test_cases)


def read_suite(data: bytes, functions: Sequence[str], classes: Sequence[str]) -> Suite:
    """`functions` and `classes` are the prefixes or patterns of their names, as for pytest."""
    if (tree := parse_source(data)) is None:
        # It may be for a newer Python, and then nothing is proven.
        starter: Starter = "framework" if b"__main__" in data else "script"
        return Suite(may_have_tests=b"def test" in data, starter=starter)
    names, nodes = Names(tree), list(_run_on_import(tree))
    defined = [x for x in nodes if isinstance(x, _Function | ast.ClassDef)]
    suites = [x for x in defined if isinstance(x, ast.ClassDef) and _has_tests(x, functions)]
    has_plain = any(isinstance(x, _Function) and _fits(x.name, functions) for x in defined)
    has_plain |= any(not _bases(x) and _fits(x.name, classes) for x in suites)
    derived = [x for x in defined if isinstance(x, ast.ClassDef) and _bases(x)]
    has_cases = any(x in suites or "test" in x.name.lower() for x in derived)
    guards = [x for x in nodes if isinstance(x, ast.If) and is_main_guard(x)]
    guarded = {node for guard in guards for node in ast.walk(guard)}
    own = {x.name for x in defined}
    starters = {x: _starter(x, names, own, is_guarded=x in guarded) for x in nodes}
    order: list[Starter] = ["framework", "pytest", "script", "unittest"]
    may_have_tests = any(_may_bring_tests(x, [*functions, *classes]) for x in nodes)
    may_have_tests |= any(_may_make_tests(x, [*functions, *classes]) for x in ast.walk(tree))
    return Suite(
        has_plain,
        has_cases and bool(suites),
        has_cases or may_have_tests,
        next((x for x in order if x in starters.values()), ""),
        any(x not in guarded and each not in ("", "script") for x, each in starters.items()),
        b">>>" in data and _has_examples(tree),
    )


def _run_on_import(tree: ast.Module) -> Iterator[ast.AST]:
    """Every node outside functions and classes, and those themselves."""
    pending: list[ast.AST] = [tree]
    for node in pending:
        yield node
        if not isinstance(node, _Function | ast.ClassDef | ast.Lambda):
            pending += ast.iter_child_nodes(node)


def _has_examples(node: ast.Module | ast.ClassDef | _Function) -> bool:
    """In a docstring that doctest finds, which one inside a function is not."""
    if re.search(r"^\s*>>> +[^\s#]", ast.get_docstring(node) or "", re.MULTILINE):
        return True
    members = () if isinstance(node, _Function) else node.body
    return any(isinstance(x, _Function | ast.ClassDef) and _has_examples(x) for x in members)


def _fits(name: str, patterns: Sequence[str]) -> bool:
    return any(name.startswith(x) or fnmatchcase(name, x) for x in patterns)


def _has_tests(node: ast.ClassDef, functions: Sequence[str]) -> bool:
    methods = (x for x in ast.walk(node) if isinstance(x, _Function))
    return any(_fits(x.name, [*functions, "test", "runTest"]) for x in methods)


def _bases(node: ast.ClassDef) -> list[ast.expr]:
    return [x for x in node.bases if not (isinstance(x, ast.Name) and x.id == "object")]


def _may_bring_tests(node: ast.AST, patterns: Sequence[str]) -> bool:
    match node:
        case ast.ImportFrom(module, aliases):
            names = [x.asname or x.name for x in aliases if x.name != "TestCase"]
            is_all = names == ["*"] and "test" in (module or "")
            return is_all or any(_fits(x, patterns) and x[0].isupper() for x in names)
        case ast.Name(name, ast.Store()):
            return _fits(name, patterns)
    return False


def _may_make_tests(node: ast.AST, patterns: Sequence[str]) -> bool:
    match node:
        case ast.Call(ast.Name("globals" | "locals" | "vars")) | ast.FunctionDef("load_tests"):
            return True
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return _fits(name, patterns)
    return False


def _starter(node: ast.AST, names: Names, own: set[str], *, is_guarded: bool) -> Starter:
    if isinstance(node, ast.Assert):
        return "script"
    if not isinstance(node, ast.Call):
        return ""
    name = names.full_name(node.func)
    top, last = name.partition(".")[0], name.rpartition(".")[2].lower()
    if name in ("sys.exit", "SystemExit"):
        return ""
    if name in ("unittest.main", "pytest.main"):
        return "unittest" if top == "unittest" else "pytest"
    is_named_so = any(word in last.split("_") for word in _STARTING_WORDS)
    if top not in own and (last == "main" or (is_named_so and is_guarded)):
        return "framework"
    return "script" if is_guarded or is_named_so or top in own else ""
