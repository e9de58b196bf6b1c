"""Tells from names alone which distribution provides a module."""

import re
from collections.abc import Container, Iterable
from functools import cache

from buildgen._guess.known_wheels import DISTRIBUTIONS, NAMESPACES, STUBS, UNDECORATED
from buildgen._regex import regex
from buildgen._wheel_name import normalize

# What authors put before and after a module's name to name its distribution, likeliest first.
_DECORATIONS = (("python_", ""), ("", "_python"), ("", "_py"), ("py", ""), ("django_", ""))
_ADD_ONS = ("plugin", "plugins", "backend", "driver", "extension")
_API_VERSION = regex(r"_v\d+(?:p\d+)?(?:(?:alpha|beta)\d*)?$")
_LONGEST_PREFIX = 8  # Parts; no distribution lies deeper in a namespace.


def candidates(module: str, available: Container[str]) -> tuple[str, ...]:
    """The available distributions that provide a dotted import; several if it is ambiguous."""
    prefixes = _prefixes(module)
    for prefix in prefixes:
        if prefix in DISTRIBUTIONS:
            return _listed(prefix, available)
        if prefix in NAMESPACES:
            return ()
        # Only in a namespace is a submodule a distribution: flask.session is not Flask-Session.
        if _in_namespace(prefix) and (name := _own_name(prefix)) in available:
            return (name,)
    return _unlisted(prefixes, available)


def likely(module: str) -> str:
    """The distribution to suggest for an import, spelled as for pip."""
    prefixes = _prefixes(module)
    for prefix in prefixes:
        if prefix in DISTRIBUTIONS:
            return DISTRIBUTIONS[prefix].split()[0]
        if prefix.rpartition(".")[0] in NAMESPACES:
            break
    return _own_name(prefix).strip("_").replace("_", "-")


def stubs_for(distribution: str, available: Container[str]) -> tuple[str, ...]:
    """The available wheels that hold type stubs for a distribution."""
    regular = (
        form.format(distribution) for form in ("types_{}", "{}_stubs", "{}_types", "stubs_{}")
    )
    return _among([*regular, *_split(STUBS.get(distribution, ""))], available)


def is_stub(distribution: str) -> bool:
    """Whether a distribution is there for type checkers."""
    return (
        distribution.startswith(("types_", "stubs_", "mypy_boto3_"))
        or distribution.endswith("_stubs")
        or distribution in _irregular_stubs()
    )


def is_pytest_or_plugin(distribution: str) -> bool:
    return distribution.startswith("pytest")


def completes_the_platform(distribution: str) -> bool:
    """Whether it serves the standard library on some platform, with no import of its own."""
    return distribution in ("tzdata", "windows_curses", "pyreadline", "pyreadline3", "gnureadline")


def hosts_by_name(distribution: str) -> list[str]:
    """`x` for `x-plugin`, `x-plugin-y` and `x-y-plugin`, and likewise for other such words."""
    parts = distribution.split("_")
    last = max((n for n, part in enumerate(parts) if part in _ADD_ONS), default=0)
    return ["_".join(parts[:end]) for end in range(1, last + 1)]


def top_modules(distribution: str) -> tuple[str, ...]:
    """The module prefixes that a distribution is known or presumed to provide; errs on many."""
    listed = _listed_modules().get(distribution, ())
    modules = {distribution, *listed, *_dotted_spellings(distribution)}
    if _may_be_decorated(distribution):
        for before, after in _DECORATIONS:
            if distribution.startswith(before) and distribution.endswith(after):
                modules.add(distribution.removeprefix(before).removesuffix(after))
                break
    return tuple(sorted(modules - NAMESPACES - {""}))


def _prefixes(module: str) -> list[str]:
    """Longest first. Google's clients hold a package for each API version: pubsub_v1 is pubsub."""
    parts = module.split(".")[:_LONGEST_PREFIX]
    if parts[0] == "google":
        parts = [_API_VERSION.sub("", part) for part in parts]
    return [".".join(parts[:length]) for length in range(len(parts), 0, -1)]


def _in_namespace(prefix: str) -> bool:
    return any(parent in NAMESPACES for parent in _prefixes(prefix)[1:])


def _own_name(prefix: str) -> str:
    return normalize(f"apache.{prefix}" if prefix.startswith("airflow.") else prefix)


def _listed(prefix: str, available: Container[str]) -> tuple[str, ...]:
    """The module's own name wins if it is listed. Else it comes last: bs4 is an empty wheel."""
    own = normalize(prefix)
    listed = _among(_split(DISTRIBUTIONS[prefix]), available)
    return _among([own], available) if own in listed or not listed else listed


def _unlisted(prefixes: list[str], available: Container[str]) -> tuple[str, ...]:
    """By the package's name, then as a namespace that is not listed, then by decorations."""
    *dotted, top = map(normalize, prefixes)
    for name in (top, *dotted):
        if name in available:
            return (name,)
    for before, after in _DECORATIONS:
        name = before + top + after
        if top and name in available and _may_be_decorated(name):
            return (name,)
    return ()


def _may_be_decorated(distribution: str) -> bool:
    return not (
        distribution in UNDECORATED
        or distribution in _listed_modules()
        or distribution.startswith("pytest_")
    )


def _dotted_spellings(distribution: str) -> set[str]:
    """The modules that a distribution would be, were it part of a namespace."""
    name = re.sub(r"^apache_(?=airflow_)", "", distribution)
    spaces = [space for space in NAMESPACES if name.startswith(normalize(space) + "_")]
    if not spaces:
        return set() if distribution in _listed_modules() else {name.replace("_", ".", 1)}
    space = max(spaces, key=len)
    rest = name[len(space) + 1 :]
    return {f"{space}.{rest}", f"{space}.{rest.replace('_', '.')}"}


def _split(alternatives: str) -> list[str]:
    return [normalize(name) for name in alternatives.split()]


def _among(names: Iterable[str], available: Container[str]) -> tuple[str, ...]:
    return tuple(sorted({name for name in names if name in available}))


@cache
def _listed_modules() -> dict[str, list[str]]:
    modules: dict[str, list[str]] = {}
    for module, alternatives in DISTRIBUTIONS.items():
        for distribution in _split(alternatives):
            modules.setdefault(distribution, []).append(module)
    return modules


@cache
def _irregular_stubs() -> frozenset[str]:
    return frozenset(_split(" ".join(STUBS.values())))
