"""Learns which label serves an import, from the unexplained deps that its importers share."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from buildgen._bazel.label import short
from buildgen._learn.document import Document, share
from buildgen._learn.evidence import Evidence
from buildgen._plan.graph import reachable
from buildgen._python.source import OPTIONAL
from buildgen._resolve.imports import Resolution
from buildgen._resolve.ledger import Ledger
from buildgen._resolve.likeness import bears_name, library_name
from buildgen._resolve.needs import Need

_FEWEST_IMPORTERS = 3
_NEARLY_ALL = 0.8


@dataclass
class _Importers:
    """The targets that import a module, or any module of a pattern."""

    resolution: Resolution
    modules: set[str] = field(default_factory=set)
    all: set[str] = field(default_factory=set)
    direct: set[str] = field(default_factory=set)
    """Those that depend on what the import resolves to today."""
    required: set[str] = field(default_factory=set)


class _Guess(NamedTuple):
    label: str
    holders: int


class Labels:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._index = evidence.index
        self._spare: dict[str, set[str]] = {}
        self._groups: dict[str, _Importers] = {}
        self._wider: dict[str, str] = {}
        for ledger in evidence.witnesses:
            self._observe(ledger)
        self._holders = Counter(label for labels in self._spare.values() for label in labels)

    def learn(self, document: Document) -> None:
        """Wide patterns come first; a narrower one is written only where it says something else."""
        in_force: dict[str, str] = {}
        entries, undeclared = [], []
        for key in sorted(self._groups, key=self._depth):
            group, inherited = self._groups[key], in_force.get(self._wider.get(key, ""), "")
            in_force[key] = inherited
            guess = self._guess(key, group, inherited)
            if guess and guess.label != inherited:
                in_force[key] = guess.label
                entries.append((key, guess, len(group.all)))
            elif not inherited and self._is_never_declared(key, group):
                undeclared.append((key, f"none of its {len(group.all)} importers has a dep for it"))
        document.table().list("ignore_imports", list(sorted(undeclared)))
        for key, guess, importers in sorted(entries):
            label = short(self._evidence.as_written(guess.label))
            document.table("resolve").set(key, label, share(guess.holders, importers, "importers"))

    def _observe(self, ledger: Ledger) -> None:
        user = ledger.target.label
        direct = {dep.label for dep in ledger.deps} | {user}
        # A dep that serves only by the likeness of its name is still to be explained.
        providers = {label for need in ledger.needs for label in need.providers[:1]}
        declared = {dep.label for dep in ledger.deps if dep.line}
        self._spare[user] = declared - providers
        for need in self._evidence.imports(ledger):
            if need.resolution.chosen or user in need.providers:
                continue
            keys = list(self._patterns(need))
            self._wider.update(zip(keys[1:], keys, strict=False))
            if len(need.providers) > 1 and need.resolution.files:
                self._spare[user] |= declared.intersection(need.providers)
            for key in keys:
                group = self._groups.setdefault(key, _Importers(need.resolution))
                group.modules.add(need.resolution.module)
                group.all.add(user)
                if not need.kind & OPTIONAL:
                    group.required.add(user)
                if len(need.providers) == 1 and need.providers[0] in direct:
                    group.direct.add(user)

    def _patterns(self, need: Need) -> Iterator[str]:
        """The policy keys that would cover an import, widest first."""
        resolution, folders = need.resolution, self._index.tree.folders
        parts = resolution.module.split(".")
        if resolution.files or not parts[0]:
            yield from filter(None, [parts[0] and resolution.module])
            return
        depth = 0
        while depth < len(parts) - 1 and "/".join(parts[: depth + 1]) in folders:
            depth += 1
        if parts[0] not in self._index.tree.python_folders or (resolution.wheels and depth < 2):
            first = next(n for n, p in enumerate(parts) if p.lower() == library_name(resolution.module))
            yield from (".".join(parts[: n + 1]) for n in range(first, min(len(parts), first + 4)))
            return
        folder, name = ".".join(parts[:depth]), parts[depth]
        if depth == 1 and not resolution.labels:
            yield folder  # a public API that a rule assembles
        elif name.endswith("_pb2"):
            yield f"{folder}.*_pb2"
        yield f"{folder}.{name}".lstrip(".")

    def _depth(self, key: str) -> tuple[int, str]:
        depth, wider = 0, key
        while wider := self._wider.get(wider, ""):
            depth += 1
        return depth, key

    def _guess(self, key: str, group: _Importers, inherited: str) -> _Guess | None:
        others = group.all - group.direct
        counts = Counter(label for user in others for label in self._spare[user])
        to_beat = max(len(group.direct), counts[inherited])
        guesses = [
            _Guess(label, holders)
            for label, holders in sorted(counts.items())
            if holders > to_beat and self._is_plausible(key, group, _Guess(label, holders))
        ]
        if len(group.direct) > counts[inherited] and inherited and group.resolution.labels:
            return _Guess(group.resolution.labels[0], len(group.direct))
        return max(guesses, key=lambda guess: self._merit(key, guess), default=None)

    def _merit(self, key: str, guess: _Guess) -> tuple[float, ...]:
        likeness = sum(bears_name(guess.label, part) for part in key.split("."))
        is_named = bears_name(guess.label, library_name(key)) and key.partition(".")[0] not in self._index.tree.python_folders
        return is_named, guess.holders, likeness, -self._holders[guess.label]

    def _is_plausible(self, key: str, group: _Importers, guess: _Guess) -> bool:
        label, holders = guess
        resolution, importers = group.resolution, len(group.required) or len(group.all)
        if 2 * holders < importers or self._index.wheels.parse(label) and not resolution.is_unresolved:
            return False
        owners = [x for path in resolution.files for x in self._index.targets.owners.get(path, ())]
        if owners:
            is_for_it = label in owners or holders >= _FEWEST_IMPORTERS
            return is_for_it and not set(owners).isdisjoint(self._gathered_by(label))
        if self._is_named_alike(key, label):
            return True
        target = self._index.targets.by_label.get(label)
        is_common = holders >= _FEWEST_IMPORTERS and holders >= _NEARLY_ALL * importers
        return is_common and not (target and target.sources) and self._is_specific(key, guess)

    def _is_named_alike(self, key: str, label: str) -> bool:
        if key.partition(".")[0] not in self._index.tree.python_folders:
            return bears_name(label, library_name(key))
        target = self._index.targets.by_label.get(label)
        name = key.rpartition(".")[2].removesuffix("_pb2").removeprefix("gen_")
        return not (target and target.sources) and bears_name(label.rpartition(":")[2], name)

    def _is_specific(self, key: str, guess: _Guess) -> bool:
        """A dep that most targets have anyway says little about any one import."""
        is_for_protos = key.endswith("_pb2") and "proto" in guess.label
        return is_for_protos or 3 * guess.holders >= self._holders[guess.label]

    def _gathered_by(self, label: str) -> list[str]:
        """A target and, if it has no code of its own to speak of, what it brings."""
        ledgers, sources = self._evidence.ledgers.by_label, self._index.sources

        def members(name: str) -> list[str]:
            if (ledger := ledgers.get(name)) is None:
                return []
            own = [path for path in ledger.target.sources if sources[path].has_code]
            is_facade = all(path.endswith("__init__.py") for path in own)
            return [dep.label for dep in ledger.deps] if is_facade else []

        return reachable([label], members)

    def _is_never_declared(self, key: str, group: _Importers) -> bool:
        is_outside = key not in self._wider and key.partition(".")[0] not in self._index.tree.python_folders
        name = library_name(key)
        is_declared = group.direct or any(bears_name(x, name) for user in group.all for x in self._spare[user])
        return is_outside and not group.resolution.files and len(group.required) >= 5 and not is_declared
