"""The directives of Gazelle itself, which hold for every language."""

import posixpath

from buildgen._bazel.label import absolute, short
from buildgen._bazel.rules import Directive, Package
from buildgen._policy.gazelle.kinds import aliased_kind, mapped_kind
from buildgen._policy.gazelle.state import State
from buildgen._policy.gazelle.values import (
    LABEL,
    MODULE,
    UnsupportedError,
    globs,
    one_of,
    valid,
)
from buildgen._policy.layers import Settings
from buildgen._policy.patterns import escaped
from buildgen._policy.regexps import problem_with
from buildgen._workspace.tree import BUILD_NAMES


def general_settings(directive: Directive, package: Package, state: State) -> Settings:
    folder, key, value = package.name, directive.key, directive.value.strip()
    match [key, *value.split()]:
        case ["resolve" | "resolve_regexp", "py", *words]:
            return _resolved(key, words, folder)
        case ["exclude", *_]:
            return {"exclude": [_excluded(pattern, folder) for pattern in globs(value)]}
        case ["ignore", *_]:
            return {"exclude": [f"/{escaped(package.build_file)}"]}
        case ["generation_mode", *_]:
            one_of(value, "create_and_update", "update_only")
            state.is_update_only = value == "update_only"
            return {"generate": state.new_packages()}
        case ["proto", mode]:
            state.keeps_protos = mode not in ("disable", "disable_global", "legacy")
            return state.protos() if state.asks_for_protos else {}
        case ["build_file_name", *_]:
            first = value.partition(",")[0].strip()
            return {"generate": {"build_file_name": one_of(first, *BUILD_NAMES)}}
        case ["map_kind", kind, name, load]:
            return mapped_kind(kind, name, load, folder, state)
        case ["alias_kind", name, kind]:
            return aliased_kind(name, kind, state)
        case ["map_kind", kind, *_] if kind in dict(state.macros):
            raise UnsupportedError
    return {}


def _resolved(key: str, words: list[str], folder: str) -> Settings:
    """The first of three words is the language that does the importing."""
    if len(words) not in (2, 3):
        raise UnsupportedError("it takes what is imported, and then one label")
    *language, imported, label = words
    if language not in ([], ["py"]):
        return {}
    if key == "resolve":
        return {"resolve": {valid(MODULE, imported): absolute(valid(LABEL, label), folder)}}
    label = short(absolute(label, folder))
    if problem := problem_with(imported, label):
        raise UnsupportedError(problem)
    return {"resolve_regexp": [{"pattern": imported, "label": label}]}


def _excluded(pattern: str, folder: str) -> str:
    path = posixpath.normpath(f"./{escaped(folder)}/{pattern}")
    if path.partition("/")[0] == "..":
        raise UnsupportedError
    return "/*" if path == "." else f"/{path}"
