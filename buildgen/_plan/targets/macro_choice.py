"""Picks the macro and fixed attributes of a target: by policy, else as its neighbours do."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from itertools import chain
from sys import intern
from typing import NamedTuple

from buildgen._bazel.edits import Value
from buildgen._bazel.label import absolute, is_external, path_of
from buildgen._plan.draft import Draft
from buildgen._plan.habits.attributes import shared_attributes
from buildgen._plan.neighbours import shared
from buildgen._policy.patterns import path_matches
from buildgen._policy.schema import AttributeValue, GenerateRule, Policy, Role, as_list
from buildgen._resolve.targets import Target

GENERATED_ATTRS = {
    *("name", "srcs", "pyi_srcs", "pyi_deps"),
    *("imports", "testonly", "visibility", "strict_deps"),
}
# A macro that some neighbour calls with no more than these needs no other argument.
ORDINARY_ATTRS = {
    *GENERATED_ATTRS,
    *("deps", "main", "data", "tags", "size", "timeout", "shard_count"),
    *("srcs_version", "python_version"),
}
_CLEAR_MAJORITY = 0.75
STOCK_RULES = ("py_library", "py_binary", "py_test")


class Symbol(NamedTuple):
    load: str
    name: str


def stock_load(draft: Draft) -> str:
    return draft.index.facts.modules.spell("@rules_python//python:defs.bzl")


def as_values(attrs: Mapping[str, AttributeValue]) -> dict[str, Value]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in attrs.items()}


def loads_of(policy: Policy, name: str) -> list[str]:
    """The files that export the macro that policy last gives this name."""
    entries = [macro for macro in policy.macros if name in as_list(macro.name) and macro.load]
    return [absolute(load, "") for load in as_list(entries[-1].load)] if entries else []


class MacroChoice:
    """Knows the macros that policy asks for, and those that the workspace uses."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._index = draft.index
        self._can_be_copied = cache(self._find_if_copyable)

    def matching_rules(self, policy: Policy, path: str, role: Role) -> list[GenerateRule]:
        return [
            rule
            for rule in policy.generate.rules
            if (rule.role or _role_of(policy, rule.macro) or role) == role
            and (not rule.files or path_matches(rule.files, path))
        ]

    def by_rules(self, policy: Policy, rules: list[GenerateRule]) -> Symbol | None:
        """The last rule's macro. One whose file is missing gives way to an earlier one."""
        symbols = [self._named(policy, rule.macro) for rule in reversed(rules) if rule.macro]
        return next((s for s in symbols if self._exists(s.load)), symbols[0] if symbols else None)

    def for_new_target(
        self, package: str, path: str, role: Role, only: Symbol | None = None
    ) -> Iterator[tuple[Symbol, dict[str, Value]]]:
        """Each macro that may do, with its fixed attributes. The last of several is stock."""
        policy = self._draft.policy(package)
        rules = self.matching_rules(policy, path, role)
        named = filter(None, [self.by_rules(policy, rules)])
        for symbol in [only] if only else chain(named, self._as_others_do(package, role, policy)):
            macro = self._index.macros.declared(*symbol, policy)
            attrs = as_values(macro.attrs if macro else {})
            for rule in rules:
                attrs |= as_values(rule.attrs)
            yield symbol, attrs

    def _as_others_do(self, package: str, role: Role, policy: Policy) -> Iterator[Symbol]:
        """The macro of nearly all its peers; else, of those in its package, the most usual in the
        workspace; else any other that is in use; else the stock one.
        """
        peers = self._draft.neighbours.peers(package, role)
        habit = shared([Symbol(x.rule.load, x.rule.symbol) for x in peers])
        if habit and self._can_be_copied(package, role, habit):
            yield habit
        here, anywhere = (self._ordinary_uses.get((x, role), Counter()) for x in (package, None))
        if here:
            leader, count = here.most_common(1)[0]
            if count >= _CLEAR_MAJORITY * here.total():
                yield leader
        yield from sorted(anywhere, key=lambda symbol: (symbol not in here, -anywhere[symbol]))
        name = intern(f"py_{role}")
        stock = [symbol for symbol, _ in self._all_uses.most_common() if symbol.name in STOCK_RULES]
        yield from (symbol for symbol in stock if symbol.name == name)
        if stock and _has_all_stock_rules(stock[0].load):
            yield Symbol(stock[0].load, name)
        yield self._named(policy, name)
        yield Symbol(stock_load(self._draft), name)

    def _find_if_copyable(self, package: str, role: Role, symbol: Symbol) -> bool:
        """Whether some peer calls it with no more than a new target would get."""
        known = ORDINARY_ATTRS.union(shared_attributes(self._draft, package, role, symbol.name))
        peers = self._draft.neighbours.peers(package, role, symbol.name)
        return any(_is_plain(x) and x.rule.arguments <= {*known, x.macro.deps_attr} for x in peers)

    def _named(self, policy: Policy, name: str) -> Symbol:
        """Of the files that export a macro, the one that the workspace loads it from most."""
        loads = loads_of(policy, name)
        for symbol, _ in self._all_uses.most_common():
            if symbol.name == name and (not loads or symbol.load in loads):
                return symbol
        return Symbol(next(filter(self._exists, loads), loads[0] if loads else ""), name)

    def _exists(self, load: str) -> bool:
        return not load or is_external(load) or path_of(load) in self._index.facts.loadable

    @cached_property
    def _all_uses(self) -> Counter[Symbol]:
        targets = self._index.targets.by_label.values()
        return Counter(Symbol(target.rule.load, target.rule.symbol) for target in targets)

    @cached_property
    def _ordinary_uses(self) -> dict[tuple[str | None, Role], Counter[Symbol]]:
        """By package, where None is the whole workspace."""
        uses: dict[tuple[str | None, Role], Counter[Symbol]] = {}
        for target in self._index.targets.by_label.values():
            rule = target.rule
            attrs = rule.arguments - {target.macro.deps_attr}
            if _is_plain(target) and target.sources and attrs <= ORDINARY_ATTRS:
                for key in ((target.package, target.role), (None, target.role)):
                    uses.setdefault(key, Counter())[Symbol(rule.load, rule.symbol)] += 1
        return uses


def _is_plain(target: Target) -> bool:
    return target.rule.editable and "." not in target.rule.kind and bool(target.macro.deps_attr)


def _has_all_stock_rules(load: str) -> bool:
    return not load or (is_external(load) and load.endswith(":defs.bzl"))


def _role_of(policy: Policy, name: str) -> str | None:
    entries = (m for m in reversed(policy.macros) if m.role and name in as_list(m.name))
    return next((macro.role for macro in entries), None)
