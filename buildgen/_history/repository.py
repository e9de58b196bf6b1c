"""What git says of a workspace. Each question is asked once."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Thread

from buildgen._errors import BuildgenError
from buildgen._regex import regex
from buildgen._workspace.git import Changes, changes_since, git, read_blobs, untracked_files

# Unlike `git diff`, the commands that take these neither write the index nor run a diff driver.
_RAW = ("--raw", "-r", "-z", "--no-renames", "--relative", "--ignore-submodules")
_ENTRY = regex(rb":\d+ \d+ (\w+) \w+ (\w)\0([^\0]*)\0")
_COMMIT = regex(rb"\w+\0((?::[^\0]*\0[^\0]*\0)*)")
_MOST_PATHSPECS = 100

Step = dict[str, str]
"""For each path that one change touched, the id of the blob that it held; empty if it is new."""


class Repository:
    """Its answers hold while HEAD, git's index and the list of files stay as they are."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._differing: dict[str, Step] = {}
        self._edited: dict[str, set[str]] = {}
        self._blobs: dict[str, bytes] = {}
        self._asking: list[Thread] = []
        self.untracked = cache(lambda: untracked_files(root))
        self.since = cache(self._since)
        self.commits = cache(self._commits)

    def ask_ahead(self, head: str, revision: str | None) -> None:
        """Git looks at every file, and can do so while the planner is loaded."""

        def ask_about_files() -> None:
            with suppress(BuildgenError):  # it is raised again when the answer is needed
                self.untracked()
                if revision is not None:
                    self.since(revision)

        def ask_about_head() -> None:
            with suppress(BuildgenError):
                self.differing(head)

        if head and not (self._asking or self._differing):
            self._asking = [Thread(target=ask_about_files), Thread(target=ask_about_head)]
            for thread in self._asking:
                thread.start()

    def wait(self) -> None:
        """For the answers that were asked ahead."""
        while self._asking:
            self._asking.pop().join()

    def note_edits(self, paths: Collection[str]) -> None:
        for commit, step in self._differing.items():
            self._edited.setdefault(commit, set()).update(x for x in paths if x not in step)

    def differing(self, commit: str) -> Step:
        """The tracked files that may differ from those of a commit."""
        edited = self._edited.pop(commit, set())
        if commit not in self._differing or len(edited) > _MOST_PATHSPECS:
            self._differing[commit] = self._compared(commit, ())
        elif edited:
            step = self._differing.pop(commit) | self._compared(commit, edited)
            self._differing[commit] = dict(sorted(step.items()))
        return self._differing[commit]

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        wanted = list(ids)
        self._blobs |= read_blobs(self._root, (x for x in wanted if x not in self._blobs))
        return {x: self._blobs[x] for x in wanted if x in self._blobs}

    def _since(self, revision: str) -> Changes:
        return changes_since(self._root, revision, self.untracked)

    def _compared(self, commit: str, paths: Iterable[str]) -> Step:
        literally = {"GIT_LITERAL_PATHSPECS": "1"}
        return _step(git(self._root, "diff-index", *_RAW, commit, "--", *paths, env=literally))

    def _commits(self, last: str, count: int) -> list[Step]:
        """Newest first. The oldest commit of a shallow clone has no parent, and shows no change."""
        if not count:
            return []
        listing = git(self._root, "rev-list", "--first-parent", "--parents", f"-{count}", last)
        pairs = b"".join(b" ".join(line.split()[:2]) + b"\n" for line in listing.splitlines())
        raw = git(self._root, "diff-tree", "--stdin", "--always", *_RAW, stdin=pairs)
        return [_step(found[1]) for found in _COMMIT.finditer(raw)]


def _step(raw: bytes) -> Step:
    entries = _ENTRY.findall(raw)
    return {os.fsdecode(path): "" if x == b"A" else blob.decode() for blob, x, path in entries}
