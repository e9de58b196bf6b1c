"""Reads gazelle_python.yaml, Gazelle's table from module to distribution."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from buildgen._characters import note_on, why_not_text
from buildgen._wheel_name import is_valid, normalize

_DEEPEST = 16  # A manifest nests three deep.
_MAPPING = ("manifest", "modules_mapping")
# Gazelle prefers the older key where a file has both.
_HUB_KEYS = (("manifest", "pip_deps_repository_name"), ("manifest", "pip_repository", "name"))
_NULLS = ("", "~", "null")


class Manifest(NamedTuple):
    """A `gazelle_python.yaml`: the distribution of each module in one hub."""

    hub: str
    modules: dict[str, str]
    problem: str  # Empty if the file was read; else `hub` and `modules` are empty.


class _ShapeError(Exception):
    pass


def parse_manifest(data: bytes, spell: Callable[[str], str] = normalize) -> Manifest:
    """Read a manifest in its old or new form; `spell` gets each distribution. Never raises."""
    import yaml

    try:
        return _manifest(dict(_entries(data)), spell)
    except yaml.MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = f"is not valid YAML{place}: {error.problem}"
    except yaml.YAMLError:
        return Manifest("", {}, "is not valid YAML: it holds bytes that are not text")
    except _ShapeError as error:
        problem = str(error)
    # YAML takes an odd character for part of a key, and so fails elsewhere.
    note = "" if why_not_text(data) else note_on(data.decode("utf-8-sig", "replace"))
    return Manifest("", {}, problem + note)


def _manifest(entries: dict[tuple[str, ...], str | None], spell: Callable[[str], str]) -> Manifest:
    # People commit an empty file for Gazelle to fill.
    if entries and entries.get(("manifest",), "absent") not in (None, *_NULLS):
        raise _ShapeError("has no `manifest` table")
    if entries.get(_MAPPING) not in (None, *_NULLS):
        raise _ShapeError("`modules_mapping` is not a table")
    modules = {}
    for keys, distribution in entries.items():
        if keys[:-1] == _MAPPING:
            if distribution is None or not is_valid(distribution):
                raise _ShapeError(f"`modules_mapping` gives no valid distribution for {keys[-1]!r}")
            # Old manifests list a package's __init__ as a module of its own.
            modules[keys[-1].removesuffix(".__init__")] = spell(distribution)
    hubs = (entries.get(keys) or "" for keys in _HUB_KEYS)
    hub = next((hub for hub in hubs if hub not in _NULLS), "")
    if not re.fullmatch(r"[A-Za-z0-9_.+~-]*", hub):
        raise _ShapeError(f"{hub!r} is not the name of a repository")
    return Manifest(hub, modules, "")


def _entries(data: bytes) -> Iterator[tuple[tuple[str, ...], str | None]]:
    """Each value of the first document with the keys that lead to it; None stands for a table.

    Reading events builds no tree, so aliases cannot multiply nor nesting overflow the stack,
    and modules called `on` or `yes` stay text.
    """
    import yaml

    keys: list[str | None] = []  # For each open table, the key that waits for its value.
    for event in yaml.parse(data, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if isinstance(event, yaml.AliasEvent | yaml.SequenceStartEvent):
            raise _ShapeError("holds a list or an alias, which a manifest never does")
        if isinstance(event, yaml.MappingStartEvent):
            if None in keys or len(keys) == _DEEPEST:
                raise _ShapeError("nests tables as a manifest never does")
            yield tuple(map(str, keys)), None
            keys.append(None)
        elif isinstance(event, yaml.MappingEndEvent):
            keys.pop()
            if not keys:
                return
            keys[-1] = None
        elif isinstance(event, yaml.ScalarEvent) and (keys or event.value):
            if not keys:
                yield (), event.value
            elif keys[-1] is None:
                keys[-1] = event.value
            else:
                yield tuple(map(str, keys)), event.value
                keys[-1] = None
