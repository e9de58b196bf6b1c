"""Names for new targets."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import count

from buildgen._bazel.rules import Rule
from buildgen._plan.draft import Draft
from buildgen._plan.neighbours import shared
from buildgen._policy.patterns import filled
from buildgen._policy.schema import Generate, Role
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename, join, parent

_SUFFIXES = {"library": "_lib", "binary": "_bin", "test": "_test"}
_SPECIAL_KEYS = {
    ("library", "__init__.py"): "package_name",
    ("binary", "__main__.py"): "main_name",
    ("test", "__test__.py"): "package_test_name",
}
_RESERVED = ("all", "all-targets", "__pkg__", "__subpackages__", "BUILD", "BUILD.bazel")


def preferred_name(generate: Generate, path: str, role: Role, peers: Sequence[Target] = ()) -> str:
    """By the pattern of nearly all like `peers`, else by that of policy."""
    key = name_key(path, role)
    alike = [x for x in peers if len(x.sources) == 1 and name_key(x.sources[0], role) == key]
    usual = shared([_template(x) for x in alike]) if len(alike) > 1 else None
    return safe_name(filled(usual or getattr(generate, key), _words(path)))


def safe_name(name: str) -> str:
    return re.sub(r"[^\w.+-]|^\.|^$", "_", name)


def package_test_name(generate: Generate, package: str) -> str:
    return preferred_name(generate, join(package, "__test__.py"), "test")


def name_key(path: str, role: Role) -> str:
    """That of the policy which names such a target."""
    special = _SPECIAL_KEYS.get((role, basename(path)))
    return special or f"{role}_name"


def name_words(stem: str, folder: str) -> dict[str, str]:
    """What fills the placeholders in a template for names."""
    return {"stem": stem, "package": basename(folder) or "root"}


def _words(path: str) -> dict[str, str]:
    return name_words(basename(path).removesuffix(".py"), parent(path))


def _template(target: Target) -> str | None:
    path, name = target.sources[0], target.rule.name
    is_for_package = (target.role, basename(path)) in _SPECIAL_KEYS
    placeholder = "package" if is_for_package else "stem"
    template = with_word_replaced(name, _words(path)[placeholder], f"{{{placeholder}}}")
    return template if template != name or is_for_package else None


def with_word_replaced(name: str, word: str, new: str) -> str:
    """Once, and not inside a longer word."""
    pattern = rf"(?<![^\W_]){re.escape(word)}(?![^\W_])"
    return re.sub(pattern, lambda _: new, name, count=1) if word else name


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
        taken, folders = self.taken(package), self._draft.index.tree.subfolders.get(package, ())
        # People name a library after the folder of its files. Bazel lets no executable be so named.
        is_shadowed = role != "library" or self._draft.is_managed(package)
        if yielding or name in taken or (is_shadowed and name in folders):
            second = name + _SUFFIXES[role]
            numbered = (f"{second}_{n}" if n > 1 else second for n in count(1))
            free = (x for x in numbered if x not in taken and f"{x}.py" not in taken)
            name = next(x for x in free if x not in folders)
        taken.add(name)
        return name

    def _in_use(self, name: str) -> set[str]:
        package, tree = self._draft.package(name), self._draft.index.tree
        rules = package.rules + package.hidden_rules
        outputs = (value for rule in rules for value in rule.outputs)
        return {*_RESERVED, *declared_names(rules), *outputs, *tree.folders[name]}
