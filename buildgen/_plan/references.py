"""Who refers to a label. Text is searched too, as not all that a file says can be evaluated."""

import contextlib
import re
from collections import Counter
from functools import cached_property

from buildgen._bazel.label import absolute, path_of
from buildgen._plan.draft import Draft
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, parent
from buildgen._workspace.root import ROOT_MARKERS

_STRING_OR_COMMENT = re.compile(rb""""([^"\r\n]*)"|'([^'\r\n]*)'|#.*""")
_LABEL = re.compile(r"(?<![\w@/:.-])(?:@{0,2}//[^\s:)]*(?::[^\s)]+)?|:[^\s)]+)")
_NEVER_LABELS = ("name", "tags", "args", "imports", "size", "timeout", "visibility", "main")


class References:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._index = draft.index

    def strings(self, path: str) -> list[str]:
        with contextlib.suppress(OSError):
            found = _STRING_OR_COMMENT.findall(self._index.facts.files.read(path))
            return [(a or b).decode("utf-8", "surrogateescape") for a, b in found if a or b]
        return []

    @cached_property
    def _in_text(self) -> dict[str, Counter[str]]:
        """For each label, how often each file spells it."""
        tree = self._index.tree
        paths = [*tree.build_files.values(), *self._index.facts.loadable, *ROOT_MARKERS]
        found: dict[str, Counter[str]] = {}
        for path in filter(tree.has_file, paths):
            package = tree.package_of[parent(path)] or ""
            for text in _LABEL.findall("\n".join(self.strings(path))):
                found.setdefault(absolute(text, package), Counter())[path] += 1
        return found

    @cached_property
    def named_folders(self) -> set[tuple[str, str]]:
        """Packages with those of their subfolders into which some label reaches."""
        labels = [x for x in self._in_text if x.startswith("//") and "/" in x.partition(":")[2]]
        return {(x[2:].partition(":")[0], f) for x in labels for f in ancestors(parent(path_of(x)))}

    @cached_property
    def _in_rules(self) -> dict[str, list[tuple[str, str, str, int]]]:
        """For each label, the rule, attribute, text and line of each use as the files were read."""
        found: dict[str, list[tuple[str, str, str, int]]] = {}
        for package in self._index.packages.python.values():
            for rule in package.rules + package.hidden_rules:
                user = f"//{package.name}:{rule.name}"
                for attr, held in rule.attrs.items():
                    if attr not in _NEVER_LABELS:
                        for text, line in zip(held.values, held.lines, strict=True):
                            use = (user, attr, text, line)
                            found.setdefault(absolute(text, package.name), []).append(use)
        return found

    def packages_using(self, label: str) -> set[str]:
        """Packages that name the label other than in the deps of Python targets."""
        uses = [use for use in self._in_rules.get(label, ()) if not self._is_dep(*use[:2])]
        paths = self._unexplained(label, self._in_rules.get(label, []))
        return {user[2:].partition(":")[0] for user, *_ in uses} | set(map(parent, paths))

    def is_named_by_macro(self, label: str) -> bool:
        return any(path.endswith(".bzl") for path in self._in_text.get(label, ()))

    def obstacle(self, target: Target) -> str:
        """Why a target cannot go with the deps on it; empty if it can."""
        if target.rule.keep or any(held.keep or held.kept for held in target.rule.attrs.values()):
            return "a comment marks it as kept"
        uses = self._in_rules.get(target.label, [])
        for user, attr, text, line in uses:
            if self._index.packages.rule(user) and not self._can_drop(user, attr, text, line):
                return f"{user} refers to it in `{attr}`"
        paths = self._unexplained(target.label, uses)
        return f"{paths[0]} refers to it" if paths else ""

    def remove(self, target: Target) -> None:
        self._draft.remove_rule(target.label)
        for user, attr, text, line in self._in_rules.get(target.label, ()):
            if self._index.packages.rule(user):
                self._draft.change_list(user, attr, remove=[text])
                place = (self._draft.build_file(user), line)
                message = f"{user} depends on {target.label}, which goes"
                self._draft.drift("unused-dep", user, place, message, target.label)

    def _unexplained(self, label: str, uses: list[tuple[str, str, str, int]]) -> list[str]:
        """Files that spell the label more often than their rules account for."""
        spelled = [user for user, _, text, _ in uses if text.startswith((":", "//", "@"))]
        explained = Counter(map(self._draft.build_file, spelled))
        return sorted(self._in_text.get(label, Counter()) - explained)

    def _is_dep(self, user: str, attr: str) -> bool:
        target = self._index.targets.by_label.get(user)
        if target is None:
            return self._index.packages.rule(user) is None
        return attr in (target.macro.deps_attr, "pyi_deps")

    def _can_drop(self, user: str, attr: str, text: str, line: int) -> bool:
        target = self._index.targets.by_label.get(user)
        if not (line and target and self._is_dep(user, attr) and self._draft.may_edit(target)):
            return False
        held = target.rule.attrs[attr]
        return not (target.rule.keep or held.keep or text in held.kept)
