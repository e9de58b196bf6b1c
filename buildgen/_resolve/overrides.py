"""The labels that policy names for modules, under `resolve` and `resolve_regexp`."""

from functools import cache
from typing import TYPE_CHECKING

from buildgen._bazel.label import absolute, is_external
from buildgen._policy.patterns import Match, ModulePatterns, dotted_prefixes
from buildgen._policy.regexps import label_for
from buildgen._policy.schema import Policy

if TYPE_CHECKING:
    from buildgen._resolve.index import Index


class Overrides:
    def __init__(self, index: "Index", policy: Policy) -> None:
        self._index = index
        self._table = ModulePatterns(policy.resolve)
        self._regexps = policy.resolve_regexp
        self.match = cache(self._match) if self._regexps else self._table.match

    def _match(self, module: str) -> Match | None:
        return self._table.match(module) or self._by_regexp(module)

    def _by_regexp(self, module: str) -> Match | None:
        for entry in reversed(self._regexps):
            if label := label_for(module, entry.pattern, entry.label):
                # In `from a.b import C`, a group may take in `C`, which no target is named after.
                labels = (label_for(x, entry.pattern, entry.label) for x in dotted_prefixes(module))
                best = next((x for x in labels if x and self._may_exist(x)), label)
                return Match(entry.pattern, (best,))
        return None

    def _may_exist(self, text: str) -> bool:
        label = self._index.as_declared(absolute(text, ""))
        return is_external(label) or self._index.packages.rule(label) is not None
