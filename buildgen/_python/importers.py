"""The functions that import a module by name, and the names that a file knows them by."""

from collections.abc import Iterable
from typing import NamedTuple

from buildgen._python.source import OPTIONAL

IMPORTERS = frozenset(
    {"importlib.import_module", "importlib.__import__", "builtins.__import__"}
    | {"runpy.run_module", "pkgutil.resolve_name", "pytest.importorskip"}
)
MODULES = frozenset(name.partition(".")[0] for name in IMPORTERS)
FUNCTIONS = frozenset(name.partition(".")[2] for name in IMPORTERS)
# What a name means if the file does not bind it, as after a star import.
_UNBOUND = {
    "import_module": "importlib.import_module",
    "__import__": "builtins.__import__",
    "importlib": "importlib",
    "builtins": "builtins",
}
_LONGEST_CHAIN = 4


class Binding(NamedTuple):
    name: str
    value: str
    """A dotted name; empty for anything else."""
    kind: int
    is_import: bool = False
    """The value starts from a module, rather than from a name of this file."""


class Aliases:
    """Scopes are not told apart, so a name that is also bound to something else means nothing."""

    def __init__(self, bindings: Iterable[Binding]) -> None:
        by_name: dict[str, list[Binding]] = {}
        for binding in bindings:
            by_name.setdefault(binding.name, []).append(binding)
        self._meanings = {name: full for name, full in _UNBOUND.items() if name not in by_name}
        self.names = set(_UNBOUND)
        """Those that may stand for an importer or its module."""
        for _ in range(_LONGEST_CHAIN if by_name else 0):
            self._meanings |= {
                name: full for name, alike in by_name.items() if (full := self._agreed(alike))
            }

    def full_name(self, dotted: str) -> str:
        first, dot, rest = dotted.partition(".")
        return self._meanings[first] + dot + rest if first in self._meanings else ""

    def _agreed(self, bindings: list[Binding]) -> str:
        values = [(x, x.value if x.is_import else self.full_name(x.value)) for x in bindings]
        known = {value for _, value in values if value in IMPORTERS or value in MODULES}
        self.names.update([bindings[0].name] if known else [])
        # What is bound beside a guarded import only stands in for it.
        is_clear = all(value in known or x.kind & OPTIONAL for x, value in values)
        return known.pop() if is_clear and len(known) == 1 else ""


def import_binding(module: str, name: str, alias: str | None, kind: int) -> Binding:
    """For `from MODULE import NAME as ALIAS`; `module` is empty for a plain `import`."""
    if module:
        return Binding(alias or name, f"{module}.{name}", kind, is_import=True)
    top = name.partition(".")[0]
    return Binding(alias or top, name if alias else top, kind, is_import=True)
