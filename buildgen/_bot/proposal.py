"""Syncs the base branch in the bot's clone, and commits the result."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from buildgen._baseline import Baseline, Identity
from buildgen._bot import wording
from buildgen._bot.clone import Clone, Commit
from buildgen._errors import BuildgenError
from buildgen._findings import Finding
from buildgen._pipeline import Synced
from buildgen._workspace.git import read_at


class Sync(Protocol):
    """Syncs a workspace, and takes its last `commits` for the change."""

    def __call__(self, root: Path, paths: Sequence[str], *, commits: int) -> Synced: ...


class Job(NamedTuple):
    sync: Sync
    workspace: Path
    """Relative to the top of the git repository."""
    paths: Sequence[str]
    body_limit: int


class Proposal(NamedTuple):
    commit: Commit
    patch_id: str
    diff: str
    title: str
    text: str

    def body(self, commit_id: str) -> str:
        return f"{self.text}\n\n{wording.marker(self.patch_id, commit_id)}"


def propose(clone: Clone, base: Commit, job: Job) -> Proposal | None:
    """What `sync` would change on `base`; None if it is in step."""
    clone.check_out(base)
    root = clone.folder / job.workspace
    if not root.is_dir() or root.resolve() != root:
        raise BuildgenError(f"the base branch has no folder {job.workspace}")
    synced = job.sync(root, job.paths, commits=clone.commits_since(wording.title(job.paths), base))
    _refuse_guesses(synced.findings, root, clone.empty_submodules)
    files = [root / path for path in synced.written]
    commit = clone.commit(base, files, wording.commit_message(job.paths, base.id))
    if commit is None:
        return None
    accepted = _accepted(root)
    listed = [each for each in synced.findings if each.is_drift or each.identity not in accepted]
    # Lines are quoted from git and not from disk, where a symlink could lead anywhere.
    quoted = {each.path for each in listed if each.path.endswith((".py", ".pyi"))}
    text = wording.body(listed, read_at(root, base.id, quoted), job.body_limit)
    patch_id = clone.patch_id(base, commit)
    return Proposal(commit, patch_id, clone.diff(base, commit), wording.title(job.paths), text)


def _accepted(root: Path) -> set[Identity]:
    """A damaged baseline is for `check` to report. No edit depends on it, so the bot goes on."""
    try:
        return Baseline.read(root).entries
    except BuildgenError:
        return set()


def _refuse_guesses(findings: Sequence[Finding], root: Path, unread: Sequence[Path]) -> None:
    """A file in a submodule that is not checked out looks deleted, but is not."""
    for finding in findings:
        if finding.is_drift and any(map((root / finding.subject).is_relative_to, unread)):
            raise BuildgenError(
                f"{finding.build_file} lists {finding.subject}, in a submodule that is not checked "
                "out. Run `git submodule update --init` first"
            )
