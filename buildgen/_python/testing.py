"""Whether a file defines tests, and whether running it as a script starts them."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Literal

from buildgen._python.names import Names
from buildgen._python.statements import is_main_guard
from buildgen._python.syntax import parse_source
from buildgen._record import Record
from buildgen._regex import regex

Starter = Literal["", "unittest", "pytest", "framework", "script"]

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_STRONGEST_FIRST: tuple[Starter, ...] = ("framework", "pytest", "script", "unittest")
_STARTERS: dict[str, Starter] = {
    "unittest.main": "unittest",
    "unittest.TestProgram": "unittest",
    "pytest.main": "pytest",
}
_STARTS_SOMETHING = regex(r"(^|_)(main|run)(_|$)", re.IGNORECASE)
_REACHING_ANY_NAME = frozenset({"globals", "locals", "vars", "eval", "exec", "modules"})
_PLAIN_TEST = regex(rb"^(?:(?:async )?def test|class Test\w*(?:\(object\))?:)", re.MULTILINE)
_IDLE_GUARD = regex(rb"__main__.*:\s*(?:pass|\.\.\.|print\(.*\))\s*\Z")
_DROPPED_STATUS = regex(rb"[:\n]\s*pytest\.main\(")
_LITERALS = (ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Set, ast.ListComp, ast.JoinedStr)


class Suite(Record, frozen=True):
    """What a file holds for a test runner."""

    has_plain_tests: bool = False
    """Functions, or classes that are no test case, which only pytest finds."""
    has_test_cases: bool = False
    """Classes with tests that unittest may find too."""
    seems_to_have_tests: bool = False
    """Also true if it likely inherits, imports or computes some."""
    may_have_tests: bool = False
    """Also true if any import or plugin could give it some."""
    starter: Starter = ""
    """What its own code calls, if it is run. `script` is anything else that could call a test."""
    starts_on_import: bool = False
    """It calls such a framework with no main guard, and so no runner can import it."""
    drops_status: bool = False
    """It ignores what `pytest.main` returns, and so passes whatever fails."""
    acts: bool = False
    """It calls or asserts something when it is run."""
    has_doctests: bool = False

    @property
    def leaves_tests_unrun(self) -> bool:
        """Whether it is proven to have tests that it does not run as a script."""
        if self.starter == "unittest":
            return self.has_plain_tests
        return not self.starter and (self.has_plain_tests or self.has_test_cases)


def may_have_a_weak_guard(data: bytes) -> bool:
    """Without a parse: whether its main guard may leave some tests unrun, or hide a failure."""
    if b"unittest" in data and _PLAIN_TEST.search(data):
        return True
    end = data[max(data.rfind(b"__main__"), 0) :]
    return bool(_IDLE_GUARD.match(end) or _DROPPED_STATUS.search(end))


def read_suite(data: bytes, functions: Sequence[str], classes: Sequence[str]) -> Suite:
    """`functions` and `classes` are the prefixes or patterns of their names, as for pytest."""
    if (tree := parse_source(data)) is None:
        # It may be for a newer Python, and then nothing is proven.
        starter: Starter = "framework" if b"__main__" in data else "script"
        seems = b"def test" in data
        return Suite(seems_to_have_tests=seems, may_have_tests=seems, starter=starter, acts=True)
    return _Reader(tree, functions, classes).suite()


class _Reader:
    def __init__(self, tree: ast.Module, functions: Sequence[str], classes: Sequence[str]) -> None:
        self._tree, self._names = tree, Names(tree)
        self._functions, self._classes = functions, classes
        self._every = list(ast.walk(tree))
        self._run = list(_run_on_import(tree))
        self._defined = {x.name: x for x in self._run if isinstance(x, _Function | ast.ClassDef)}
        self._read = set(_names_read(self._every))
        assignments = (x for x in self._run if isinstance(x, ast.Assign | ast.AnnAssign))
        plain = (x for x in assignments if isinstance(x.value, _LITERALS))
        self._values = {node for assignment in plain for node in ast.walk(assignment)}

    def suite(self) -> Suite:
        suites = [x for x in self._defined.values() if isinstance(x, ast.ClassDef)]
        suites = [x for x in suites if any(map(self._has_test_method, self._lineage(x)))]
        cases = [x for x in suites if self._has_foreign_base(x)]
        plain = [x.name for x in suites if x not in cases and _fits(x.name, self._classes)]
        functions = (x for x in self._defined.values() if isinstance(x, _Function))
        plain += (x.name for x in functions if self._is_plain_test(x))
        may_call_tests = not self._read.isdisjoint(
            [*plain, *(x.name for x in cases), *_REACHING_ANY_NAME]
        )
        guards = (x for x in self._run if isinstance(x, ast.If) and is_main_guard(x))
        guarded = {node for guard in guards for node in ast.walk(guard)}
        calls = [x for x in self._run if isinstance(x, ast.Call)]
        starters = {x: self._starter(x, x in guarded, may_call_tests) for x in calls}
        dropped = (x.value for x in self._run if isinstance(x, ast.Expr))
        mixins = {x.name for case in cases for x in self._lineage(case)}
        seems = any(map(self._may_bring_tests, self._run))
        seems = seems or any(map(self._may_make_tests, self._every))
        return Suite(
            # One that other code calls, or inherits from, is a helper.
            has_plain_tests=any(x not in self._read and x not in mixins for x in plain),
            has_test_cases=bool(cases),
            seems_to_have_tests=seems,
            may_have_tests=seems or any(map(self._may_hide_tests, self._run)),
            starter=next((x for x in _STRONGEST_FIRST if x in starters.values()), ""),
            starts_on_import=any(
                y not in ("", "script") for x, y in starters.items() if x not in guarded
            ),
            drops_status=any(isinstance(x, ast.Call) and starters[x] == "pytest" for x in dropped),
            acts=bool(calls) or any(isinstance(x, ast.Assert) for x in self._run),
            has_doctests=_has_examples(self._tree),
        )

    def _is_plain_test(self, node: _Function) -> bool:
        """One that returns a value is a helper, and a decorator of this file may run it."""
        returns = any(isinstance(x, ast.Return) and x.value for x in node.body)
        decorators = {x.id for y in node.decorator_list for x in ast.walk(y) if type(x) is ast.Name}
        is_own = returns or self._is_fixture(node) or not decorators.isdisjoint(self._defined)
        return _fits(node.name, self._functions) and not is_own

    def _is_fixture(self, node: _Function | ast.ClassDef) -> bool:
        decorators = (x.func if isinstance(x, ast.Call) else x for x in node.decorator_list)
        return any(self._names.full_name(x).endswith(".fixture") for x in decorators)

    def _lineage(self, node: ast.ClassDef) -> list[ast.ClassDef]:
        """A class and those of its ancestors that this file defines."""
        found = [node]
        for each in found:
            own = (self._defined.get(x.id) for x in each.bases if isinstance(x, ast.Name))
            found += [x for x in own if isinstance(x, ast.ClassDef) and x not in found]
        return found

    def _has_foreign_base(self, node: ast.ClassDef) -> bool:
        """One that may be, or derive from, `unittest.TestCase`."""
        names = (self._names.full_name(x) for each in self._lineage(node) for x in each.bases)
        return any(x not in self._defined and not _knows_no_tests(x) for x in names)

    def _has_test_method(self, node: ast.ClassDef) -> bool:
        methods = (x for x in ast.walk(node) if isinstance(x, _Function))
        return any(_fits(x.name, [*self._functions, "test", "runTest"]) for x in methods)

    def _may_bring_tests(self, node: ast.AST) -> bool:
        patterns = [*self._functions, *self._classes]
        match node:
            case ast.ImportFrom(module, aliases, level):
                is_from_tests = "test" in (module or "") and module not in ("unittest", "pytest")
                names = [x.asname or x.name for x in aliases if x.name != "TestCase"]
                named = [x for x in names if x == "*" or _fits(x, patterns)]
                return any(is_from_tests or level or x[0].isupper() for x in named)
            case ast.Name(name, ast.Store()):
                return _fits(name, patterns) and node not in self._values
            case ast.ClassDef():
                return self._has_foreign_base(node)
        return False

    def _may_hide_tests(self, node: ast.AST) -> bool:
        match node:
            case ast.ImportFrom(module, aliases) if not _knows_no_tests(module or "."):
                names = [x.asname or x.name for x in aliases]
                return any(x == "*" or _fits(x, self._functions) for x in names)
            case ast.Call(function):
                name = self._names.full_name(function)
                return name == "setattr" or name.startswith("pytest_")
            case ast.FunctionDef(name):
                return name.startswith("describe_")  # for pytest-describe
        return False

    def _may_make_tests(self, node: ast.AST) -> bool:
        match node:
            case ast.Call(ast.Name("globals" | "locals" | "vars")) | ast.FunctionDef("load_tests"):
                return True
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                patterns = [*self._functions, *self._classes]
                return _fits(name, patterns) and not self._is_fixture(node)
        return False

    def _starter(self, call: ast.Call, is_guarded: bool, may_call_tests: bool) -> Starter:
        name = self._names.full_name(call.func)
        if name in _STARTERS:
            return _STARTERS[name]
        top, last = name.partition(".")[0], name.rpartition(".")[2]
        is_named_so = bool(_STARTS_SOMETHING.search(last))
        if top in self._defined:
            may_start = is_guarded or may_call_tests or "main" in self._read
            return "script" if may_start or is_named_so else ""
        if _knows_no_tests(name):
            return "script" if may_call_tests and (is_guarded or is_named_so) else ""
        if is_named_so and "test" in name.lower() and (is_guarded or last == "main"):
            return "framework"
        return "script" if is_guarded or is_named_so else ""


def _names_read(nodes: list[ast.AST]) -> Iterator[str]:
    """Also in a string, as in `defaultTest="test_suite"`, but not as a base class."""
    bases = {base for node in nodes if isinstance(node, ast.ClassDef) for base in node.bases}
    for node in nodes:
        match node:
            case ast.Name(name) if node not in bases:
                yield name
            case ast.Attribute(_, name) | ast.keyword(value=ast.Constant(str(name))):
                yield name


def _knows_no_tests(name: str) -> bool:
    """A builtin, or a name from the standard library but for its test frameworks."""
    top = name.partition(".")[0]
    is_standard = top in sys.stdlib_module_names or hasattr(builtins, top)
    return is_standard and top not in ("unittest", "doctest", "runpy")


def _run_on_import(tree: ast.Module) -> Iterator[ast.AST]:
    """Every node outside functions and classes, and those themselves."""
    pending: list[ast.AST] = [tree]
    for node in pending:
        yield node
        if not isinstance(node, _Function | ast.ClassDef | ast.Lambda):
            pending += ast.iter_child_nodes(node)


def _has_examples(node: ast.Module | ast.ClassDef | _Function) -> bool:
    """In a docstring that doctest finds, which one inside a function is not."""
    if re.search(r"^\s*>>> +[^\s#]", ast.get_docstring(node, clean=False) or "", re.MULTILINE):
        return True
    members = () if isinstance(node, _Function) else node.body
    return any(isinstance(x, _Function | ast.ClassDef) and _has_examples(x) for x in members)


def _fits(name: str, patterns: Sequence[str]) -> bool:
    return any(name.startswith(x) or fnmatchcase(name, x) for x in patterns)
