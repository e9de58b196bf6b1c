"""What MODULE.bazel and WORKSPACE say about Python: hubs, toolchains and rules_python."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from buildgen._bazel.label import absolute, path_of
from buildgen._bazel.rules import Rule

_LOCK_ATTR = re.compile(r"requirements(_\w+)?|(uv_)?lock(_?file)?")
_FILE_NAME = re.compile(r"^(//|:)|\.[A-Za-z]+$")
_HUB_RULES = ("pip_parse", "pip_install", "pip_import", "multi_pip_parse")
_LOADED_HUB = re.compile(r"""load\(\s*["']@([\w.-]+)//:requirements\.bzl""")


class Declared(NamedTuple):
    """The Python set-up of a workspace."""

    hubs: dict[str, list[str]]
    """Lock files by the name that BUILD files know the hub by."""
    python_versions: list[str]
    rules_python: list[int]
    """Its major and minor version; empty if unknown."""
    gazelle_plugin: list[int]
    """The same for Gazelle's Python plugin."""


def declared(calls: Sequence[Rule], text: str) -> Declared:
    return Declared(
        _hubs(calls, text),
        sorted(set(_python_versions(calls))),
        _version_of("rules_python", calls),
        _version_of("rules_python_gazelle_plugin", calls),
    )


def _hubs(calls: Sequence[Rule], text: str) -> dict[str, list[str]]:
    renamed = {
        call.text(name): name for call in calls if call.kind == "use_repo" for name in call.attrs
    }
    hubs: dict[str, list[str]] = {}
    unclaimed: list[str] = []
    for call in calls:
        name = call.text("hub_name") or (call.name if call.symbol in _HUB_RULES else "")
        if name:
            hubs.setdefault(renamed.get(name, name), []).extend(_locks(call))
        else:
            unclaimed += _locks(call)
    # A macro of another repository may make the hub, from lock files that it is handed here.
    hidden = set(_LOADED_HUB.findall(text)) - set(hubs)
    if len(hidden) == 1 and unclaimed:
        hubs[hidden.pop()] = unclaimed
    return {name: list(dict.fromkeys(locks)) for name, locks in hubs.items()}


def _locks(call: Rule) -> list[str]:
    attrs = [attr for attr in call.attrs if _LOCK_ATTR.fullmatch(attr)]
    if call.kind.endswith(".lockfile"):  # the uv extension of aspect_rules_py
        attrs.append("src")
    # Tables mix the files with platforms and Python versions.
    values = [value for attr in attrs for value in call.values(attr)]
    labels = [absolute(value, "") for value in values if _FILE_NAME.search(value)]
    return [path_of(label) for label in labels if label.startswith("//")]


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
