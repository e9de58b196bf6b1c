"""Names for new targets."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import count

from buildgen._bazel.rules import Rule
from buildgen._plan.draft import Draft
from buildgen._policy.patterns import filled
from buildgen._policy.schema import Generate, Role
from buildgen._workspace.paths import basename, parent

_SUFFIXES = {"library": "_lib", "binary": "_bin", "test": "_test"}
_RESERVED = ("all", "all-targets", "__pkg__", "__subpackages__", "BUILD", "BUILD.bazel")


def preferred_name(generate: Generate, path: str, role: Role) -> str:
    stem = basename(path).removesuffix(".py")
    template = {
        "library": generate.package_name if stem == "__init__" else generate.library_name,
        "binary": generate.main_name if stem == "__main__" else generate.binary_name,
        "test": generate.package_test_name if stem == "__test__" else generate.test_name,
    }[role]
    name = filled(template, {"stem": stem, "package": basename(parent(path)) or "root"})
    return re.sub(r"[^\w.+-]|^\.|^$", "_", name)


def is_named_after(generate: Generate, name: str, path: str) -> bool:
    """Whether a library's name is one that it could have got from this file."""
    bases = (preferred_name(generate, path, "library"), basename(path).removesuffix(".py"))
    return name in bases or re.sub(r"_lib(_\d+)?$", "", name) in bases


def declared_names(rules: Sequence[Rule]) -> set[str]:
    twins = (name for rule in rules if rule.expansion for name in rule.expansion.names)
    return {*(rule.name for rule in rules), *twins}


class Names:
    """Hands out target names that are free in their package."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.taken = cache(self._in_use)

    def claim(self, package: str, name: str, role: Role, *, yielding: bool = False) -> str:
        """`name`, or if that is taken or wanted elsewhere `name_lib`, `name_lib_2` and so on."""
        taken = self.taken(package)
        if yielding or name in taken:
            second = name + _SUFFIXES[role]
            numbered = (f"{second}_{n}" if n > 1 else second for n in count(1))
            name = next(x for x in numbered if x not in taken and f"{x}.py" not in taken)
        taken.add(name)
        return name

    def _in_use(self, name: str) -> set[str]:
        package, tree = self._draft.package(name), self._draft.index.tree
        rules = package.rules + package.hidden_rules
        outputs = (value for rule in rules for value in rule.values("out") + rule.values("outs"))
        entries = (*tree.folders[name], *tree.subfolders.get(name, ()))
        return {*_RESERVED, *declared_names(rules), *outputs, *entries}
