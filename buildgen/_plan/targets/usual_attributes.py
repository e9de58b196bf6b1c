"""Of the attributes that its neighbours share, those that a new target can take."""

from functools import cache, partial

from buildgen._bazel.edits import Value
from buildgen._bazel.label import absolute
from buildgen._graph.search import reachable
from buildgen._guess.rules import holds_labels
from buildgen._plan.draft import Draft
from buildgen._plan.habits.attributes import OWN_SOURCE, for_source, shared_attributes
from buildgen._plan.targets.roles import Roles
from buildgen._policy.schema import Role
from buildgen._regex import regex

_QUOTED_LABEL = regex(r"""(?<=["'])(?://|:)[^"']+""")


class UsualAttributes:
    """A habit is a guess, and gives way to policy, visibility and imports."""

    def __init__(self, draft: Draft, roles: Roles) -> None:
        self._draft = draft
        self._index = draft.base
        self._roles = roles
        self.shared = cache(partial(shared_attributes, draft))

    def of(self, package: str, role: Role, symbol: str, files: list[str]) -> dict[str, Value]:
        if not (usual := self.shared(package, role, symbol)):
            return {}
        importers = {user for path in files for user, _ in self._index.resolver.importers(path)}
        attrs = {k: v for k, v in usual.items() if self._fits(package, k, v, importers)}
        # `$(location)` needs its label among the data.
        peers = self._draft.neighbours.peers(package, role, symbol)
        lacks_data = "data" not in attrs and any("data" in x.rule.attrs for x in peers)
        attrs = {k: v for k, v in attrs.items() if not (lacks_data and _names_others(v))}
        if "args" in attrs:
            attrs["args"] = for_source(attrs["args"], files[0], package)
        return attrs

    def _fits(self, package: str, attr: str, value: Value, importers: set[str]) -> bool:
        index = self._index
        if attr == "visibility":
            return self._draft.policy(package).visibility.new == "auto"
        if attr == "testonly":
            return all(map(self._is_test_code, importers))
        texts = _QUOTED_LABEL.findall(repr(value))
        if holds_labels(attr) and isinstance(value, tuple):
            texts += map(str, value)
        labels = [absolute(text, package) for text in texts]
        if any(index.sight.is_hidden(label, package) for label in labels):
            return False
        users = {label for path in importers for label in index.targets.owners.get(path, ())}
        return not users or users.isdisjoint(reachable(labels, index.graph.edges))

    def _is_test_code(self, path: str) -> bool:
        owners = self._index.targets.owning(path)
        return all(x.is_testonly for x in owners) if owners else self._roles.of(path) == "test"


def _names_others(value: Value) -> bool:
    texts = map(str, value if isinstance(value, tuple) else [value])
    return any("$(" in text and OWN_SOURCE not in text for text in texts)
