"""Runs git, and asks it what changed since a revision and what the files held then."""

import io
import os
import subprocess
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from buildgen._errors import BuildgenError

TIMEOUT_SECONDS = 900

# The setting for that names a program, and none of the workspace may run.
_ASK_THE_MONITOR = ("check-ignore", "diff", "diff-index", "diff-tree", "ls-files")
# Git sets the first ones for its hooks, and they would override the folder that we run it in.
_WITHHELD_VARIABLES = frozenset(
    {
        "GIT_COMMON_DIR",
        "GIT_DIR",
        "GIT_INDEX_FILE",
        "GIT_OBJECT_DIRECTORY",
        "GIT_WORK_TREE",
        "BUILDGEN_TOKEN",
    }
)


class GitError(BuildgenError):
    """Git ran and failed. The message holds what it said."""


class Changes(NamedTuple):
    """What `--since` compares with, and the files that differ from it."""

    base: str
    """The commit at which the revision and HEAD part."""
    paths: tuple[str, ...]
    """Relative to the workspace, sorted. They may have been deleted."""


def git(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> bytes:
    """Run git in `folder`, with `env` added to its environment, and return its output."""
    inherited = {key: value for key, value in os.environ.items() if key not in _WITHHELD_VARIABLES}
    monitor = ("-c", "core.fsmonitor=false") if arguments[0] in _ASK_THE_MONITOR else ()
    try:
        done = subprocess.run(
            ["git", *monitor, *arguments],
            cwd=folder,
            env={**inherited, "LC_ALL": "C", **(env or {})},
            input=stdin,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except OSError as error:
        raise BuildgenError(f"cannot run git: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise BuildgenError(f"git {arguments[0]} took over {TIMEOUT_SECONDS} seconds") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise GitError(f"git {arguments[0]} failed: {said}")
    return done.stdout


def git_line(folder: Path, *arguments: str) -> str:
    """Run a git command that answers in one line."""
    return os.fsdecode(git(folder, *arguments)).removesuffix("\n")


def changes_since(
    root: Path, revision: str, untracked: Callable[[], list[str]] | None = None
) -> Changes:
    """What differs between the files on disk and the merge base of `revision` and HEAD."""
    base = _merge_base(root, revision)
    tracked = git(root, "diff", "--name-only", "--no-renames", "--relative", "-z", base, "--")
    others = untracked() if untracked else untracked_files(root)
    return Changes(base, tuple(sorted({*listed_paths(tracked), *others})))


def untracked_files(root: Path) -> list[str]:
    return listed_paths(git(root, "ls-files", "--others", "--exclude-standard", "-z"))


def ignored_files(root: Path, paths: Iterable[str]) -> list[str]:
    """Those of some files that git is told to ignore. None are, outside a repository."""
    with suppress(BuildgenError):  # git also fails to say that there are none
        request = b"\0".join(map(os.fsencode, paths))
        return listed_paths(git(root, "check-ignore", "--stdin", "-z", stdin=request))
    return []


def listed_paths(listing: bytes) -> list[str]:
    """A nested repository is listed as a folder, with a final slash."""
    return [os.fsdecode(name).rstrip("/") for name in listing.split(b"\0") if name]


def head_commit(root: Path) -> str:
    """Empty without git, outside a repository, and before its first commit."""
    if any((folder / ".git").exists() for folder in (root, *root.parents)):
        with suppress(BuildgenError):
            return git_line(root, "rev-parse", "--verify", "--quiet", "HEAD")
    return ""


def read_at(root: Path, commit: str, paths: Iterable[str]) -> dict[str, bytes]:
    """The contents in `commit` of those `paths`, relative to `root`, that were files there."""
    names = {path: f"{commit}:./{path}" for path in paths}
    blobs = read_blobs(root, names.values())
    return {path: blobs[name] for path, name in names.items() if name in blobs}


def read_blobs(root: Path, names: Iterable[str]) -> dict[str, bytes]:
    """The contents of those of these objects that git has."""
    queries = {name: os.fsencode(name) for name in names}
    if not queries:
        return {}
    # `-z` needs git 2.38, so it is kept for the names that a line cannot hold.
    needs_nul = any("\n" in name or "\r" in name for name in queries)
    options, end = (["-z"], b"\0") if needs_nul else ([], b"\n")
    request = b"".join(query + end for query in queries.values())
    answers = io.BytesIO(git(root, "cat-file", "--batch", *options, stdin=request))
    blobs = {name: _next_blob(answers, query) for name, query in queries.items()}
    return {name: blob for name, blob in blobs.items() if blob is not None}


def _next_blob(answers: io.BytesIO, query: bytes) -> bytes | None:
    start = answers.tell()
    missing = query + b" missing\n"
    if answers.read(len(missing)) == missing:
        return None
    answers.seek(start)
    _, kind, *size = answers.readline().split()
    if not size:  # A submodule.
        return None
    content = answers.read(int(size[0]) + 1)[:-1]
    return content if kind == b"blob" else None


def _merge_base(root: Path, revision: str) -> str:
    is_shallow = git_line(root, "rev-parse", "--is-shallow-repository") == "true"
    try:
        commit = git_line(root, "rev-parse", "--verify", "--end-of-options", revision)
        return git_line(root, "merge-base", commit, "HEAD")
    except GitError:
        if is_shallow:
            raise BuildgenError(
                f"this shallow clone lacks the merge base of {revision} and HEAD. Deepen it with "
                "`git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or clone "
                "with `fetch-depth: 0` (GitHub Actions) or `GIT_DEPTH: 0` (GitLab CI)"
            ) from None
        raise BuildgenError(
            f"{revision} is no commit that shares history with HEAD. "
            "Check its spelling, or fetch it with `git fetch`"
        ) from None
