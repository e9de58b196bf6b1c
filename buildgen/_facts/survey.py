"""One look at a workspace, with what earlier runs have learned of it."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from buildgen._facts.inputs import Inputs
from buildgen._findings import Finding
from buildgen._workspace.cache import Table, cache_folder
from buildgen._workspace.encoding import decoded, encoded
from buildgen._workspace.files import Files, Stamp, digest_of
from buildgen._workspace.git import head_commit
from buildgen._workspace.tree import walk

if TYPE_CHECKING:
    from buildgen._facts.facts import Facts


class Settings(NamedTuple):
    """How a run reads its workspace."""

    use_cache: bool = True
    jobs: int | None = None
    stage: Callable[[str], None] = lambda name: None
    """Told the name of each stage as it begins."""


class _Result(NamedTuple):
    """The findings of a run, and all that decided them."""

    paths: list[str]
    head: str
    inputs: Inputs
    findings: list[Finding]


class Survey:
    """The files of a workspace and their cache, which is saved on leaving the `with`."""

    def __init__(self, root: Path, settings: Settings) -> None:
        settings.stage("list files")
        self.root = root
        self._settings = settings
        self._folder = cache_folder() if settings.use_cache else None
        # Most entries are keyed by content, so checkouts of the same name can share them.
        self.table = Table(self._folder, root.name)
        self._checkout = digest_of(os.fsencode(root))
        stamps = self.table.get(f"stamps of {self._checkout}")
        self._known = decoded(stamps, dict[str, Stamp]) if stamps else {}
        self.files = Files(str(root), self._known)
        self.tree = walk(self.files)
        self.jobs = settings.jobs or _usable_cores()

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
        has_facts = "facts" in vars(self)
        if has_facts:
            self.facts.close()
        if self.is_cached and not (error[0] or self.files.changed_meanwhile):
            self._settings.stage("save the cache")
            stamps = {path: stamp for path, stamp in self.files.stamps.items() if stamp.status}
            if stamps != self._known:
                self.table.put(f"stamps of {self._checkout}", encoded(stamps))
            self.table.save(has_used_all=has_facts and self.facts.has_read_all)
        self.table.close()


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 61)  # the most that Windows can wait for
