"""Reads policy files into layers, and merges layers into a `Policy`."""

import itertools
import posixpath
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from buildgen._errors import BuildgenError
from buildgen._policy import schema
from buildgen._policy.patterns import escaped, rebased
from buildgen._workspace.cache import package_folder
from buildgen._workspace.paths import join, parent

DEFAULT_PRESET = "rules_python"
_MOST_EXTENDED = 100

Settings = dict[str, Any]

# Every other list replaces the one that it inherits.
_EXTENDING_LISTS = {
    *("exclude", "roots", "keep_deps", "loaders", "ignore_imports", "resolve_regexp"),
    *("macros", "helpers", "frameworks", "forbid", "skip", "skip_until_imported", "rules"),
}


class Layer(NamedTuple):
    """What one policy file, preset or subtree table sets, for a folder and all below it."""

    folder: str
    settings: Settings
    """With every path made relative to the workspace root."""
    origin: str
    """A workspace path, or `preset:NAME`."""


def preset_texts() -> dict[str, str]:
    paths = sorted(package_folder("buildgen._presets").glob("*.toml"))
    return {f"preset:{path.stem}": path.read_text("utf-8") for path in paths}


def read_layers(origin: str, folder: str, read: Callable[[str], Settings]) -> list[Layer]:
    """The layers of one policy file, with what it extends first."""
    reads = itertools.count()

    def read_within_limit(path: str) -> Settings:
        if next(reads) > _MOST_EXTENDED:
            raise BuildgenError(f"{origin}: extends: more than {_MOST_EXTENDED} files")
        return read(path)

    return list(_layers_of(read(origin), origin, folder, read_within_limit, ()))


def _layers_of(
    settings: Settings,
    origin: str,
    folder: str,
    read: Callable[[str], Settings],
    via: tuple[str, ...],
) -> Iterator[Layer]:
    for name in dict.fromkeys(settings.get("extends", ())):
        base, chain = _extended(name, origin), (*via, origin)
        if base in chain:
            raise BuildgenError(f"{origin}: extends: a cycle: {' -> '.join((*chain, base))}")
        yield from _layers_of(read(base), base, folder, read, chain)
    own = {key: value for key, value in settings.items() if key not in ("extends", "subtree")}
    yield Layer(folder, _from_root(own, folder), origin)
    for name, inner in settings.get("subtree", {}).items():
        yield from _layers_of(inner, origin, _below(folder, name), read, via)


def _extended(name: str, origin: str) -> str:
    if not name.endswith(".toml"):
        presets = [preset.removeprefix("preset:") for preset in preset_texts()]
        if name not in presets:
            raise BuildgenError(
                f"{origin}: extends: there is no preset {name!r}; "
                f"name one of {', '.join(presets)}, or a .toml file"
            )
        return f"preset:{name}"
    path = name[2:] if name.startswith("//") else posixpath.join(parent(origin), name)
    if (path := posixpath.normpath(path)).split("/")[0] in ("", ".."):
        raise BuildgenError(f"{origin}: extends: {name} is outside the workspace")
    return path


def _below(folder: str, name: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, name))
    return "" if path == "." else path


def _from_root(settings: Settings, folder: str) -> Settings:
    def patterns(table: Settings, *keys: str) -> Settings:
        return table | {k: [rebased(p, folder) for p in table[k]] for k in keys if k in table}

    def path(name: str) -> str:
        is_label = name.startswith("//")
        return join(*name[2:].partition(":")[::2]) if is_label else _below(folder, name)

    settings = patterns(settings, "exclude")
    settings["roots"] = [_below(folder, root) for root in settings.get("roots", ())]
    generate = patterns(
        settings.get("generate", {}), "skip", "skip_until_imported", "tests", "test_helpers"
    )
    if runner := generate.get("test_runner"):
        generate["test_runner"] = path(runner)
    everything = {"files": [f"/{escaped(folder)}/"]} if folder else {}
    generate["rules"] = [everything | patterns(r, "files") for r in generate.get("rules", ())]
    pip = dict(settings.get("pip", {}))
    pip["hubs"] = {
        hub: [path(lock) for lock in locks] for hub, locks in pip.get("hubs", {}).items()
    }
    if "metadata" in pip:
        pip["metadata"] = [path(name) for name in pip["metadata"]]
    # Made once, as every folder inherits the many entries of the default preset.
    frameworks = [schema.Framework(**entry) for entry in settings.get("frameworks", ())]
    return settings | {"generate": generate, "pip": pip, "frameworks": frameworks}


def merged(base: Settings, over: Settings) -> Settings:
    result = dict(base)
    for key, value in over.items():
        if key in ("generate", "visibility", "pip"):
            result[key] = merged(base.get(key, {}), value)
        elif isinstance(value, dict):
            result[key] = base.get(key, {}) | value
        else:
            result[key] = base.get(key, []) + value if key in _EXTENDING_LISTS else value
    return result


def as_policy(settings: Settings) -> schema.Policy:
    generate = settings.get("generate", {})
    rules = [schema.GenerateRule(**rule) for rule in generate.get("rules", ())]
    tables: Settings = {
        "macros": [schema.Macro(**macro) for macro in settings.get("macros", ())],
        "helpers": [schema.Helper(**helper) for helper in settings.get("helpers", ())],
        "resolve_regexp": [schema.ResolveRegexp(**x) for x in settings.get("resolve_regexp", ())],
        "generate": schema.Generate(**generate | {"rules": rules}),
        "visibility": schema.Visibility(**settings.get("visibility", {})),
        "pip": schema.Pip(**settings.get("pip", {})),
        "forbid": [
            schema.Forbid(rule["from"], rule["to"], rule["reason"], rule.get("except", []))
            for rule in settings.get("forbid", ())
        ],
    }
    return schema.Policy(**settings | tables)
