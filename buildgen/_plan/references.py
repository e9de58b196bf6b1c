"""Who refers to a label. Text is searched too, as not all that a file says can be evaluated."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import cache, cached_property
from itertools import chain, filterfalse, takewhile
from typing import TYPE_CHECKING

from buildgen._bazel.label import absolute, name_of, package_of, path_of
from buildgen._bazel.rules import MANAGED_MARK, Package
from buildgen._errors import WholePlanNeeded
from buildgen._facts.facts import Facts
from buildgen._policy.schema import as_list
from buildgen._record import Record
from buildgen._regex import regex
from buildgen._resolve.targets import Target
from buildgen._resolve.trail import WORKSPACE, comments_of, users_of
from buildgen._workspace.paths import ancestors, join, parent
from buildgen._workspace.root import ROOT_MARKERS

if TYPE_CHECKING:
    from buildgen._plan.draft import Draft

_STRING_OR_COMMENT = regex(rb""""([^"\r\n]*)"|'([^'\r\n]*)'|#.*""")
_COMMENT_LINE = regex(rb"\n[ \t]*+#+(.*)")
_LABEL = regex(r"(?<![\w@/:.-])(?:@{0,2}//[^\s:)]*(?::[^\s)]+)?|:[^\s)]+)")
_WORTH_SIFTING = 30
NEVER_LABELS = ("tags", "args", "imports", "size", "timeout", "visibility", "main", "packages")

_Spellings = dict[str, dict[str, Counter[str]]]
"""By package, then by label: how often each file spells it."""
_File = tuple[str, str, bytes]
"""The path, package and content of a Starlark file."""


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
        self._strings = cache(self._find_strings)
        self._in_macros = cache(self._find_in_macros)
        self._in_file = cache(lambda path: _spellings([(path, parent(path), self.read(path))]))
        self._uses_within = cache(self._find_uses_within)
        self._in_rules: dict[str, list[Use]] = {}
        self._read_packages: set[str] = set()

    def _note(self, *keys: str) -> None:
        self._index.trail.read(WORKSPACE, keys)

    def strings(self, path: str) -> Set[str]:
        """The string literals of a Starlark file."""
        self._note(path)
        return self._strings(path)

    def _find_strings(self, path: str) -> Set[str]:
        return dict.fromkeys(_strings_in(self.read(path))).keys()

    def strings_in_comments(self, path: str) -> list[str]:
        self._note(comments_of(path))
        return commented_strings(self._index.facts, path)

    def has_comment(self, target: Target) -> bool:
        """Whether a comment stands right above a rule, or in its paragraph."""
        lines = self.read(target.build_file).splitlines()
        start = target.rule.line - 1
        above = [line for line in lines[start - 1 : start] if line != MANAGED_MARK.encode()]
        own = takewhile(lambda line: line.strip(), lines[start:])
        return any(b"#" in line for line in (*above, *own))

    def folders_reached_in(self, package: str) -> set[str]:
        """The subfolders of a package into which some label reaches."""
        labels = {x: paths for x, paths in self._in_text(package).items() if "/" in name_of(x)}
        self._note(_mentions_of(f"//{package}:/"), *chain(*labels.values()))
        return {folder for label in labels for folder in ancestors(parent(path_of(label)))}

    def packages_using(self, label: str) -> set[str]:
        """Packages that name the label other than in the deps of Python targets."""
        users = {package_of(use.user) for use in self.uses(label) if not self.is_dep(use)}
        return users | set(map(parent, self.unexplained(label)))

    def is_used_in(self, package: str, label: str) -> bool:
        """Whether `packages_using` would have a package, unless by a `.bzl` file."""
        tree = self._index.tree
        paths = [x for x in self._starlark_in(package) if not x.endswith(".bzl")]
        self._index.trail.read(label, paths)
        uses = self._uses_within(package).get(label, [])
        if any(not self.is_dep(use) for use in self._by_others(uses, label)):
            return True
        home = f"//{package_of(label)}"
        counts = (self._in_file(x).get(home, {}).get(label) for x in paths if tree.has_file(x))
        return bool(self._surplus(label, sum(filter(None, counts), Counter()), uses))

    def _starlark_in(self, folder: str) -> list[str]:
        tree = self._index.tree
        paths = (join(folder, name) for name in tree.folders.get(folder, ()))
        special = (tree.build_files.get(folder), *ROOT_MARKERS)
        return [x for x in paths if x in special or x in self._index.facts.loadable]

    def is_named_by_macro(self, label: str) -> bool:
        return label in self._in_macros(package_of(label))

    def _find_in_macros(self, package: str) -> dict[str, Counter[str]]:
        return _sifted(self._bzl_files, package).get(f"//{package}", {})

    def labels_of(self, package: str) -> list[str]:
        """Those of its labels that any Starlark file spells."""
        labels = self._in_text(package)
        self._note(_mentions_of(f"//{package}"), *chain(*labels.values()))
        return list(labels)

    def files_spelling(self, label: str) -> list[str]:
        paths = sorted(self._in_text(package_of(label)).get(label, ()))
        self._note(_mentions_of(label), *paths)
        return paths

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
            groups.append([x.label for x in policy.resolve_regexp if "$" not in x.label])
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
            self._sifted[package] = _sifted(self._starlark_files, package)
        return self._sifted[package].get(f"//{package}", {})

    @cached_property
    def _spelled(self) -> _Spellings:
        return _spellings(self._starlark_files)

    @cached_property
    def _starlark_files(self) -> list[_File]:
        if self._index.part:
            raise WholePlanNeeded("a step searches every BUILD file")
        build_files = self._index.tree.build_files.values()
        return self._contents([*build_files, *sorted(self._index.facts.loadable), *ROOT_MARKERS])

    @cached_property
    def _bzl_files(self) -> list[_File]:
        return self._contents(x for x in self._index.facts.loadable if x.endswith(".bzl"))

    def _contents(self, paths: Iterable[str]) -> list[_File]:
        tree = self._index.tree
        existing = filter(tree.has_file, paths)
        return [(path, tree.package_of[parent(path)] or "", self.read(path)) for path in existing]

    def _all_uses(self, label: str) -> list[Use]:
        """As the files were read. A package that is not about Python is read if it spells it."""
        base = self._draft.base
        self._note(users_of(base.canonical(label)))
        names = set() if self._read_packages else set(base.packages.python)
        names.update(map(parent, self.files_spelling(label)), [package_of(label)])
        for name in sorted(names - self._read_packages):
            self._read_packages.add(name)
            package = base.packages.get(name)
            for used, use in self._uses_in(package) if package else ():
                self._in_rules.setdefault(used, []).append(use)
        return self._in_rules.get(label, [])

    def _find_uses_within(self, name: str) -> dict[str, list[Use]]:
        found: dict[str, list[Use]] = {}
        for used, use in self._uses_in(x) if (x := self._draft.base.packages.get(name)) else ():
            found.setdefault(used, []).append(use)
        return found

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
        return self._by_others(self._all_uses(label), label)

    def _by_others(self, uses: list[Use], label: str) -> list[Use]:
        return [use for use in uses if use.user != label and use.user not in self._draft.removed]

    def unexplained(self, label: str) -> list[str]:
        """Files that spell the label more often than their rules account for."""
        counts = self._in_text(package_of(label)).get(label, Counter())
        return self._surplus(label, counts, self._all_uses(label))

    def _surplus(self, label: str, counts: Counter[str], uses: list[Use]) -> list[str]:
        uses = [x for x in uses if absolute(x.text, package_of(x.user)) == label]
        spelled = [use.user for use in uses if use.text.startswith((":", "//", "@"))]
        surplus = counts - Counter(self._index.place(user).path for user in spelled)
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


def commented_strings(facts: Facts, path: str) -> list[str]:
    with contextlib.suppress(OSError):
        found: list[str] = facts.parsed(path, "commented", _strings_in_comments)
        return found
    return []


def mention_keys(build_file: str, data: bytes) -> Iterator[str]:
    """The keys of a trail for the questions to which the labels in this text are an answer."""
    for text in set(_LABEL.findall("\n".join(_strings_in(data)))):
        package, _, name = (label := absolute(text, parent(build_file))).partition(":")
        yield from map(_mentions_of, (label, package, *[f"{package}:/"] * ("/" in name)))


def _mentions_of(what: str) -> str:
    return f"mentions of {what}"


def _sifted(files: Iterable[_File], package: str) -> _Spellings:
    """It is right only for the labels of this package."""
    needle = re.compile(re.escape(os.fsencode(f"//{package}")) + rb"(?![\w/.-]).*")
    return _spellings(
        (path, home, data if home == package else _lines_with(needle, data))
        for path, home, data in files
    )


def _spellings(files: Iterable[_File]) -> _Spellings:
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
