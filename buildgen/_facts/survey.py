"""One look at a workspace, with what earlier runs have learned of it."""

import json
import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from buildgen._workspace.cache import Table, cache_folder
from buildgen._workspace.files import Files, Stamp
from buildgen._workspace.tree import walk

if TYPE_CHECKING:
    from buildgen._facts.facts import Facts


class Settings(NamedTuple):
    use_cache: bool = True
    jobs: int | None = None
    stage: Callable[[str], None] = lambda name: None
    """Told the name of each stage as it begins."""


class Survey:
    def __init__(self, root: Path, settings: Settings) -> None:
        settings.stage("list files")
        self.root = root
        self._settings = settings
        self._folder = cache_folder() if settings.use_cache else None
        self._state = Table(self._folder, f"state of {root}")
        self._known = self._state.get("stamps") or "{}"
        stamps = {path: Stamp(*stamp) for path, stamp in json.loads(self._known).items()}
        self.files = Files(str(root), stamps)
        self.tree = walk(self.files)
        self._result: tuple[object, object] | None = None

    @cached_property
    def _table(self) -> Table:
        # Facts are keyed by content, so checkouts of the same name can share them.
        return Table(self._folder, f"facts of {self.root.name}")

    @cached_property
    def facts(self) -> "Facts":
        from buildgen._facts.facts import Facts

        return Facts(self.tree, self.files, self._table, self._settings.jobs or _usable_cores())

    def result(self, key: list[str], compute: Callable[[], object]) -> Any:
        """The JSON form of `compute()`, or its last result if all that it read is as it was."""
        stored_key, tree, digests, folders, result = json.loads(
            self._state.get("result") or "[0,0,0,0,0]"
        )
        if (stored_key, tree) == (key, self.tree.digest) and self._is_current(digests, folders):
            return result
        self._result = (key, compute())
        return self._result[1]

    def _is_current(self, digests: dict[str, str], folders: dict[str, str]) -> bool:
        if folders:
            from buildgen._pip.metadata import metadata_stamp

            if any(metadata_stamp(self.root / name) != stamp for name, stamp in folders.items()):
                return False
        return all(self.files.digest(path) == digest for path, digest in digests.items())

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
        if self._result:
            key, result = self._result
            digests = {path: stamp.digest for path, stamp in stamps.items()}
            entry = [key, self.tree.digest, digests, self.facts.folder_stamps, result]
            self._state.put("result", json.dumps(entry))
        self._state.put("stamps", json.dumps({p: s for p, s in sorted(stamps.items()) if s.status}))
        self._state.save()
        if has_facts:
            self._table.save()


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 61)  # the most that Windows can wait for
