"""The targets that a change of some files may affect. In doubt, a target is affected."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from buildgen._bazel.glob import glob
from buildgen._bazel.rules import Package
from buildgen._facts.facts import Facts
from buildgen._graph.search import reachable
from buildgen._guess.rules import role_by_name
from buildgen._query.users import EVERYTHING, WHEELS, Users
from buildgen._resolve.index import Index, build_index
from buildgen._workspace.paths import ancestors, basename, is_within, parent, relative
from buildgen._workspace.root import ROOT_MARKERS
from buildgen._workspace.tree import BUILD_NAMES

_BAZEL_SETTINGS = (*ROOT_MARKERS, "WORKSPACE.bzlmod", "MODULE.bazel.lock")
_BAZEL_SUFFIXES = (".bazelrc", ".bazelversion", ".bazelignore", ".bazeliskrc")
_LOCK_NAME = re.compile(r"(requirements|constraints).*\.(txt|lock)$|^uv\.lock$|^pylock.*\.toml$")
_SUPPLIES_ANY_NAME = b"def __getattr__(name): ...\n"
_NAMES_SHOWN = 5
_BLIND_SPOTS = (
    "Not seen: labels and target names that macros compute, ways through other repositories, "
    "and files that are read without being declared."
)


class Affected(NamedTuple):
    changed: list[str]
    targets: list[str]
    notes: list[str]
    """What the answer cannot vouch for."""


def find_affected(
    facts: Facts, stage: Callable[[str], None], paths: Sequence[str], *, only_tests: bool
) -> Affected:
    changed = _files_within(facts, paths)
    if not changed:
        return Affected([], [], [])
    index = build_index(_with_deleted_files(facts, changed), stage)
    stage("follow deps")
    return _Change(index, changed).answer(only_tests=only_tests)


def _files_within(facts: Facts, paths: Sequence[str]) -> list[str]:
    folders = {path for path in paths if path in facts.tree.folders}
    files = facts.tree.ending_in("") if folders else []
    inside = [path for path in files if not folders.isdisjoint(ancestors(path))]
    return sorted({*paths, *inside} - folders)


def _with_deleted_files(facts: Facts, changed: list[str]) -> Facts:
    """With the deleted files back, globs and imports find them as they used to."""
    deleted = {
        path: _SUPPLIES_ANY_NAME if path.endswith(".py") else b""
        for path in changed
        if not facts.files.exists(path)
        and not (basename(path) in BUILD_NAMES or path.endswith(".bzl"))
    }
    return facts.as_if(deleted) if deleted else facts


class _Change:
    def __init__(self, index: Index, changed: list[str]) -> None:
        self._index = index
        self._changed = changed
        self._users = Users(index)
        self._locks = {path for hub in self._index.wheels.hubs.values() for path in hub.locks}

    def answer(self, *, only_tests: bool) -> Affected:
        users, notes = self._users, []
        starts = {path: list(self._starts(path)) for path in self._changed}
        reached = set(reachable((n for nodes in starts.values() for n in nodes), users.of))
        labels = sorted(users.rules.keys() & reached)
        if EVERYTHING in reached:
            labels = sorted(users.rules)
            notes.append("Bazel's own set-up has changed, so every target is affected.")
        if only_tests:
            labels = list(filter(self._is_test, labels))
            manual = {x for x in labels if "manual" in users.rules[x].values("tags")}
            labels = [label for label in labels if label not in manual]
            notes += _note("Left out, as they are tagged manual", sorted(manual))
        unread = sorted(f"//{name}:all" for name, p in users.packages.items() if p.problem)
        notes += _note("Included whole, as their BUILD files cannot be read", unread)
        unused = [path for path, nodes in starts.items() if not any(map(self._is_used, nodes))]
        notes += _note("No target is known to use", unused)
        return Affected(self._changed, labels + unread, [*notes, _BLIND_SPOTS])

    def _starts(self, path: str) -> Iterator[str]:
        """The nodes that a change of this file touches directly."""
        name, folder = basename(path), parent(path)
        is_rc_file = path in self._index.tree.bazelrc.paths
        if is_rc_file or path in _BAZEL_SETTINGS or path.endswith(_BAZEL_SUFFIXES):
            yield EVERYTHING
        if path in self._locks or _LOCK_NAME.search(name):
            yield WHEELS
        if path in self._locks:
            # The hub names it, which would otherwise make it part of Bazel's set-up.
            yield from self._direct_users(path)
            return
        yield path
        if name == "__init__.py":
            yield from (other for other in self._index.sources if is_within(other, folder))
        if name == "conftest.py":
            yield from self._tests_within(folder)
        if name in BUILD_NAMES and folder:
            yield from self._cut_globs(folder)
        elif package := self._package_at(folder):
            yield from self._unevaluated_users(package, path)

    def _direct_users(self, path: str) -> Iterator[str]:
        labels = (user for label in self._users.of(path) for user in self._users.of(label))
        return (label for label in labels if label in self._users.rules)

    def _tests_within(self, folder: str) -> Iterator[str]:
        for label, target in self._index.targets.by_label.items():
            places = (target.package, *target.sources)
            if target.role == "test" and any(is_within(place, folder) for place in places):
                yield label

    def _cut_globs(self, folder: str) -> Iterator[str]:
        """A BUILD file that comes or goes changes what the globs of the package above it see."""
        above = self._package_at(parent(folder))
        if above is None:
            return
        first = relative(folder, above.name).partition("/")[0]
        for found in above.globs:
            for pattern in found.include:
                head, slash, _ = pattern.partition("/")
                if head == "**" or (slash and glob([first], [head], [])):
                    yield above.build_file

    def _unevaluated_users(self, package: Package, path: str) -> Iterator[str]:
        """The rules that may hold a file although their attributes do not show it."""
        folders = ancestors(parent(path))
        yield from folders[: folders.index(package.name)]  # `data` may name a folder
        if package.problem:
            yield package.build_file
        is_python = path.endswith(".py")
        if is_python and package.has_unknown_sources and path not in self._index.targets.owners:
            yield package.build_file
        name = relative(path, package.name)
        if not is_python and any(glob([name], *found) for found in package.globs):
            yield from (f"//{package.name}:{r.name}" for r in package.rules if r.compiled)

    def _package_at(self, folder: str) -> Package | None:
        name = self._index.tree.enclosing_package(folder)
        return None if name is None else self._users.packages[name]

    def _is_used(self, node: str) -> bool:
        return node == EVERYTHING or node in self._users.rules or bool(self._users.of(node))

    def _is_test(self, label: str) -> bool:
        if target := self._index.targets.by_label.get(label):
            return target.role == "test"
        symbol = self._users.rules[label].symbol
        return symbol != "test_suite" and role_by_name(symbol) == "test"


def _note(opening: str, names: list[str]) -> list[str]:
    if not names:
        return []
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return [f"{opening}: {', '.join(names[:_NAMES_SHOWN])}{more}."]
