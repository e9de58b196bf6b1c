"""Copies rules to another package, with the loads and variables that they use."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count, takewhile

from buildgen._bazel.edits import AddRule, Code, CopyStatements, Replacement
from buildgen._bazel.glob import glob
from buildgen._bazel.outline import Statement, Token
from buildgen._edit.order import is_sorted_attribute, string_key
from buildgen._guess.rules import holds_labels
from buildgen._plan.draft import Draft
from buildgen._plan.moves.labels import Follow, Respelling
from buildgen._plan.naming import Names
from buildgen._plan.targets.macro_choice import STOCK_RULES, stock_load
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
        if statement.number in self._numbers:
            return
        self._numbers.add(statement.number)
        spans = list(self._computed_labels(statement))
        spans += self._globs_left_behind(_without(statement, spans))
        rest = _without(statement, spans)
        self._replacements += [*replacements, *spans, *self._respelling.of(rest)]
        self._replacements += list(self._renamed_symbols(rest))

    def _computed_labels(self, statement: Statement) -> Iterator[Replacement]:
        """Relative labels that no string spells out would mean others there, so list them."""
        rule = self._draft.base.packages.rules(self._old).get(statement.name)
        for attr in filter(holds_labels, statement.attrs):
            held, span = rule.attrs.get(attr) if rule else None, statement.argument(attr)
            if not held or "glob" in (x.text for x in span):
                continue
            definitions = (x for token in span for x in self._definitions.get(token.text, ()))
            tokens = [*span, *(token for x in definitions for token in x.tokens)]
            spelled = {x.string for x in tokens if x.is_whole or (x.string or "")[:1] == ":"}
            if "glob" in (x.text for x in tokens) or all(
                "//" in x or x in spelled for x in held.values
            ):
                continue
            if held.complete and not (held.conditional or held.calls) and held.extendable:
                labels = filter(None, (self._respelling.label(span[0], x) for x in held.values))
                yield Replacement(span[0].start, self._outline.code(span), _list_code(attr, labels))
            else:
                label = f"//{self._old}:{statement.name}"
                message = f"{label} moves to //{self._new}, but its `{attr}` is computed"
                self._draft.leave("cannot-edit", label, message, "Correct it by hand there.", attr)

    def finish(self) -> list[str]:
        """Returns the labels that the copies name."""
        draft = self._draft
        source = draft.references.read(draft.package(self._old).build_file)
        what = tuple(sorted(self._numbers)), tuple(self._replacements)
        before_line = draft.package(self._new).closing_line
        draft.edit_file(self._new, CopyStatements(source, *what, before_line))
        return self._respelling.labels

    def _renamed_symbols(self, statement: Statement) -> Iterator[Replacement]:
        loads = {load.name: load for load in self._draft.package(self._old).loads}
        for token in (x for x in statement.tokens if x.is_value):
            name = token.text
            if name in loads:
                name = self._symbol(loads[name].label, loads[name].symbol)
            elif token is statement.tokens[0] and statement.function in STOCK_RULES:
                name = self._symbol("", name)
            elif name in self._definitions:
                name = self._variable(name)
            if name != token.text:
                yield Replacement(token.start, token.text, name)

    @cached_property
    def _definitions(self) -> dict[str, list[Statement]]:
        found = {name: list[Statement]() for name in self._draft.package(self._old).variables}
        for statement in self._outline.statements:
            for name in found.keys() & statement.variables:
                found[name].append(statement)
        return found

    def _symbol(self, load: str, symbol: str) -> str:
        """A stock rule is the same whether it is native or loaded, and from whichever file."""
        loads = self._draft.loads
        if symbol in STOCK_RULES and _is_stock(self._draft, load):
            held = loads.bindings(self._new).get(symbol)
            if held and held[1] == symbol and _is_stock(self._draft, held[0]):
                return symbol
            load = load or (stock_load(self._draft) if held else "")
        return loads.name(self._new, load, symbol)

    def _variable(self, name: str) -> str:
        """Its name in the other file, where its definition goes unless the same is there."""
        if name not in self._variables:
            own = self._definitions[name]
            other = [x for x in self._draft.outline(self._new).statements if name in x.variables]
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
            if not glob(draft.index.tree.package_files(old), patterns, ()):
                continue
            owner = statement.name or "_".join(statement.variables).lower()
            name = self._names.claim(old, f"{owner}_{span[0].attr or 'files'}", "library")
            code = self._outline.code(span)
            attrs = ("srcs", Code(code)), ("visibility", (f"//{self._new}:__pkg__",))
            draft.edit_file(old, AddRule(name, "filegroup", attrs, draft.package(old).closing_line))
            group = json.dumps([f"//{old}:{name}"], ensure_ascii=False)
            is_split = glob(self._moved_along, patterns, ())
            yield Replacement(span[0].start, code, f"{code} + {group}" if is_split else group)

    @cached_property
    def _moved_along(self) -> list[str]:
        """The files that have the same name in the new package as they had in the old."""
        moves = self._draft.index.change.moves
        names = (relative(path, self._old) for path in moves if is_within(path, self._old))
        return [x for x in names if moves[join(self._old, x)] == join(self._new, x)]


def _without(statement: Statement, spans: Sequence[Replacement]) -> Statement:
    rest = (
        x for x in statement.tokens if not any(0 <= x.start - y.start < len(y.old) for y in spans)
    )
    return statement._replace(tokens=list(rest))


def _list_code(attr: str, strings: Iterable[str]) -> str:
    """As the argument of a rule that buildifier has laid out."""
    texts = sorted(strings, key=string_key) if is_sorted_attribute("", attr) else list(strings)
    if len(texts) < 2:
        return "[" + "".join(f'"{text}"' for text in texts) + "]"
    return "[\n" + "".join(f'        "{text}",\n' for text in texts) + "    ]"


def _is_stock(draft: Draft, load: str) -> bool:
    return not load or draft.index.facts.modules.has("rules_python", load)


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
