"""Finds the line of policy behind a choice."""

from typing import NamedTuple

from buildgen._bazel.label import package_of
from buildgen._policy.patterns import dotted_prefixes
from buildgen._resolve.imports import Resolution
from buildgen._resolve.index import Index


class PolicyLine(NamedTuple):
    path: str
    """A workspace path, or `preset:NAME`."""
    line: int
    key: str


def policy_line(index: Index, folder: str, key: str) -> PolicyLine | None:
    """None if no policy spells `key`, as with a default."""
    place = index.policies.find(folder, key)
    return place and PolicyLine(*place, key)


def behind_resolution(index: Index, folder: str, resolution: Resolution) -> PolicyLine | None:
    """The line that decides what an import in `folder` means."""
    policy = index.policies.at(folder)
    if resolution.pattern:
        return policy_line(index, folder, resolution.pattern)
    if resolution.labels:
        return _behind_generated(index, resolution.labels[0])
    for module in dotted_prefixes(resolution.module) if resolution.wheels else ():
        if module in policy.pip.modules:
            return policy_line(index, folder, module)
    if resolution.root and resolution.root in policy.roots:
        return policy_line(index, folder, "roots")
    return None


def _behind_generated(index: Index, label: str) -> PolicyLine | None:
    """The entry of `[[macros]]` that says what the rule behind `label` provides."""
    package = package_of(label)
    policy = index.policies.at(package)
    for rule in index.packages.rules(package).values():
        macro = index.macros.declared(rule.load, rule.symbol, policy)
        for target in macro.targets_by_module.values() if macro else ():
            if label == f"//{package}:{target.replace('{name}', rule.name)}":
                return policy_line(index, package, rule.symbol)
    return None
