"""Evaluates REPO.bazel."""

from msgspec.structs import replace

from buildgen._bazel.attributes import attribute_of
from buildgen._bazel.bzl import Sources
from buildgen._bazel.evaluation import Evaluation
from buildgen._bazel.label import absolute
from buildgen._bazel.rules import RepoFile
from buildgen._bazel.statements import statement_calls
from buildgen._errors import BuildgenError
from buildgen._starlark.limits import StarlarkError
from buildgen._starlark.parse import decode, parse
from buildgen._starlark.values import Keywords, Value


def evaluate_repo_file(data: bytes) -> RepoFile:
    """It bears on every package, so no run can go on without it."""
    evaluation = Evaluation(Sources(_refuse_load, ()), "//:REPO.bazel")
    found = RepoFile()
    try:
        for call in statement_calls(evaluation, parse(decode(data))):
            args, kwargs = evaluation.arguments(call.node, call.scope)
            if call.kind == "repo":
                found = _with_defaults(found, evaluation, kwargs)
            elif call.kind == "ignore_directories":
                found = found._replace(ignored=_patterns([*args, *kwargs.values()]))
    except StarlarkError as error:
        line = error.line or evaluation.line
        raise BuildgenError(f"REPO.bazel:{line}: {error.reason}") from error
    return found


def _refuse_load(path: str) -> bytes:
    """Bazel allows no `load` in this file."""
    raise FileNotFoundError(path)


def _with_defaults(found: RepoFile, evaluation: Evaluation, kwargs: Keywords) -> RepoFile:
    if (visibility := kwargs.get("default_visibility")) is not None:
        held = attribute_of(evaluation.budget, visibility, 0)
        # Its labels are relative to the root, whichever package inherits them.
        labels = tuple(absolute(text, "") for text in held.values)
        found = found._replace(default_visibility=replace(held, values=labels))
    return found._replace(default_testonly=kwargs.get("default_testonly") == 1)


def _patterns(arguments: list[Value]) -> tuple[str, ...]:
    match arguments:
        case [[*items]] if all(isinstance(item, str) for item in items):
            return tuple(map(str, items))
    raise StarlarkError("ignore_directories needs a list of strings")
