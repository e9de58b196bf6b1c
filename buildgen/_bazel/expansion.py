"""Runs a call of a macro, and finds out which argument leads to the `deps` of each Python rule.

An argument that may hold deps gets one more label, a marker, and the rules show where it went.
"""

from collections.abc import Iterator
from typing import NamedTuple

from buildgen._bazel.definitions import named_parameters, parameters_of
from buildgen._bazel.evaluation import Declared, Evaluation, Outcome
from buildgen._bazel.label import absolute
from buildgen._guess.rules import (
    bundles_files,
    is_about_python,
    is_library,
    is_python_target,
    may_hold_deps,
)
from buildgen._starlark.operators import add
from buildgen._starlark.values import UNKNOWN, Contents, Keywords, Opaque, Value
from buildgen._wheel_name import normalize

MARKER = "//buildgen_marker:"

_DEFAULT = "//conditions:default"
# These have a meaning of their own in every Python rule.
_NEVER_DEPS = frozenset(["name", "srcs", "main", "data", "tags", "visibility", "pyi_deps"])


class PythonRule(NamedTuple):
    """A Python library, binary or test that a macro declares."""

    name: str
    declared: Declared
    sources: Contents
    deps: list[str]
    """In full form, without markers."""
    fed_by: list[str]
    """The arguments of the call whose labels it gets as deps."""
    has_all_deps: bool
    """False if it may have others than `deps`."""
    sure_deps: list[str]
    """Those of them, as given, that stand under no condition."""

    @property
    def is_library(self) -> bool:
        return is_library(self.declared.symbol.name)


class Expanded(NamedTuple):
    outcome: Outcome
    python: list[PythonRule]


class Expander:
    """Expands calls of one macro with one set of arguments."""

    def __init__(
        self, evaluation: Evaluation, macro: Value, args: list[Value], kwargs: Keywords
    ) -> None:
        self._evaluation = evaluation
        self._macro = macro
        self._args = args
        self._kwargs = kwargs

    def expand(self) -> Expanded | None:
        """None if the call fails."""
        written = [x for x, value in self._kwargs.items() if _is_deps(x) and _has_labels(value)]
        if not (found := self._run(written)) and written:
            found, written = self._run([]), []  # the macro may check what it is given
        if found is None or found.outcome.reads_other_rules:
            return found
        unfed = self._unfed(found.python)
        for parameter in self._other_parameters(written, found.outcome) if unfed else ():
            if not unfed:
                break
            trial = self._run([parameter])
            for tried in trial.python if trial else ():
                rule = unfed.get(tried.name)
                # As in `deps = deps or DEFAULTS`, an argument may take the place of other deps.
                if rule and tried.fed_by and set(rule.deps) <= set(tried.deps):
                    unfed.pop(rule.name).fed_by.append(parameter)
        return found

    def _unfed(self, python: list[PythonRule]) -> dict[str, PythonRule]:
        """The rules that may need deps, or hold them for one that does, and that get none yet."""
        name, package = self._kwargs.get("name"), self._evaluation.package
        needy = {
            x.name: x for x in python if not x.fed_by and (x.name == name or _has_py(x.sources))
        }
        wanted = {dep for rule in needy.values() for dep in rule.deps}
        holders = (x for x in python if not x.fed_by and "srcs" not in x.declared.kwargs)
        return needy | {x.name: x for x in holders if absolute(x.name, package) in wanted}

    def _other_parameters(self, tried: list[str], outcome: Outcome) -> Iterator[str]:
        taken = parameters_of(self._macro)
        named = named_parameters(self._macro)
        # What it takes without naming it, it hands on to something that does.
        inner = (x for callee in outcome.callees for x in named_parameters(callee) if _is_deps(x))
        handed_on = [x for x in ("deps", *inner) if taken is None or x in taken]
        names = dict.fromkeys([*named, *self._kwargs, *handed_on])
        by_position = named[: len(self._args)]
        for name in sorted(names, key=lambda name: (name != "deps", not _is_deps(name))):
            value = self._kwargs.get(name)
            is_free = name not in (*tried, *by_position, *_NEVER_DEPS, UNKNOWN)
            if is_free and (value is None or isinstance(value, list | Opaque)):
                yield name

    def _run(self, marked: list[str]) -> Expanded | None:
        budget, kwargs = self._evaluation.budget, self._kwargs
        more = {x: add(budget, [kwargs.get(x) or [], [MARKER + x]]) for x in marked}
        outcome = self._evaluation.outcome(self._macro, self._args, kwargs | more)
        if outcome is None:
            return None
        python = (self._python(declared, marked, outcome) for declared in outcome.declared)
        return Expanded(outcome, list(filter(None, python)))

    def _python(self, declared: Declared, marked: list[str], outcome: Outcome) -> PythonRule | None:
        symbol, kwargs = declared.symbol.name, declared.kwargs
        name, absent = kwargs.get("name"), UNKNOWN if UNKNOWN in kwargs else None
        if not isinstance(name, str) or has_marker(name):
            return None
        if bundles_files(symbol) and not is_about_python(symbol):
            return None
        sources = Contents(self._evaluation.budget, kwargs.get("srcs", absent))
        if not (_has_py(sources) or is_python_target(symbol)):
            return None
        given = kwargs.get("deps")
        deps = Contents(self._evaluation.budget, given)
        # A list in a list shows an argument that takes a single label.
        is_flat = not (isinstance(given, list) and list in map(type, given))
        fed_by = [x for x in marked if is_flat and self._arrives(x, deps, outcome)]
        labels = labels_in(deps, self._evaluation.package)
        return PythonRule(name, declared, sources, labels, fed_by, deps.complete, deps.strings)

    def _arrives(self, parameter: str, deps: Contents, outcome: Outcome) -> bool:
        """In the default build. Only `deps` is trusted with what cannot be seen through."""
        marker = MARKER + parameter
        if marker in deps.strings or (parameter == "deps" and marker in deps.possible):
            return True
        if marker not in deps.possible:
            return False
        chosen = []
        for branches in outcome.selects:
            held = {key: Contents(self._evaluation.budget, x) for key, x in branches.items()}
            has = {key: marker in x.strings + x.possible for key, x in held.items()}
            chosen += [has.get(_DEFAULT, all(has.values()))] * any(has.values())
        return all(chosen) if chosen else deps.complete

    def does_without(self, parameter: str, found: Expanded) -> bool:
        """Whether the call may leave out an argument, and gains no default deps by that."""
        rest = {key: value for key, value in self._kwargs.items() if key != parameter}
        bare = Expander(self._evaluation, self._macro, self._args, rest)._run([])
        before = {dep for rule in found.python for dep in rule.deps}
        # What Bazel would refuse, such as None + [], evaluates to an unknown value.
        return bool(bare and all(x.has_all_deps and before.issuperset(x.deps) for x in bare.python))


def labels_in(found: Contents, package: str) -> list[str]:
    """In full form, with a hub's `requirement` calls, and without markers."""
    texts = found.strings + found.possible
    for (file, function), arguments in found.uses:
        if function == "requirement" and arguments and file.endswith("//:requirements.bzl"):
            texts.append(file.removesuffix(":requirements.bzl") + normalize(arguments[0]))
    return [absolute(text, package) for text in texts if not has_marker(text)]


def is_used_as_files(parameter: str, outcome: Outcome) -> bool:
    """Whether some rule takes the labels of an argument as its inputs or data."""
    given = (x.kwargs.get(attr) for x in outcome.declared for attr in ("srcs", "data", "tools"))
    return any(isinstance(value, list) and MARKER + parameter in value for value in given)


def has_marker(text: str) -> bool:
    return "buildgen_marker" in text


def unmarked(kwargs: Keywords) -> Keywords:
    """The arguments of a rule without the markers in their lists; none for a marker's own rule."""
    if isinstance(name := kwargs.get("name"), str) and has_marker(name):
        return {}
    lists = {key: value for key, value in kwargs.items() if isinstance(value, list)}
    return kwargs | {
        key: [x for x in value if not (isinstance(x, str) and has_marker(x))]
        for key, value in lists.items()
    }


def _is_deps(name: Value) -> bool:
    return isinstance(name, str) and may_hold_deps(name) and name not in _NEVER_DEPS


def _has_labels(value: Value) -> bool:
    return bool(value) and isinstance(value, list | Opaque)


def _has_py(sources: Contents) -> bool:
    return any(text.endswith(".py") for text in sources.strings + sources.possible)
