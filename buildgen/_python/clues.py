"""What a source says that a framework may act on: settings, uses of names, and fixtures."""

import ast
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

from buildgen._python.comments import IGNORE
from buildgen._python.names import Names
from buildgen._python.statements import dotted
from buildgen._python.syntax import parse
from buildgen._python.text import decode, unix_lines
from buildgen._record import Record

Kind = Literal["settings", "uses", "fixtures", "options", "strings", "definitions"]
_Function = ast.FunctionDef | ast.AsyncFunctionDef

_LONGEST_VALUE = 300
_MOST_PARTS = 2000
_ADD_TO_A_LIST = ("append", "extend", "insert")
_TAKE_KEY_AND_VALUE = ("setdefault", "setenv", "putenv")
_ASK_FOR_FIXTURES = ("usefixtures", "getfixturevalue")


class Clue(Record, frozen=True):
    """One place where a name is set or used. Its kind is mostly a key of `[[frameworks]]`."""

    kind: Kind
    name: str
    line: int
    values: tuple[str, ...] = ()
    """Its strings; a call's keywords are `KEY=VALUE`. An empty one is a value that is computed."""
    is_sure: bool = True


def find_clues(data: bytes, words: Sequence[str]) -> list[Clue]:
    """Those whose name or value holds one of `words`."""
    words = [word for word in words if word.encode() in data]
    text = unix_lines(decode(data)[0]) if words else ""
    if not (words and isinstance(tree := parse(text), ast.Module)):
        return []
    ignored = {n for n, line in enumerate(text.split("\n"), 1) if IGNORE.search(line)}
    found = (x for x in _Reader(tree).clues() if x.line not in ignored)
    wanted = {x for x in found if any(w in t for t in (x.name, *x.values) for w in words)}
    return sorted(wanted, key=lambda x: (x.line, x.kind, x.name, x.values, x.is_sure))


class _Reader:
    def __init__(self, tree: ast.Module) -> None:
        self._nodes = list(ast.walk(tree))
        self._imported = Names(tree).imported
        self._assigned: dict[str, list[ast.expr]] = {}
        for node in self._nodes:
            for name, value in _assignments(node):
                self._assigned.setdefault(name, []).append(value)

    def clues(self) -> Iterator[Clue]:
        for name, values in self._assigned.items():
            for text, line in self._strings(values):
                yield Clue("settings", name, line, (text,))
        calls = {node.func: node for node in self._nodes if isinstance(node, ast.Call)}
        prose = {node.value for node in self._nodes if isinstance(node, ast.Expr)}
        for node in self._nodes:
            match node:
                case ast.Name() | ast.Attribute():
                    yield from self._uses(node, calls.get(node))
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    yield from self._fixtures(node)
                case ast.Constant(str(text)) if node not in prose:
                    yield Clue("strings", "", node.lineno, (text[:_LONGEST_VALUE],))

    def _uses(self, node: ast.expr, call: ast.Call | None) -> Iterator[Clue]:
        first, dot, rest = dotted(node).partition(".")
        values = [text for text, _ in self._strings(call.args)] if call else []
        for keyword in call.keywords if call else ():
            given = keyword.value
            texts = [text for text, _ in self._strings([given])]
            if isinstance(given, ast.Constant) and isinstance(given.value, bool):
                texts = [str(given.value)]
            values += [f"{keyword.arg}={text}" for text in texts]
        if name := self._imported.get(first, "") + dot + rest:
            yield Clue("uses", name, node.lineno, tuple(values))
        if name.endswith(_ASK_FOR_FIXTURES):
            yield from (Clue("fixtures", text, node.lineno) for text in values)

    def _fixtures(self, node: _Function) -> Iterator[Clue]:
        calls = [x if isinstance(x, ast.Call) else ast.Call(x, [], []) for x in node.decorator_list]
        names = [dotted(call.func) for call in calls]
        asked = {x.arg: x.lineno for x in (*node.args.args, *node.args.kwonlyargs)}
        for name, call in zip(names, calls, strict=True):
            if name.endswith("parametrize"):
                given = ",".join(text for text, _ in self._strings(call.args[:1]))
                asked = {x: asked[x] for x in asked.keys() - map(str.strip, given.split(","))}
            if name.endswith("fixture"):
                renamed = self._strings([x.value for x in call.keywords if x.arg == "name"])
                # One that asks for its own name builds on another's.
                if (own := next(renamed, (node.name,))[0]) not in asked:
                    yield Clue("definitions", own, node.lineno)
        if node.name.startswith("test") or any(name.endswith("fixture") for name in names):
            # Any other decorator may pass arguments of its own, as `mock.patch` does.
            is_sure = all(name.endswith("fixture") or "mark." in name for name in names)
            is_sure &= not (node.args.defaults or any(node.args.kw_defaults))
            yield from (Clue("fixtures", x, line, (), is_sure) for x, line in asked.items())

    def _strings(self, nodes: Sequence[ast.expr]) -> Iterator[tuple[str, int]]:
        """The strings that some values may come to, each with its line."""
        pending, followed = list(nodes), set()
        for node in islice(pending, _MOST_PARTS):
            match node:
                case ast.Constant(value=value):
                    if isinstance(value, str):
                        yield value[:_LONGEST_VALUE], node.lineno
                case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts) | ast.BoolOp(_, parts):
                    pending += parts
                case ast.BinOp(one, ast.Add(), other) if not _is_text(one) and not _is_text(other):
                    pending += [one, other]
                case ast.IfExp(_, one, other):
                    pending += [one, other]
                case ast.Starred(part) | ast.Call(ast.Name("list" | "tuple"), [part]):
                    pending.append(part)
                case ast.Name(name) if name in self._assigned:
                    pending += [] if name in followed else self._assigned[name]
                    followed.add(name)
                case _:
                    if isinstance(node, ast.Call):  # as in `environ.get("KEY", "default")`
                        pending += [x.value for x in node.keywords if x.arg == "default"]
                        pending += node.args[1:2] if "env" in dotted(node.func) else []
                    yield _beginning(node), node.lineno


def _assignments(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    """Each value that a node gives a variable, an attribute, a key or a keyword."""
    pairs: list[tuple[ast.expr | None, ast.expr]] = []
    match node:
        case ast.Assign(targets, value):
            pairs = [(target, value) for target in targets]
        case ast.AugAssign(target, _, value) | ast.AnnAssign(target, _, ast.expr() as value):
            pairs = [(target, value)]
        case ast.Dict(keys, values):
            pairs = [pair for pair in zip(keys, values, strict=True) if _is_text(pair[0])]
        case ast.keyword(str(name), value):
            yield name, value
        case ast.Call(ast.Attribute(held, method), [*_, value]) if method in _ADD_TO_A_LIST:
            pairs = [(held, value)]
        case ast.Call(ast.Attribute(_, method), [key, value]) if method in _TAKE_KEY_AND_VALUE:
            pairs = [(key, value)]
    for named, value in pairs:
        match named:
            case (
                ast.Name(name)
                | ast.Attribute(_, name)
                | ast.Constant(str(name))
                | ast.Subscript(_, ast.Constant(str(name)))
                | ast.Subscript(ast.Name(name), ast.Slice())
            ):
                yield name, value


def _is_text(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _beginning(node: ast.expr) -> str:
    """The literal start of a built string, with `{` for the rest; empty if it has none."""
    while True:
        match node:
            case (
                ast.JoinedStr([node, *_])
                | ast.BinOp(left=node)
                | ast.Call(ast.Attribute(node, "format"))
            ):
                continue
            case ast.Constant(str(text)):
                return text[:_LONGEST_VALUE] + "{"
        return ""
