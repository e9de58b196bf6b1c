"""Reads the commits of a git repository, and writes them out in a scratch one."""

import hashlib
import io
import os
import posixpath
import subprocess
from collections.abc import Iterator
from pathlib import Path

from scoring.build_files import BUILD_NAMES
from scoring.tool import ScoringError

Tree = dict[str, str]
"""The blob of each regular file, by its path."""

_VARIABLES = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # for versions that would fetch a missing blob all the same
    "GIT_CONFIG_GLOBAL": os.devnull,
}
_IDENTITY = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")


def git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    command = ["git", "-C", str(folder), *_IDENTITY, *arguments]
    done = subprocess.run(command, input=given, env=os.environ | _VARIABLES, capture_output=True)
    if done.returncode:
        raise ScoringError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace')}")
    return done.stdout


def is_build_file(path: str) -> bool:
    return posixpath.basename(path) in BUILD_NAMES


def candidates(repository: Path, revision: str, span: int, split: str) -> Iterator[str]:
    """The commits that change Python and BUILD files but no `.bzl` file, in the order of a hash."""
    arguments = f"--max-count={span}", "--no-merges", "--min-parents=1", revision, "--"
    commits = git(repository, "rev-list", *arguments).decode().split()
    for commit in sorted(commits, key=lambda x: hashlib.sha256(f"{split}{x}".encode()).digest()):
        listing = git(repository, "diff-tree", "-r", "-z", "--name-only", "--no-commit-id", commit)
        paths = os.fsdecode(listing).split("\0")
        suffixes = {posixpath.splitext(path)[1] for path in paths}
        if ".py" in suffixes and ".bzl" not in suffixes and any(map(is_build_file, paths)):
            yield commit


def tree_of(repository: Path, revision: str) -> Tree:
    entries = os.fsdecode(git(repository, "ls-tree", "-rz", revision)).split("\0")
    regular = (entry.partition("\t") for entry in entries if entry.startswith("100"))
    return {path: head.split()[2] for head, _, path in regular}


class Scratch:
    """A work tree that goes from one commit to another by writing only what differs."""

    def __init__(self, repository: Path, root: Path) -> None:
        self.root = root
        self._repository = repository
        self._committed: Tree = {}
        self._written: Tree = {}
        root.mkdir()
        git(root, "init", "--quiet")
        self.commit()

    def commit(self) -> None:
        git(self.root, "add", "--all", "--force")
        git(self.root, "-c", "gc.auto=0", "commit", "--quiet", "--allow-empty", "--message=Step")
        self._committed = self._written

    def discard_changes(self) -> None:
        git(self.root, "reset", "--quiet", "--hard")
        git(self.root, "clean", "-qffdx")
        self._written = self._committed

    def write(self, tree: Tree) -> None:
        """A blob that the repository lacks, as a partial clone may, becomes an empty file."""
        for path in self._written.keys() - tree.keys():
            (self.root / path).unlink(missing_ok=True)
            folder = (self.root / path).parent
            while folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()
                folder = folder.parent
        changed = {path: blob for path, blob in tree.items() if self._written.get(path) != blob}
        request = "".join(f"{blob}\n" for blob in changed.values()).encode()
        answers = io.BytesIO(git(self._repository, "cat-file", "--batch", given=request))
        for path in changed:
            size = answers.readline().split()[-1]
            content = b"" if size == b"missing" else answers.read(int(size) + 1)[:-1]
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(content)
        self._written = tree
