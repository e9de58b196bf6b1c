"""The Python that a workspace declares: its version, standard library and rules."""

from functools import cache
from typing import NamedTuple

from buildgen._facts.facts import Facts
from buildgen._pip.declarations import Declared, declared
from buildgen._workspace.tree import Tree

_DECLARING_FILES = ("MODULE.bazel", "WORKSPACE.bazel", "WORKSPACE.bzlmod", "WORKSPACE")
_OLDEST_ASSUMED = (3, 9)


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
        return declared(calls, "\n".join(texts))

    return Declared(*facts.evaluated(("declarations", paths, texts), evaluate))


@cache
def standard_library(versions: tuple[str, ...]) -> StandardLibrary:
    import stdlibs

    known = {_number(version): version for version in stdlibs.KNOWN_VERSIONS}
    if not versions:
        recent = [name for number, name in known.items() if number >= _OLDEST_ASSUMED]
        return StandardLibrary(standard_library(tuple(recent)).certain, _names("all"))
    nearest = [max((n for n in known if n <= _number(v)), default=min(known)) for v in versions]
    lists = [_names(known[number]) for number in nearest]
    return StandardLibrary(frozenset.intersection(*lists), frozenset.union(*lists))


def versions_with(name: str) -> str:
    """The recent versions whose standard library has a module, in words; empty if none does."""
    import stdlibs

    recent = sorted(
        (v for v in stdlibs.KNOWN_VERSIONS if _number(v) >= _OLDEST_ASSUMED), key=_number
    )
    having = [version for version in recent if name in _names(version)]
    if not having:
        return ""
    return f"{having[0]} or later" if having[-1] == recent[-1] else f"{having[-1]} or earlier"


@cache
def _names(version: str) -> frozenset[str]:
    import stdlibs

    return stdlibs.stdlib_module_names(None if version == "all" else version) | {"__main__"}


def _number(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")[:2]))
