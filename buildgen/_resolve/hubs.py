"""Reads the lock files and Gazelle manifests of a workspace into hubs."""

import posixpath
from collections.abc import Mapping
from functools import cache, partial

from msgspec import Struct

from buildgen._facts.facts import Facts
from buildgen._findings import Finding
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


class HubFiles:
    def __init__(self, facts: Facts, policies: Policies, declared: Mapping[str, list[str]]) -> None:
        self._facts = facts
        self._policies = policies
        self.findings: list[Finding] = []
        self.extras = cache(self._extras)
        locks = dict(declared)
        for policy in policies.distinct.values():
            locks |= policy.pip.hubs
        self.hubs = {name: self._hub(paths) for name, paths in locks.items()}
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

    def _hub(self, locks: list[str]) -> Hub:
        hub = Hub(locks)
        pending = list(locks)
        for path in pending:
            distributions, includes, problems = self._lock(path)
            hub.distributions.update(distributions)
            hub.is_broken |= bool(problems)
            hub.read_locks += [] if problems else [path]
            pending += [include for include in includes if include not in pending]
            for line, problem in problems:
                self._report(path, line, problem)
        return hub

    def _lock(self, path: str) -> tuple[list[str], list[str], list[tuple[int, str]]]:
        def parse(data: bytes) -> object:
            from buildgen._pip.locks import parse_lock

            return parse_lock(path, data)

        try:
            distributions, includes, problems = self._facts.parsed(path, "lock", parse)
        except OSError as error:
            return [], [], [(1, f"cannot be read: {error.strerror}")]
        return distributions, includes, problems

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
        elif manifest.hub:
            hub = self.hubs.setdefault(manifest.hub, Hub([]))
            # A manifest may be stale, so it stands in only where no lock file is known.
            if not hub.locks:
                hub.distributions.update(manifest.modules.values())

    def _report(self, path: str, line: int, problem: str) -> None:
        finding = Finding("bad-lock-file", path, line, f"{path} {problem}", remedy=_REMEDY)
        if finding not in self.findings:
            self.findings.append(finding)
