"""Finds the files that have moved again since a sync, by way of a path that git never saw.

A folder that moves twice in this way is followed by Python deps alone.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from buildgen._bazel.label import absolute, path_of
from buildgen._bazel.outline import Outline
from buildgen._history.change import Change
from buildgen._policy.patterns import path_matches
from buildgen._resolve.index import Index
from buildgen._workspace.paths import basename, join, parent

_Entry = tuple[str, str]
"""A file, and the kind of a rule that lists it."""


def with_repeated_moves(index: Index) -> Change:
    """A file that has lost its rule since the base is the one that a new rule lists in vain.

    They are paired by name, or if each is the only one of its sort that such a rule has.
    """
    change = index.change
    listed = set(_listed_now(index)) if change.build_files else set()
    absent = {path for path, _ in listed if not index.tree.has_file(path)}
    if not absent - change.deleted.keys():
        return change
    before = _listed_at_base(change)
    unseen = absent - {path for path, _ in before} - change.deleted.keys()
    lost = {(x, kind) for x, kind in listed if x in unseen}
    now = ((change.moves.get(x, x), kind) for x, kind in before if x not in absent)
    owned = {path for path, _ in listed}.union(index.targets.owners)
    found = {(x, kind) for x, kind in now if index.tree.has_file(x) and x not in owned}

    def by_name(entry: _Entry) -> object:
        return basename(entry[0])

    def by_sort(entry: _Entry) -> object:
        path, kind = entry
        tests = index.policies.at(parent(path)).generate.tests
        return kind, path.rpartition(".")[2], path_matches(tests, path)

    moves: dict[str, str] = {}
    for key in (by_name, by_sort):
        for value in set(map(key, lost)):
            olds, news = ({x[0] for x in each if key(x) == value} for each in (lost, found))
            if len(olds) == len(news) == 1:
                moves[olds.pop()] = news.pop()
        lost = {x for x in lost if x[0] not in moves}
        found = {x for x in found if x[0] not in moves.values()}
    if not moves:
        return change
    deleted = {**change.deleted, **dict.fromkeys(moves, 0)}
    return replace(change, moves={**change.moves, **moves}, deleted=deleted)


def _listed_now(index: Index) -> Iterator[_Entry]:
    """In the BUILD files that have changed."""
    change = index.change
    edited = {*change.build_files, *change.added}
    names = [x for x, path in index.tree.build_files.items() if path in edited]
    for name in filter(index.packages.python.__contains__, names):
        yield from ((path, x.rule.kind) for x in index.targets_in(name) for path in x.absent)
    # Packages with no Python are read only on a sign that they matter.
    if any(path.endswith(".proto") for path in change.moves):
        for name in names:
            for rule in index.packages.rules(name).values():
                paths = (path_of(absolute(text, name)) for text in rule.values("srcs"))
                yield from ((path, rule.kind) for path in paths if path.endswith(".proto"))


def _listed_at_base(change: Change) -> set[_Entry]:
    return {
        (join(parent(build_file), token.string.removeprefix(":")), statement.function)
        for build_file, data in change.build_files.items()
        for statement in Outline(data).statements
        for token in statement.tokens
        if token.string and token.string.endswith((".py", ".proto"))
    }
