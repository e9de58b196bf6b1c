"""The bot's own shallow clone. Nothing here writes to the caller's repository."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from buildgen._bot.remote import Remote
from buildgen._bot.seal import is_sealed, seal
from buildgen._errors import BuildgenError
from buildgen._workspace.git import GitError, git, git_line

_CONFIG = f"""
[core]
hooksPath = {os.devnull}
fsmonitor = false
[maintenance]
auto = false
[gc]
auto = 0
[push]
followTags = false
gpgSign = false
recurseSubmodules = no
[i18n]
commitEncoding = UTF-8
"""
# Files are checked out and committed byte for byte, and no `.gitattributes` can start a filter.
_ATTRIBUTES = "* -text -filter -ident -working-tree-encoding !diff\n"
_IDENTITY = {
    "GIT_AUTHOR_NAME": "buildgen",
    "GIT_AUTHOR_EMAIL": "bot@buildgen.invalid",
    "GIT_COMMITTER_NAME": "buildgen",
    "GIT_COMMITTER_EMAIL": "bot@buildgen.invalid",
}
_COMMIT_ID = re.compile(r"\b[0-9a-f]{40,64}\b")
_PLAIN_DIFF = ("diff-tree", "--patch", "--text", "--no-color")


class BranchMoved(BuildgenError):
    """Someone else changed the branch after we read it."""


class Commit(NamedTuple):
    id: str
    content: tuple[bytes, ...]
    """Its tree and parents: all that a new push could change for a reviewer."""
    is_bots: bool


class Clone:
    def __init__(self, folder: Path, caller: Path, remote: Remote) -> None:
        self.folder = folder
        self._caller = caller
        self._remote = remote
        self._submodules: list[Path] = []
        self.empty_submodules: list[Path] = []
        _create_repository(folder, like=caller)

    def default_branch(self) -> str:
        """The branch that the remote's HEAD names; empty if it names none."""
        first = self._ask("ls-remote", "--symref", "--", self._remote.url, "HEAD").split("\t")[0]
        return first.removeprefix("ref: refs/heads/") if first.startswith("ref:") else ""

    def fetch(self, branch: str, depth: int = 1) -> Commit | None:
        """The tip of the remote's `branch`, if there is such a branch."""
        source = f"+refs/heads/{branch}:refs/fetched/{branch}"
        try:
            options = "--quiet", f"--depth={depth}", "--no-tags"
            self._ask("fetch", *options, "--", self._remote.url, source)
        except GitError as error:
            if "couldn't find remote ref" in str(error):
                return None
            raise
        return self._read(git_line(self.folder, "rev-parse", f"refs/fetched/{branch}"))

    def commits_since(self, title: str, tip: Commit) -> int:
        """Those that the last merged commit of this title did not see; with none, all."""
        pattern = "^" + re.sub(r"[][.*^$\\]", r"\\\g<0>", title) + r"\( (.*)\)\{0,1\}$"
        search = "--max-count=1", "--no-merges", "--basic-regexp", f"--grep={pattern}"
        last = git(self.folder, "rev-list", *search, "--format=%B", tip.id).decode(errors="replace")
        line = git_line(self.folder, "rev-list", "--first-parent", tip.id).split()
        # Its message names its base, which a squash or a rebase may have left behind.
        merged, *named = _COMMIT_ID.findall(last) or [""]
        seen = next((x for x in named if x in line), merged)
        count = "rev-list", "--count", "--first-parent", tip.id
        return int(git_line(self.folder, *count, f"^{seen}")) if seen else len(line)

    def check_out(self, commit: Commit) -> None:
        git(self.folder, "update-ref", "--no-deref", "HEAD", commit.id)
        git(self.folder, "read-tree", "--reset", "-u", commit.id)
        for entry in git(self.folder, "ls-files", "--stage", "-z").split(b"\0"):
            if entry.startswith(b"160000 "):
                details, _, path = os.fsdecode(entry).partition("\t")
                self._borrow_submodule(path, details.split()[1])

    def commit(self, parent: Commit, files: Iterable[Path], message: str) -> Commit | None:
        """Commit `files` and nothing else. None if they are as they were in `parent`."""
        names = b"".join(
            os.fsencode(file.relative_to(self.folder).as_posix()) + b"\0"
            for file in map(Path.resolve, files)
            if self._holds(file)
        )
        git(self.folder, "update-index", "--add", "--remove", "-z", "--stdin", stdin=names)
        tree = git_line(self.folder, "write-tree")
        if f"tree {tree}".encode() in parent.content:
            return None
        identity = {name: os.environ.get(name) or value for name, value in _IDENTITY.items()}
        draft = git(
            self.folder, "commit-tree", tree, "-p", parent.id, stdin=message.encode(), env=identity
        )
        sealed = seal(git(self.folder, "cat-file", "commit", draft.decode().strip()))
        stored = git(self.folder, "hash-object", "-t", "commit", "-w", "--stdin", stdin=sealed)
        return self._read(stored.decode().strip())

    def diff(self, old: Commit, new: Commit) -> str:
        return git(self.folder, *_PLAIN_DIFF, old.id, new.id).decode(errors="replace")

    def patch_id(self, old: Commit, new: Commit) -> str:
        """A name for the lines that changed, which stays the same on another base."""
        patch = git(self.folder, *_PLAIN_DIFF, "--unified=0", old.id, new.id)
        return git(self.folder, "patch-id", "--stable", stdin=patch).decode().partition(" ")[0]

    def push(self, branch: str, old: Commit | None, new: Commit | None) -> None:
        """Move `branch` to `new`, or delete it, provided that it still stands at `old`."""
        ref = f"refs/heads/{branch}"
        lease = f"--force-with-lease={ref}:{_id(old)}"
        try:
            self._ask("push", "--quiet", lease, "--", self._remote.url, f"{_id(new)}:{ref}")
        except GitError:
            # Servers word a lost race in many ways, so look at the branch itself.
            self.confirm(branch, old)
            raise

    def confirm(self, branch: str, tip: Commit | None) -> None:
        """Make sure that the remote's `branch` still stands at `tip`."""
        if self.fetch(branch) != tip:
            raise BranchMoved(f"{branch} keeps changing on the remote. Try again")

    def _ask(self, *arguments: str) -> str:
        return self._remote.git(self.folder, *arguments)

    def _holds(self, file: Path) -> bool:
        is_borrowed = any(map(file.is_relative_to, self._submodules))
        return file.is_relative_to(self.folder) and not is_borrowed

    def _read(self, commit_id: str) -> Commit:
        raw = git(self.folder, "cat-file", "commit", commit_id)
        return Commit(commit_id, tuple(raw.partition(b"\nauthor ")[0].split(b"\n")), is_sealed(raw))

    def _borrow_submodule(self, path: str, commit_id: str) -> None:
        """Copy a submodule from the caller's checkout, so that its files do not seem deleted.

        `.gitmodules` is not used, since a file in the workspace may not choose a host.
        """
        source, copy = self._caller / path, self.folder / path
        self._submodules.append(copy)
        if not (source / ".git").exists():
            self.empty_submodules.append(copy)
            return
        _create_repository(copy, like=source)
        try:
            git(copy, "fetch", "--quiet", "--depth=1", "--no-tags", "--", str(source), commit_id)
        except GitError:
            raise BuildgenError(
                f"the submodule {path} lacks {commit_id}, which the base branch uses. "
                "Run `git submodule foreach git fetch`"
            ) from None
        git(copy, "read-tree", "--reset", "-u", commit_id)


def _create_repository(folder: Path, like: Path) -> None:
    hashes = git_line(like, "rev-parse", "--show-object-format")
    no_hooks = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    git(folder, "init", "--quiet", "--template=", f"--object-format={hashes}", env=no_hooks)
    with (folder / ".git/config").open("a", encoding="utf-8") as config:
        config.write(_CONFIG)
    (folder / ".git/info").mkdir(exist_ok=True)
    (folder / ".git/info/attributes").write_text(_ATTRIBUTES, encoding="utf-8")


def _id(commit: Commit | None) -> str:
    return commit.id if commit else ""
