"""The wheels of a workspace's hubs. Every spelling of one comes down to `@hub//name:name`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cache
from pathlib import Path
from typing import NamedTuple, cast

from buildgen._environment import Environment
from buildgen._facts.facts import Facts
from buildgen._findings import Finding
from buildgen._guess.wheels import candidates, hosts_by_name, stubs_for, top_modules
from buildgen._pip.declarations import Declared
from buildgen._pip.manifest import Manifest
from buildgen._policy.patterns import dotted_prefixes
from buildgen._policy.policies import Policies
from buildgen._policy.schema import as_list
from buildgen._resolve.hubs import Hub, HubFiles
from buildgen._wheel_name import normalize
from buildgen._workspace.paths import ancestors, is_within, parent

SPELLINGS = ("@{hub}//{name}", "@{hub}//{name}:pkg", "@{hub}_{name}//:pkg", "@{hub}//:{name}")

_Table = Mapping[str, str | list[str]]
"""The distributions that provide each module and those below it."""


class Wheel(NamedTuple):
    """A distribution in a pip hub, and the form in which a label names it."""

    hub: str
    name: str
    spelling: str = SPELLINGS[0]

    @property
    def label(self) -> str:
        return f"@{self.hub}//{self.name}:{self.name}"


class Wheels:
    """Finds the wheel behind a label, and the wheels that could serve a module."""

    def __init__(self, facts: Facts, policies: Policies, declared: Declared) -> None:
        self._facts = facts
        self._policies = policies
        self._files = HubFiles(facts, policies, declared)
        self.hubs = self._files.hubs
        self.findings = self._files.findings
        self._available = {name for hub in self.hubs.values() for name in hub.distributions}
        templates = {p.pip.label for p in policies.distinct.values() if p.pip.label}
        self._forms = [
            (hub, template, _as_regex(template, hub))
            for hub in sorted(self.hubs, key=len, reverse=True)
            for template in (*SPELLINGS, *sorted(templates))
        ]
        self.parse = cache(self._parse)
        self._metadata = cache(self._read_metadata)
        self._installed_hosts = cache(self._read_hosts)

    def _parse(self, label: str) -> Wheel | None:
        """The wheel that a label in full form names."""
        held = (w for w in self._readings(label) if w.name in self.hubs[w.hub].distributions)
        return next(held, None)

    def lacking(self, label: str) -> Wheel | None:
        """The wheel that a label names, if the lock files of its hub prove it not to be there."""
        # The other spellings could as well be a repository of its own, or a target of the hub.
        wheels = [] if self.parse(label) else self._readings(label)
        hubs = ((x, self.hubs[x.hub]) for x in wheels if x.spelling in SPELLINGS[:2])
        # A unified hub also has the wheels of other modules, whose lock files are not read.
        known = (x for x, hub in hubs if hub.locks and not (hub.is_broken or hub.is_unified))
        return next(known, None)

    def owners(self, module: str, folder: str) -> tuple[str, ...]:
        """The labels of the wheels that could serve an import in `folder`."""
        distributions = self._distributions(module, folder, self._available)
        return tuple(
            Wheel(name, distribution).label
            for name, hub in self.hubs.items()
            for distribution in distributions
            if distribution in hub.distributions
        )

    def is_among(self, module: str, folder: str, names: Set[str]) -> bool:
        """Whether a module is of one of these distributions, which no hub need have."""
        return not names.isdisjoint(self._distributions(module, folder, self._available | names))

    def preferred_hub(self, folder: str) -> str:
        named = (manifest.hub for manifest in self._manifests(folder) if manifest.hub)
        return self._policies.at(folder).pip.hub or next(named, "")

    def serving(self, hub: str, folder: str, *venvs: str) -> Hub:
        """The hub itself or, for a unified one, the member that targets in a folder build with."""
        return self.hubs[hub].routed(*venvs, self.preferred_hub(folder))

    def nearness(self, hub: str, folder: str) -> int:
        """How deep the nearest of a hub's lock files lies on the way to a folder."""
        homes = map(parent, self.serving(hub, folder).locks)
        return max((len(home) for home in homes if is_within(folder, home)), default=0)

    def limited_to(self, label: str) -> frozenset[Environment]:
        """Where a wheel exists, if its hub has it only in some environments; else empty."""
        wheel = self.parse(label)
        return self.hubs[wheel.hub].limited.get(wheel.name, frozenset()) if wheel else frozenset()

    def lock_files(self, package: str, deps: Iterable[str] = ()) -> str:
        """In words, those of the hub that a target with these deps would take a new wheel from."""
        used = [wheel.hub for wheel in map(self.parse, deps) if wheel]

        def standing(hub: str) -> tuple[int, ...]:
            return hub == self.preferred_hub(package), used.count(hub), self.nearness(hub, package)

        if not (hub := max(self.hubs, key=standing, default="")):
            return "a lock file that `pip.parse` names"
        first, *others = self.serving(hub, package).locks or [f"the lock file of @{hub}"]
        return f"{first} and the other lock files of @{hub}" if others else first

    def manifest_folder(self, folder: str) -> str:
        return next(self._manifest_folders(folder), "")

    def stubs(self, wheel: Wheel, folder: str | None = None) -> list[str]:
        """The stub wheels of a wheel; with `folder`, those that targets there should list."""
        hub = self.hubs[wheel.hub] if folder is None else self.serving(wheel.hub, folder)
        found = stubs_for(wheel.name, hub.distributions)
        if folder is not None and (manifests := self._manifests(folder)):
            # A manifest lists stub wheels if, and only if, its users want them as deps.
            found = tuple(name for name in found if any(name in m.modules for m in manifests))
        return [Wheel(wheel.hub, name).label for name in found]

    def hosts(self, wheel: Wheel, folder: str) -> dict[str, str]:
        """The wheels that may load this one, each with what it is to them."""
        hub = self.hubs[wheel.hub]
        found = dict.fromkeys(hosts_by_name(wheel.name), "is named as a plugin of")
        tables: list[_Table] = [*map(self._files.extras, hub.read_locks)]
        tables += map(self._installed_hosts, self._policies.at(folder).pip.metadata)
        for table in tables:
            found |= dict.fromkeys(table.get(wheel.name, ()), "is an extra or a plugin of")
        return {name: text for name, text in found.items() if name in self._available}

    def labels(self, name: str) -> tuple[str, ...]:
        return tuple(Wheel(x, name).label for x in self.hubs if name in self.hubs[x].distributions)

    def modules(self, wheel: Wheel, folder: str) -> set[str]:
        """Every module prefix that the wheel is known or presumed to have, in lower case."""
        found = set(top_modules(wheel.name))
        for table in (self._policies.at(folder).pip.modules, *self._generated_tables(folder)):
            found |= {m for m, owner in table.items() if wheel.name in _normalized(owner)}
        return {module.lower() for module in found}

    def as_published(self, wheel: Wheel, folder: str) -> str:
        """Its name before normalisation, where policy or a manifest gives it."""
        for name in self._policies.at(folder).pip.modules.values():
            if normalize(name) == wheel.name:
                return name
        tables = map(self._files.published_names, self._manifest_folders(folder))
        return next((table[wheel.name] for table in tables if wheel.name in table), wheel.name)

    def known_distribution(self, module: str, folder: str) -> str:
        """The one that policy or a manifest names for an import, whether or not a hub has it."""
        tables = (self._policies.at(folder).pip.modules, *self._generated_tables(folder))
        known = (name for table in tables for name in _look_up(module, table))
        return next(known, "").replace("_", "-")

    def _readings(self, label: str) -> Iterator[Wheel]:
        head, _, name = label.partition(":")
        texts = (head, label) if head.endswith(f"/{name}") else (label,)
        for hub, spelling, regex in self._forms:
            if found := next(filter(None, map(regex.fullmatch, texts)), None):
                yield Wheel(hub, normalize(found["name"]), spelling)

    def _distributions(self, module: str, folder: str, available: Set[str]) -> tuple[str, ...]:
        if named := _look_up(module, self._policies.at(folder).pip.modules):
            return named
        for table in self._generated_tables(folder):
            # An entry for a distribution that no hub has is stale.
            if not available.isdisjoint(listed := _look_up(module, table)):
                return listed
        return candidates(module, available)

    def _generated_tables(self, folder: str) -> Iterator[_Table]:
        yield from (manifest.modules for manifest in self._manifests(folder))
        yield from map(self._metadata, self._policies.at(folder).pip.metadata)

    def _manifest_folders(self, folder: str) -> Iterator[str]:
        return (above for above in ancestors(folder) if above in self._files.manifests)

    def _manifests(self, folder: str) -> list[Manifest]:
        """Nearest first."""
        return [self._files.manifests[above] for above in self._manifest_folders(folder)]

    def _read_metadata(self, folder: str) -> _Table:
        from buildgen._pip.metadata import installed_modules, metadata_stamp

        path = Path(self._facts.files.root, folder)
        if not path.is_dir():
            place = self._policies.locate("", "metadata")
            message = f"the folder {folder} of `pip.metadata` does not exist"
            remedy = "Create it, or take it out of the policy."
            self.findings.append(Finding("bad-path", *place, message, "", folder, remedy=remedy))
        self._facts.folder_stamps[folder] = stamp = metadata_stamp(path)
        key = ("metadata", str(path), stamp)
        return cast(_Table, self._facts.remember(key, lambda: installed_modules(path)))

    def _read_hosts(self, folder: str) -> _Table:
        from buildgen._pip.metadata import installed_hosts

        self._metadata(folder)  # which stamps the folder
        path = Path(self._facts.files.root, folder)
        key = ("hosts", str(path), self._facts.folder_stamps[folder])
        return cast(_Table, self._facts.remember(key, lambda: installed_hosts(path)))


def _as_regex(template: str, hub: str) -> re.Pattern[str]:
    first, *rest = map(re.escape, template.replace("{hub}", hub).split("{name}"))
    return re.compile(first + r"(?P<name>[\w.-]+)" + "(?P=name)".join(rest))


def _look_up(module: str, table: _Table) -> tuple[str, ...]:
    prefixes = dotted_prefixes(module) if table else []
    return next((_normalized(table[prefix]) for prefix in prefixes if prefix in table), ())


def _normalized(owner: str | list[str]) -> tuple[str, ...]:
    return tuple(map(normalize, as_list(owner)))
