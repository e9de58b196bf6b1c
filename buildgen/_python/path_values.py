"""Works out which paths an expression may come to, with marks for what only a run would tell.

A value is a string. A path starts with `HERE` or with `MODULE`, and may hold `STEM` and `UNKNOWN`.
"""

import ast
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from buildgen._python.names import Names
from buildgen._python.nodes import Nodes
from buildgen._regex import regex

HERE = "\0"
"""The folder of the source."""
MODULE = "\1"
"""With a dotted name after it, the folder of that module or package."""
STEM = "\2"
"""The source's name without `.py`."""
UNKNOWN = "\3"

Values = list[str]
_Scope = ast.AST | None

_MOST_VALUES = 40
_DEEPEST = 40
_LONGEST = 300
_FILE = f"{HERE}/{STEM}.py"
_JOINING = regex(
    r"(os\.path|posixpath)\.(join|abspath|realpath|normpath)|os\.fspath|str"
    r"|(pathlib|anyio|trio|path)\.\w*Path|py\.path\.local"
)
_OPENING_A_RESOURCE = regex(
    r"importlib[._]resources\.(files|path|contents|is_resource|(open|read)_(text|binary))"
    r"|pkgutil\.get_data|pkg_resources\.resource_\w+"
)
_SAME_PATH = ("resolve", "absolute", "as_posix", "expanduser")
_FIELD = regex(r"\{[^{}]*\}|%(\(\w+\))?[-\d.]*[sdr]")
_MARKS = regex(f"[{HERE}-{UNKNOWN}]")
_ASSIGNING = {ast.Assign, ast.AnnAssign, ast.NamedExpr, ast.For, ast.comprehension, ast.arg}


def is_path(value: str) -> bool:
    return value.startswith((HERE, MODULE))


class PathValues:
    """A variable has every value that its function, or else its file, assigns to it."""

    def __init__(self, nodes: Nodes, names: Names) -> None:
        self._names = names
        self._parents = nodes.parents
        self._scope = nodes.function_around
        self._assigned: dict[tuple[_Scope, str], list[ast.expr | None]] = {}
        self._known: dict[ast.expr, Values] = {}
        for node in [x for x in nodes.parents if type(x) in _ASSIGNING]:
            for target, value in _assignments(node):
                variable = self._variable(target, self._scope(node))
                self._assigned.setdefault(variable, []).append(value)

    def is_local(self, node: ast.AST) -> bool:
        return self._scope(node) is not None

    def possible_paths(self, calls: Iterable[ast.Call]) -> set[ast.AST]:
        """The expressions that a path can flow into, from `__file__`, `__path__` or these calls.

        They are few, so finding them by name alone spares evaluating nearly all of a file.
        """
        uses: dict[str, list[ast.AST]] = {}
        for node in self._parents:
            if type(node) is ast.Name:
                uses.setdefault(node.id, []).append(node)
            elif type(node) is ast.Attribute:
                uses.setdefault(node.attr, []).append(node)
        names_of: dict[ast.AST | None, list[str]] = {}
        for (_, name), values in self._assigned.items():
            for value in values:
                names_of.setdefault(value, []).append(name)
        found: set[ast.AST] = set()
        pending = [*uses.pop("__file__", ()), *uses.pop("__path__", ()), *calls]
        for node in pending:
            if node not in found and isinstance(node, ast.expr | ast.keyword):
                found.add(node)
                pending.append(self._parents[node])
                for name in names_of.get(node, ()):
                    pending += uses.pop(name, ())
        return found

    def of(self, node: ast.expr | None, depth: int = 0) -> Values:
        if node is None or depth > _DEEPEST:
            return [UNKNOWN]
        if node not in self._known:
            self._known[node] = [UNKNOWN]  # for a variable that is made from itself
            found = islice(self._evaluate(node, depth + 1), _MOST_VALUES + 1)
            values = list(dict.fromkeys(x if len(x) < _LONGEST else UNKNOWN for x in found))
            self._known[node] = values if 0 < len(values) <= _MOST_VALUES else _widened(values)
        return self._known[node]

    def _variable(self, node: ast.AST, scope: _Scope) -> tuple[_Scope, str]:
        match node:
            case ast.Name(name) | ast.arg(name):
                return scope, name
            case ast.Attribute(ast.Name("self" | "cls"), name):
                return None, name
        return None, ""

    def _evaluate(self, node: ast.expr, depth: int) -> Iterable[str]:
        def combined(parts: Sequence[ast.expr]) -> Iterator[tuple[str, ...]]:
            return product(*(self.of(part, depth) for part in parts))

        match node:
            case ast.Constant(str(text)):
                return [_MARKS.sub(UNKNOWN, text)]
            case ast.Name("__file__"):
                return [_FILE]
            case ast.Name() | ast.Attribute(ast.Name("self" | "cls")):
                return (x for value in self._assigned_to(node) for x in self.of(value, depth))
            case ast.Attribute(owner, "__file__") | ast.Subscript(ast.Attribute(owner, "__path__")):
                module = MODULE + self._names.full_name(owner)
                return [f"{module}/__init__.py" if isinstance(node, ast.Attribute) else module]
            case ast.Subscript(ast.Name("__path__")):
                return [HERE]
            case ast.Attribute(path, "parent") | ast.Subscript(
                ast.Call(ast.Attribute(_, "split"), [path]), ast.Constant(0)
            ):
                return map(_above, self.of(path, depth))
            case ast.Attribute(path, "stem"):
                return (STEM if x == _FILE else UNKNOWN for x in self.of(path, depth))
            case ast.Subscript(ast.Attribute(path, "parents"), ast.Constant(int(steps))):
                return (_above(x, min(steps, _DEEPEST) + 1) for x in self.of(path, depth))
            case ast.Subscript(ast.Call(ast.Attribute(_, "splitext"), [path]), ast.Constant(0)):
                return (posixpath.splitext(x)[0] for x in self.of(path, depth))
            case ast.BinOp(left, ast.Div(), right):
                return map(_joined, combined([left, right]))
            case ast.BinOp(left, ast.Add(), right):
                return map("".join, combined([left, right]))
            case ast.JoinedStr(parts):
                return map("".join, combined(parts))
            case ast.FormattedValue(part) | ast.NamedExpr(_, part):
                return self.of(part, depth)
            case ast.BinOp(ast.Constant(str()) as text, ast.Mod()) | ast.Call(
                ast.Attribute(ast.Constant(str()) as text, "format")
            ):
                return (_FIELD.sub(UNKNOWN, x) for x in self.of(text, depth))
            case ast.IfExp(_, one, other):
                return self.of(one, depth) + self.of(other, depth)
            case ast.Starred():
                return [UNKNOWN]
            case ast.Call():
                return self._called(node, depth)
        return ["/"] if self._names.full_name(node) in ("os.sep", "os.path.sep") else []

    def _assigned_to(self, node: ast.expr) -> list[ast.expr | None]:
        scope, name = self._variable(node, self._scope(node))
        while scope is not None and (scope, name) not in self._assigned:
            scope = self._scope(scope)
        return self._assigned.get((scope, name), [])

    def _called(self, call: ast.Call, depth: int) -> Iterable[str]:
        name, arguments = self._names.full_name(call.func), [self.of(x, depth) for x in call.args]
        if arguments and _JOINING.fullmatch(name):
            return map(_joined, product(*arguments))
        if arguments and name in ("os.path.dirname", "posixpath.dirname"):
            return map(_above, arguments[0])
        if packages := self.packages_opened_by(call, depth):
            return map(_joined, product(packages, *(self.of(x, depth) for x in _given(call)[1:2])))
        if not isinstance(call.func, ast.Attribute):
            return []
        paths, method = self.of(call.func.value, depth), call.func.attr
        if method in (*_SAME_PATH, "joinpath"):
            return map(_joined, product(paths, *arguments))
        if method == "replace" and arguments[:1] == [[".py"]]:
            method, arguments = "with_suffix", arguments[1:]
        pairs = product(paths, arguments[0] if arguments else ())
        if method == "with_suffix":
            return (posixpath.splitext(path)[0] + suffix for path, suffix in pairs)
        if method == "with_name":
            return (_joined([_above(path), name]) for path, name in pairs)
        if method in ("glob", "rglob"):
            return (_joined([x, *["**"] * (method == "rglob"), glob]) for x, glob in pairs)
        return []

    def packages_opened_by(self, call: ast.Call, depth: int = 0) -> Values:
        """The folders that a call of `importlib.resources` or its like starts from."""
        if not _OPENING_A_RESOURCE.fullmatch(self._names.full_name(call.func)):
            return []
        match given := _given(call)[:1]:
            case [] | [ast.Name("__package__" | "__name__") | ast.Attribute(ast.Name("__spec__"))]:
                return [HERE]
            case [ast.JoinedStr([ast.FormattedValue(ast.Name(own)), ast.Constant(str(rest))])] | [
                ast.BinOp(ast.Name(own), ast.Add(), ast.Constant(str(rest)))
            ] if own in ("__package__", "__name__"):
                return [HERE + rest.replace(".", "/")]
            case [ast.Attribute(module, "__name__" | "__package__")]:
                return [MODULE + self._names.full_name(module)]
        names = [x for x in self.of(given[0], depth) if UNKNOWN not in x]
        return [MODULE + x for x in names or [self._names.full_name(given[0])]]


def _assignments(node: ast.AST) -> Iterator[tuple[ast.AST, ast.expr | None]]:
    """None is a value that is not known."""
    match node:
        case ast.Assign(targets, value):
            yield from ((target, value) for target in targets)
        case ast.AnnAssign(target, _, value) | ast.NamedExpr(target, value):
            yield target, value
        case ast.For(target, each) | ast.comprehension(target, each):
            items = each.elts if isinstance(each, ast.List | ast.Tuple | ast.Set) else [None]
            yield from ((target, item) for item in items)
        case ast.arg():
            yield node, None


def _given(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(x.value for x in call.keywords if x.arg not in ("encoding", "errors"))]


def _widened(values: Values) -> Values:
    """Too many paths become anything in the folder that they share."""
    start = posixpath.commonprefix(values).rpartition("/")[0]
    return [f"{start}/{UNKNOWN}" if start else UNKNOWN]


def _joined(parts: Sequence[str]) -> str:
    """A part that is a whole path takes the place of those before it."""
    start = max((n for n, x in enumerate(parts) if is_path(x) or x.startswith("/")), default=0)
    return "/".join(filter(None, parts[start:]))


def _above(path: str, steps: int = 1) -> str:
    return path + "/.." * steps if path != UNKNOWN else path
