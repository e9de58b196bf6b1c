"""Answers the `glob` calls of one package, whose arguments may be partly opaque."""

from collections.abc import Sequence
from functools import cached_property

from buildgen._bazel.glob import candidates, glob_sorted
from buildgen._bazel.rules import Glob
from buildgen._starlark.limits import Budget
from buildgen._starlark.values import UNKNOWN, Contents, Keywords, Value, one_of
from buildgen._workspace.paths import ancestors


class GlobCalls:
    def __init__(self, files: Sequence[str]) -> None:
        self.patterns: dict[Glob, None] = {}
        """Those of the calls so far."""
        self._files = files
        self._matches: dict[tuple[Glob, bool], list[str]] = {}

    def call(self, budget: Budget, arguments: Keywords) -> list[Value]:
        include = Contents(budget, arguments.get("include"))
        exclude = Contents(budget, arguments.get("exclude"))
        patterns = Glob((*include.strings, *include.possible), tuple(exclude.strings))
        self.patterns[patterns] = None
        with_folders = not arguments.get("exclude_directories", True)
        found = self._match(budget, patterns, with_folders=with_folders)
        budget.make_list(len(found))
        if not exclude.complete or exclude.possible or include.possible or UNKNOWN in arguments:
            return [one_of(budget, found)]
        return [*found] if include.complete else [*found, UNKNOWN]

    def _match(self, budget: Budget, patterns: Glob, *, with_folders: bool) -> list[str]:
        key = patterns, with_folders
        if key not in self._matches:
            paths = self._files_and_folders if with_folders else self._sorted_files
            for pattern in patterns.include + patterns.exclude:
                budget.spend(len(pattern) // 8)
                budget.spend(len(candidates(paths, pattern)) * (1 + pattern.count("*")) // 4)
            self._matches[key] = glob_sorted(paths, *patterns)
        return self._matches[key]

    @cached_property
    def _sorted_files(self) -> list[str]:
        return sorted(self._files)

    @cached_property
    def _files_and_folders(self) -> list[str]:
        return sorted({path for file in self._files for path in ancestors(file) if path})
