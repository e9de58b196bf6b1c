"""Widens visibility to the packages that need it and, in managed files, narrows it again."""

import posixpath
from collections.abc import Container
from sys import intern
from typing import NamedTuple

from buildgen._bazel.label import PRIVATE, absolute, package_of
from buildgen._bazel.rules import Attribute
from buildgen._bazel.visibility import declared_visibility
from buildgen._findings import Finding
from buildgen._plan.access.objections import Access
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Verdicts
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._workspace.paths import relative

_Causes = dict[str, ResolvedImport | None]
"""Packages, each with an import in it that needs some target."""


class _Viewers(NamedTuple):
    all: dict[str, list[str]]
    """The other packages that will depend on each target."""
    shut_out: dict[str, _Causes]
    """Those of them that cannot see it."""


def follow_importers(draft: Draft, verdicts: Verdicts) -> None:
    access, managed = Access(draft), [x.label for x in draft.targets() if x.is_managed]
    viewers = _viewers(
        draft, verdicts, access, {*managed, *draft.new_rules, *draft.carried.arrived}
    )
    _add_other_viewers(draft, verdicts, access, viewers)
    for label in filter(
        draft.index.packages.rule, sorted({*viewers.all, *viewers.shut_out, *managed})
    ):
        follows = access.follows_importers(label)
        lacking = viewers.shut_out.pop(label, {})
        seen_from = set(viewers.all.pop(label, ()))
        unused = _unused_entries(draft, label, seen_from, verdicts) if follows else []
        if (lacking or unused) and access.may_widen(label):
            _rewrite(draft, label, sorted(lacking), unused, may_summarise=follows)
            if label not in draft.new_rules:
                _report(draft, label, lacking, unused)


def _viewers(draft: Draft, verdicts: Verdicts, access: Access, followers: set[str]) -> _Viewers:
    index, found = draft.index, _Viewers({}, {})
    policies = index.policies.distinct.values()
    may_widen_any = any(policy.visibility.on_violation == "widen" for policy in policies)
    for user, own in verdicts.items() if followers or may_widen_any else ():
        package, gone = package_of(user), {x.dep for x in own if x.action == "remove"}
        deps = (x for x in index.graph.deps(user) if may_widen_any or x.label in followers)
        kept = [(dep, None) for dep in deps if dep not in gone]
        for dep, imports in (*kept, *((x.dep, x.imports) for x in own if x.action == "add")):
            if package_of(dep.written) == package:
                continue
            found.all.setdefault(index.as_declared(dep.written), []).append(package)
            if access.is_hidden(dep.written, package):
                served = (
                    index.matches.of(user).served.get(dep.label, ()) if imports is None else imports
                )
                causes = found.shut_out.setdefault(access.visibility_holder(dep.written), {})
                causes[package] = causes.get(package) or next(iter(served), None)
    return found


def _add_other_viewers(draft: Draft, verdicts: Verdicts, access: Access, viewers: _Viewers) -> None:
    """References that no import explains, to and from what has moved."""
    uses = [
        (x, label)
        for label in sorted(draft.carried.arrived)
        for x in draft.references.packages_using(label)
    ]
    moved = (
        x for path in draft.index.change.moves.values() for x in draft.index.targets.owning(path)
    )
    for target in filter(draft.concerns, {x.label: x for x in moved}.values()):
        unimported = [x.dep for x in verdicts[target.label] if x.action == "keep" and not x.imports]
        texts = [(dep.written, dep.line) for dep in unimported]
        if held := target.rule.attrs.get("data"):
            texts += zip(held.values, held.lines, strict=True)
        for text, line in texts:
            label = absolute(text, target.package)
            if not (line and access.is_hidden(label, target.package)):
                continue
            if access.may_widen(label):
                uses.append((target.package, label))
            else:
                reason = access.invisibility(label, target.package)
                message = f"{target.label} refers to {label}, but {reason.text}"
                about = message, target.label, label
                draft.report(
                    Finding("not-visible", target.build_file, line, *about, remedy=reason.remedy)
                )
    for package, label in uses:
        if access.is_hidden(label, package):
            viewers.all.setdefault(draft.index.as_declared(label), []).append(package)
            viewers.shut_out.setdefault(access.visibility_holder(label), {}).setdefault(package)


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


def _unused_entries(
    draft: Draft, label: str, viewers: Container[str], judged: Container[str]
) -> list[str]:
    """Entries for single packages in which nothing refers to the target any more."""
    index, references = draft.index, draft.references

    def may_use_it(name: str) -> bool:
        package = index.packages.get(name)
        unjudged = (x.label for x in index.targets_in(name) if x.label not in judged)
        named = (index.as_declared(dep.written) for x in unjudged for dep in index.graph.deps(x))
        if name != package_of(label) and label in named:
            return True
        return bool(package and package.problem) or references.is_used_in(name, label)

    entries = () if label in draft.new_rules else _following_entries(draft, label)
    unused = [x for x in entries if package_of(x) not in viewers and not may_use_it(package_of(x))]
    return [] if unused and references.is_named_by_macro(label) else unused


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
