"""Sorts the Python rules of one macro call into groups, each of which counts as one target.

The rules that get their deps from one argument belong together, since one edit changes them all.
"""

from buildgen._bazel import label
from buildgen._bazel.expansion import PythonRule
from buildgen._bazel.rules import Rule

Group = list[PythonRule]
Key = tuple[str, str]
"""The argument that gives a group its deps; or else "" and the name of its one rule."""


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
    return groups


def main_group(groups: dict[Key, Group], call: Rule) -> Key | None:
    """The one with the call's name, else with its sources, else with an argument for deps."""
    written = set(call.values("srcs"))

    def merit(key: Key) -> tuple[bool, bool, bool]:
        has_sources = any(written.intersection(rule.sources.strings) for rule in groups[key])
        return any(rule.name == call.name for rule in groups[key]), has_sources, bool(key[0])

    return max((key for key in groups if call.name and any(merit(key))), key=merit, default=None)
