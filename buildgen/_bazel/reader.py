"""The way into reading BUILD, .bzl, MODULE.bazel and WORKSPACE files. Nothing here raises."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from buildgen._bazel import label
from buildgen._bazel.attributes import AttributeReader, attribute_of
from buildgen._bazel.build_file import BuildFile
from buildgen._bazel.bzl import Sources
from buildgen._bazel.calls import read_rule, take_declared
from buildgen._bazel.evaluation import Evaluation
from buildgen._bazel.rules import Package, RepoFile, Rule, Unexpanded
from buildgen._bazel.statements import StatementCall, statement_calls
from buildgen._starlark.limits import StarlarkError
from buildgen._starlark.operators import member
from buildgen._starlark.parse import decode, dotted_name, parse
from buildgen._starlark.values import UNKNOWN, Contents, Function, Symbol, Value
from buildgen._workspace.paths import basename, parent

_REFUSALS = (StarlarkError, RecursionError, MemoryError)
_NO_REPO_FILE = RepoFile()


class Reader:
    """Evaluates Starlark files, and parses each .bzl file only once."""

    def __init__(self, read: Callable[[str], bytes], own_prefixes: tuple[str, ...] = ()) -> None:
        """`read` gives the bytes at a path from the workspace root, or raises OSError.

        A label that starts with one of `own_prefixes`, such as `@shop//`, is of this workspace.
        """
        self._sources = Sources(read, own_prefixes)

    def package(
        self,
        name: str,
        build_file: str,
        data: bytes,
        files: Sequence[str],
        unexpanded: Unexpanded | None = None,
        repo: RepoFile = _NO_REPO_FILE,
    ) -> Package:
        """Read a BUILD file. `files` are those of its package, by their paths inside it."""
        return BuildFile(self._sources, name, build_file, files, unexpanded, repo).read(data)

    def call(self, load: str, symbol: str, *arguments: object) -> tuple[str, ...] | None:
        """The strings that a function of the workspace returns; None if they are not all known."""
        evaluation = Evaluation(self._sources, "//:BUILD")
        with suppress(*_REFUSALS):
            function = _load(evaluation, load, symbol)
            result = evaluation.call(function, _to_starlark(arguments), {}, evaluation.module)
            found = Contents(evaluation.budget, result)
            if found.complete and not found.uses:
                return tuple(dict.fromkeys(found.strings + found.possible))
        return None

    def declarations(self, path: str, data: bytes) -> tuple[Rule, ...]:
        """The calls of a MODULE.bazel or WORKSPACE file, as far as it can be read."""
        file = f"//{parent(path)}:{basename(path)}"
        found = []
        with suppress(*_REFUSALS):
            for rule in self._declarations(Evaluation(self._sources, file), data, {file}):
                found.append(rule)
        return tuple(found)

    def _declarations(self, evaluation: Evaluation, data: bytes, seen: set[str]) -> Iterator[Rule]:
        text = decode(data)
        reader = AttributeReader(evaluation, text)
        for call in statement_calls(evaluation, parse(text)):
            rule = read_rule(evaluation, reader, call)
            yield _as_tag(evaluation, call, rule) if rule.kind == "use_repo" else rule
            if rule.kind == "include":
                arguments = evaluation.arguments(call.node, call.scope)[0]
                for file in Contents(evaluation.budget, arguments).strings:
                    yield from self._include(evaluation, label.absolute(file, ""), seen)
            elif rule.load.startswith("//") and isinstance(
                evaluation.evaluate(call.node.func, call.scope), Function
            ):
                evaluation.evaluate(call.node, call.scope)
                yield from take_declared(evaluation)

    def _include(self, outer: Evaluation, file: str, seen: set[str]) -> Iterator[Rule]:
        data = None if file in seen else self._sources.read(file)
        seen.add(file)
        if data is not None:
            evaluation = Evaluation(self._sources, file)
            evaluation.budget = outer.budget
            with suppress(StarlarkError):
                yield from self._declarations(evaluation, data, seen)


def _as_tag(evaluation: Evaluation, call: StatementCall, rule: Rule) -> Rule:
    """`use_repo(pip, "a", b = "c")` becomes `pip.use_repo(a = "a", b = "c")`."""
    extension = dotted_name(call.node.args[0]) if call.node.args else ""
    names = Contents(evaluation.budget, evaluation.arguments(call.node, call.scope)[0][1:]).strings
    attrs = {name: attribute_of(evaluation.budget, name, rule.line) for name in names}
    return replace(rule, kind=f"{extension}.use_repo", attrs=attrs | rule.attrs)


def _load(evaluation: Evaluation, load: str, symbol: str) -> Value:
    """The value of a symbol, which may name a field of a struct: `py.library`."""
    name, *fields = symbol.split(".")
    value = evaluation.loader.load(Symbol(label.absolute(load, ""), name)) if load else UNKNOWN
    for field in fields:
        value = member(evaluation.budget, value, field)
    return value


def _to_starlark(value: object) -> Value:
    """A copy that a function may change, with lists for tuples."""
    if isinstance(value, dict):
        return {key: _to_starlark(entry) for key, entry in value.items()}
    return [_to_starlark(item) for item in value] if isinstance(value, list | tuple) else value
