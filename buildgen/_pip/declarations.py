"""What MODULE.bazel and WORKSPACE say about Python: hubs, toolchains and rules_python."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from buildgen._bazel.label import absolute, path_of
from buildgen._bazel.rules import Rule
from buildgen._environment import PLATFORMS
from buildgen._regex import regex

_LOCK_ATTR = regex(r"requirements(_\w+)?|(uv_)?lock(_?file)?")
_FILE_NAME = regex(r"^(//|:)|\.[A-Za-z]+$")
_HUB_RULES = ("pip_parse", "pip_install", "pip_import", "multi_pip_parse")
_PYCROSS_IMPORT = regex(r"\.import_(pdm|poetry|pylock|uv)$")
_LOCK_PLATFORMS = {
    "requirements_linux": "linux",
    "requirements_darwin": "macos",
    "requirements_windows": "windows",
}
_LOADED_HUB = regex(r"""load\(\s*["']@([\w.-]+)//:requirements\.bzl""")
_UNIFIED_HUB = "pypi"
_FIRST_WITH_UNIFIED_HUB = [2, 2]


class LockScope(NamedTuple):
    """What one call uses a lock file for. With no versions, it does not say."""

    hub: str
    path: str
    versions: list[str]
    platforms: list[str]
    heeds_edges: bool
    """False for rules_python, whose hub has a wheel of `uv.lock` wherever it can be installed."""
    needs_name_first: bool
    """True if rules_python reads the file itself, and takes each line's first word as a name."""


class UnifiedHub(NamedTuple):
    """The hub in which rules_python offers the wheels of all others. A flag chooses among those."""

    name: str
    members: dict[str, str]
    """By `hub_name`, which the flag takes, the names that they have here. The default is first."""
    hidden: list[str]
    """The members that no `use_repo` names, so that BUILD files cannot."""
    abstract: list[str]
    """The distributions that `pip.dep` leaves to another module to lock."""


class Declared(NamedTuple):
    """The Python set-up of a workspace."""

    hubs: dict[str, list[str]]
    """Lock files by the name that BUILD files know the hub by."""
    python_versions: list[str]
    rules_python: list[int]
    """Its major and minor version; empty if unknown."""
    gazelle_plugin: list[int]
    """The same for Gazelle's Python plugin."""
    lock_scopes: list[LockScope]
    flat_hubs: list[str]
    """Those whose wheels are all in the root package, as in `@hub//:name`."""
    platforms_repository: str
    """The name by which BUILD files can reach `@platforms`; empty if they cannot."""
    unified_hub: UnifiedHub | None


def declared(calls: Sequence[Rule], text: str, *, has_module: bool) -> Declared:
    hubs = list(_hubs(calls, text))
    locks: dict[str, list[str]] = {}
    for name, call in hubs:
        locks[name] = list(dict.fromkeys([*locks.get(name, ()), *_locks(call)]))
    platforms = (x for x in calls if x.kind == "bazel_dep" and x.name == "platforms")
    return Declared(
        locks,
        sorted(set(_python_versions(calls))),
        _version_of("rules_python", calls),
        _version_of("rules_python_gazelle_plugin", calls),
        [scope for name, call in hubs for scope in _scopes(name, call)],
        [name for name, call in hubs if _PYCROSS_IMPORT.search(call.kind)],
        next((x.text("repo_name") or x.name for x in platforms), "" if has_module else "platforms"),
        _unified_hub(calls, hubs),
    )


def _imported_names(calls: Iterable[Rule]) -> dict[str, str]:
    """The name that `use_repo` gives each repository."""
    imports = (call for call in calls if call.kind.endswith(".use_repo"))
    return {call.text(name): name for call in imports for name in call.attrs}


def _extension_of(tag: Rule) -> str:
    return tag.kind.partition(".")[0]


def _unified_hub(calls: Sequence[Rule], named: Sequence[tuple[str, Rule]]) -> UnifiedHub | None:
    extensions = {_extension_of(x) for x in calls if x.kind.endswith((".parse", ".dep"))}
    tags = [call for call in calls if _extension_of(call) in extensions]
    names = _imported_names(tags)
    hubs = {x.text("hub_name"): name for name, x in named if x.kind.endswith(".parse")}
    # A module that overrides rules_python often gives it the version 0.0.0, or none.
    is_too_old = [0, 0] < _version_of("rules_python", calls) < _FIRST_WITH_UNIFIED_HUB
    if _UNIFIED_HUB not in names or _UNIFIED_HUB in hubs or is_too_old:
        return None
    default = {tag.text("default_hub") for tag in tags}
    return UnifiedHub(
        names[_UNIFIED_HUB],
        {hub: hubs[hub] for hub in sorted(hubs, key=lambda hub: (hub not in default, hub))},
        sorted({name for hub, name in hubs.items() if hub not in names}),
        [x.name for x in tags if x.kind.endswith(".dep") and x.name],
    )


def _hubs(calls: Sequence[Rule], text: str) -> Iterator[tuple[str, Rule]]:
    """Each call that gives a hub its lock files, with the name of the hub."""
    imports = [call for call in calls if call.kind.endswith(".use_repo")]
    claimed, unclaimed = set(), []
    for call in calls:
        # Another extension may have a repository of the same name.
        own = (x for x in imports if _extension_of(x) == _extension_of(call))
        renamed = _imported_names([*imports, *own]) if "." in call.kind else {}
        for name in (names := [renamed.get(x, x) for x in _hub_names(call, calls)]):
            claimed.add(name)
            yield name, call
        unclaimed += [call] if not names and _locks(call) else []
    # A macro of another repository may make the hub, from lock files that it is handed here.
    if len(hidden := set(_LOADED_HUB.findall(text)) - claimed) == 1:
        yield from product(hidden, unclaimed)


def _hub_names(call: Rule, calls: Sequence[Rule]) -> list[str]:
    if call.kind.endswith(".workspace") and "lock_file" in call.attrs:  # rules_pycross 2
        tags = (x for x in calls if x.kind.endswith(".repo") and x.text("workspace") == call.name)
        names = [x.name or call.name for x in tags if not x.name.endswith("__build")]
        return names or [call.name]
    if _PYCROSS_IMPORT.search(call.kind):
        return list(call.values("repo"))
    return list(call.values("hub_name")) or [call.name] * (call.symbol in _HUB_RULES)


def _locks(call: Rule) -> list[str]:
    return [path for attr in call.attrs for path in _locks_in(call, attr)]


def _locks_in(call: Rule, attr: str) -> list[str]:
    # `src` is that of the uv extension of aspect_rules_py.
    if not (_LOCK_ATTR.fullmatch(attr) or (attr == "src" and call.kind.endswith(".lockfile"))):
        return []
    # Tables mix the files with platforms and Python versions.
    labels = [absolute(value, "") for value in call.values(attr) if _FILE_NAME.search(value)]
    return [path_of(label) for label in labels if label.startswith("//")]


def _scopes(hub: str, call: Rule) -> Iterator[LockScope]:
    """A lock file for no platform in particular serves those that have none of their own."""
    versions = sorted(_python_versions([call]))
    own: dict[str, list[str]] = {}
    for attr, platform in _LOCK_PLATFORMS.items():
        for path in _locks_in(call, attr):
            own.setdefault(path, []).append(platform)
    taken = {platform for each in own.values() for platform in each}
    for text, value in pairwise(call.values("requirements_by_platform")):
        if _FILE_NAME.search(text) and not _FILE_NAME.search(value):
            specifiers = value.replace("osx", "macos")
            named = [x for x in PLATFORMS if x in specifiers]
            own[path_of(absolute(text, ""))] = named or list(PLATFORMS)
            # One for some processors leaves the others to the default.
            taken.update(x for x in named if f"{x}_*" in specifiers)
    others = [x for x in PLATFORMS if x not in taken]
    heeds_edges, needs_name_first = "uv_lock" not in call.attrs, _is_pip_parse(call)
    for path in _locks(call):
        is_default = path in _locks_in(call, "requirements_lock") or path not in own
        platforms = own.get(path, []) + others * is_default
        yield LockScope(hub, path, versions, platforms, heeds_edges, needs_name_first)


def _is_pip_parse(call: Rule) -> bool:
    return call.kind.endswith(".parse") or call.symbol in ("pip_parse", "multi_pip_parse")


def _python_versions(calls: Sequence[Rule]) -> Iterator[str]:
    for call in calls:
        for attr in ("python_version", "python_versions", "default_python_version"):
            for value in call.values(attr):
                if found := re.match(r"[23]\.\d+", value):
                    yield found[0]


def _version_of(repository: str, calls: Sequence[Rule]) -> list[int]:
    for call in calls:
        if call.name == repository:
            for value in call.values("version") + call.values("strip_prefix"):
                if found := re.search(r"(\d{1,9})\.(\d{1,9})", value):
                    return [int(found[1]), int(found[2])]
    return []
