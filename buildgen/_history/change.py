"""What has just changed. Without git, nothing has."""

from collections.abc import Mapping, Sequence

from buildgen._record import Record


class Change(Record, frozen=True):
    """How the files on disk differ from those of earlier commits."""

    earlier: Mapping[str, Sequence[bytes]] = {}
    """What each changed Python file held before. Where it did not exist, nothing."""
    added: frozenset[str] = frozenset()
    deleted: Mapping[str, int] = {}
    """Each with its age: 0 on disk, 1 in the last commit, and so on."""
    orphaned: frozenset[str] = frozenset()
    """The deleted files whose BUILD file has not changed since: no rule can have taken over."""
    moves: Mapping[str, str] = {}
    """For a deleted file, the added one that it has become."""
    untracked_moves: Mapping[str, str] = {}
    """Under `--tracked-only`, those whose new file lacks a `git add`. They count as no deletion."""
    build_files: Mapping[str, bytes] = {}
    """What those held that differ from the base, and those that older commits deleted."""
