"""Reads the lock files and Gazelle manifests of a workspace into hubs."""

import posixpath
from collections import defaultdict
from functools import cache, partial

from msgspec import Struct, convert

from buildgen._environment import ANY_VERSION, Environment, environments
from buildgen._facts.facts import Facts
from buildgen._findings import Finding
from buildgen._pip.declarations import Declared, LockScope, UnifiedHub
from buildgen._pip.locks import Lock, parse_lock
from buildgen._pip.manifest import Manifest, parse_manifest
from buildgen._policy.policies import Policies
from buildgen._policy.schema import Pip
from buildgen._wheel_name import normalize
from buildgen._workspace.paths import basename, join, parent

_REMEDY = "Repair or regenerate it. Until then its wheels may not resolve, and none is removed."


class Hub(Struct):
    locks: list[str]
    distributions: set[str] = set()
    read_locks: list[str] = []
    """Those and the files that they include, as far as they are sound."""
    is_broken: bool = False
    """A file that describes it is damaged, so that what it holds is not known for sure."""
    environments: frozenset[Environment] = frozenset()
    """Those that its lock files are for."""
    limited: dict[str, frozenset[Environment]] = {}
    """The distributions that it has only in some of those."""
    members: "dict[str, Hub]" = {}
    """For a unified hub, those that it routes to, by `hub_name`. The default is first."""
    abstract: frozenset[str] = frozenset()
    """The distributions of a unified hub that another module is to lock."""

    @property
    def is_unified(self) -> bool:
        return bool(self.members or self.abstract)

    def routed(self, *wishes: str) -> "Hub":
        """The first member that is wished for, or else the default. Any other hub is its own."""
        return next((self.members[x] for x in (*wishes, *self.members) if x in self.members), self)


class HubFiles:
    def __init__(self, facts: Facts, policies: Policies, declared: Declared) -> None:
        self._declared = declared
        self._facts = facts
        self._policies = policies
        self.findings: list[Finding] = []
        self.extras = cache(self._extras)
        overrides = {k: v for x in policies.distinct.values() for k, v in x.pip.hubs.items()}
        locks = declared.hubs | overrides
        self.hubs = {name: self._hub(name, paths) for name, paths in locks.items()}
        self._hidden: list[str] = []
        if (unified := declared.unified_hub) and unified.name not in overrides:
            self._unify(unified)
        self.manifest_paths = self._manifest_paths()
        self.manifests = {f: self._manifest(path) for f, path in self.manifest_paths.items()}
        for manifest in self.manifests.values():
            self._take_in(manifest)

    def published_names(self, folder: str) -> dict[str, str]:
        """How the manifest of a folder spells each distribution."""
        if self.manifests[folder].problem:
            return {}
        _, modules, _ = self._facts.parsed(
            self.manifest_paths[folder], "published", lambda data: parse_manifest(data, spell=str)
        )
        return {normalize(name): name for name in modules.values()}

    def _extras(self, path: str) -> dict[str, list[str]]:
        from buildgen._pip.extras import locked_extras

        found: dict[str, list[str]] = self._facts.parsed(
            path, "extras", partial(locked_extras, path)
        )
        return found

    def _hub(self, name: str, locks: list[str]) -> Hub:
        hub, where = Hub(locks), defaultdict[str, set[Environment]](set)
        pending = [(path, self._environments(name, path)) for path in locks]
        for path, served in pending:
            lock = self._lock(path, self._scopes(name, path))
            holding = self._holding(dict(lock.markers), served)
            for distribution in lock.distributions:
                where[distribution].update(holding.get(distribution, served))
            hub.environments |= set(served)
            hub.is_broken |= bool(lock.problems)
            hub.read_locks += [] if lock.problems or path in hub.read_locks else [path]
            pending += [(x, served) for x in lock.includes if (x, served) not in pending]
            for line, problem in lock.problems:
                self._report(path, line, problem)
        hub.distributions = {x for x, each in where.items() if each or hub.is_broken}
        if not hub.is_broken:
            hub.limited = {x: frozenset(y) for x, y in where.items() if y and y != hub.environments}
        return hub

    def _unify(self, unified: UnifiedHub) -> None:
        members = {hub_name: self.hubs[name] for hub_name, name in unified.members.items()}
        each, abstract = members.values(), frozenset(map(normalize, unified.abstract))
        self._hidden = unified.hidden
        for name in self._hidden:
            del self.hubs[name]
        self.hubs[unified.name] = Hub(
            locks=[path for hub in each for path in hub.locks],
            distributions=set(abstract).union(*(hub.distributions for hub in each)),
            read_locks=[path for hub in each for path in hub.read_locks],
            is_broken=any(hub.is_broken for hub in each),
            environments=frozenset().union(*(hub.environments for hub in each)),
            members=members,
            abstract=abstract,
        )

    def _scopes(self, hub: str, path: str) -> list[LockScope]:
        return [x for x in self._declared.lock_scopes if (x.hub, x.path) == (hub, path)]

    def _environments(self, hub: str, path: str) -> list[Environment]:
        scopes = self._scopes(hub, path)
        versions = self._declared.python_versions or [ANY_VERSION]
        each = [environments(x.versions or versions, x.platforms) for x in scopes]
        return sorted({where for found in each or [environments(versions)] for where in found})

    def _holding(
        self, markers: dict[str, str], served: list[Environment]
    ) -> dict[str, list[Environment]]:
        def evaluate() -> object:
            from buildgen._pip.markers import holding

            return holding(texts, served)

        texts = sorted(set(markers.values()))
        found = self._facts.remember(("markers", texts, served), evaluate) if texts else []
        by_text = dict(zip(texts, convert(found, list[list[Environment]]), strict=True))
        return {distribution: by_text[text] for distribution, text in markers.items()}

    def _lock(self, path: str, scopes: list[LockScope]) -> Lock:
        edges = all(scope.heeds_edges for scope in scopes)
        name_first = any(scope.needs_name_first for scope in scopes)
        parse = partial(parse_lock, path, heeds_edges=edges, needs_name_first=name_first)
        try:
            return convert(self._facts.parsed(path, f"lock {edges} {name_first}", parse), Lock)
        except OSError as error:
            return Lock(problems=((1, f"cannot be read: {error.strerror}"),))

    def _manifest_paths(self) -> dict[str, str]:
        """By the folder that each holds for. The name that policy gives beats the usual one."""
        tree, policies = self._facts.tree, self._policies
        names = {policy.pip.manifest for policy in policies.distinct.values()}
        found = tree.ending_in(Pip.manifest, *names)
        paths = {parent(path): path for path in found if basename(path) == Pip.manifest}
        for folder in {*policies.distinct, *map(parent, found)}:
            path = posixpath.normpath(join(folder, policies.at(folder).pip.manifest))
            if tree.has_file(path):
                paths[folder] = path
        return dict(sorted(paths.items()))

    def _manifest(self, path: str) -> Manifest:
        try:
            manifest = Manifest(*self._facts.parsed(path, "manifest", parse_manifest))
        except OSError as error:
            manifest = Manifest("", {}, f"cannot be read: {error.strerror}")
        if manifest.problem:
            self._report(path, 1, manifest.problem)
        return manifest

    def _take_in(self, manifest: Manifest) -> None:
        if manifest.problem:  # it no longer tells which hub it is for
            for hub in self.hubs.values():
                hub.is_broken = True
        elif manifest.hub and manifest.hub not in self._hidden:
            hub = self.hubs.setdefault(manifest.hub, Hub([]))
            # A manifest may be stale, so it stands in only where no lock file is known.
            if not hub.locks:
                hub.distributions.update(manifest.modules.values())

    def _report(self, path: str, line: int, problem: str) -> None:
        finding = Finding("bad-lock-file", path, line, f"{path} {problem}", remedy=_REMEDY)
        if finding not in self.findings:
            self.findings.append(finding)
