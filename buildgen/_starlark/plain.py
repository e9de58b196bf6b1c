"""Keeps plain arguments, which are most of a BUILD file, away from the parser.

Each run of lines such as `name = "x",` or `deps = ["a", "b"],` gives way to one placeholder. If
the tree has all placeholders among the arguments of its top-level calls, then the runs were such
arguments too. If not, the file is parsed as it is.
"""

import ast
from contextlib import suppress
from functools import cached_property
from keyword import iskeyword

from buildgen._regex import regex
from buildgen._starlark.limits import MAX_FILE_TOKENS, StarlarkError
from buildgen._starlark.parse import parse

_STRING = r'"[ !#-\[\]-~]*+"'  # ASCII, without escapes
_COMMENT = r"(?:#[^\n]*+|)"
_LONG_LIST = rf"\[ *+{_COMMENT}\n(?:(?> *+(?:{_STRING}, *+|){_COMMENT}\n))*+ *+\]"
_LITERAL = rf"{_STRING}|\[{_STRING}\]|{_LONG_LIST}|True|False|[1-9][0-9]{{0,8}}+|0"
_ARGUMENT = regex(rf"\n    ([a-z][a-z0-9_]*+) = ({_LITERAL}),(?=\n| ++#)")
_PLACEHOLDER = "__plain_"


class PlainKeyword(ast.keyword):
    """An argument that is a string, a list of strings, a bool or a number, still as text."""

    __slots__ = ("arg", "end_lineno", "lineno", "literal")

    def __init__(self, name: str, literal: str, line: int, last_line: int) -> None:
        self.arg = name
        self.literal = literal
        self.lineno = line
        self.end_lineno = last_line

    @cached_property
    def value(self) -> ast.expr:  # type: ignore[override]
        return ast.increment_lineno(ast.parse(self.literal, mode="eval").body, self.lineno - 1)

    def evaluated(self) -> list[str] | str | int:
        if self.literal[0] == "[":
            return list(self.elements()[0])
        if self.literal[0] == '"':
            return self.literal[1:-1]
        return int(self.literal) if self.literal.isdigit() else self.literal == "True"

    def elements(self) -> tuple[tuple[str, ...], tuple[int, ...]]:
        """The strings of a list, and the line of each."""
        strings = self.literal.split('"')[1::2]
        first, last = self.lineno, self.end_lineno or 0
        if first == last:
            return tuple(strings), (first,)
        if len(strings) == last - first - 1 and "#" not in self.literal:
            return tuple(strings), tuple(range(first + 1, last))
        rows = enumerate(map(str.lstrip, self.literal.split("\n")), first)
        found = {line: row.split('"')[1] for line, row in rows if row.startswith('"')}
        return tuple(found.values()), tuple(found)


def parse_build_file(text: str) -> ast.Module:
    """As `parse`, but with a PlainKeyword for each plain argument of a top-level call."""
    if len(text) <= MAX_FILE_TOKENS and _PLACEHOLDER not in text:
        rest, runs = _take_runs(text)
        with suppress(StarlarkError):
            tree = parse(rest)
            if _put_back(tree, runs):
                return tree
    return parse(text)


def _take_runs(text: str) -> tuple[str, dict[str | None, list[ast.keyword]]]:
    """The text with placeholders, at the same lines, and the arguments that each stands for."""
    runs: dict[str | None, list[ast.keyword]] = {}
    run: list[ast.keyword] = []
    pieces = []
    line, in_call = 1, False
    *parts, tail = _ARGUMENT.split(text)
    for before, name, literal in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if before:
            run = []
            pieces.append(before)
            line += before.count("\n")
            in_call = _opens_call(before) or (in_call and "\n)" not in before)
        first, line = line + 1, line + 1 + literal.count("\n")
        if not in_call or iskeyword(name):
            run = []
            pieces.append(f"\n    {name} = {literal},")
            continue
        if not run:
            placeholder = f"{_PLACEHOLDER}{len(runs)}"
            runs[placeholder] = run
        pieces.append(("\n" if run else f"\n{placeholder}=0,") + "\n" * (line - first))
        run.append(PlainKeyword(name, literal, first, line))
    return "".join(pieces) + tail, runs


def _opens_call(text: str) -> bool:
    return text[-1] == "(" and text[text.rfind("\n") + 1 : -1].isidentifier()


def _put_back(tree: ast.Module, runs: dict[str | None, list[ast.keyword]]) -> bool:
    """False if some placeholder is not an argument of a top-level call."""
    for statement in tree.body:
        if type(statement) is ast.Expr and type(call := statement.value) is ast.Call:
            written, call.keywords = call.keywords, []
            for keyword in written:
                call.keywords += runs.pop(keyword.arg, [keyword])
    return not runs
