"""One look at a workspace, with what earlier runs have learned of it."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from buildgen._findings import Finding
from buildgen._workspace.cache import Table, cache_folder
from buildgen._workspace.encoding import decoded, encoded
from buildgen._workspace.files import Files, Stamp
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
    """The findings of a run, and all that it read."""

    paths: list[str]
    tree: str
    head: str
    digests: dict[str, str]
    folders: dict[str, str]
    loaders: tuple[str, ...]
    audited: list[str]
    searches: list[tuple[list[str], list[str]]]
    findings: list[Finding]


class Survey:
    """The files of a workspace and their cache, which is saved on leaving the `with`."""

    def __init__(self, root: Path, settings: Settings) -> None:
        settings.stage("list files")
        self.root = root
        self._settings = settings
        self._folder = cache_folder() if settings.use_cache else None
        self._state = Table(self._folder, f"state of {root}")
        stamps = self._state.get("stamps")
        self.files = Files(str(root), decoded(stamps, dict[str, Stamp]) if stamps else {})
        self.tree = walk(self.files)
        self.jobs = settings.jobs or _usable_cores()

    @cached_property
    def _table(self) -> Table:
        # Facts are keyed by content, so checkouts of the same name can share them.
        return Table(self._folder, f"facts of {self.root.name}")

    @cached_property
    def facts(self) -> "Facts":
        from buildgen._facts.facts import Facts

        return Facts(self.tree, self.files, self._table, self.jobs)

    @cached_property
    def head(self) -> str:
        """The commit that is checked out; empty if there is none."""
        return head_commit(self.root)

    def recall(self, paths: Sequence[str]) -> list[Finding] | None:
        """The findings of the last run for these paths, if all that decides them is the same."""
        if (data := self._state.get("result")) is None:
            return None
        last: _Result = decoded(data, _Result)
        if (last.paths, last.tree, last.head) != (list(paths), self.tree.digest, self.head):
            return None
        if last.folders:
            from buildgen._pip.metadata import metadata_stamp

            if any(
                metadata_stamp(self.root / name) != stamp for name, stamp in last.folders.items()
            ):
                return None
        changed = {
            path: old for path, old in last.digests.items() if self.files.digest(path) != old
        }
        # Most edits to a source leave its imports as they were.
        are_sources = all(path.endswith(".py") and path not in last.audited for path in changed)
        if changed and not (are_sources and self.facts.scan_as_before(changed, last.loaders)):
            return None
        for words, searched in last.searches if changed else ():
            if any(self._holds(path, words) for path in changed.keys() & searched):
                return None
        return last.findings

    def _holds(self, path: str, words: list[str]) -> bool:
        data, _ = self.files.read_stamped(path)
        return isinstance(data, OSError) or any(word.encode() in data for word in words)

    def memorise(self, paths: Sequence[str], findings: list[Finding]) -> None:
        digests = {path: stamp.digest for path, stamp in self.files.stamps.items()}
        facts = self.facts
        inputs = (
            self.tree.digest,
            self.head,
            digests,
            facts.folder_stamps,
            facts.loaders,
            sorted(facts.audited),
            sorted((list(words), sorted(found)) for words, found in facts.searches.items()),
        )
        self._state.put("result", encoded(_Result(list(paths), *inputs, findings)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        has_facts = "facts" in vars(self)
        if has_facts:
            self.facts.close()
        if error[0] or self._folder is None or self.files.changed_meanwhile:
            return
        self._settings.stage("save the cache")
        stamps = self.files.stamps
        self._state.put("stamps", encoded({p: s for p, s in sorted(stamps.items()) if s.status}))
        self._state.save()
        if has_facts:
            self._table.save()


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 61)  # the most that Windows can wait for
