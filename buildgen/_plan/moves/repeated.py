"""Finds the files that have moved again since a sync, by way of a path that git never saw."""

from msgspec.structs import replace

from buildgen._bazel.outline import Outline
from buildgen._history.change import Change
from buildgen._policy.patterns import path_matches
from buildgen._resolve.index import Index
from buildgen._workspace.paths import basename, join, parent


def with_repeated_moves(index: Index) -> Change:
    """A file that has lost its rule since the base is the one that a new rule lists in vain.

    They are paired by name, or if each is the only test or the only other file.
    """
    change, targets = index.change, index.targets
    absent = {path for target in targets.by_label.values() for path in target.absent}
    if not (change.build_files and absent - change.deleted.keys()):
        return change
    edited = {*change.build_files, *change.added}
    were_listed = {
        join(parent(build_file), token.string.removeprefix(":"))
        for build_file, data in change.build_files.items()
        for statement in Outline(data).statements
        for token in statement.tokens
        if token.string
    }
    lost = {x for t in targets.by_label.values() if t.build_file in edited for x in t.absent}
    lost -= were_listed | change.deleted.keys()
    origins = {new: old for old, new in change.moves.items()}
    unowned = index.sources.keys() - targets.owners.keys()
    found = {
        x for x in unowned if origins.get(x, x) in were_listed and origins.get(x) not in absent
    }

    def is_test(path: str) -> bool:
        return path_matches(index.policies.at(parent(path)).generate.tests, path)

    moves: dict[str, str] = {}
    for key in (basename, is_test):
        for value in set(map(key, lost)):
            olds, news = ([x for x in paths if key(x) == value] for paths in (lost, found))
            if len(olds) == len(news) == 1:
                moves[olds[0]] = news[0]
        lost, found = lost - moves.keys(), found - set(moves.values())
    if not moves:
        return change
    deleted = {**change.deleted, **dict.fromkeys(moves, 0)}
    return replace(change, moves={**change.moves, **moves}, deleted=deleted)
