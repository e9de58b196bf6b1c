"""Reads which distributions are optional parts of others, from lock files and wheel metadata."""

import re
from collections.abc import Iterator
from itertools import filterfalse

from buildgen._graph.search import Edge, by_tail
from buildgen._pip.toml_locks import is_toml_lock
from buildgen._project.tables import strings_at
from buildgen._regex import regex
from buildgen._wheel_name import NAME_PATTERN, normalize

# These serve a project's own developers, and nothing loads them at run time.
_FOR_DEVELOPERS = regex(r"(?:^|[-_.])(?:dev|test|doc|lint|typ|check|bench|build|ci\b|cov)")
_REQUIREMENT = regex(rf"^({NAME_PATTERN}) *(?:\[([\w ,.-]*)\])?.*((?:\n[ \t].*)*)", re.M)
_VIA = regex(rf"# (?:via |  )({NAME_PATTERN})\s*$", re.M)
_BY_EXTRA = regex(rf"""^Requires-Dist: *({NAME_PATTERN}).*extra *== *["']([\w.-]+)""", re.M)


def locked_extras(path: str, data: bytes) -> dict[str, list[str]]:
    """For each distribution in a sound lock file, those whose extras may have asked for it."""
    text = data.decode("utf-8-sig", "replace")
    pairs = _of_toml(text) if is_toml_lock(path) else _of_requirements(text)
    return by_tail(sorted({(normalize(extra), normalize(host)) for extra, host in pairs}))


def _of_requirements(text: str) -> Iterator[Edge]:
    """The file does not say which of a wheel's requirements come from its extras."""
    entries = _REQUIREMENT.findall(text)
    with_extras = {normalize(name) for name, extras, _ in entries if extras}
    for name, extras, notes in entries:
        for extra in re.findall(NAME_PATTERN, extras):
            yield from ((extra, name), (f"{name}-{extra}", name))
        yield from ((name, host) for host in _VIA.findall(notes) if normalize(host) in with_extras)


def _of_toml(text: str) -> Iterator[Edge]:
    import tomllib

    packages = tomllib.loads(text).get("package")
    for package in packages if isinstance(packages, list) else ():
        match package:
            case {"name": str(host), "optional-dependencies": dict(extras)}:
                listed = (x for each in extras.values() if isinstance(each, list) for x in each)
                yield from ((str(x.get("name")), host) for x in listed if isinstance(x, dict))
            case {"name": str(host), "extras": dict(extras)}:  # Poetry
                for extra in filterfalse(_FOR_DEVELOPERS.search, extras):
                    yield from _required(strings_at(extras, extra, "*"), host)
            case {"name": str(host), "extras": [_, *_]}:  # PDM lists a package again for its extras
                yield from _required(strings_at(package, "dependencies", "*"), host)


def _required(requirements: list[str], host: str) -> Iterator[Edge]:
    return ((name[0], host) for text in requirements if (name := re.match(NAME_PATTERN, text)))


def required_by_extras(metadata: str) -> set[str]:
    found = _BY_EXTRA.findall(metadata)
    return {normalize(name) for name, extra in found if not _FOR_DEVELOPERS.search(extra)}


def entry_point_hosts(entry_points: str) -> set[str]:
    """A group starts with the name of what reads it, as `flake8.extension` does."""
    groups = [normalize(group) for group in re.findall(r"^\[([\w.-]+)\]", entry_points, re.M)]
    names = {group[: end.start()] for group in groups for end in re.finditer(r"_|\d+$|$", group)}
    return names - {"console", "gui"}  # of scripts, which nothing loads
