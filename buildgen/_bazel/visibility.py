"""Evaluates visibility as Bazel does. None means that it cannot be told."""

import re
from collections.abc import Iterable
from functools import cache, partial

from msgspec.structs import replace

from buildgen._bazel.label import PRIVATE, PUBLIC, absolute, package_of
from buildgen._bazel.packages import Packages
from buildgen._bazel.rules import Attribute
from buildgen._workspace.paths import ancestors, join

_OF_PACKAGES = (":__pkg__", ":__subpackages__")


def declared_visibility(packages: Packages, label: str) -> Attribute | None:
    """The target's own, else its package's default; None is private."""
    rule, package = packages.rule(label), packages.get(package_of(label))
    own = rule.attrs.get("visibility") if rule else None
    if own and (own.values or own.extendable or not own.complete):
        return own
    default = package.default_visibility if package else None
    # A default is extended by writing it out on the target.
    return replace(default, extendable=default.complete) if default else None


def _audience(packages: Packages, label: str) -> tuple[str, ...] | None:
    """The entries that let other packages see a target; None unless they are known to limit it."""
    if packages.rule(label) is None:
        return None
    if (held := declared_visibility(packages, label)) is None:
        return ()
    is_limited = held.complete and PUBLIC not in held.values
    return tuple([absolute(x, package_of(label)) for x in held.values]) if is_limited else None


class Sight:
    """Which packages see which targets. It remembers a target's visibility as first asked for."""

    def __init__(self, packages: Packages) -> None:
        self._audience = cache(partial(_audience, packages))
        self._admits = cache(lambda entries, viewer: grants(packages, entries, "", viewer))

    def is_hidden(self, label: str, viewer: str) -> bool:
        """Whether it is proven that a target in the package `viewer` may not depend on `label`."""
        entries = self._audience(label)
        if entries is None or not _entries_naming(viewer).isdisjoint(entries):
            return False
        return self._admits(entries, viewer) is False and package_of(label) != viewer


def grants(packages: Packages, entries: Iterable[str], home: str, viewer: str) -> bool | None:
    """Whether a visibility list, written in the package `home`, lets `viewer` in."""
    pending = [absolute(entry, home) for entry in entries]
    seen = {PRIVATE}
    verdict: bool | None = False
    naming = _entries_naming(viewer)
    while pending:
        entry = pending.pop()
        if entry in naming:
            return True
        if entry in seen or entry.endswith(_OF_PACKAGES):
            continue
        seen.add(entry)
        group = packages.rule(entry)
        if group is None or group.kind != "package_group":
            verdict = None
            continue
        if lists_package(group.values("packages"), viewer):
            return True
        if not all(attr.complete for attr in group.attrs.values()):
            verdict = None
        pending += [absolute(other, package_of(entry)) for other in group.values("includes")]
    return verdict


@cache
def _entries_naming(package: str) -> frozenset[str]:
    subtrees = (f"//{folder}:__subpackages__" for folder in ancestors(package))
    return frozenset((PUBLIC, f"//{package}:__pkg__", *subtrees))


def lists_package(specifications: tuple[str, ...], viewer: str) -> bool:
    listed, ways = _as_set(specifications), _ways_to_specify(viewer)
    return not listed.isdisjoint(ways) and listed.isdisjoint(_ways_to_specify(viewer, "-"))


@cache
def _as_set(specifications: tuple[str, ...]) -> frozenset[str]:
    return frozenset(re.sub("^(-?)@+//", r"\1//", text) for text in specifications)


@cache
def _ways_to_specify(package: str, sign: str = "") -> tuple[str, ...]:
    subtrees = (f"//{join(folder, '...')}" for folder in ancestors(package))
    return tuple(sign + way for way in ("public", f"//{package}", *subtrees))
