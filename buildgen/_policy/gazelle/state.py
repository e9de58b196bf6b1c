"""The policy that no one directive decides alone."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from buildgen._policy.layers import Settings

ROLES = {"py_library": "library", "py_binary": "binary", "py_test": "test"}
SEPARATORS = {"snake_case": "_", "pep503": "-"}


@dataclass
class State:
    """What several directives decide together, in a folder and those below it."""

    is_update_only: bool = False
    is_per_project: bool = False
    root: str = ""
    default_visibility: tuple[str, ...] = ("//:__subpackages__",)
    more_visibility: tuple[str, ...] = ()
    is_per_file: bool = False
    library_name: str = "{package}"
    label_convention: str = ""
    normalization: str = "snake_case"
    macros: tuple[tuple[str, str], ...] = tuple(ROLES.items())
    """The name and role of each macro that Gazelle writes."""
    mappings: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The name and file of the macro that stands for each kind, in any language."""
    asks_for_pyi_deps: bool = False
    asks_for_protos: bool = False
    keeps_protos: bool = True
    """Whether Gazelle's proto language is on, whose rules the Python plugin wraps."""

    def new_packages(self) -> Settings:
        return {"new_packages": not (self.is_update_only or self.is_per_project)}

    def protos(self) -> Settings:
        is_for_all = self.asks_for_protos and self.keeps_protos
        return {"generate": {"protos": "all" if is_for_all else "imported"}}

    def parts(self) -> list[Settings]:
        visibility = sorted({*self.default_visibility, *self.more_visibility})
        typed = self.macros if self.asks_for_pyi_deps else ()
        return [
            {"visibility": {"new": visibility or "inherit"}},
            {"generate": {"package_name": "__init__" if self.is_per_file else self.library_name}},
            {"pip": {"label": self._label()}},
            {"macros": [{"name": name, "role": role, "pyi_deps": True} for name, role in typed]},
        ]

    def _label(self) -> str:
        """Gazelle normalises the text around the name too."""
        form = self.label_convention
        if separator := SEPARATORS.get(self.normalization):
            form = re.sub(r"[-_.]+", separator, form.lower()).strip(separator)
        return form and f"@{{hub}}//{form}"
