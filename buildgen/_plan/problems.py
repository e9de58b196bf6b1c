"""Findings for input that could not be read."""

import os
from collections.abc import Iterator, Sequence

from buildgen._bazel.label import is_external, path_of
from buildgen._bazel.rules import Package
from buildgen._characters import ends_lines_with_cr
from buildgen._findings import Finding
from buildgen._graph.search import reachable
from buildgen._plan.draft import Draft
from buildgen._python.source import Problem
from buildgen._regex import regex
from buildgen._resolve.index import Index
from buildgen._workspace.root import ROOT_MARKERS

_INCLUDE = regex(rb"""(?m)^include\(\s*["'](//[^"']+)""")


def report_source(draft: Draft, path: str, problem: Problem) -> None:
    message = f"cannot read this Python file: {problem.message}"
    remedy = "Repair it, or add it to `exclude`. Until then its targets lose no deps."
    draft.report(Finding("bad-source", path, problem.line, message, remedy=remedy))


def report_broken_sources(draft: Draft) -> None:
    index = draft.index
    for path in draft.sources():
        if (problem := index.sources[path].problem) is None or index.policies.is_excluded(path):
            continue
        if any(map(draft.concerns, index.targets.owning(path))):
            report_source(draft, path, problem)


def report_problems(draft: Draft) -> None:
    """With files other than sources."""
    index = draft.index
    findings = [*index.findings, *index.wheels.findings, *index.projects.findings]
    findings += [*_bad_packages(index), *_bad_starlark_files(index), *_bad_paths(index)]
    for finding in findings:
        if draft.scope.covers(finding.path) and not index.policies.is_excluded(finding.path):
            draft.report(finding)


def _bad_packages(index: Index) -> Iterator[Finding]:
    remedy = "Repair it. Until then it is not edited, and no dep on it is removed."
    for package in index.packages.python.values():
        if package.problem:
            index.trail.read_everything()  # any target may be among those that it declares
            line, reason = package.problem
            message = f"cannot read this BUILD file: {reason}"
            yield Finding("bad-build-file", package.build_file, line, message, remedy=remedy)


def _bad_starlark_files(index: Index) -> Iterator[Finding]:
    """Evaluation takes what a broken file defines for unknown, and so never names the file."""
    remedy = "Repair it. Until then, what it defines is unknown."
    packages = index.packages.python.values()
    # Parsing every loaded file would be slow, so most are only searched for plain damage.
    unsure = [package for package in packages if package.has_unknown_sources]
    suspects = {*ROOT_MARKERS, *_module_files(index), *_loaded_files(unsure)}
    loaded = index.facts.load_graph.files_of(packages)
    for path in filter(index.tree.has_file, sorted(suspects | loaded)):
        try:
            if path not in suspects and not index.facts.parsed(path, "damaged", _looks_damaged):
                continue
            problem = index.facts.parsed(path, "starlark", _syntax_problem)
        except OSError as error:
            problem = 1, error.strerror
        if problem:
            line, reason = problem
            message = f"cannot read this file: {reason}"
            yield Finding("bad-build-file", path, line, message, remedy=remedy)


def _module_files(index: Index) -> list[str]:
    """MODULE.bazel and what it includes."""

    def included(path: str) -> Iterator[str]:
        data, _ = index.facts.files.read_stamped(path)
        labels = _INCLUDE.findall(data) if isinstance(data, bytes) else ()
        paths = (path_of(os.fsdecode(label)) for label in labels)
        return filter(index.facts.loadable.__contains__, paths)

    return reachable(["MODULE.bazel"], included)


def _loaded_files(packages: Sequence[Package]) -> set[str]:
    """Those that they name, and those that evaluating them took."""
    labels = {load.label for package in packages for load in package.loads}
    named = {path_of(label) for label in labels if not is_external(label)}
    return named.union(*(package.loaded for package in packages))


def _looks_damaged(data: bytes) -> bool:
    """A file with more than ASCII is rare, and may have it outside its strings and comments."""
    return b"<<<<<<<" in data or b"\0" in data or not data.isascii() or ends_lines_with_cr(data)


def _syntax_problem(data: bytes) -> tuple[int, str] | None:
    from buildgen._starlark.limits import StarlarkError
    from buildgen._starlark.parse import decode, parse

    try:
        parse(decode(data))
    except StarlarkError as error:
        return error.line or 1, error.reason
    return None


def _bad_paths(index: Index) -> Iterator[Finding]:
    remedy = "Repair it, or add it to `exclude`."
    for path, problem in index.tree.gaps:
        if problem:
            yield Finding("bad-path", path, 1, f"cannot list {path}: {problem}", remedy=remedy)
