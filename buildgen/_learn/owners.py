"""Learns how targets reach first-party files: which of several owners, and which umbrellas."""

from collections import Counter
from typing import NamedTuple

from buildgen._bazel.label import short
from buildgen._graph.search import by_tail
from buildgen._learn.document import Document, share
from buildgen._learn.evidence import Evidence, by_subtree, usual
from buildgen._policy.patterns import dotted_prefixes
from buildgen._workspace.paths import join, parent

_FEWEST_USERS = 5


class _Choice(NamedTuple):
    label: str
    holders: int
    importers: int


def learn_owners(evidence: Evidence, document: Document) -> None:
    """Where a file has several owners, or a facade, the target that its importers take."""
    umbrellas = _learn_umbrellas(evidence, document)
    imports = (item for match in evidence.index.matches.all() for item in match.imports)
    unresolved = {item.resolution.module for item in imports if item.resolution.is_unresolved}
    above_unresolved = {prefix for module in unresolved for prefix in dotted_prefixes(module)}
    by_folder: dict[tuple[str, str, str], dict[str, _Choice]] = {}
    for (module, path), taken in sorted(_taken(evidence, umbrellas).items()):
        # A line for an inner package would also serve what is missing below it.
        hides_a_gap = "." in module and module in above_unresolved
        choice = None if hides_a_gap else _usual_choice(evidence, path, taken)
        if choice and not (evidence.is_testonly(choice.label) and _has_other_users(evidence, path)):
            key = (module.rpartition(".")[0], parent(path), choice.label)
            by_folder.setdefault(key, {})[module] = choice
    for (package, folder, label), choices in by_folder.items():
        if package and len(choices) > 1 and _holds_folder(evidence, label, folder):
            holders = sum(choice.holders for choice in choices.values())
            importers = sum(choice.importers for choice in choices.values())
            choices = {f"{package}.*": _Choice(label, holders, importers)}
        for pattern, (_, holders, importers) in choices.items():
            if holders > 1:
                text = share(holders, importers, "importers")
                document.table("resolve").set(pattern, short(evidence.as_written(label)), text)


def _has_other_users(evidence: Evidence, path: str) -> bool:
    """Whether code that is not testonly has the file, and so may import it."""
    return not all(target.is_testonly for target in evidence.index.targets.owning(path))


def _taken(evidence: Evidence, umbrellas: list[str]) -> dict[tuple[str, str], list[str]]:
    """For each module and its file, the target through which each importer has it."""
    targets = evidence.index.targets.by_label
    taken: dict[tuple[str, str], list[str]] = {}
    for match in evidence.witnesses:
        spare = [targets[label] for label in evidence.unexplained(match) if label in targets]
        facades = {
            dep.label: other.label
            for other in spare
            if not other.sources and other.label not in umbrellas
            for dep in evidence.index.graph.deps(other.label)
        }
        for item in evidence.imports(match):
            found = item.resolution
            if found.files and not found.chosen and match.target.label not in item.owners:
                ways = [label for label in item.owners if label in match.served]
                ways = ways or [facades[label] for label in item.owners if label in facades]
                if len(ways) < 2:
                    taken.setdefault((found.module, found.files[0]), []).append("".join(ways))
    return taken


def _usual_choice(evidence: Evidence, path: str, taken: list[str]) -> _Choice | None:
    libraries = [t.label for t in evidence.index.targets.owning(path) if t.role == "library"]
    found = usual(taken, _FEWEST_USERS)
    if found and found[0] and found[0] not in libraries:
        return _Choice(*found)
    found = usual(filter(libraries.__contains__, taken), 1, 0.6)
    if not found or len(libraries) < 2:
        return None
    # A file's own library is chosen without being told.
    holds_just_it = [x for x in libraries if len(evidence.index.targets.by_label[x].sources) == 1]
    return None if holds_just_it == [found[0]] else _Choice(*found)


def _holds_folder(evidence: Evidence, label: str, folder: str) -> bool:
    index = evidence.index
    owners = (
        index.targets.owning(join(folder, name)) for name in index.tree.folders.get(folder, ())
    )
    libraries = ([t.label for t in targets if t.role == "library"] for targets in owners)
    return all(label in labels for labels in libraries if labels)


def _learn_umbrellas(evidence: Evidence, document: Document) -> list[str]:
    """Targets with no sources through which importers reach the files of others."""
    index = evidence.index
    gathering = filter(index.umbrellas.gathers, index.targets.by_label)
    gathered_by = by_tail((dep.label, x) for x in gathering for dep in index.graph.deps(x))
    observed: dict[str, list[tuple[str, str]]] = {}
    leaning: Counter[tuple[str, str]] = Counter()
    for match in evidence.witnesses:
        held = {dep.label for dep in match.deps if dep.attr}
        wanted = [item for item in match.imports if item.resolution.files]
        for label in {u for item in wanted for p in item.owners for u in gathered_by.get(p, ())}:
            use = "prefer" if label in held else "accept"
            observed.setdefault(label, []).append((match.target.package, use))
        unmet = (item for item in match.unmet if item.resolution.files)
        pairs = {(u, p) for item in unmet for p in item.owners for u in gathered_by.get(p, ())}
        leaning.update((umbrella, member) for umbrella, member in pairs if umbrella in held)
    members = Counter(
        umbrella for (umbrella, _), users in leaning.items() if users >= _FEWEST_USERS
    )
    umbrellas = sorted(label for label, count in members.items() if count > 1)
    for label in umbrellas:
        uses, written = observed[label], short(evidence.as_written(label))
        habits = {"": ("accept", len(uses) - sum(use == "prefer" for _, use in uses), len(uses))}
        for folder, (use, count, total) in (habits | by_subtree(uses, "accept", 0.7)).items():
            holders = count if use == "prefer" else total - count
            text = share(holders, total, "importers of its members")
            document.table("umbrellas", folder=folder).set(written, use, text)
    return umbrellas
