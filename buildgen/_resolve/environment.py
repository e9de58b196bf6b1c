"""The Python that a workspace declares: its version, standard library and rules."""

from functools import cache
from typing import NamedTuple

from msgspec import convert

from buildgen._environment import minor_version
from buildgen._facts.facts import Facts
from buildgen._pip.declarations import Declared, declared
from buildgen._workspace.tree import Tree

_DECLARING_FILES = ("MODULE.bazel", "WORKSPACE.bazel", "WORKSPACE.bzlmod", "WORKSPACE")
_OLDEST_ASSUMED = (3, 9)
_MOST_PATCHES = 30


class StandardLibrary(NamedTuple):
    certain: frozenset[str]
    possible: frozenset[str]
    """In some version that may run the code, and so chosen only if nothing else has the name."""


def declaring_files(tree: Tree) -> list[str]:
    return list(filter(tree.has_file, _DECLARING_FILES))


def read_declarations(facts: Facts) -> Declared:
    paths = declaring_files(facts.tree)
    texts = [facts.files.text(path) for path in paths]

    def evaluate(_: object) -> Declared:
        calls = [call for path in paths for call in facts.declarations(path)]
        return declared(calls, "\n".join(texts), has_module="MODULE.bazel" in paths)

    return convert(facts.evaluated(("declarations", paths, texts), evaluate), Declared)


@cache
def allowed_versions(requires_python: str) -> tuple[str, ...]:
    """The minor versions that a range allows; none if it is empty or malformed."""
    if not requires_python:
        return ()
    import stdlibs
    from packaging.specifiers import SpecifierSet

    try:
        ranges = SpecifierSet(requires_python)
    except ValueError:
        return ()
    known = sorted(stdlibs.KNOWN_VERSIONS, key=minor_version)
    return tuple(
        x for x in known if any(f"{x}.{patch}" in ranges for patch in range(_MOST_PATCHES))
    )


@cache
def standard_library(versions: tuple[str, ...]) -> StandardLibrary:
    import stdlibs

    known = {minor_version(version): version for version in stdlibs.KNOWN_VERSIONS}
    if not versions:
        recent = [name for number, name in known.items() if number >= _OLDEST_ASSUMED]
        return StandardLibrary(standard_library(tuple(recent)).certain, _names("all"))
    nearest = [
        max((n for n in known if n <= minor_version(v)), default=min(known)) for v in versions
    ]
    lists = [_names(known[number]) for number in nearest]
    return StandardLibrary(frozenset.intersection(*lists), frozenset.union(*lists))


def versions_with(name: str) -> str:
    """The recent versions whose standard library has a module, in words; empty if none does."""
    import stdlibs

    recent = sorted(
        (v for v in stdlibs.KNOWN_VERSIONS if minor_version(v) >= _OLDEST_ASSUMED),
        key=minor_version,
    )
    having = [version for version in recent if name in _names(version)]
    if not having:
        return ""
    return f"{having[0]} or later" if having[-1] == recent[-1] else f"{having[-1]} or earlier"


@cache
def _names(version: str) -> frozenset[str]:
    import stdlibs

    return stdlibs.stdlib_module_names(None if version == "all" else version) | {"__main__"}
