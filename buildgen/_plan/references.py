"""Who refers to a label. Text is searched too, as not all that a file says can be evaluated."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from buildgen._bazel.label import absolute, name_of, package_of, path_of
from buildgen._bazel.rules import MANAGED_MARK
from buildgen._policy.schema import as_list
from buildgen._record import Record
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, parent
from buildgen._workspace.root import ROOT_MARKERS

if TYPE_CHECKING:
    from buildgen._plan.draft import Draft

_STRING_OR_COMMENT = re.compile(rb""""([^"\r\n]*)"|'([^'\r\n]*)'|#.*""")
_COMMENT_LINE = re.compile(rb"\n[ \t]*+#+(.*)")
_LABEL = re.compile(r"(?<![\w@/:.-])(?:@{0,2}//[^\s:)]*(?::[^\s)]+)?|:[^\s)]+)")
_WORTH_SIFTING = 30
_NEVER_LABELS = ("tags", "args", "imports", "size", "timeout", "visibility", "main", "packages")

_Spellings = dict[str, dict[str, Counter[str]]]
"""By package, then by label: how often each file spells it."""


class _Use(Record, frozen=True):
    user: str
    attr: str
    text: str
    line: int


class References:
    """Finds what refers to a target, and so whether it can go."""

    def __init__(self, draft: "Draft") -> None:
        self._draft = draft
        self._index = draft.index
        self._sifted: dict[str, _Spellings] = {}

    def strings(self, path: str) -> list[str]:
        """The string literals of a Starlark file."""
        return _strings_in(self._read(path))

    def strings_in_comments(self, path: str) -> list[str]:
        with contextlib.suppress(OSError):
            found: list[str] = self._index.facts.parsed(path, "commented", _strings_in_comments)
            return found
        return []

    def has_comment(self, target: Target) -> bool:
        """Whether a comment stands right above a rule, or in its paragraph."""
        lines = self._read(target.build_file).splitlines()
        start = target.rule.line - 1
        above = [line for line in lines[start - 1 : start] if line != MANAGED_MARK.encode()]
        own = takewhile(lambda line: line.strip(), lines[start:])
        return any(b"#" in line for line in (*above, *own))

    def folders_reached_in(self, package: str) -> set[str]:
        """The subfolders of a package into which some label reaches."""
        labels = (label for label in self._in_text(package) if "/" in name_of(label))
        return {folder for label in labels for folder in ancestors(parent(path_of(label)))}

    def packages_using(self, label: str) -> set[str]:
        """Packages that name the label other than in the deps of Python targets."""
        users = {package_of(use.user) for use in self._uses(label) if not self._is_dep(use)}
        return users | set(map(parent, self._unexplained(label)))

    def is_named_by_macro(self, label: str) -> bool:
        return any(
            path.endswith(".bzl") for path in self._in_text(package_of(label)).get(label, ())
        )

    def obstacle(self, target: Target) -> str:
        """Why a target cannot go with the deps on it; empty if it can."""
        rule = target.rule
        if rule.keep or any(held.keep or held.kept for held in rule.attrs.values()):
            return "a comment marks it as kept"
        for use in self._uses(target.label):
            if self._is_of_same_call(use.user, target):
                continue
            user = self._index.targets.by_label.get(use.user)
            if user and not self._draft.concerns(user):
                return f"{use.user} refers to it, and this run may not edit that"
            if not (user and self._can_drop(user, use)):
                return f"{use.user} refers to it in `{use.attr}`"
        if paths := self._unexplained(target.label):
            return f"{paths[0]} refers to it"
        if place := self.outside_starlark.get(target.label):
            return f"{place} refers to it"
        return ""

    @cached_property
    def outside_starlark(self) -> dict[str, str]:
        """Where each label is asked for by policy or by a comment in a Python file."""
        found: dict[str, str] = {}
        for policy in self._index.policies.distinct.values():
            groups = [as_list(labels) for labels in policy.resolve.values()]
            groups += [macro.implicit_deps for macro in policy.macros]
            found |= {absolute(text, ""): "policy" for group in groups for text in group}
        for path, source in self._index.sources.items():
            for text, line in source.extra_deps:
                package = self._index.tree.package_of[parent(path)] or ""
                found[absolute(text, package)] = f"{path}:{line}"
        return found

    def _read(self, path: str) -> bytes:
        with contextlib.suppress(OSError):
            return self._index.facts.files.read(path)
        return b""

    def _in_text(self, package: str) -> dict[str, Counter[str]]:
        """For each label of a package, how often each file spells it."""
        # Few lines name any one package, but sifting all files for each of many costs more.
        if package not in self._sifted:
            if len(self._sifted) >= _WORTH_SIFTING:
                return self._spelled.get(f"//{package}", {})
            needle = re.compile(re.escape(os.fsencode(f"//{package}")) + rb"(?![\w/.-]).*")
            self._sifted[package] = _spellings(
                (path, home, data if home == package else _lines_with(needle, data))
                for path, home, data in self._starlark_files
            )
        return self._sifted[package].get(f"//{package}", {})

    @cached_property
    def _spelled(self) -> _Spellings:
        return _spellings(self._starlark_files)

    @cached_property
    def _starlark_files(self) -> list[tuple[str, str, bytes]]:
        """The path, package and content of each."""
        tree = self._index.tree
        paths = [*tree.build_files.values(), *sorted(self._index.facts.loadable), *ROOT_MARKERS]
        existing = filter(tree.has_file, paths)
        return [(path, tree.package_of[parent(path)] or "", self._read(path)) for path in existing]

    @cached_property
    def _in_rules(self) -> dict[str, list[_Use]]:
        """The uses of each label, as the files were read."""
        found: dict[str, list[_Use]] = {}
        for package in self._index.packages.python.values():
            for rule in package.rules + package.hidden_rules:
                user = f"//{package.name}:{rule.name}"
                for attr, held in rule.attrs.items():
                    if attr in _NEVER_LABELS:
                        continue
                    for text, line in zip(held.values, held.lines, strict=True):
                        use = _Use(user, attr, text, line)
                        label = self._index.as_declared(absolute(text, package.name))
                        found.setdefault(label, []).append(use)
        return found

    def _uses(self, label: str) -> list[_Use]:
        uses = self._in_rules.get(label, ())
        return [use for use in uses if use.user != label and use.user not in self._draft.removed]

    def _unexplained(self, label: str) -> list[str]:
        """Files that spell the label more often than their rules account for."""
        uses = [
            x
            for x in self._in_rules.get(label, ())
            if absolute(x.text, package_of(x.user)) == label
        ]
        spelled = [use.user for use in uses if use.text.startswith((":", "//", "@"))]
        explained = Counter(self._index.place(user).path for user in spelled)
        surplus = self._in_text(package_of(label)).get(label, Counter()) - explained
        return sorted(path for path in surplus if surplus[path] > self._group_entries(path, label))

    def _group_entries(self, path: str, label: str) -> int:
        """In a `package_group`, `//a` is a package and not the target `//a:a`."""
        package = self._index.packages.get(parent(path))
        rules = package.rules if package and package.build_file == path else ()
        entries = (entry for rule in rules for entry in rule.values("packages"))
        return sum(absolute(entry, "") == label for entry in entries)

    def _is_dep(self, use: _Use) -> bool:
        user = self._index.targets.by_label.get(use.user)
        return user is not None and use.attr in user.deps_attrs

    def _is_of_same_call(self, label: str, target: Target) -> bool:
        """Its macro makes such a reference, as from a `test_suite`, and will stop making it."""
        is_near = target.rule.expansion and package_of(label) == target.package
        rule = self._index.packages.rule(label) if is_near else None
        return rule is not None and rule.line == target.rule.line

    def _can_drop(self, user: Target, use: _Use) -> bool:
        held = user.rule.attrs.get(use.attr)
        if not (held and use.line and user.rule.call and self._is_dep(use)):
            return False
        return not (user.rule.keep or held.keep or use.text in held.kept)


def _spellings(files: Iterable[tuple[str, str, bytes]]) -> _Spellings:
    found: _Spellings = {}
    for path, home, data in files:
        if not data:
            continue
        for text, count in Counter(_LABEL.findall("\n".join(_strings_in(data)))).items():
            label = absolute(text, home)
            labels = found.setdefault(label.partition(":")[0], {})
            labels.setdefault(label, Counter())[path] += count
    return found


def _lines_with(needle: re.Pattern[bytes], data: bytes) -> bytes:
    """`needle` runs on to the end of its line."""
    spans = map(re.Match.span, needle.finditer(data))
    return b"\n".join([data[data.rfind(b"\n", 0, start) + 1 : end] for start, end in spans])


def _strings_in_comments(data: bytes) -> list[str]:
    return _strings_in(b"\n".join(_COMMENT_LINE.findall(b"\n" + data)))


def _strings_in(data: bytes) -> list[str]:
    found = (double or single for double, single in _STRING_OR_COMMENT.findall(data))
    return [text.decode("utf-8", "surrogateescape") for text in found if text]
