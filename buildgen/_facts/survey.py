"""One look at a workspace, with what earlier runs have learned of it."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from buildgen._facts.inputs import Inputs
from buildgen._facts.repo_file import ignored_patterns
from buildgen._findings import Finding
from buildgen._workspace.cache import Table, cache_folder
from buildgen._workspace.encoding import decoded, encoded
from buildgen._workspace.files import Files, Stamp, digest_of
from buildgen._workspace.git import head_commit
from buildgen._workspace.paths import basename, parent
from buildgen._workspace.tree import walk
from buildgen._workspace.untracked import untracked_paths

if TYPE_CHECKING:
    from buildgen._facts.facts import Facts


class Settings(NamedTuple):
    """How a run reads its workspace."""

    use_cache: bool = True
    jobs: int | None = None
    stage: Callable[[str], None] = lambda name: None
    """Told the name of each stage as it begins."""
    tracked_only: bool = False
    """Whether to see only the files that git's index has."""


class _Result(NamedTuple):
    """The findings of a run, and all that decided them."""

    paths: list[str]
    head: str
    inputs: Inputs
    findings: list[Finding]


class Survey:
    """The files of a workspace and their cache, which is saved on leaving the `with`."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self.root, self.stage = root, settings.stage
        self.jobs = settings.jobs or _usable_cores()
        self.stage("list files")
        self._folder = cache_folder() if settings.use_cache else None
        # Most entries are keyed by content, so checkouts of the same name can share them.
        self.table = Table(self._folder, root.name)
        self._checkout = digest_of(os.fsencode(root))
        stamps = self.table.get(f"stamps of {self._checkout}")
        self._known = decoded(stamps, dict[str, Stamp]) if stamps else {}
        unseen = untracked_paths(root) if settings.tracked_only else frozenset()
        self.files = Files(str(root), self._known, unseen=unseen)
        self.tree = walk(self.files, ignored_patterns(self.files, self.table))

    def look_again(self, touched: Collection[str]) -> bool:
        """Only at these paths, and at those outside the tree. False if that is not enough.

        It is enough if no files have come or gone, and all that have changed are sources or BUILD
        files: what `facts` holds of any other is good for one look alone.
        """
        tree, files = self.tree, self.files
        if head_commit(self.root) != self.head or not all(map(self._is_listed_rightly, touched)):
            return False
        outside = [x for x in files.stamps if x not in tree.python_files and not tree.has_file(x)]
        changed = files.renew([*touched, *outside])
        return all(x in tree.python_files or tree.build_files.get(parent(x)) == x for x in changed)

    def _is_listed_rightly(self, path: str) -> bool:
        file = self.root / path
        if path in self.tree.folders or basename(path) == ".gitignore":
            return False
        return os.path.isfile(file) if self.tree.has_file(path) else not os.path.lexists(file)

    @cached_property
    def facts(self) -> "Facts":
        from buildgen._facts.facts import Facts

        return Facts(self.tree, self.files, self.table, self.jobs)

    @cached_property
    def head(self) -> str:
        """The commit that is checked out; empty if there is none."""
        return head_commit(self.root)

    @property
    def is_cached(self) -> bool:
        return self._folder is not None

    def recall(self, paths: Sequence[str]) -> list[Finding] | None:
        """The findings of the last run for these paths, if all that decides them is the same."""
        if (data := self.table.get(f"result of {self._checkout}")) is None:
            return None
        last: _Result = decoded(data, _Result)
        if (last.paths, last.head) != (list(paths), self.head):
            return None
        changes = last.inputs.changes(self.tree, self.files, lambda: self.facts)
        return last.findings if changes == {} else None

    def memorise(self, paths: Sequence[str], findings: list[Finding]) -> None:
        if self.is_cached:
            result = _Result(list(paths), self.head, Inputs.of(self.facts), findings)
            self.table.put(f"result of {self._checkout}", encoded(result))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.finish(is_sound=not error[0])

    def finish(self, *, is_sound: bool) -> None:
        """End the workers, and save what has been learned."""
        facts: Facts | None = vars(self).get("facts")
        if facts:
            facts.close()
        if self.is_cached and is_sound and not self.files.changed_meanwhile:
            self.stage("save the cache")
            stamps = {path: stamp for path, stamp in self.files.stamps.items() if stamp.status}
            if stamps != self._known:
                self.table.put(f"stamps of {self._checkout}", encoded(stamps))
            self.table.save(has_used_all=bool(facts and facts.has_read_all))
        if facts:
            facts.has_read_all = False
        self.table.close()


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 61)  # the most that Windows can wait for
