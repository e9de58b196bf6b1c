"""Who refers to a label. Text is searched too, as not all that a file says can be evaluated."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import cache, cached_property
from itertools import filterfalse, takewhile
from typing import TYPE_CHECKING

from buildgen._bazel.label import absolute, name_of, package_of, path_of
from buildgen._bazel.rules import MANAGED_MARK, Package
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
NEVER_LABELS = ("tags", "args", "imports", "size", "timeout", "visibility", "main", "packages")

_Spellings = dict[str, dict[str, Counter[str]]]
"""By package, then by label: how often each file spells it."""


class Use(Record, frozen=True):
    """A label in an attribute of some rule. `line` is 0 unless it stands in a plain list."""

    user: str
    attr: str
    text: str
    line: int


class References:
    """Finds what refers to a target or a file."""

    def __init__(self, draft: "Draft") -> None:
        self._draft = draft
        self._index = draft.index
        self._sifted: dict[str, _Spellings] = {}
        self.strings = cache(self._strings)
        self._in_rules: dict[str, list[Use]] = {}
        self._read_packages: set[str] = set()

    def _strings(self, path: str) -> Set[str]:
        """The string literals of a Starlark file."""
        return dict.fromkeys(_strings_in(self.read(path))).keys()

    def strings_in_comments(self, path: str) -> list[str]:
        with contextlib.suppress(OSError):
            found: list[str] = self._index.facts.parsed(path, "commented", _strings_in_comments)
            return found
        return []

    def has_comment(self, target: Target) -> bool:
        """Whether a comment stands right above a rule, or in its paragraph."""
        lines = self.read(target.build_file).splitlines()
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
        users = {package_of(use.user) for use in self.uses(label) if not self.is_dep(use)}
        return users | set(map(parent, self.unexplained(label)))

    def is_named_by_macro(self, label: str) -> bool:
        return any(
            path.endswith(".bzl") for path in self._in_text(package_of(label)).get(label, ())
        )

    def labels_of(self, package: str) -> list[str]:
        """Those of its labels that any Starlark file spells."""
        return list(self._in_text(package))

    def files_spelling(self, label: str) -> list[str]:
        return sorted(self._in_text(package_of(label)).get(label, ()))

    def packages_naming(self, packages: Iterable[str]) -> list[str]:
        """Those whose BUILD file may have a label or pattern of one of these."""
        names = (re.escape(os.fsencode(name)) for name in packages)
        needle = re.compile(rb"//(?:%s)(?![\w.-])" % b"|".join(names))
        build_files = self._index.tree.build_files
        found = (x for x in self._starlark_files if build_files.get(x[1]) == x[0])
        return [home for _, home, data in found if needle.search(data)]

    def place_in(self, path: str, label: str) -> str:
        """The last line of a file that spells a label, as `path:line`."""
        home = self._index.tree.package_of[parent(path)] or ""
        lines = enumerate(self.read(path).splitlines(), 1)
        texts = ((number, "\n".join(_strings_in(line))) for number, line in lines)
        found = [n for n, x in texts if label in (absolute(y, home) for y in _LABEL.findall(x))]
        explained = {use.line for use in self._all_uses(label) if package_of(use.user) == home}
        found = found or sorted(explained - {0})
        return f"{path}:{next(filterfalse(explained.__contains__, found), max(found, default=1))}"

    def place_of(self, use: Use) -> str:
        rule, place = self._index.packages.rule(use.user), self._index.place(use.user)
        held = rule.attrs.get(use.attr) if rule else None
        return f"{place.path}:{use.line or (held.line if held else place.line)}"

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

    def read(self, path: str) -> bytes:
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
        return [(path, tree.package_of[parent(path)] or "", self.read(path)) for path in existing]

    def _all_uses(self, label: str) -> list[Use]:
        """As the files were read. A package that is not about Python is read if it spells it."""
        base = self._draft.base
        names = set() if self._read_packages else set(base.packages.python)
        names.update(map(parent, self.files_spelling(label)), [package_of(label)])
        for name in sorted(names - self._read_packages):
            self._read_packages.add(name)
            package = base.packages.get(name)
            for used, use in self._uses_in(package) if package else ():
                self._in_rules.setdefault(used, []).append(use)
        return self._in_rules.get(label, [])

    def _uses_in(self, package: Package) -> Iterator[tuple[str, Use]]:
        for rule in package.rules + package.hidden_rules:
            user = f"//{package.name}:{rule.name}"
            for attr in filterfalse(NEVER_LABELS.__contains__, rule.attrs):
                held = rule.attrs[attr]
                for text, line in zip(held.values, held.lines, strict=True):
                    label = self._draft.base.as_declared(absolute(text, package.name))
                    yield label, Use(user, attr, text, line)

    def uses(self, label: str) -> list[Use]:
        """By the other rules that stay."""
        uses = self._all_uses(label)
        return [use for use in uses if use.user != label and use.user not in self._draft.removed]

    def unexplained(self, label: str) -> list[str]:
        """Files that spell the label more often than their rules account for."""
        uses = [x for x in self._all_uses(label) if absolute(x.text, package_of(x.user)) == label]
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

    def is_dep(self, use: Use) -> bool:
        user = self._index.targets.by_label.get(use.user)
        return user is not None and use.attr in user.deps_attrs

    def is_of_same_call(self, use: Use, label: str) -> bool:
        """Its macro makes such a reference, as from a `test_suite`, and will stop making it."""
        packages = self._draft.base.packages
        call = packages.rule(label) if package_of(use.user) == package_of(label) else None
        rule = packages.rule(use.user) if call and (call.expansion or not call.editable) else None
        return bool(call and rule and rule.line == call.line)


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
