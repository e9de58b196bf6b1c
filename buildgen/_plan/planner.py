"""Plans the part of a workspace that PATHS and `--since` select."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from buildgen._errors import BuildgenError
from buildgen._facts.facts import Facts
from buildgen._findings import Finding
from buildgen._graph.search import reachable
from buildgen._plan.plan import Plan, make_plan
from buildgen._plan.scope import Scope
from buildgen._resolve.index import Index, build_index
from buildgen._workspace.paths import basename
from buildgen._workspace.tree import BUILD_NAMES


class Planner:
    """Makes plans from one index: again and again, if some BUILD files cannot be written."""

    def __init__(
        self, facts: Facts, stage: Callable[[str], None], paths: Sequence[str], since: str | None
    ) -> None:
        self._facts = facts
        self._stage = stage
        self._scope = Scope(paths or [""])
        self._ready: Plan | None = None
        self._has_planned = False
        self._about_files: list[Finding] = []
        """Findings that `--since` selects, but that no target in its scope would bring up."""
        if since is not None:
            self._narrow_to_changes(since)

    @cached_property
    def _index(self) -> Index:
        return build_index(self._facts, self._stage)

    def plan(self) -> Plan:
        plan, self._ready = self._ready or self._plan_for(self._index), None
        if not self._about_files:
            return plan
        findings = {*plan.findings, *self._about_files}
        return plan._replace(findings=sorted(findings, key=lambda f: (f.path, f.line, f)))

    def lock(self, build_files: list[str]) -> None:
        """Leave these files out of later plans."""
        if self._scope.locked.issuperset(build_files):
            raise BuildgenError(f"cannot write {build_files[0]}, on which other edits depend")
        self._scope.locked.update(build_files)

    def _plan_for(self, index: Index) -> Plan:
        if self._has_planned:
            gc.collect()  # the collector is off, and the last plan's workings refer to each other
        self._has_planned = True
        self._stage("plan")
        return make_plan(index, self._scope)

    def _narrow_to_changes(self, revision: str) -> None:
        """Keep the targets of the changed files, and those with a finding that the base lacks."""
        from buildgen._workspace.git import changes_since

        base, changed = changes_since(Path(self._facts.files.root), revision)
        if not changed:
            self._ready = Plan({}, [])
            return
        # A changed BUILD file does not select all its targets: sync itself changes such files,
        # so each run would reach further than the one before.
        files = {p for p in changed if basename(p) not in BUILD_NAMES and self._scope.covers(p)}
        whole = self._plan_for(self._index)
        is_plain = all(finding.path in files for finding in whole.findings)
        old = set() if is_plain else self._identities_at(base, changed)
        new = [f for f in whole.findings if f.path in files or f.identity not in old]
        if len(new) == len(whole.findings):
            self._ready = whole
            return
        files.update(finding.path for finding in new if finding.code == "missing-target")
        unowned = _unowned_imports(self._index, [*files, *(finding.path for finding in new)])
        files.update(filter(self._scope.covers, unowned))
        self._scope = Scope(files, [finding.target for finding in new])
        self._about_files = [finding for finding in new if not finding.target]
        self._ready = self._plan_for(self._index)

    def _identities_at(self, commit: str, changed: Sequence[str]) -> set[tuple[str, ...]]:
        from buildgen._workspace.git import read_at

        contents = dict.fromkeys(changed) | read_at(Path(self._facts.files.root), commit, changed)
        try:
            plan = self._plan_for(build_index(self._facts.as_if(contents), self._stage))
        except BuildgenError:
            return set()  # the policy of the base cannot be read, so all is new
        return {finding.identity for finding in plan.findings}


def _unowned_imports(index: Index, paths: Iterable[str]) -> list[str]:
    """The files without a target that these import, and so on: no dep can lead to them yet."""

    def imported(path: str) -> Iterator[str]:
        for _, resolution in index.resolver.imports_of(path) if path in index.sources else ():
            yield from (file for file in resolution.files if file not in index.targets.owners)

    return reachable([file for path in paths for file in imported(path)], imported)
