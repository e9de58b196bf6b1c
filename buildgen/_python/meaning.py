"""What counts as an import, apart from how the source is read. Both scanners follow it."""

import keyword
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from buildgen._python.source import DEFERRED, DYNAMIC, OPTIONAL, TYPE_ONLY, Import

IMPORT_ERRORS = frozenset({"ImportError", "ModuleNotFoundError", "Exception", "BaseException"})
PLUGINS = "pytest_plugins"
PARENT_NAME = "__name__ less its last part"

_MOST_LEVELS = 100
_BIND_ANYTHING = frozenset({"globals", "locals", "vars", "setattr", "exec"})


class Variable(NamedTuple):
    name: str
    suffix: str = ""
    """Literal text that is added to it."""


Value = str | int | Variable | list[str] | None
"""An argument: a literal, a plain name, the strings of a list, or None for anything else."""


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


def called_imports(
    call: Call, importer: str, kind: int, loaders: Sequence[str], is_package: bool
) -> list[Import]:
    """`importer` is the full name of the function, if it is known."""
    members: list[str] = []
    name, level, member = call.argument(0, "name"), 0, ""
    match importer:
        case "importlib.import_module":
            name, level = _module_named(name, call.argument(1, "package"), is_package)
        case "importlib.__import__" | "builtins.__import__":
            name, level = _module_named(name, None, is_package)
            listed, given_level = call.argument(3, "fromlist"), call.argument(4, "level")
            members = [x for x in listed if x.isidentifier()] if isinstance(listed, list) else []
            level = given_level if given_level and isinstance(given_level, int) else level
        case "runpy.run_module":
            name, level = _module_named(call.argument(0, "mod_name"), None, is_package)
            member = "__main__"
        case "pkgutil.resolve_name":
            name, level = _module_named(name, None, is_package)
            if name and ":" not in name and "." in name:
                name, _, member = name.rpartition(".")
            name = name and name.partition(":")[0]
        case "pytest.importorskip":
            name, level = _module_named(call.argument(0, "modname"), None, is_package)
            kind |= OPTIONAL
        case _ if call.callee.rpartition(".")[2] in loaders:
            name = next(filter(_is_dotted, (call.keywords.get("name"), *reversed(call.args))), None)
            kind |= DEFERRED
        case _:
            return []
    if not isinstance(name, str) or level > _MOST_LEVELS or (member and not member.isidentifier()):
        return []
    if not (_is_dotted(name) or (level and not name)):
        return []
    found = [Import(name, member, level, call.line, kind | DYNAMIC)] if name else []
    # A name in `fromlist` need not exist: people pass any, to be given the innermost module.
    return found + [Import(name, x, level, call.line, kind | DYNAMIC | OPTIONAL) for x in members]


def _module_named(name: Value, package: Value, is_package: bool) -> tuple[str | None, int]:
    """A module, and the level from which it counts, as in a relative import."""
    ups, tail = 0, []
    if isinstance(name, str) and name.startswith("."):
        rest = name.lstrip(".")
        ups, tail = len(name) - len(rest) - 1, [rest] if rest else []
        name = package
    if isinstance(name, str):
        parts = name.split(".")
        return ".".join(parts[: len(parts) - ups] + tail) if ups < len(parts) else None, 0
    if not isinstance(name, Variable) or name.name not in ("__package__", "__name__", PARENT_NAME):
        return None, 0
    glued, *parts = name.suffix.split(".")
    if name.name == "__name__" and not is_package:
        parts.insert(0, "?")  # the file's own name, which only going up gets rid of
    level = 1 + (name.name == PARENT_NAME and is_package) + max(ups - len(parts), 0)
    return None if glued else ".".join(parts[: max(len(parts) - ups, 0)] + tail), level


def joined(parts: Sequence[Value]) -> Value:
    """The value of a sum or an f-string."""
    first, *rest = [part for part in parts if part != ""] or [""]
    texts = [part for part in rest if isinstance(part, str)]
    if len(texts) < len(rest):
        return None
    if isinstance(first, Variable):
        return Variable(first.name, "".join([first.suffix, *texts]))
    return "".join([first, *texts]) if isinstance(first, str) else None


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
