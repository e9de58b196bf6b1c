"""Widens visibility to the packages that need it and, in managed files, narrows it again."""

import posixpath
from collections.abc import Iterable

from buildgen._bazel.label import PRIVATE, absolute, package_of
from buildgen._bazel.visibility import declared_visibility
from buildgen._plan.access import Access
from buildgen._plan.deps import DepPlan
from buildgen._plan.draft import Draft
from buildgen._plan.references import References
from buildgen._resolve.ledger import Ledgers
from buildgen._resolve.needs import Need
from buildgen._workspace.paths import relative

_Viewers = dict[str, dict[str, Need | None]]


def follow_importers(
    draft: Draft, ledgers: Ledgers, plan: DepPlan, access: Access, references: References
) -> None:
    viewers = _viewers(draft, ledgers, plan)
    managed = [x for x, t in draft.index.targets.by_label.items() if draft.is_managed(t.package)]
    for label in sorted({*viewers, *managed}):
        seen_from = viewers.get(label, {})
        lacking = {p: need for p, need in seen_from.items() if need and access.is_hidden(label, p)}
        idle = (
            _idle_entries(draft, label, seen_from, references)
            if access.follows_importers(label)
            else []
        )
        if (lacking or idle) and access.may_widen(label):
            _rewrite(draft, label, lacking, idle, may_summarise=access.follows_importers(label))


def _viewers(draft: Draft, ledgers: Ledgers, plan: DepPlan) -> _Viewers:
    """The other packages that will depend on each target, with an import that needs it."""
    found: _Viewers = {}
    may_change = any(
        p.managed or p.visibility.on_violation == "widen"
        for p in draft.index.policies.distinct.values()
    )
    if not (
        may_change
        or draft.new_rules
        or any(p.managed for p in draft.index.packages.python.values())
    ):
        return found
    displaced = set(plan.displaced)
    for user, ledger in ledgers.by_label.items():
        target, gone = ledger.target, plan.removals.get(user, ())
        uses: list[tuple[str, Need | None]] = [
            (
                absolute(dep.element, target.package),
                next(iter(ledger.served.get(dep.label, ())), None),
            )
            for dep in ledger.deps
            if isinstance(dep.element, str) and dep not in gone and (user, dep) not in displaced
        ]
        if request := plan.requests.get(user):
            uses += [(addition.written, addition.cause) for addition in request.additions.values()]
        for label, need in uses:
            if package_of(label) != target.package and draft.index.packages.rule(label):
                by_package = found.setdefault(label, {})
                by_package[target.package] = by_package.get(target.package) or need
    return found


def _idle_entries(
    draft: Draft, label: str, viewers: Iterable[str], references: References
) -> list[str]:
    """Entries for single packages in which nothing refers to the target any more."""
    rule, package = draft.index.packages.rule(label), draft.package(package_of(label))
    held = rule.attrs.get("visibility") if rule else None
    if held is None or label in draft.new_rules:
        return []
    inherited = package.default_visibility.values if package.default_visibility else ()
    in_use = {f"//{viewer}:__pkg__" for viewer in viewers} | {*inherited, *held.kept}
    idle = [
        entry
        for entry, line in zip(held.values, held.lines, strict=True)
        if line and entry.startswith("//") and entry.endswith(":__pkg__") and entry not in in_use
    ]
    if not idle or references.is_named_by_macro(label):
        return []
    others = references.packages_using(label)
    packages = {entry: draft.index.packages.get(package_of(entry)) for entry in idle}
    return [
        e
        for e, found in packages.items()
        if package_of(e) not in others and not (found and found.problem)
    ]


def _rewrite(
    draft: Draft, label: str, lacking: dict[str, Need], idle: list[str], *, may_summarise: bool
) -> None:
    packages, package = draft.index.packages, package_of(label)
    held = declared_visibility(packages, label)
    before = held.values if held else ()
    kept = [entry for entry in before if entry not in idle and entry != PRIVATE]
    new = [f"//{viewer}:__pkg__" for viewer in sorted(lacking)]
    if may_summarise and lacking:
        singles = [
            e
            for e in kept
            if held and e.startswith("//") and e.endswith(":__pkg__") and e not in held.kept
        ]
        limit = draft.policy(package).visibility.max_packages
        if len(singles) + len(new) > limit:
            kept = [entry for entry in kept if entry not in singles]
            new = _subtrees(sorted(map(package_of, singles + new)), limit)
    after = list(dict.fromkeys(kept + new))
    default = draft.package(package).default_visibility
    if not after and default and default.values != (PRIVATE,):
        after = [PRIVATE]
    rule = packages.rule(label)
    if rule and held is rule.attrs.get("visibility") and held and all(held.lines):
        draft.change_list(
            label,
            "visibility",
            [e for e in after if e not in before],
            [e for e in before if e not in after],
        )
    elif rule and held is rule.attrs.get("visibility") and held and PRIVATE not in before:
        draft.change_list(label, "visibility", [e for e in after if e not in before])
    else:
        draft.set_attribute(label, "visibility", tuple(after))
    if label not in draft.new_rules:
        for viewer, need in lacking.items():
            message = f"{label} must be visible to //{viewer} for {need.resolution.module}"
            draft.drift("wrong-visibility", label, (need.path, need.line), message, viewer)
        for entry in idle:
            message = f"{label} is visible to //{package_of(entry)}, which does not use it"
            draft.drift("wrong-visibility", label, draft.place(label), message, package_of(entry))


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
