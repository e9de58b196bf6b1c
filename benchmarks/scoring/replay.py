"""Replays real commits without their BUILD edits, and finds what is left to mend by hand."""

import ast
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from scoring.build_files import DEPS_ATTRS, Rule, Workspace
from scoring.history import Scratch, is_build_file, tree_of
from scoring.imports import Evidence
from scoring.tool import Tool

_OWN_ATTRS = {"name", "srcs", "main", *DEPS_ATTRS}
_FEWEST_FOR_A_HABIT = 2

Fault = tuple[str, str]
"""Kind and place."""


def replay(
    repository: Path, commits: Iterable[str], root: Path, tool: Tool
) -> Iterator[tuple[str, list[Fault]]]:
    """Commits for which doing nothing would be right are passed over."""
    scratch = Scratch(repository, root)
    for commit in commits:
        parent, child = tree_of(repository, f"{commit}^"), tree_of(repository, commit)
        unedited = {path: blob for path, blob in child.items() if not is_build_file(path)}
        unedited |= {path: blob for path, blob in parent.items() if is_build_file(path)}
        scratch.discard_changes()
        scratch.write(child)
        theirs = Workspace(root)
        scratch.write(unedited)
        idle = Workspace(root)
        if not any(_Comparison(idle, theirs, idle).faults()):
            continue
        scratch.write(parent)
        tool.set_up(root)
        scratch.commit()
        scratch.write(unedited)
        tool.sync(root)
        yield commit, sorted(set(_Comparison(idle, theirs, Workspace(root)).faults()))


class _Comparison:
    """Of three readings with the same sources: with the old, their and our BUILD files."""

    def __init__(self, idle: Workspace, theirs: Workspace, ours: Workspace) -> None:
        self._idle, self._theirs, self._ours = idle, theirs, ours
        self._evidence = Evidence(theirs)

    def faults(self) -> Iterator[Fault]:
        for wanted in self._theirs.targets.values():
            owners = {label for path in wanted.sources for label in self._ours.owners[path]}
            if not owners:
                yield "no target", wanted.label
                continue
            made = self._ours.targets[wanted.label if wanted.label in owners else min(owners)]
            if wanted.sources != {path for path in made.sources if self._theirs.owners[path]}:
                yield "other sources", wanted.label
            if wanted.label not in self._idle.rules:
                yield from self._of_new_target(wanted, made)
            yield from self._of_deps(wanted, made)
        yield from self._leftovers()

    def _of_new_target(self, wanted: Rule, made: Rule) -> Iterator[Fault]:
        if made.label != wanted.label:
            yield "other name", f"{wanted.label} is {made.label}"
        if made.kind != wanted.kind:
            yield "other macro", f"{wanted.label} is a {made.kind}"
        old = self._idle.rules.values()
        alike = [x for x in old if x.package == wanted.package and x.kind == wanted.kind]
        names = set(map(posixpath.basename, wanted.sources))
        origins = [x for x in old if not names.isdisjoint(map(posixpath.basename, x.absent))]
        for attr in wanted.attrs.keys() - made.attrs.keys() - _OWN_ATTRS:
            value = _value(wanted, attr)
            if len(alike) >= _FEWEST_FOR_A_HABIT and all(_value(x, attr) == value for x in alike):
                yield "missed habit", f"{wanted.label} {attr}"
            if any(_value(x, attr) == value for x in origins):
                yield "lost in a move", f"{wanted.label} {attr}"

    def _of_deps(self, wanted: Rule, made: Rule) -> Iterator[Fault]:
        theirs, ours = self._theirs.deps(wanted.label), self._ours.deps(made.label)
        for dep in theirs - ours:
            is_new = dep not in self._idle.deps(wanted.label)
            is_lacking = self._evidence.lacks(wanted, dep, self._ours, made.label)
            if is_lacking or (is_new and self._is_named_after_import(wanted, dep)):
                yield "missed dep", f"{wanted.label} -> {dep}"
        for dep in ours - theirs:
            if self._evidence.is_unused(wanted, dep):
                yield "needless dep", f"{wanted.label} -> {dep}"

    def _is_named_after_import(self, target: Rule, dep: str) -> bool:
        """As a placeholder for an outside library is. That is enough to count against the tool."""
        words = re.sub(r"\W", "_", f"_{dep.rpartition(':')[2]}_").lower()
        names = () if dep in self._theirs.targets else self._evidence.outside_names(target)
        return any(f"_{name}_" in words for name in names)

    def _leftovers(self) -> Iterator[Fault]:
        generated = {path for rule in self._theirs.rules.values() for path in rule.absent}
        gone = self._idle.rules.keys() - self._ours.rules.keys()
        for label, rule in self._ours.rules.items():
            yield from (("left source", f"{label} {path}") for path in rule.absent - generated)
            yield from (("dangling dep", f"{label} -> {x}") for x in self._ours.deps(label) & gone)


def _value(rule: Rule, attr: str) -> str:
    return ast.unparse(rule.attrs[attr]) if attr in rule.attrs else ""
