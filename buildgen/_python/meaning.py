"""What counts as an import, apart from how the source is read. Both scanners follow it."""

import keyword
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from buildgen._python.source import DEFERRED, DYNAMIC, TYPE_ONLY, Import

IMPORT_ERRORS = frozenset({"ImportError", "ModuleNotFoundError", "Exception", "BaseException"})
PLUGINS = "pytest_plugins"

_IMPORT_MODULE = ("import_module", "importlib.import_module")
_DUNDER_IMPORT = ("__import__", "importlib.__import__", "builtins.__import__")
_BIND_ANYTHING = frozenset({"globals", "locals", "vars", "setattr", "exec"})


class Variable(NamedTuple):
    name: str


Value = str | int | Variable | None
"""An argument: a literal, a plain name, or None for anything else."""


class Call(NamedTuple):
    callee: str
    """Dotted; it starts with a dot where the receiver is no plain name."""
    args: Sequence[Value]
    keywords: Mapping[str, Value]
    line: int

    def argument(self, index: int, name: str) -> Value:
        return self.args[index] if index < len(self.args) else self.keywords.get(name)


def inside_function(kind: int) -> int:
    """A `try` around a `def` is long over by the time that its body runs."""
    return kind & TYPE_ONLY | DEFERRED


def called_import(call: Call, kind: int, loaders: Sequence[str], is_package: bool) -> Import | None:
    if call.callee in _IMPORT_MODULE:
        module, level = _import_module_target(call, is_package)
    elif call.callee in _DUNDER_IMPORT:
        module, given_level = call.argument(0, "name"), call.argument(4, "level")
        level = given_level if isinstance(given_level, int) else 0
    elif call.callee.rpartition(".")[2] in loaders:
        names = filter(_is_dotted, (call.keywords.get("name"), *reversed(call.args)))
        module, level, kind = next(names, None), 0, kind | DEFERRED
    else:
        return None
    if not _is_dotted(module) or level > 100:
        return None
    return Import(str(module), "", level, call.line, kind | DYNAMIC)


def _import_module_target(call: Call, is_package: bool) -> tuple[Value, int]:
    name, package = call.argument(0, "name"), call.argument(1, "package")
    if not isinstance(name, str) or not name.startswith("."):
        return name, 0
    module = name.lstrip(".")
    level = len(name) - len(module)
    if package == Variable("__package__") or (is_package and package == Variable("__name__")):
        return module, level
    if isinstance(package, str) and package.count(".") >= level - 1:
        return ".".join(filter(None, (package.rsplit(".", level - 1)[0], module))), 0
    return None, 0


def plugin_imports(values: Iterable[Value], line: int, kind: int) -> list[Import]:
    """pytest splits a string of plugins at its commas."""
    names = (name for value in values if isinstance(value, str) for name in value.split(","))
    return [Import(name, "", 0, line, kind | DYNAMIC) for name in names if _is_dotted(name)]


def _is_dotted(value: Value) -> bool:
    return isinstance(value, str) and all(part.isidentifier() for part in value.split("."))


def normalized(identifier: str) -> str:
    return unicodedata.normalize("NFKC", identifier)


def supplied_names(identifiers: Iterable[str], is_open: bool) -> tuple[str, ...]:
    """What a package could supply. It `is_open` if it star-imports or has `__getattr__`."""
    names = {normalized(name) for name in identifiers}.difference(keyword.kwlist)
    if is_open or names & _BIND_ANYTHING or names >= {"sys", "modules"}:
        names.add("*")
    return tuple(sorted(names))
