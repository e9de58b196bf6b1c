"""Follows the files that `args` names in plain words, as a test runner needs them."""

import re
from collections.abc import Iterable, Iterator

from buildgen._bazel.label import absolute, path_of
from buildgen._bazel.outline import Statement
from buildgen._guess.rules import holds_labels
from buildgen._plan.draft import Draft
from buildgen._plan.habits.attributes import spellings
from buildgen._workspace.paths import ancestors, is_within

WORD_OR_EXPANSION = re.compile(r"\$\([^)]*\)|(?<![^\s=,])[\w./+@-]+")


def followed_word(
    draft: Draft, statement: Statement, package: str, destination: str, word: str
) -> str:
    """A path from the root names its file. Less than that may be chance, unless the rule has it."""
    moves = draft.base.change.moves
    if "/" in word and (new := moves.get(word) or _moved_folder(draft, word)):
        return new
    origins = (old for old, new in draft.carried.moved_packages.items() if new == package)
    homes = package, *origins
    for home in homes:
        for attr, path in _moved_files_of(draft, statement, home):
            new_home = destination if is_within(moves[path], destination) else ""
            pairs = zip(spellings(path, home), spellings(moves[path], new_home), strict=True)
            for new in (new for old, new in pairs if old == word):
                is_run = word.endswith(".py") or _has_runner(draft, statement, homes)
                if (is_run and attr == "srcs") or _is_in_full(word, path):
                    return new
    return word


def _has_runner(draft: Draft, statement: Statement, homes: Iterable[str]) -> bool:
    targets = (draft.base.targets.by_label.get(f"//{home}:{statement.name}") for home in homes)
    return any(target and draft.base.testing.runner_of(target) for target in targets)


def _moved_folder(draft: Draft, word: str) -> str:
    """Where a folder of a moved package now is."""
    packages, folders = draft.carried.moved_packages, draft.base.tree.folders
    folder = word.rstrip("/")
    if folder in folders or not (old := next(filter(packages.get, ancestors(folder)), "")):
        return ""
    new = packages[old] + word.removeprefix(old)
    return new if new.rstrip("/") in folders else ""


def _is_in_full(word: str, path: str) -> bool:
    """Whether it is the path or the module from the root, and no bare word such as a command."""
    return "." in word and path in (word, word.replace(".", "/") + ".py")


def _moved_files_of(draft: Draft, statement: Statement, package: str) -> Iterator[tuple[str, str]]:
    """Each with the attribute that lists it."""
    for token in statement.tokens:
        if token.string and holds_labels(token.attr):
            path = path_of(absolute(token.string, package))
            if path in draft.base.change.moves:
                yield token.attr, path
