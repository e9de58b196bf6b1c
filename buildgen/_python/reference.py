"""The exact and far slower scanner, on libcst: the measure of the skim, and its fallback."""

import ast
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

import libcst as cst
from libcst.metadata import CodeRange, MetadataWrapper, PositionProvider

from buildgen._python import meaning, statements
from buildgen._python.comments import apply_comments
from buildgen._python.importers import IMPORTERS, Aliases, Binding, import_binding
from buildgen._python.meaning import Call, Value, Variable
from buildgen._python.source import OPTIONAL, TYPE_ONLY, Import, Problem, Source
from buildgen._python.syntax import MAX_CHAIN, parse_cst
from buildgen._python.text import decode, unix_lines

# By name, as only the newest libcst has the lazy ones.
_IMPORT_STATEMENTS = frozenset({"Import", "ImportFrom", "LazyImport", "LazyImportFrom"})
_CLAUSES = frozenset(
    {cst.FunctionDef, cst.ClassDef, cst.If, cst.ExceptHandler, cst.ExceptStarHandler, cst.With}
)
# The commonest nodes that say nothing themselves.
_PLAIN = frozenset(
    {cst.SimpleWhitespace, cst.Newline, cst.TrailingWhitespace, cst.Comma, cst.Dot, cst.Arg}
    | {cst.Attribute, cst.Element, cst.Integer, cst.SimpleString, cst.ParenthesizedWhitespace}
)
_SOFT_KEYWORDS = {cst.Match: "match", cst.MatchCase: "case", cst.TypeAlias: "type"}


class _Context(NamedTuple):
    kind: int = 0
    at_module_level: bool = True

    def plus(self, kind: int) -> "_Context":
        return self._replace(kind=self.kind | kind)


def scan(data: bytes, *, is_package: bool = False, loaders: tuple[str, ...] = ()) -> Source:
    """Like `skim.scan`, but a file that does not parse gives its problem and nothing else."""
    text, problem = decode(data)
    module = problem or parse_cst(unix_lines(text))
    if isinstance(module, Problem):
        return Source(problem=module)
    try:
        with _deep_recursion(), warnings.catch_warnings(action="ignore"):
            return _read_module(module, is_package, loaders)
    except RecursionError:
        return Source(problem=Problem(1, "the code is too deeply nested to check"))


def _read_module(module: cst.Module, is_package: bool, loaders: Sequence[str]) -> Source:
    positions = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
    reader = _Reader(positions, loaders, is_package)
    reader.read(module, _Context())
    reader.read_calls()
    in_order = sorted(reader.imports, key=lambda found: (found[1].line, found[0]))
    source = Source(
        imports=tuple(item for _, item in in_order),
        has_main_guard=any(map(_is_main_guard, module.body)),
        has_code=any(map(_is_code, module.body)),
        names=meaning.supplied_names(reader.names, reader.is_open) if is_package else (),
    )
    return apply_comments(source, sorted(reader.comments), reader.last_lines)


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """libcst makes a long sum or a long run of strings into a tree as deep."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 8 * MAX_CHAIN)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


class _Reader:
    def __init__(
        self, positions: Mapping[cst.CSTNode, CodeRange], loaders: Sequence[str], is_package: bool
    ) -> None:
        self.imports: list[tuple[int, Import]] = []  # each with its column
        self.last_lines: dict[int, int] = {}
        self.comments: list[tuple[int, str]] = []
        self.names: set[str] = set()
        self.is_open = False
        self._calls: list[tuple[cst.Call, int]] = []
        self._bindings: list[Binding] = []
        self._positions = positions
        self._loaders = loaders
        self._is_package = is_package

    def read(self, node: cst.CSTNode, context: _Context) -> None:
        kind = type(node)
        if kind not in _PLAIN:
            self._note(node, context)
        if type(node) is cst.Try or type(node) is cst.TryStar:
            self._read_try(node, context)
            return
        for child in _children(node):
            self.read(child, _child_context(node, child, context) if kind in _CLAUSES else context)

    def read_calls(self) -> None:
        """Only once the whole file is read is it known what each name stands for."""
        aliases, loaders = Aliases(self._bindings), self._loaders
        for node, kind in self._calls:
            importer = aliases.full_name(_dotted(node.func))
            if importer in IMPORTERS or _last_name(node.func) in loaders:
                call = _call(node, self._line(node))
                found = meaning.called_imports(call, importer, kind, loaders, self._is_package)
                self._add(node, found)

    def _read_try(self, node: cst.Try | cst.TryStar, context: _Context) -> None:
        for child in _children(node):
            if child is not node.body:
                self.read(child, context)
        is_guarded = any(map(_catches, node.handlers))
        self.read(node.body, context.plus(OPTIONAL) if is_guarded else context)

    def _note(self, node: cst.CSTNode, context: _Context) -> None:
        self._bindings += _bindings(node, context)
        match node:
            case cst.Comment():
                self.comments.append((self._line(node), node.value))
            case cst.Name():
                self.names.add(node.value)
                self.is_open |= node.value == "__getattr__" and context.at_module_level
            case cst.ImportStar():
                self.is_open = True
            case _ if type(node).__name__ in _IMPORT_STATEMENTS:
                self._add(node, _static_imports(node, self._line(node), context.kind))
            case cst.Assign() | cst.AnnAssign() | cst.AugAssign() if context.at_module_level:
                plugins = meaning.plugin_imports(_plugins(node), self._line(node), context.kind)
                self._add(node, plugins)
            case cst.Call():
                self._calls.append((node, context.kind))
            case cst.Match() | cst.MatchCase() | cst.TypeAlias():
                self.names.add(_SOFT_KEYWORDS[type(node)])
            case cst.MatchAs(pattern=None, name=None) | cst.MatchStar(name=None):
                self.names.add("_")

    def _line(self, node: cst.CSTNode) -> int:
        return self._positions[node].start.line

    def _add(self, node: cst.CSTNode, imports: Iterable[Import]) -> None:
        span = self._positions[node]
        for item in imports:
            self.imports.append((span.start.column, item))
            self.last_lines[item.line] = max(span.end.line, self.last_lines.get(item.line, 0))


def _children(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """In no set order, but several times quicker than `node.children`, which copies the node."""
    for name in node.__dataclass_fields__:
        value: Any = getattr(node, name)
        for item in value if type(value) in (tuple, list) else (value,):
            if hasattr(item, "__dataclass_fields__"):
                yield item


def _child_context(node: cst.CSTNode, child: cst.CSTNode, context: _Context) -> _Context:
    match node:
        case cst.FunctionDef() if child is node.body:
            return _Context(meaning.inside_function(context.kind), at_module_level=False)
        case cst.ClassDef() if child is node.body:
            return context._replace(at_module_level=False)
        case cst.If(test=test) if child is node.body and _last_name(test) == "TYPE_CHECKING":
            return context.plus(TYPE_ONLY)
        case cst.If(test=cst.UnaryOperation(operator=cst.Not(), expression=test)):
            if child is node.orelse and _last_name(test) == "TYPE_CHECKING":
                return context.plus(TYPE_ONLY)
        case cst.ExceptHandler() | cst.ExceptStarHandler() if child is node.body and _catches(node):
            return context.plus(OPTIONAL)
        case cst.With(asynchronous=None) if child is node.body and _suppresses(node):
            return context.plus(OPTIONAL)
    return context


def _static_imports(statement: cst.CSTNode, line: int, kind: int) -> list[Import]:
    if not hasattr(statement, "module"):
        aliases = cast("cst.Import", statement).names
        return [Import(_dotted(alias.name), "", 0, line, kind) for alias in aliases]
    node = cast("cst.ImportFrom", statement)
    module = _dotted(node.module) if node.module else ""
    names = (
        ["*"] if isinstance(node.names, cst.ImportStar) else [_dotted(a.name) for a in node.names]
    )
    return [Import(module, name, len(node.relative), line, kind) for name in names]


def _bindings(node: cst.CSTNode, context: _Context) -> list[Binding]:
    kind = context.kind
    match node:
        case cst.Import(names=aliases):
            return [import_binding("", _dotted(x.name), x.evaluated_alias, kind) for x in aliases]
        case cst.ImportFrom(names=[*names]):
            module = "." * len(node.relative) + (_dotted(node.module) if node.module else "")
            return [import_binding(module, _dotted(x.name), x.evaluated_alias, kind) for x in names]
        case (
            cst.Assign(targets=[cst.AssignTarget(target=cst.Name() as name)], value=value)
            | cst.AnnAssign(target=cst.Name() as name, value=cst.BaseExpression() as value)
        ):
            return [Binding(_dotted(name), _dotted(value), kind)]
        case cst.FunctionDef(params=given):
            bound = [x.name for x in (*given.posonly_params, *given.params, *given.kwonly_params)]
            bound += [node.name] * context.at_module_level
            return [Binding(_dotted(name), "", kind) for name in bound]
    return []


def _plugins(node: cst.Assign | cst.AnnAssign | cst.AugAssign) -> list[Value]:
    targets = [t.target for t in node.targets] if isinstance(node, cst.Assign) else [node.target]
    if node.value is None or Variable(meaning.PLUGINS) not in map(_value, targets):
        return []
    if isinstance(node.value, cst.List | cst.Tuple):
        return [_value(item.value) for item in node.value.elements if isinstance(item, cst.Element)]
    return [_value(node.value)]


def _call(node: cst.Call, line: int) -> Call:
    positional = [arg for arg in node.args if not arg.keyword and arg.star != "**"]
    args = [None if arg.star else _argument(arg.value) for arg in positional]
    keywords = {arg.keyword.value: _argument(arg.value) for arg in node.args if arg.keyword}
    return Call(_dotted(node.func), args, keywords, line)


def _argument(node: cst.BaseExpression) -> Value:
    if (value := _value(node)) is not None:
        return value
    parsed = statements.parse_statement(f"({cst.Module([]).code_for_node(node)})")
    return statements.argument(parsed.value) if isinstance(parsed, ast.Expr) else None


def _catches(handler: cst.ExceptHandler | cst.ExceptStarHandler) -> bool:
    return handler.type is None or _names_import_error(handler.type)


def _suppresses(node: cst.With) -> bool:
    return any(
        isinstance(call := item.item, cst.Call)
        and _last_name(call.func) == "suppress"
        and any(
            _names_import_error(arg.value) for arg in call.args if not (arg.star or arg.keyword)
        )
        for item in node.items
    )


def _names_import_error(node: cst.BaseExpression) -> bool:
    if isinstance(node, cst.Tuple):
        return any(
            isinstance(e, cst.Element) and _names_import_error(e.value) for e in node.elements
        )
    return _last_name(node) in meaning.IMPORT_ERRORS


def _is_main_guard(node: cst.CSTNode) -> bool:
    match node:
        case cst.If(
            test=cst.Comparison(
                left=left,
                comparisons=[cst.ComparisonTarget(operator=cst.Equal(), comparator=right)],
            )
        ):
            return {_value(left), _value(right)} == {Variable("__name__"), "__main__"}
    return False


def _is_code(node: cst.CSTNode) -> bool:
    match node:
        case cst.SimpleStatementLine():
            return any(map(_is_code, node.body))
        case cst.ImportFrom(module=cst.Name(value="__future__"), relative=[]):
            return False
        case cst.Expr():
            return _is_code(node.value)
        case cst.ConcatenatedString(lpar=[]):
            return _is_code(node.left) or _is_code(node.right)
        case cst.SimpleString(lpar=[]):
            return False
    return True


def _last_name(node: cst.BaseExpression) -> str:
    return _dotted(node).rpartition(".")[2]


def _dotted(node: cst.BaseExpression) -> str:
    if isinstance(node, cst.Attribute):
        return f"{_dotted(node.value)}.{_dotted(node.attr)}"
    return meaning.normalized(node.value) if isinstance(node, cst.Name) else ""


def _value(node: cst.BaseExpression) -> Value:
    if isinstance(node, cst.SimpleString | cst.ConcatenatedString | cst.Integer):
        try:
            value = node.evaluated_value
        except (SyntaxError, ValueError):  # libcst does not check escapes.
            return None
        return None if isinstance(value, bytes) else value
    return Variable(_dotted(node)) if isinstance(node, cst.Name) else None
