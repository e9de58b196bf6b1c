"""What a source looks up at run time other than by import: files, and installed metadata."""

import ast
import re
from collections.abc import Iterator

from buildgen._python.comments import IGNORE
from buildgen._python.names import Names
from buildgen._python.nodes import Nodes
from buildgen._python.path_values import STEM, UNKNOWN, PathValues, is_path
from buildgen._python.statements import dotted
from buildgen._python.syntax import parse_source
from buildgen._record import Record
from buildgen._regex import regex

OWN_PACKAGE = "."
"""Stands for the distribution that is named after the source's top-level package."""

_LIBRARIES = ("importlib", "pkgutil", "pkg_resources")
"""Every function that opens a resource or asks for metadata is of one of these."""
_ASKING_FOR_METADATA = regex(
    r"importlib[._]metadata\.(version|metadata|distribution|requires|Distribution\.from_name)"
    r"|pkg_resources\.(get_distribution|require)"
)
_ASKING_FOR_ENTRY_POINTS = regex(r"(importlib[._]metadata\.|pkg_resources\.iter_)entry_points")
_READING_NO_FILE = regex(
    r"sys\.path\.\w+|site\.addsitedir|print|.*\.(basename|relpath|relative_to|startswith)"
    r"|.*\.(makedirs|mkdir|write_text|write_bytes|touch|unlink|remove|rmtree)"
)
_WRITING_MODES = ("w", "wb", "wt", "w+", "a", "ab", "x")
_LOOKS_LIKE_A_PATH = regex(rf"[\w.{UNKNOWN}][^\s:]*[/.][^\s:]*")
_TEMPORARY = regex(r"tmp|temp(?!late)|pytester|testdir", re.IGNORECASE)


class Lookup(Record, frozen=True):
    """A path as `PathValues` gives it, or a name, with the line that asks for it."""

    text: str
    line: int
    is_sure: bool = True
    """False if the code may never read the path, or goes on without the distribution."""


class Lookups(Record, frozen=True):
    """All those of one source."""

    paths: tuple[Lookup, ...] = ()
    shared_paths: tuple[Lookup, ...] = ()
    """The values of its variables, from which other files may go on."""
    relative_paths: tuple[Lookup, ...] = ()
    """Strings that could be paths from some folder that is not known."""
    packages: tuple[Lookup, ...] = ()
    """The folders of those that it asks for a resource, and so imports."""
    distributions: tuple[Lookup, ...] = ()
    entry_point_groups: tuple[Lookup, ...] = ()
    modules_run: tuple[Lookup, ...] = ()
    """As in `[sys.executable, "-m", "shop"]`."""
    attributes: tuple[Lookup, ...] = ()
    """Dotted names that start from a module which it imports, and so may be submodules."""


def read_lookups(data: bytes, in_full: bool = False) -> Lookups:
    """Only `in_full` has relative paths and attributes, which take a look at every expression."""
    if (tree := parse_source(data)) is None:
        return Lookups()
    lines = enumerate(data.decode(errors="replace").splitlines() if b"buildgen:" in data else (), 1)
    ignored = {number for number, line in lines if IGNORE.search(line)}
    reader = _Reader(tree, in_full)

    def distinct(found: Iterator[Lookup]) -> tuple[Lookup, ...]:
        last_first = sorted(found, key=lambda x: (-x.is_sure, x.line), reverse=True)
        return tuple({x.text: x for x in last_first if x.line not in ignored}.values())[::-1]

    return Lookups(
        distinct(reader.paths()),
        distinct(reader.shared_paths()),
        distinct(reader.relative_paths()) if in_full else (),
        distinct(reader.packages()),
        distinct(reader.distributions()),
        distinct(reader.entry_point_groups()),
        distinct(reader.modules_run()),
        distinct(reader.attributes()) if in_full else (),
    )


class _Reader:
    def __init__(self, tree: ast.Module, in_full: bool) -> None:
        nodes = Nodes(tree)
        self._names = Names(tree)
        self._values = PathValues(nodes, self._names)
        self._parents = nodes.parents
        calls = (x for x in self._parents if type(x) is ast.Call)
        self._calls = [x for x in calls if self._names.full_name(x.func).startswith(_LIBRARIES)]
        wanted = self._parents if in_full else self._values.possible_paths(self._calls)
        self._expressions = [x for x in self._parents if x in wanted and isinstance(x, ast.expr)]

    def paths(self) -> Iterator[Lookup]:
        """Those that the code does more with than to make another path."""
        for node in self._expressions:
            if (paths := self._paths_of(node)) and self._is_used(node):
                yield from (Lookup(path, node.lineno) for path in paths)

    def shared_paths(self) -> Iterator[Lookup]:
        for node in self._expressions:
            is_assigned = isinstance(self._parents[node], ast.Assign | ast.AnnAssign)
            if is_assigned and (isinstance(node, ast.Attribute) or not self._values.is_local(node)):
                yield from (Lookup(path, node.lineno, False) for path in self._paths_of(node))

    def relative_paths(self) -> Iterator[Lookup]:
        for node in self._expressions:
            is_text = isinstance(node, ast.Constant | ast.BinOp | ast.Call | ast.JoinedStr)
            for value in self._values.of(node) if is_text else ():
                is_like_one = _LOOKS_LIKE_A_PATH.fullmatch(value) and STEM not in value
                if is_like_one and self._is_whole(node) and not _is_temporary(node):
                    yield Lookup(value.removeprefix(f"{UNKNOWN}/"), node.lineno, False)

    def packages(self) -> Iterator[Lookup]:
        for call in self._calls:
            yield from (Lookup(x, call.lineno) for x in self._values.packages_opened_by(call))

    def distributions(self) -> Iterator[Lookup]:
        for call in self._calls:
            if _ASKING_FOR_METADATA.fullmatch(self._names.full_name(call.func)):
                for argument in [*call.args, *(x.value for x in call.keywords)][:1]:
                    words = {x.id for x in ast.walk(argument) if isinstance(x, ast.Name)}
                    is_own = not words.isdisjoint(("__name__", "__package__"))
                    for name in [OWN_PACKAGE] if is_own else self._values.of(argument):
                        yield Lookup(name, call.lineno, not self._is_guarded(call))

    def entry_point_groups(self) -> Iterator[Lookup]:
        for call in self._calls:
            if _ASKING_FOR_ENTRY_POINTS.fullmatch(self._names.full_name(call.func)):
                given = [*call.args[:1], *(x.value for x in call.keywords if x.arg == "group")]
                yield from (Lookup(x, call.lineno) for y in given for x in self._values.of(y))

    def modules_run(self) -> Iterator[Lookup]:
        for node in [x for x in self._parents if type(x) is ast.List or type(x) is ast.Tuple]:
            match node.elts:
                case [python, ast.Constant("-m"), ast.Constant(str(module)), *_]:
                    if self._names.full_name(python) == "sys.executable":
                        yield Lookup(module, node.lineno)

    def attributes(self) -> Iterator[Lookup]:
        for node in (x for x in self._expressions if isinstance(x, ast.Attribute)):
            is_whole = not isinstance(self._parents[node], ast.Attribute)
            if is_whole and dotted(node).partition(".")[0] in self._names.imported:
                yield Lookup(self._names.full_name(node), node.lineno)

    def _paths_of(self, node: ast.AST) -> list[str]:
        is_read = isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", 0), ast.Store)
        values = self._values.of(node) if is_read and isinstance(node, ast.expr) else ()
        return [value for value in values if is_path(value)]

    def _user(self, node: ast.AST) -> ast.AST:
        """What takes a value: the call for `x.method()`, and the item for `x.parents[1]`."""
        user = self._parents[node]
        outer = self._parents.get(user)
        is_method = isinstance(outer, ast.Call) and outer.func is user
        is_indexed = isinstance(outer, ast.Subscript) and outer.value is user
        is_part = is_method or is_indexed or isinstance(user, ast.keyword)
        return outer if outer and is_part and not self._paths_of(user) else user

    def _is_used(self, node: ast.expr) -> bool:
        user = self._user(node)
        if isinstance(user, ast.Assign | ast.AnnAssign):
            targets = user.targets if isinstance(user, ast.Assign) else [user.target]
            return not all(map(self._is_read_later, targets))
        if isinstance(user, ast.Call) and _reads_nothing(user):
            return False
        return not (self._paths_of(user) or isinstance(user, ast.Compare))

    def _is_read_later(self, variable: ast.expr) -> bool:
        name = dotted(variable).rpartition(".")[2]
        return any(
            dotted(x).rpartition(".")[2] == name and self._paths_of(x)
            for x in self._expressions
            if isinstance(x, ast.Name | ast.Attribute)
        )

    def _is_whole(self, node: ast.expr) -> bool:
        """False for a part of a longer path, and for a docstring."""
        user = self._user(node)
        if isinstance(user, ast.expr) and self._values.of(user) != [UNKNOWN]:
            return False
        return not isinstance(user, ast.Expr)

    def _is_guarded(self, node: ast.AST) -> bool:
        while outer := self._parents.get(node):
            if isinstance(outer, ast.Try) and outer.handlers and node in outer.body:
                return True
            node = outer
        return False


def _reads_nothing(call: ast.Call) -> bool:
    name = dotted(call.func)
    given = (*call.args, *(x.value for x in call.keywords if x.arg == "mode"))
    modes = (x.value for x in given if isinstance(x, ast.Constant) and name.endswith("open"))
    return bool(_READING_NO_FILE.fullmatch(name)) or any(x in _WRITING_MODES for x in modes)


def _is_temporary(node: ast.expr) -> bool:
    return any(isinstance(x, ast.Name) and _TEMPORARY.search(x.id) for x in ast.walk(node))
