"""Evaluates visibility as Bazel does. None means that it cannot be told."""

import re
from collections.abc import Iterable
from functools import cache

from msgspec.structs import replace

from buildgen._bazel.label import PRIVATE, PUBLIC, absolute, is_external, name_of, package_of
from buildgen._bazel.packages import Packages
from buildgen._bazel.rules import Attribute
from buildgen._workspace.paths import ancestors, is_within, join


def declared_visibility(packages: Packages, label: str) -> Attribute | None:
    """The target's own, else its package's default; None is private."""
    rule, package = packages.rule(label), packages.get(package_of(label))
    own = rule.attrs.get("visibility") if rule else None
    if own and (own.values or own.extendable or not own.complete):
        return own
    default = package.default_visibility if package else None
    # A default is extended by writing it out on the target.
    return replace(default, extendable=default.complete) if default else None


def is_visible(packages: Packages, label: str, viewer: str) -> bool | None:
    """Whether a target in the package `viewer` may depend on `label`."""
    home, rule = package_of(label), packages.rule(label)
    if rule is None:
        return None
    if home == viewer:
        return True
    visibility = declared_visibility(packages, label)
    if visibility is None:
        return False
    granted = grants(packages, visibility.values, home, viewer)
    return granted if granted or visibility.complete else None


def grants(packages: Packages, entries: Iterable[str], home: str, viewer: str) -> bool | None:
    """Whether a visibility list, written in the package `home`, lets `viewer` in."""
    pending = [absolute(entry, home) for entry in entries]
    seen = {PRIVATE}
    verdict: bool | None = False
    while pending:
        entry = pending.pop()
        if entry in seen:
            continue
        seen.add(entry)
        if name_of(entry) in ("__pkg__", "__subpackages__") or entry == PUBLIC:
            if _names_package(entry, viewer):
                return True
            continue
        group = packages.rule(entry)
        if group is None or group.kind != "package_group":
            verdict = None
            continue
        if _lists_package(group.values("packages"), viewer):
            return True
        if not all(attr.complete for attr in group.attrs.values()):
            verdict = None
        pending += [absolute(other, package_of(entry)) for other in group.values("includes")]
    return verdict


def _names_package(entry: str, viewer: str) -> bool:
    if entry == PUBLIC or is_external(entry):
        return entry == PUBLIC
    if name_of(entry) == "__pkg__":
        return viewer == package_of(entry)
    return is_within(viewer, package_of(entry))


def _lists_package(specifications: tuple[str, ...], viewer: str) -> bool:
    listed, ways = _as_set(specifications), _ways_to_specify(viewer)
    return not listed.isdisjoint(ways) and not any(f"-{way}" in listed for way in ways)


@cache
def _as_set(specifications: tuple[str, ...]) -> frozenset[str]:
    return frozenset(re.sub("^(-?)@+//", r"\1//", text) for text in specifications)


@cache
def _ways_to_specify(package: str) -> tuple[str, ...]:
    subtrees = (f"//{join(folder, '...')}" for folder in ancestors(package))
    return ("public", f"//{package}", *subtrees)
