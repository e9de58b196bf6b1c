"""Reads the locks of uv, Poetry and PDM, and `pylock.toml`."""

from collections.abc import Iterator
from itertools import filterfalse
from typing import Any

from buildgen._graph.search import by_tail
from buildgen._project.tables import string_at, strings_at, values_at
from buildgen._regex import regex
from buildgen._wheel_name import is_valid, normalize

# For each kind of file: the keys of the version that shows it to be one, and of its packages.
_FORMATS = {
    "uv.lock": (("version",), "package"),
    "poetry.lock": (("metadata", "lock-version"), "package"),
    "pdm.lock": (("metadata", "lock_version"), "package"),
    ".toml": (("lock-version",), "packages"),
}
_WHEEL_PLATFORMS = {"win": "win32", "macosx": "darwin", "linux": "linux"}
_PLATFORM_TAG = regex(r"-(?:many|musl)?(win|macosx|linux)[^-]*\.whl$")

_Table = dict[str, Any]


def is_toml_lock(path: str) -> bool:
    return path.endswith(tuple(_FORMATS))


def locked_packages(path: str, document: _Table, heeds_edges: bool) -> Iterator[tuple[str, str]]:
    """Each distribution with a marker, which may be empty. Raises ValueError."""
    version, key = next(keys for suffix, keys in _FORMATS.items() if path.endswith(suffix))
    if not list(values_at(document, *version)):
        raise ValueError(f"is not a lock file: it has no `{'.'.join(version)}`")
    packages = document.get(key, [])
    if not isinstance(packages, list) or not all(is_valid(string_at(x, "name")) for x in packages):
        raise ValueError(f"each [[{key}]] needs a valid `name`")
    asked_for = _markers_of_edges(packages) if path.endswith("uv.lock") and heeds_edges else {}
    for package in filterfalse(_is_own_project, packages):
        name = normalize(package["name"])
        limits = any_of(asked_for.get(name) or _own_markers(package)), _built_for(package)
        yield name, " and ".join(f"({marker})" for marker in limits if marker)


def any_of(markers: list[str]) -> str:
    """One marker for several. It is empty, and so holds everywhere, if any of them is."""
    return " or ".join(f"({x})" for x in sorted(set(markers))) if all(markers) else ""


def _own_markers(package: _Table) -> list[str]:
    """Poetry has one for each group that asks for a package only somewhere."""
    if isinstance(by_group := package.get("markers"), dict):
        return [string_at(by_group, group) for group in strings_at(package, "groups", "*")]
    return [string_at(package, "marker") or string_at(package, "markers")]


def _markers_of_edges(packages: list[_Table]) -> dict[str, list[str]]:
    """uv puts them on the dependencies."""
    lists = (("dependencies",), ("optional-dependencies", "*"), ("dev-dependencies", "*"))
    edges = (x for keys in lists for x in values_at(packages, "*", *keys, "*"))
    return by_tail((normalize(string_at(x, "name")), string_at(x, "marker")) for x in edges)


def _built_for(package: _Table) -> str:
    """With no source distribution, it exists only where it has a wheel."""
    places = (("wheels", "*", "url"), ("wheels", "*", "name"), ("files", "*", "file"))
    tags = [_PLATFORM_TAG.search(name) for keys in places for name in strings_at(package, *keys)]
    if "sdist" in package or not all(tags):
        return ""
    return any_of([f'sys_platform == "{_WHEEL_PLATFORMS[tag[1]]}"' for tag in tags if tag])


def _is_own_project(package: _Table) -> bool:
    origin = package.get("source") or package.get("directory") or package
    is_local = isinstance(origin, dict) and bool(origin.get("virtual") or origin.get("editable"))
    return is_local or package.get("develop") is True
