"""Follows the files that `args` names in plain words, as a test runner needs them."""

import re
from collections.abc import Iterator

from buildgen._bazel.label import absolute, path_of
from buildgen._bazel.outline import Statement
from buildgen._guess.rules import holds_labels
from buildgen._plan.draft import Draft
from buildgen._plan.habits.attributes import spellings
from buildgen._workspace.paths import is_within

WORD_OR_EXPANSION = re.compile(r"\$\([^)]*\)|(?<![^\s=,])[\w./+@-]+")


def followed_word(
    draft: Draft, statement: Statement, package: str, destination: str, word: str
) -> str:
    """A path from the root names its file. Less than that may be chance, unless the rule has it."""
    moves, folder = draft.base.change.moves, word.rstrip("/")
    if "/" in word and word in moves:
        return moves[word]
    packages = draft.carried.moved_packages
    if "/" in word and packages.get(folder) and folder not in draft.base.tree.folders:
        return packages[folder] + word.removeprefix(folder)
    origins = (old for old, new in packages.items() if new == package)
    for home in (package, *origins):
        for path in _moved_files_of(draft, statement, home, is_bare_word=word.isidentifier()):
            if word in (before := spellings(path, home)):
                new_home = destination if is_within(moves[path], destination) else ""
                return spellings(moves[path], new_home)[before.index(word)]
    return word


def _moved_files_of(
    draft: Draft, statement: Statement, package: str, *, is_bare_word: bool
) -> Iterator[str]:
    """A bare word may well be a command, so it counts only for a source that is run by another."""
    mains = [token.string for token in statement.argument("main")]
    for token in statement.tokens:
        if token.string and holds_labels(token.attr):
            path = path_of(absolute(token.string, package))
            is_run_by_another = bool(mains) and token.string not in mains
            if path in draft.base.change.moves and (is_run_by_another or not is_bare_word):
                yield path
