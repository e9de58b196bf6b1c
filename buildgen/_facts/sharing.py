"""Lets the facts of many files share their equal parts. That halves them, but takes time."""

from collections.abc import Hashable, Iterator
from typing import Any

from msgspec.structs import force_setattr

from buildgen._bazel.rules import Package
from buildgen._python.source import Source


class _Pool(dict[Hashable, Any]):
    def __missing__(self, part: Hashable) -> Any:
        self[part] = part
        return part


def sharing_rules(packages: Iterator[Package]) -> Iterator[Package]:
    shared = _Pool().__getitem__
    for package in packages:
        for rule in package.rules + package.hidden_rules:
            for field in ("kind", "load", "symbol"):
                force_setattr(rule, field, shared(getattr(rule, field)))
            for held in rule.attrs.values():
                force_setattr(held, "values", tuple(map(shared, held.values)))
                force_setattr(held, "lines", shared(held.lines))
        yield package


def sharing_imports(sources: Iterator[Source]) -> Iterator[Source]:
    shared = _Pool().__getitem__
    for source in sources:
        for item in source.imports:
            force_setattr(item, "module", shared(item.module))
            force_setattr(item, "name", shared(item.name))
        yield source
