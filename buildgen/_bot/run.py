"""One run of the bot, from its options to its outcome."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from buildgen._bot.address import Address
from buildgen._bot.clone import BranchMoved, Clone, Commit
from buildgen._bot.detect import FORGES, Location, Undetected, locate
from buildgen._bot.forge import Forge
from buildgen._bot.keeper import Keeper, Outcome
from buildgen._bot.proposal import Job, Proposal, Sync, propose
from buildgen._bot.remote import Remote, find_remote
from buildgen._bot.token import Token, read_token
from buildgen._errors import BuildgenError
from buildgen._history.reading import MOST_COMMITS
from buildgen._workspace.git import GitError, git, git_line

_ROUNDS = 3


class Options(NamedTuple):
    """What is left empty is detected."""

    branch: str
    remote: str = "origin"
    base: str = ""
    forge: str = ""
    api_url: str = ""
    repo: str = ""
    paths: Sequence[str] = ()
    dry_run: bool = False


def run_bot(root: Path, options: Options, sync: Sync) -> Outcome:
    """Bring the pull request for the workspace at `root` up to date."""
    token = read_token()
    if token is None and not options.dry_run:
        raise BuildgenError("set BUILDGEN_TOKEN to a token for the forge, or pass --dry-run")
    try:
        return _run(root, options, sync, token)
    except (BuildgenError, OSError) as error:
        raise BuildgenError(token.scrub(str(error)) if token else str(error)) from None


def _run(root: Path, options: Options, sync: Sync, token: Token | None) -> Outcome:
    top = Path(git_line(root, "rev-parse", "--show-toplevel"))
    address = find_remote(top, options.remote)
    location = _locate(address, options)
    if location and location.serves(address):
        remote = Remote(top, address, token, location.kind.push_permission)
    else:
        remote = Remote(top, address, None, "")
    limit = location.kind.body_limit if location else min(kind.body_limit for kind in FORGES)
    job = Job(sync, root.resolve().relative_to(top.resolve()), options.paths, limit)

    def in_new_clone(forge: Forge | None) -> Outcome:
        with TemporaryDirectory(prefix="buildgen-bot-") as folder:
            return _round(Clone(Path(folder).resolve(), top, remote), options, job, forge)

    if options.dry_run or not location or not token:
        return in_new_clone(None)
    forge = location.kind(location.api, location.repo, token)
    with closing(forge.api):
        return _despite_races(lambda: in_new_clone(forge))


def _locate(remote: Address, options: Options) -> Location | None:
    try:
        return locate(remote, options.forge, options.api_url, options.repo)
    except Undetected:
        if options.dry_run:
            return None
        raise


def _despite_races(attempt: Callable[[], Outcome]) -> Outcome:
    """Whoever moved the branch may have seen a newer base, so start over and do not just push."""
    for _ in range(_ROUNDS - 1):
        try:
            return attempt()
        except BranchMoved:
            continue
    return attempt()


def _round(clone: Clone, options: Options, job: Job, forge: Forge | None) -> Outcome:
    """Without a forge, only tell what would be done."""
    base_name = _base_name(clone, options)
    # The branch is read first: then our base is no older than the one that it was built on.
    tip = clone.fetch(options.branch)
    base = clone.fetch(base_name, depth=MOST_COMMITS + 1)
    if base is None:
        raise BuildgenError(f"the remote has no branch {base_name}. Pass --base BRANCH")
    proposal = propose(clone, base, job)
    if forge is None:
        return Outcome(_preview(options.branch, base_name, tip, proposal))
    return Keeper(forge, clone, options.branch, base_name).keep(tip, proposal)


def _base_name(clone: Clone, options: Options) -> str:
    default = clone.default_branch()
    base = options.base or default or os.environ.get("CI_DEFAULT_BRANCH")
    if not base:
        raise BuildgenError("the remote has no default branch. Pass --base BRANCH")
    for name in (options.branch, base):
        try:
            git(clone.folder, "check-ref-format", "--branch", name)
        except GitError:
            raise BuildgenError(f"{name!r} is no valid name for a branch") from None
    if options.branch in (base, default):
        raise BuildgenError(
            f"{options.branch} is the base or the default branch, and the bot overwrites its "
            "own. Pass another --branch"
        )
    return base


def _preview(branch: str, base: str, tip: Commit | None, proposal: Proposal | None) -> str:
    if tip and not tip.is_bots:
        action = f"Would leave {branch} alone: a person has committed to it."
    elif proposal is None:
        action = f"Would close any pull request: the BUILD files on {base} are in step."
    elif tip and tip.content == proposal.commit.content:
        action = f"Would push nothing: {branch} is up to date, and is proposed for {base} thus:"
    else:
        action = f"Would push {branch}, and propose it for {base} thus:"
    if proposal is None:
        return action
    return "\n\n".join([action, f"# {proposal.title}", proposal.text, proposal.diff.rstrip("\n")])
