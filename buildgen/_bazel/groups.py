"""Sorts the Python rules of one macro call into groups, each of which counts as one target.

The rules that get their deps from one argument belong together, since one edit changes them all.
They part only where a library has other files than the rest.
"""

from buildgen._bazel import label
from buildgen._bazel.expansion import PythonRule
from buildgen._bazel.rules import Rule

Group = list[PythonRule]
Key = tuple[str, str]
"""The argument that gives a group its deps, if any, and a name that sets it apart from others."""


def grouped(rules: Group, call_name: str) -> dict[Key, Group]:
    takers = {x: [rule for rule in rules if x in rule.fed_by] for r in rules for x in r.fed_by}
    chosen = {
        id(rule): min(rule.fed_by, key=lambda x: (len(takers[x]), x != "deps"), default="")
        for rule in rules
    }
    groups: dict[Key, Group] = {}
    for rule in rules:
        attr = chosen[id(rule)]
        # To edit an argument that reaches another group too could give that a dep twice, or none.
        is_own = attr and all(chosen[id(other)] == attr for other in takers[attr])
        groups.setdefault((attr, "") if is_own else ("", rule.name), []).append(rule)
    # A runner that has the call's name belongs with the library that it runs.
    if runners := groups.get(("", call_name)):
        wanted = {label.name_of(dep) for dep in runners[0].deps}
        for key, group in groups.items():
            if key[0] and any(rule.name in wanted for rule in group):
                group += groups.pop(("", call_name))
                break
    return {
        (attr, name or part[0].name): part
        for (attr, name), group in groups.items()
        for part in _by_sources(group)
    }


def _by_sources(group: Group) -> list[Group]:
    """Others depend on a library for its own files, so rules with other files stand apart."""
    own = [_own_files(rule) for rule in group]
    libraries = (n for n, rule in enumerate(group) if rule.is_library)
    if not any(own[n] for n in libraries):
        return [group]
    parts: list[tuple[set[str], Group]] = []
    for held, rule in sorted(zip(own, group, strict=True), key=lambda pair: not pair[0]):
        part = next((x for x in parts if not held or not held.isdisjoint(x[0])), None)
        if part is None:
            parts.append(part := (set(), []))
        part[0].update(held)
        part[1].append(rule)
    return [rules for _, rules in parts] if parts[1:] else [group]


def separate_sources(group: Group) -> tuple[str, ...]:
    """The files that only some of its tests or binaries have."""
    own = [held for rule in group if (held := _own_files(rule))] if group[1:] else []
    if not own or any(rule.is_library for rule in group):
        return ()
    return tuple(sorted(set.union(*own) - set.intersection(*own)))


def _own_files(rule: PythonRule) -> set[str]:
    files = (text.removeprefix(":") for text in rule.sources.strings if text.endswith(".py"))
    return {file for file in files if not file.startswith(("//", "@"))}


def main_group(groups: dict[Key, Group], call: Rule) -> Key | None:
    """The one with the call's name, else with its sources, else with an argument for deps."""
    written = set(call.values("srcs"))

    def merit(key: Key) -> tuple[bool, bool, bool]:
        has_sources = any(written.intersection(rule.sources.strings) for rule in groups[key])
        return any(rule.name == call.name for rule in groups[key]), has_sources, bool(key[0])

    return max((key for key in groups if call.name and any(merit(key))), key=merit, default=None)
