"""The names by which a workspace knows the modules that it depends on."""

from collections.abc import Iterable
from typing import NamedTuple

from buildgen._bazel.rules import Rule
from buildgen._regex import regex

_REPOSITORY = regex(r"@([\w.-]+)//")
_VALID_NAME = regex(r"[\w.-]+")


class Modules(NamedTuple):
    """A module that has a `repo_name` is visible by that name alone."""

    repo_names: dict[str, str]

    @classmethod
    def of(cls, calls: Iterable[Rule]) -> "Modules":
        names = ((x.name, x.text("repo_name")) for x in calls if x.kind == "bazel_dep")
        return cls({module: name for module, name in names if _VALID_NAME.fullmatch(name)})

    def spell(self, text: str) -> str:
        """A text whose labels call modules by their own names, as this workspace must write it."""
        return _REPOSITORY.sub(lambda x: f"@{self.repo_names.get(x[1], x[1])}//", text)

    def has(self, module: str, label: str) -> bool:
        """Whether a label, as this workspace writes it, lies in a module."""
        return label.startswith(f"@{self.repo_names.get(module, module)}//")
