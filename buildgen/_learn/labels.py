"""Learns which label serves an import that has no source, from what its importers share."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import starmap
from typing import NamedTuple

from buildgen._bazel.label import is_external, name_of, package_of, short
from buildgen._graph.search import reachable
from buildgen._guess.labels import (
    base_name,
    bears_name,
    is_protoc_module,
    library_name,
    may_build_proto,
)
from buildgen._learn.document import Document, Table, share
from buildgen._learn.evidence import Evidence
from buildgen._learn.strictness import is_strict
from buildgen._policy.patterns import dotted_prefixes
from buildgen._python.source import OPTIONAL
from buildgen._resolve.imports import Resolution
from buildgen._resolve.matching import TargetDeps
from buildgen._workspace.paths import is_within, join, parent

# The share of importers that must have a label: less if its name already speaks for it.
_SHARE_IF_NAMED = 0.25
_SHARE_IF_NOT = 0.8
_FEWEST_IF_NOT = 4
_FEWEST_TO_IGNORE = 5


@dataclass
class _Importers:
    """The targets that import any module that a policy key covers."""

    key: str
    wider: "_Importers | None"
    resolution: Resolution
    owners: tuple[str, ...]
    is_outside: bool
    root: str
    all: set[str] = field(default_factory=set)
    required: set[str] = field(default_factory=set)
    direct: set[str] = field(default_factory=set)
    """Those that depend on what the import resolves to today."""
    label: str = ""

    @property
    def path(self) -> str:
        return join(self.root, self.key.replace(".", "/"))


class _Guess(NamedTuple):
    label: str
    holders: int
    is_indirect: bool = False


class Labels:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._index = evidence.index
        self._is_strict = is_strict(evidence.witnesses)
        self._spare: dict[str, set[str]] = {}
        self._groups: dict[str, _Importers] = {}
        self._submodules: dict[str, set[str]] = {}
        for match in evidence.witnesses:
            self._observe(match)
        self._holders = Counter(label for labels in self._spare.values() for label in labels)

    def learn(self, document: Document) -> None:
        """Wide keys come first, and a narrower one is written only if it says something else."""
        entries: dict[str, _Guess] = {}
        undeclared: list[tuple[object, str]] = []
        for key, group in self._groups.items():
            inherited = group.label = group.wider.label if group.wider else ""
            if not inherited and self._is_left_undeclared(group):
                group.label = "-"
                undeclared.append((key, f"its {len(group.all)} importers do without a dep"))
            elif inherited != "-" and (guess := self._guess(group, inherited)):
                entries[key] = guess
                group.label = guess.label if guess.holders > 1 or not inherited else inherited
        document.table().list("ignore_imports", sorted(undeclared, key=str))
        self._write(entries, document.table("resolve"))

    def _write(self, entries: dict[str, _Guess], table: Table) -> None:
        """Siblings whose labels follow their names share one line."""
        labels = {key: short(self._evidence.as_written(g.label)) for key, g in entries.items()}
        alike: dict[tuple[str, str], list[str]] = {}
        for key, label in sorted(labels.items()):
            is_outside = self._groups[key].is_outside
            alike.setdefault(_generalised(key, label) if is_outside else (key, label), []).append(
                key
            )
        patterns = Counter(pattern for pattern, _ in alike)
        lines: list[tuple[str, str, list[str]]] = []
        for (pattern, label), keys in alike.items():
            if patterns[pattern] == 1 and (len(keys) > 1 or is_protoc_module(pattern)):
                lines.append((pattern, label, keys))
            else:
                lines += [(key, labels[key], [key]) for key in keys]
        for pattern, label, keys in lines:
            holders = sum(entries[key].holders for key in keys)
            importers = sum(len(self._groups[key].all) for key in keys)
            # One example will do if otherwise a wheel that no one here uses would be written.
            first = self._groups[keys[0]]
            is_sure = holders > 1 or first.resolution.wheels or entries[first.key].is_indirect
            write = table.set if is_sure else table.suggest
            write(pattern, label, share(holders, importers, "importers"))

    def _observe(self, match: TargetDeps) -> None:
        user = match.target.label
        held = {dep.label for dep in match.deps}
        # A dep that serves only by the likeness of its name is still to be explained.
        owners = {label for item in match.imports for label in item.owners}
        self._spare[user] = {dep.label for dep in match.deps if dep.line} - owners
        for item in self._evidence.imports(match):
            found = item.resolution
            on_disk = filter(self._index.sources.__contains__, found.files)
            has_owner = any(path in self._index.targets.owners for path in on_disk)
            if found.chosen or has_owner or found.module.startswith("."):
                continue
            is_outside, root = self._evidence.is_outside(item), self._evidence.home(item) or ""
            group = None
            for key in self._outside_keys(found) if is_outside else self._own_keys(found, root):
                group = _Importers(key, group, found, item.owners, is_outside, root)
                group = self._groups.setdefault(key, group)
                group.all.add(user)
                if not item.kind & OPTIONAL:
                    group.required.add(user)
                if not held.isdisjoint(item.owners):
                    group.direct.add(user)

    def _outside_keys(self, found: Resolution) -> list[str]:
        """The policy keys that would cover an import, widest first."""
        parts, name = found.module.split("."), library_name(found.module)
        first = [part.lower() for part in parts].index(name)
        self._submodules.setdefault(name, set()).update(
            base_name(p) for p in parts[first + 1 :] if not p[:1].isupper()
        )
        return [".".join(parts[: n + 1]) for n in range(first, min(len(parts), first + 4))]

    def _own_keys(self, found: Resolution, root: str) -> Iterator[str]:
        parts, folders = found.module.split("."), self._index.tree.folders
        depth = 0
        while depth < len(parts) - 1 and join(root, "/".join(parts[: depth + 1])) in folders:
            depth += 1
        folder, name = ".".join(parts[:depth]), parts[depth]
        if found.labels or found.files:
            folder, _, name = found.module.rpartition(".")
        elif depth and not is_protoc_module(name):
            has_init = "__init__.py" in folders[join(root, "/".join(parts[:depth]))]
            if depth == 1 or not has_init:
                yield folder  # a public API that a rule assembles, or an extension makes
        if is_protoc_module(name):
            yield f"{folder}.*_pb2".lstrip(".")
        yield f"{folder}.{name}".lstrip(".")

    def _guess(self, group: _Importers, inherited: str) -> _Guess | None:
        counts = Counter(label for user in group.all - group.direct for label in self._spare[user])
        is_generated = group.owners and not group.is_outside
        if inherited and is_generated and len(group.direct) > counts[inherited]:
            return _Guess(group.owners[0], len(group.direct))
        guesses = [
            guess
            for guess in starmap(_Guess, sorted(counts.items()))
            if guess.label != inherited and guess.holders > len(group.direct)
            if self._is_plausible(group, guess)
        ]
        best = max(guesses, key=lambda guess: self._merit(group, guess), default=None)
        if not (best or inherited):
            return self._indirect_guess(group)
        to_beat = self._merit(group, _Guess(inherited, counts[inherited]))
        return (
            best if best and (not inherited or self._merit(group, best)[:2] > to_beat[:2]) else None
        )

    def _merit(self, group: _Importers, guess: _Guess) -> tuple[int, int, int]:
        likeness = sum(bears_name(guess.label, base_name(part)) for part in group.key.split("."))
        return likeness * group.is_outside, guess.holders, -self._holders[guess.label]

    def _is_plausible(self, group: _Importers, guess: _Guess) -> bool:
        label, holders, _ = guess
        importers = len(group.required) or len(group.all)
        if group.is_outside and self._is_for_other_submodule(group.key, label):
            return False
        if not self._suits_importers(group, label):
            return False
        if self._is_named_alike(group, label):
            return holders >= _SHARE_IF_NAMED * importers
        target = self._index.targets.by_label.get(label)
        return (
            holders >= max(_FEWEST_IF_NOT, _SHARE_IF_NOT * importers)
            and not (target and target.sources)
            and not group.resolution.wheels
            # A dep that most targets have anyway says little about any one import.
            and 3 * holders >= self._holders[label]
        )

    def _suits_importers(self, group: _Importers, label: str) -> bool:
        """A testonly label would be refused to all but tests."""
        return not self._evidence.is_testonly(label) or group.key not in self._imported_beyond_tests

    @cached_property
    def _imported_beyond_tests(self) -> set[str]:
        others = (match for match in self._evidence.matches if not match.target.is_testonly)
        modules = {item.resolution.module for match in others for item in match.imports}
        prefixes = {prefix for module in modules for prefix in dotted_prefixes(module)}
        return prefixes | {f"{x.rpartition('.')[0]}.*_pb2" for x in prefixes if is_protoc_module(x)}

    def _indirect_guess(self, group: _Importers) -> _Guess | None:
        """Where deps are not strict, importers may reach a label that few of them list."""
        if self._is_strict or not group.resolution.is_unresolved or len(group.all) < _FEWEST_IF_NOT:
            return None
        reaching = Counter(label for user in group.all for label in self._reached(user))
        labels = [
            label
            for label, count in reaching.items()
            if self._may_hide(group, _Guess(label, count)) and self._suits_importers(group, label)
        ]
        # One that depends on another may only pass the module on.
        innermost = [x for x in labels if {*self._reached(x)}.intersection(labels) == {x}]
        return _Guess(innermost[0], reaching[innermost[0]], True) if len(innermost) == 1 else None

    def _reached(self, label: str) -> list[str]:
        return reachable([label], self._index.matches.needs)

    def _may_hide(self, group: _Importers, guess: _Guess) -> bool:
        """A namesake with unseen sources below a root of its own, or an extension nearby, may."""
        label, is_for_all = guess.label, guess.holders == len(group.all)
        if not group.is_outside:
            is_near = is_within(package_of(label), parent(group.path))
            return is_for_all and is_near and label in self._extensions
        target = self._index.targets.by_label.get(label)
        has_root = bool(target and target.roots and not target.is_complete)
        is_namesake = not group.wider and self._is_named_alike(group, label)
        # Most targets reach some label of a well-known repository, whether they need it or not.
        return is_namesake and (has_root or (is_for_all and not is_external(label)))

    @cached_property
    def _extensions(self) -> set[str]:
        known = self._index.generated.known.items()
        return {x for stem, labels in known if not is_protoc_module(stem) for x in labels}

    def _is_for_other_submodule(self, key: str, label: str) -> bool:
        """`@lib//lib/flags` serves `lib.flags`, however many importers of `lib` have it."""
        others = self._submodules[library_name(key)] - set(map(base_name, key.split(".")))
        return any(bears_name(label.partition("//")[2], name) for name in others - {"py", "python"})

    def _is_named_alike(self, group: _Importers, label: str) -> bool:
        target = self._index.targets.by_label.get(label)
        if group.is_outside:
            name = library_name(group.key)
            is_code = bool(target and target.sources) and name_of(label) != name
            return bears_name(label, name) and not is_code
        is_near = is_external(label) or is_within(group.path, package_of(label))
        if not is_near or (target and target.sources):
            return False
        name = group.key.rpartition(".")[2]
        if name.startswith("*") and may_build_proto(name_of(label), name):
            return True
        return bears_name(name_of(label), base_name(name))

    def _is_left_undeclared(self, group: _Importers) -> bool:
        declaring = group.direct | {
            u for u in group.all if any(self._is_named_alike(group, x) for x in self._spare[u])
        }
        fewest = _FEWEST_TO_IGNORE * (2 if group.resolution.wheels else 1)
        is_rare = 10 * len(declaring) <= len(group.required) >= fewest
        return group.is_outside and not group.wider and is_rare and not self._guess(group, "")


def _generalised(key: str, label: str) -> tuple[str, str]:
    """`kit.*` and `@kit//:{1}` for `kit.flags` and `@kit//:flags`."""
    package, _, name = key.rpartition(".")
    head, colon, target = label.rpartition(":")
    if not (package and colon and bears_name(target, word := base_name(name)) and word in target):
        return key, label
    return f"{package}.{name.replace(word, '*', 1)}", f"{head}:{target.replace(word, '{1}', 1)}"
