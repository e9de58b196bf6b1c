"""The wheels of a workspace's hubs. Every spelling of one comes down to `@hub//name:name`."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from buildgen._facts.facts import Facts
from buildgen._findings import Finding
from buildgen._pip import names
from buildgen._policy.patterns import dotted_prefixes
from buildgen._policy.policies import Policies
from buildgen._policy.schema import Policy, as_list
from buildgen._workspace.paths import ancestors, join, parent

SPELLINGS = ("@{hub}//{name}", "@{hub}//{name}:pkg", "@{hub}_{name}//:pkg", "@{hub}//:{name}")


class Hub(NamedTuple):
    locks: list[str]
    distributions: set[str]


class Wheel(NamedTuple):
    hub: str
    name: str
    spelling: str = SPELLINGS[0]

    @property
    def label(self) -> str:
        return f"@{self.hub}//{self.name}:{self.name}"


class _Manifest(NamedTuple):
    hub: str
    modules: dict[str, str]


class Wheels:
    def __init__(self, facts: Facts, policies: Policies, declared: Mapping[str, list[str]]) -> None:
        self._facts = facts
        self._policies = policies
        self.findings: list[Finding] = []
        self._installed: dict[str, dict[str, list[str]]] = {}
        locks = dict(declared)
        for policy in policies.distinct.values():
            locks |= policy.pip.hubs
        self.hubs = {name: Hub(paths, self._locked(paths)) for name, paths in locks.items()}
        self._manifests = self._read_manifests()
        self._available = {name for hub in self.hubs.values() for name in hub.distributions}
        templates = {p.pip.label for p in policies.distinct.values() if p.pip.label}
        self._forms = [(t, self._as_regex(t)) for t in (*SPELLINGS, *sorted(templates))]

    def parse(self, label: str) -> Wheel | None:
        """The wheel that a label in full form names."""
        head, _, name = label.partition(":")
        shortened = head if head.endswith(f"/{name}") else label
        for spelling, regex in self._forms:
            if found := regex.fullmatch(shortened):
                wheel = Wheel(found["hub"], names.normalize(found["name"]), spelling)
                if wheel.name in self.hubs[wheel.hub].distributions:
                    return wheel
        return None

    def providers(self, module: str, folder: str) -> tuple[str, ...]:
        """The labels of the wheels that could serve an import in `folder`."""
        policy = self._policies.at(folder)
        distributions = self._distributions(module, folder, policy)
        wheels = [
            Wheel(name, distribution)
            for name, hub in self.hubs.items()
            for distribution in distributions
            if distribution in hub.distributions
        ]
        return tuple(wheel.label for wheel in wheels)

    def preferred_hub(self, folder: str) -> str:
        return self._policies.at(folder).pip.hub or self._manifest(folder).hub

    def manifest_folder(self, folder: str) -> str:
        return next((above for above in ancestors(folder) if above in self._manifests), "")

    def stubs(self, wheel: Wheel) -> list[str]:
        found = names.stubs_for(wheel.name, self.hubs[wheel.hub].distributions)
        return [Wheel(wheel.hub, name).label for name in found]

    def modules(self, wheel: Wheel, folder: str) -> set[str]:
        """Every module prefix that the wheel is known or presumed to have, in lower case."""
        found = set(names.top_modules(wheel.name))
        for table in self._tables(folder, self._policies.at(folder)):
            found |= {m for m, owner in table.items() if wheel.name in _normalized(owner)}
        return {module.lower() for module in found}

    def as_published(self, wheel: Wheel, folder: str) -> str:
        """Its name before normalisation, where a manifest or policy gives it."""
        tables = (self._policies.at(folder).pip.modules, self._manifest(folder).modules)
        spelled = (name for table in tables for name in table.values())
        return next((name for name in spelled if names.normalize(name) == wheel.name), wheel.name)

    def likely(self, module: str, folder: str) -> str:
        known = self._distributions(module, folder, self._policies.at(folder))
        return known[0].replace("_", "-") if known else names.likely(module)

    def _distributions(self, module: str, folder: str, policy: Policy) -> tuple[str, ...]:
        for table in self._tables(folder, policy):
            for prefix in dotted_prefixes(module):
                if prefix in table:
                    return _normalized(table[prefix])
        return names.candidates(module, self._available)

    def _tables(self, folder: str, policy: Policy) -> Iterator[Mapping[str, str | list[str]]]:
        yield policy.pip.modules
        yield self._manifest(folder).modules
        yield from map(self._metadata, policy.pip.metadata)

    def _manifest(self, folder: str) -> _Manifest:
        return self._manifests.get(self.manifest_folder(folder), _Manifest("", {}))

    def _metadata(self, folder: str) -> dict[str, list[str]]:
        from buildgen._pip.metadata import installed_modules, metadata_stamp

        if folder not in self._installed:
            path = Path(self._facts.files.root, folder)
            self._facts.folder_stamps[folder] = stamp = metadata_stamp(path)
            key = ("metadata", str(path), stamp)
            self._installed[folder] = self._facts.remember(key, lambda: installed_modules(path))
            if not path.is_dir():
                place = self._policies.locate("", "metadata")
                message = f"the folder {folder} of `pip.metadata` does not exist"
                remedy = "Create it, or take it out of the policy."
                self.findings.append(
                    Finding("bad-path", *place, message, subject=folder, remedy=remedy)
                )
        return self._installed[folder]

    def _locked(self, paths: list[str]) -> set[str]:
        distributions: set[str] = set()
        pending = list(paths)
        for path in pending:
            found, includes, problems = self._read_lock(path)
            distributions.update(found)
            pending += [include for include in includes if include not in pending]
            for line, problem in problems:
                self._report(path, line, problem)
        return distributions

    def _read_lock(self, path: str) -> tuple[list[str], list[str], list[tuple[int, str]]]:
        def parse(data: bytes) -> object:
            from buildgen._pip.locks import parse_lock

            return parse_lock(path, data)

        try:
            found, includes, problems = self._facts.parsed(path, "lock", parse)
        except OSError as error:
            return [], [], [(1, f"cannot be read: {error.strerror}")]
        return found, includes, problems

    def _read_manifests(self) -> dict[str, _Manifest]:
        def parse(data: bytes) -> object:
            from buildgen._pip.manifest import parse_manifest

            return parse_manifest(data)

        manifests = {}
        wanted = {policy.pip.manifest for policy in self._policies.distinct.values()}
        for path in self._facts.tree.ending_in(*wanted):
            folder = parent(path)
            if path != join(folder, self._policies.at(folder).pip.manifest):
                continue
            try:
                hub, modules, problem = self._facts.parsed(path, "manifest", parse)
            except OSError as error:
                hub, modules, problem = "", {}, f"cannot be read: {error.strerror}"
            if problem:
                self._report(path, 1, problem)
            manifests[folder] = _Manifest(hub, modules)
            if hub and not (known := self.hubs.setdefault(hub, Hub([], set()))).locks:
                known.distributions.update(map(names.normalize, modules.values()))
        return manifests

    def _report(self, path: str, line: int, problem: str) -> None:
        remedy = "Repair or regenerate it. Until then, imports of its wheels may not resolve."
        finding = Finding("bad-lock-file", path, line, f"{path} {problem}", remedy=remedy)
        if finding not in self.findings:
            self.findings.append(finding)

    def _as_regex(self, template: str) -> re.Pattern[str]:
        hubs = "|".join(map(re.escape, sorted(self.hubs, key=len, reverse=True))) or "(?!)"
        pattern = re.escape(template)
        for key, group in (("hub", hubs), ("name", r"[\w.-]+")):
            first, *rest = pattern.split(re.escape(f"{{{key}}}"))
            pattern = f"{first}(?P<{key}>{group})" + f"(?P={key})".join(rest)
        return re.compile(pattern)


def _normalized(owner: str | list[str]) -> tuple[str, ...]:
    return tuple(map(names.normalize, as_list(owner)))
