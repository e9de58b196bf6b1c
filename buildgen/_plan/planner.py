"""Plans the part of a workspace that PATHS and `--since` select."""

from collections.abc import Callable, Sequence
from pathlib import Path

from buildgen._errors import BuildgenError
from buildgen._facts.facts import Facts
from buildgen._findings import Finding
from buildgen._plan.plan import Plan, make_plan
from buildgen._plan.scope import Scope
from buildgen._resolve.index import build_index


class Planner:
    def __init__(
        self, facts: Facts, stage: Callable[[str], None], paths: Sequence[str], since: str | None
    ) -> None:
        self._facts = facts
        self._stage = stage
        self._scope = Scope(paths or [""])
        self._ready: Plan | None = None
        if since is not None:
            self._narrow_to_changes(since)

    def plan(self) -> Plan:
        ready, self._ready = self._ready, None
        return ready or self._planned(self._facts)

    def lock(self, build_files: list[str]) -> None:
        """Leave these files out of later plans."""
        if self._scope.locked.issuperset(build_files):
            raise BuildgenError(f"cannot write {build_files[0]}, on which other edits depend")
        self._scope.locked.update(build_files)

    def _planned(self, facts: Facts) -> Plan:
        index = build_index(facts, self._stage)
        self._stage("plan")
        return make_plan(index, self._scope)

    def _narrow_to_changes(self, revision: str) -> None:
        """Keep the changed files, and every target with a finding that the merge base lacks."""
        from buildgen._workspace.git import changes_since, read_at

        root = Path(self._facts.files.root)
        base, changed = changes_since(root, revision)
        now, touched = self._planned(self._facts), set(changed)
        elsewhere = [finding for finding in now.findings if finding.path not in touched]
        old: set[object] = set()
        if elsewhere:
            contents = dict.fromkeys(changed) | read_at(root, base, changed)
            try:
                old = {f.identity for f in self._planned(self._facts.as_if(contents)).findings}
            except BuildgenError:
                old = set()  # the policy of the base cannot be read, so all is new
        new = [f for f in now.findings if f.path in touched or f.identity not in old]
        if len(new) == len(now.findings):
            self._ready = now
            return
        paths = [path for path in changed if self._scope.covers(path)]
        paths += [finding.path for finding in new if _is_about_file(finding)]
        self._scope = Scope(paths, [finding.target for finding in new])


def _is_about_file(finding: Finding) -> bool:
    return not finding.target or finding.code == "missing-target"
