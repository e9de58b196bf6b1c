"""The paths that git is told to ignore or to leave to a submodule."""

import re
from functools import cache, cached_property

from buildgen._policy.patterns import path_matches, rebased
from buildgen._regex import regex
from buildgen._resolve.index import Index
from buildgen._workspace.paths import is_within, join, parent

_SUBMODULE_PATH = regex(r"^\s*path\s*=\s*(\S.*?)\s*$", re.MULTILINE)
_MOST_WILDCARDS = 4  # with many more, a match may never end


class GitPaths:
    """What git's own files say of a path: that it is ignored, or lies in a submodule."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._patterns_in = cache(self._read_patterns)

    def is_ignored(self, path: str) -> bool:
        return path_matches(self._patterns_in(parent(path)), path)

    def to_be_added(self, path: str) -> str:
        """Under `--tracked-only`: the file on disk that only lacks a `git add` to be this one."""
        is_new = self._index.facts.files.is_untracked(path) and not self.is_ignored(path)
        if is_new and path not in self._index.change.deleted:
            return path
        return self._index.change.untracked_moves.get(path, "")

    def is_in_absent_submodule(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self._absent_submodules)

    @cached_property
    def _absent_submodules(self) -> list[str]:
        folders = _SUBMODULE_PATH.findall(self._text(".gitmodules"))
        return [folder for folder in folders if not self._index.tree.folders.get(folder)]

    def _read_patterns(self, folder: str) -> list[str]:
        inherited = self._patterns_in(parent(folder)) if folder else []
        lines = map(str.rstrip, self._text(join(folder, ".gitignore")).splitlines())
        own = [rebased(line, folder) for line in lines if _is_pattern(line)]
        return inherited + own

    def _text(self, path: str) -> str:
        return self._index.facts.files.text(path) if self._index.tree.has_file(path) else ""


def _is_pattern(line: str) -> bool:
    if line.startswith("#") or line.endswith("\\") or not line.strip("!/"):
        return False
    return len(re.findall(r"\*+", line)) <= _MOST_WILDCARDS
