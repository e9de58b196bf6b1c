"""Widens visibility to the packages that need it and, in managed files, narrows it again."""

import posixpath
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache, partial
from sys import intern

from buildgen._bazel.label import PRIVATE, absolute, package_of
from buildgen._bazel.rules import Attribute
from buildgen._bazel.visibility import declared_visibility
from buildgen._findings import Finding
from buildgen._plan.access.objections import Access
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Verdict
from buildgen._resolve.dep_graph import Dep
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import relative

_Causes = dict[str, ResolvedImport | None]
"""Packages, each with an import in it that needs some target."""


class Viewers:
    """Collects the other packages that will depend on each target, and then follows them."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._index, self._access = draft, draft.index, Access(draft)
        self._managed = [target.label for target in draft.targets() if target.is_managed]
        self._is_in_managed = cache(self._is_managed_package)
        policies = draft.index.policies.distinct.values()
        self._may_widen_any = any(x.visibility.on_violation == "widen" for x in policies)
        moved = draft.index.change.moves.values()
        self._moved = {
            label for path in moved for label in draft.index.targets.owners.get(path, ())
        }
        self._all: dict[str, list[str]] = {}
        self._shut_out: dict[str, _Causes] = {}

    def note(self, user: str, verdicts: list[Verdict]) -> None:
        """Those on one target, once they are carried out."""
        if user in self._moved and self._draft.concerns(self._index.targets.by_label[user]):
            self._note_references(self._index.targets.by_label[user], verdicts)
        package, gone = package_of(user), {x.dep for x in verdicts if x.action == "remove"}
        for dep in self._index.graph.deps(user):
            if self._may_be_widened(dep) and dep not in gone:
                self._add(dep.written, package, partial(self._served, user, dep.label))
        for verdict in (x for x in verdicts if x.action == "add"):
            self._add(verdict.dep.written, package, verdict.imports.__iter__)

    def follow(self) -> None:
        draft, access = self._draft, self._access
        for label in sorted(draft.carried.arrived):
            for package in draft.references.packages_using(label):
                if access.is_hidden(label, package):
                    self._add(label, package)
        labels = sorted({*self._all, *self._shut_out, *self._managed})
        for label in filter(self._index.packages.rule, labels):
            follows, lacking = access.follows_importers(label), self._shut_out.pop(label, {})
            viewers, may_narrow = set(self._all.pop(label, ())), follows and self._is_ours(label)
            unused = _unused_entries(draft, label, viewers) if may_narrow else []
            if (lacking or unused) and access.may_widen(label):
                _rewrite(draft, label, sorted(lacking), unused, may_summarise=follows)
                if label not in draft.new_rules:
                    _report(draft, label, lacking, unused)

    def _may_be_widened(self, dep: Dep) -> bool:
        is_in_managed = self._is_in_managed(dep.written.partition(":")[0])
        return self._may_widen_any or is_in_managed or self._is_ours(dep.label)

    def _is_managed_package(self, head: str) -> bool:
        """For the part of a label before its colon."""
        exists = head.startswith("//") and self._index.packages.get(head[2:])
        return bool(exists) and self._draft.is_managed(head[2:])

    def _is_ours(self, label: str) -> bool:
        """Other rules may have users that no import shows, and so are never narrowed."""
        draft, target = self._draft, self._index.targets.by_label.get(label)
        return (
            bool(target and target.is_managed)
            or label in draft.new_rules
            or label in draft.carried.arrived
        )

    def _served(self, user: str, label: str) -> Iterable[ResolvedImport]:
        return self._index.matches.of(user).served.get(label, ())

    def _add(
        self, label: str, package: str, imports: Callable[[], Iterable[ResolvedImport]] = tuple
    ) -> None:
        if package_of(label) == package:
            return
        self._all.setdefault(self._index.as_declared(label), []).append(package := intern(package))
        if self._access.is_hidden(label, package):
            causes = self._shut_out.setdefault(holder := self._access.visibility_holder(label), {})
            is_reported = holder not in self._draft.new_rules
            causes[package] = causes.get(package) or next(
                iter(imports() if is_reported else ()), None
            )

    def _note_references(self, target: Target, verdicts: list[Verdict]) -> None:
        """Those of a target that has moved, which no import explains."""
        unimported = [x.dep for x in verdicts if x.action == "keep" and not x.imports]
        texts = [(dep.written, dep.line) for dep in unimported]
        if held := target.rule.attrs.get("data"):
            texts += zip(held.values, held.lines, strict=True)
        for text, line in texts:
            label = absolute(text, target.package)
            if not (line and self._access.is_hidden(label, target.package)):
                continue
            if self._access.may_widen(label):
                self._add(label, target.package)
            else:
                reason = self._access.invisibility(label, target.package)
                about = f"{target.label} refers to {label}, but {reason.text}", target.label, label
                self._draft.report(
                    Finding("not-visible", target.build_file, line, *about, remedy=reason.remedy)
                )


def _own_visibility(draft: Draft, label: str) -> Attribute | None:
    """The target's attribute, unless the package's default is what counts."""
    packages = draft.index.packages
    rule, held = packages.rule(label), declared_visibility(packages, label)
    return held if rule and held is rule.attrs.get("visibility") else None


def _following_entries(draft: Draft, label: str) -> list[str]:
    """The entries for single packages that nothing but importers accounts for."""
    if (held := _own_visibility(draft, label)) is None:
        return []
    package = package_of(label)
    default, policy = draft.package(package).default_visibility, draft.policy(package)
    fixed = {*held.kept, *(default.values if default else ())}
    for attrs in (*(r.attrs for r in policy.generate.rules), *(m.attrs for m in policy.macros)):
        if isinstance(entries := attrs.get("visibility"), list):
            fixed.update(entries)
    return [
        entry
        for entry, line in zip(held.values, held.lines, strict=True)
        if line and entry.startswith("//") and entry.endswith(":__pkg__") and entry not in fixed
    ]


def _unused_entries(draft: Draft, label: str, viewers: Container[str]) -> list[str]:
    """Entries for single packages in which nothing refers to the target any more."""
    index, references, part = draft.index, draft.references, draft.index.part

    def may_use_it(name: str) -> bool:
        package = index.packages.get(name)
        unjudged = [x for x in index.targets_in(name) if x.label not in part.focus] if part else ()
        named = (index.as_declared(x) for user in unjudged for x in _written_deps(user))
        if name != package_of(label) and label in named:
            return True
        return bool(package and package.problem) or references.is_used_in(name, label)

    entries = () if label in draft.new_rules else _following_entries(draft, label)
    unused = [x for x in entries if package_of(x) not in viewers and not may_use_it(package_of(x))]
    return [] if unused and references.is_named_by_macro(label) else unused


def _written_deps(target: Target) -> Iterator[str]:
    """As `Dep.written`, without a look at the packages that they name."""
    yield from (absolute(text, "") for text in target.macro.implicit_deps)
    for attr in target.deps_attrs:
        yield from (absolute(text, target.package) for text in target.rule.values(attr))


def _rewrite(
    draft: Draft, label: str, viewers: list[str], unused: list[str], *, may_summarise: bool
) -> None:
    package = package_of(label)
    held = declared_visibility(draft.index.packages, label)
    before = held.values if held else ()
    leaving, coming = {PRIVATE, *unused}, [intern(f"//{x}:__pkg__") for x in viewers]
    singles = [entry for entry in _following_entries(draft, label) if entry not in unused]
    limit = draft.policy(package).visibility.max_packages
    if may_summarise and coming and len(singles) + len(coming) > limit:
        leaving.update(singles)
        coming = _subtrees(sorted(map(package_of, singles + coming)), limit)
    after = list(dict.fromkeys([*(entry for entry in before if entry not in leaving), *coming]))
    _write(draft, label, after)


def _write(draft: Draft, label: str, entries: list[str]) -> None:
    own = _own_visibility(draft, label)
    default = draft.package(package_of(label)).default_visibility
    inherited = set(default.values if default else ()) - {PRIVATE}
    if inherited and not entries:
        entries = [PRIVATE]
    if own is None or (PRIVATE in own.values and not all(own.lines)):
        draft.set_attribute(label, "visibility", tuple(entries))
    elif inherited and inherited == set(entries) and all(own.lines) and not own.kept:
        draft.set_attribute(label, "visibility", None)
    else:
        add = [entry for entry in entries if entry not in own.values]
        remove = [entry for entry in own.values if entry not in entries]
        draft.change_list(label, "visibility", add, remove)


def _report(draft: Draft, label: str, lacking: _Causes, unused: list[str]) -> None:
    for viewer, item in lacking.items():
        cause = f" for {item.resolution.module}" if item else ", which depends on it"
        message = f"{label} must be visible to //{viewer}{cause}"
        done, at = f"made {label} visible to //{viewer}{cause}", item.place if item else None
        draft.drift("wrong-visibility", label, message, viewer, at, done=done)
    for viewer in map(package_of, unused):
        message = f"{label} is visible to //{viewer}, which does not use it"
        done = f"removed //{viewer} from the visibility of {label}, as it does not use it"
        draft.drift("wrong-visibility", label, message, viewer, done=done)


def _subtrees(packages: list[str], limit: int) -> list[str]:
    """Few entries that cover many packages, and as little else as may be."""
    top = posixpath.commonpath(packages)
    branches: dict[str, list[str]] = {}
    for package in packages:
        branches.setdefault(relative(package, top).partition("/")[0], []).append(package)
    if len(branches) > limit:
        return [f"//{top}:__subpackages__"]
    return [
        f"//{posixpath.commonpath(branch)}:{'__subpackages__' if branch[1:] else '__pkg__'}"
        for branch in branches.values()
    ]
