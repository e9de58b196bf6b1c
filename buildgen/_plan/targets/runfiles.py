"""The files that labels in `data` stand for, and those that a target needs there."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import filterfalse

from buildgen._bazel.label import absolute, is_external, package_of, path_of
from buildgen._graph.search import reachable
from buildgen._plan.draft import Draft
from buildgen._resolve.data_files import Data
from buildgen._resolve.package_data import package_data
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, parent

_HOLDING_FILES = ("srcs", "data", "actual")


class Runfiles:
    """Reads the draft as it stands."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._index = draft.index
        self.new_groups: dict[str, set[str]] = {}
        """The files of each new filegroup, whose glob the draft has only as text."""
        self.plain_group = cache(self._plain_group)

    @cached_property
    def declared(self) -> dict[str, list[Data]]:
        return package_data(self._index)

    def follows_reads(self, target: Target) -> bool:
        """Whether anything that it reads may be added to its `data`."""
        adds, change = self._adds(target), self._index.change
        if adds == "changes":
            # Any edit to these makes them changed, even one that leaves their imports alone.
            self._index.facts.audited.update(filter(self._index.data.may_look_up, target.sources))
            return bool(change.added) or not change.earlier.keys().isdisjoint(target.sources)
        return bool(adds)

    def needs(self, target: Target) -> Iterator[Data]:
        """Guesses too, if it is managed or new."""
        found = self._read_by(target)
        return filter(self._is_new, found) if self._adds(target) == "changes" else found

    def _adds(self, target: Target) -> bool | str:
        return self._draft.is_ours(target) or self._draft.policy(target.package).add_data

    def _is_new(self, data: Data) -> bool:
        index = self._index
        is_added = not index.change.added.isdisjoint(index.data.files(data))
        return is_added or index.data.is_newly_read(data)

    def _read_by(self, target: Target) -> Iterator[Data]:
        index = self._index
        may_guess = self._draft.is_ours(target)
        for path in filterfalse(target.borrows, index.testing.own_sources(target)):
            found = index.data.of(path, may_guess and target.is_testonly)
            found = [*found, *self.declared.get(path, ())] if target.has_library else found
            yield from (data for data in found if data.is_proven or may_guess)
        for place, template in index.matches.imports.frameworks.data(target):
            yield from filter(None, [index.data.beside(place, template)])

    def lacking(self, target: Target, files: list[str]) -> list[str]:
        """In a hand-written target a dep may bring them, and so may any rule that is opaque."""
        files = self._lacking(target, files, may_be_indirect=False)
        if files and not self._draft.is_ours(target):
            return self._lacking(target, files, may_be_indirect=True)
        return files

    def _lacking(self, target: Target, files: list[str], *, may_be_indirect: bool) -> list[str]:
        index = self._index
        labels = reachable([target.label], lambda x: self._parts(x, target.label, may_be_indirect))
        index.trail.read(target.label, labels)
        paths = {path_of(label) for label in labels}
        paths.update(file for label in labels for file in self.new_groups.get(label, ()))
        opaque = {package_of(x) for x in labels if self._is_opaque(x)} if may_be_indirect else set()
        named = {x for x in paths if x in index.tree.folders}.intersection(
            path_of(x) for x in labels if not index.packages.rule(x)
        )
        return [
            file
            for file in files
            if file not in paths and named.isdisjoint(ancestors(parent(file)))
            if self._draft.home_of(file) not in opaque
        ]

    def is_all_read(self, target: Target) -> bool:
        """Whether its sources explain all of its `data`, so that nothing of it is a person's."""
        held = target.rule.attrs["data"]
        if not (held.complete and all(held.lines)) or held.keep or held.kept:
            return False
        needed = {file for data in self._read_by(target) for file in self._index.data.files(data)}
        labels = (absolute(text, target.package) for text in held.values)
        return all((self.plain_group(x) or {path_of(x)}) <= needed for x in labels)

    def _plain_group(self, label: str) -> set[str]:
        """The files of a filegroup that has nothing else; empty for any other label."""
        rule, tree = self._index.packages.rule(label), self._index.tree
        srcs = rule.attrs.get("srcs") if rule and rule.kind == "filegroup" else None
        if not (rule and srcs and srcs.complete) or srcs.conditional or "data" in rule.attrs:
            return set()
        paths = {path_of(absolute(text, package_of(label))) for text in srcs.values}
        return paths if all(map(tree.has_file, paths)) else set()

    def _parts(self, label: str, start: str, with_deps: bool) -> list[str]:
        rule = self._index.packages.declared(self._index.as_declared(label))
        texts = [text for attr in _HOLDING_FILES for text in rule.values(attr)] if rule else []
        labels = [absolute(text, package_of(label)) for text in texts]
        labels += self._draft.deps_of(label) if with_deps or label != start else []
        return [x for x in labels if not is_external(x)]

    def _is_opaque(self, label: str) -> bool:
        rule = self._index.packages.declared(self._index.as_declared(label))
        if rule is None or label in self.new_groups:
            is_there = (
                self._index.tree.has_file(path := path_of(label))
                or path in self._index.tree.folders
            )
            return not (rule or is_there or label.endswith(".py"))
        is_known = label in self._index.targets.by_label or rule.kind in ("filegroup", "alias")
        return not is_known or any(
            not rule.attrs[x].complete for x in _HOLDING_FILES if x in rule.attrs
        )
