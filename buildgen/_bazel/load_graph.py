"""Which `.bzl` files load which. Bazel follows every `load`, but evaluation only those in use."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from graphlib import CycleError, TopologicalSorter

from buildgen._bazel.label import absolute, is_external, package_of, path_of, without_own_name
from buildgen._bazel.rules import Package
from buildgen._graph.search import reachable
from buildgen._regex import regex
from buildgen._starlark.tokens import STRING

_LOAD = regex(
    rf"""^load[ \t]*\((?:(?>\s+|#[^\n]*))*+["']([^"'\n]*)["']|(?s:{STRING})|#[^\n]*""", re.MULTILINE
)


def loads_in(data: bytes) -> dict[str, int]:
    """The label of each `load` as it is written, with its line. Far quicker than parsing."""
    text = data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")
    found: dict[str, int] = {}
    last, line, counted = text.rfind("\nload") + 1, 1, 0
    for match in _LOAD.finditer(text):
        if match.start() > last:
            break
        if match[1]:
            line, counted = line + text.count("\n", counted, match.start()), match.start()
            found.setdefault(match[1], line)
    return found


class LoadGraph:
    """Its nodes are the labels of the workspace's own files."""

    def __init__(
        self,
        loads_at: Callable[[str], dict[str, int]],
        is_untracked: Callable[[str], bool],
        own_prefixes: tuple[str, ...],
    ) -> None:
        """`loads_at` gives `loads_in` for the file at a path."""
        self._loads_at = loads_at
        self._is_untracked = is_untracked
        self._own_prefixes = own_prefixes
        self._edges = cache(self._loaded_by)
        self._fault_from = cache(self._find_fault)
        self._sound: set[str] = set()

    def files_of(self, packages: Iterable[Package]) -> set[str]:
        """The paths of all that they load, directly or not."""
        labels = {load.label for package in packages for load in package.loads}
        return set(map(path_of, reachable(self._local(labels), self._edges)))

    def checked(self, package: Package) -> Package:
        """A broken package in its place, if its loads lead to a cycle or to an untracked file."""
        for label in dict.fromkeys(load.label for load in package.loads):
            if fault := self._fault_from(label):
                written = self._loads_at(package.build_file).items()
                lines = (line for text, line in written if absolute(text, package.name) == label)
                problem = next(lines, 1), fault
                return Package(package.name, package.build_file, problem=problem)
        return package

    def _find_fault(self, label: str) -> str:
        def open_edges(file: str) -> list[str]:
            return [] if file in self._sound else self._edges(file)

        files = reachable(self._local([label]), open_edges)
        if path := next(filter(self._is_untracked, map(path_of, files)), ""):
            return f"it loads {path}, which git does not track"
        try:
            TopologicalSorter({file: open_edges(file) for file in files}).prepare()
        except CycleError as error:
            return f"load cycle: {' loads '.join(reversed(error.args[1]))}"
        self._sound.update(files)
        return ""

    def _loaded_by(self, file: str) -> list[str]:
        return self._local(absolute(x, package_of(file)) for x in self._loads_at(path_of(file)))

    def _local(self, labels: Iterable[str]) -> list[str]:
        own = (without_own_name(label, self._own_prefixes) for label in labels)
        return [label for label in own if not is_external(label)]
