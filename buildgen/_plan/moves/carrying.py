"""Copies rules to another package, with the loads and variables that they use."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, takewhile

from buildgen._bazel.edits import AddRule, Code, CopyStatements, Replacement
from buildgen._bazel.glob import glob
from buildgen._bazel.outline import Statement, Token
from buildgen._plan.draft import Draft
from buildgen._plan.moves.labels import Follow, Respelling
from buildgen._plan.naming import Names
from buildgen._plan.targets.macro_choice import STOCK_LOAD, STOCK_RULES
from buildgen._workspace.paths import is_within, join, relative


class Carrier:
    """From one BUILD file to another."""

    def __init__(self, draft: Draft, old: str, new: str, follow: Follow) -> None:
        self._draft = draft
        self._old, self._new = old, new
        self._respelling = Respelling(draft, old, new, follow)
        self._outline = draft.outline(old)
        self._numbers: set[int] = set()
        self._replacements: list[Replacement] = []
        self._variables: dict[str, str] = {}
        self._names = Names(draft)

    def carry(self, statement: Statement, replacements: Sequence[Replacement] = ()) -> None:
        self._numbers.add(statement.number)
        globs = list(self._globs_left_behind(statement))
        others = [*self._respelling.of(statement), *self._renamed_symbols(statement)]
        self._replacements += [*replacements, *globs]
        self._replacements += [
            x for x in others if not any(0 <= x.start - y.start < len(y.old) for y in globs)
        ]

    def finish(self) -> list[str]:
        """Returns the labels that the copies name."""
        draft = self._draft
        source = draft.references.read(draft.package(self._old).build_file)
        what = tuple(sorted(self._numbers)), tuple(self._replacements)
        before_line = draft.package(self._new).closing_line
        draft.edit_file(self._new, CopyStatements(source, *what, before_line))
        return self._respelling.labels

    def _renamed_symbols(self, statement: Statement) -> Iterator[Replacement]:
        package = self._draft.package(self._old)
        loads = {load.name: load for load in package.loads}
        for token in statement.tokens:
            name = token.text
            if token.is_value and name in loads:
                name = self._symbol(loads[name].label, loads[name].symbol)
            elif token is statement.tokens[0] and statement.function in STOCK_RULES:
                name = self._symbol("", name)
            elif token.is_value and name in package.variables:
                name = self._variable(name)
            if name != token.text:
                yield Replacement(token.start, token.text, name)

    def _symbol(self, load: str, symbol: str) -> str:
        """A stock rule is the same whether it is native or loaded, and from whichever file."""
        loads = self._draft.loads
        if symbol in STOCK_RULES and _is_stock(load):
            held = loads.bindings(self._new).get(symbol)
            if held and held[1] == symbol and _is_stock(held[0]):
                return symbol
            load = load or (STOCK_LOAD if held else "")
        return loads.name(self._new, load, symbol)

    def _variable(self, name: str) -> str:
        """Its name in the other file, where its definition goes unless the same is there."""
        if name not in self._variables:
            own = [x for x in self._outline.statements if x.variable == name]
            other = [x for x in self._draft.outline(self._new).statements if x.variable == name]
            is_there = _words(own) == _words(other) and not any(map(_is_local, own))
            bound = self._draft.loads.bindings(self._new)
            names = (f"{name}_{n}" if n > 1 else name for n in count(1))
            free = name if is_there else next(x for x in names if x not in bound)
            self._variables[name], bound[free] = free, ("", "")
            for statement in () if is_there else own:
                self.carry(statement)
        return self._variables[name]

    def _globs_left_behind(self, statement: Statement) -> Iterator[Replacement]:
        """A glob cannot see into another package, so a `filegroup` takes its place there."""
        draft, old = self._draft, self._old
        for span in _glob_calls(statement):
            included = takewhile(lambda token: token.text != "]", span)
            patterns = [token.string for token in included if token.string]
            has_stayed = glob(draft.index.tree.package_files(old), patterns, ())
            if has_stayed and not glob(self._moved_along, patterns, ()):
                base = f"{statement.name or statement.variable.lower()}_{span[0].attr or 'files'}"
                name, code = self._names.claim(old, base, "library"), self._outline.code(span)
                attrs = ("srcs", Code(code)), ("visibility", (f"//{self._new}:__pkg__",))
                draft.edit_file(
                    old, AddRule(name, "filegroup", attrs, draft.package(old).closing_line)
                )
                label = json.dumps([f"//{old}:{name}"], ensure_ascii=False)
                yield Replacement(span[0].start, code, label)

    @cached_property
    def _moved_along(self) -> list[str]:
        """The files that have the same name in the new package as they had in the old."""
        moves = self._draft.index.change.moves
        names = (relative(path, self._old) for path in moves if is_within(path, self._old))
        return [x for x in names if moves[join(self._old, x)] == join(self._new, x)]


def _is_stock(load: str) -> bool:
    return not load or load.startswith("@rules_python//")


def _glob_calls(statement: Statement) -> Iterator[list[Token]]:
    tokens = statement.tokens
    for start in (n for n, x in enumerate(tokens[:-1]) if x.text == "glob" and x.is_value):
        depth = 0
        for stop, token in enumerate(tokens[start + 1 :], start + 2):
            depth += (token.text == "(") - (token.text == ")")
            if not depth:
                yield tokens[start:stop]
                break


def _words(statements: list[Statement]) -> list[str]:
    return [
        token.text for statement in statements for token in statement.tokens if token.text != ","
    ]


def _is_local(statement: Statement) -> bool:
    """Whether the same words could mean something else in another package."""
    strings = filter(None, (token.string for token in statement.tokens))
    return any(x.text.isidentifier() for x in statement.tokens[1:]) or any(
        "//" not in x and any(sign in x for sign in ":./") for x in strings
    )
