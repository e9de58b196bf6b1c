"""What the verdicts on one target mean to all others: its edges, and what it wants to reach."""

from collections.abc import Container, Iterable, Iterator

from msgspec.structs import replace

from buildgen._bazel.label import package_of
from buildgen._guess.labels import library_name
from buildgen._plan.deps.across_targets import Outcome
from buildgen._plan.deps.cycles import gives_way
from buildgen._plan.deps.transitive_use import looks_behind, unseen_imports_of
from buildgen._plan.verdict import Verdict, Verdicts
from buildgen._record import Record
from buildgen._resolve.index import Index
from buildgen._resolve.matching import TargetDeps
from buildgen._resolve.target_imports import ResolvedImport

Labels = tuple[str, ...]
BY_NAME = "named "
"""Before the name of a library, this stands for every label that bears that name."""


class Footprint(Record, frozen=True):
    """Of a target, of another rule that one leads to, or of an unowned source."""

    sure: Labels = ()
    """Its deps at run time in any configuration, which stay whatever other targets do."""
    unsure: Labels = ()
    """Its other edges, with the deps that it is to get."""
    imported: Labels = ()
    """What else its imports lead to, though no edge does."""
    unused: Labels = ()
    """The deps that it would lose, but for some use that only a closer look shows."""
    removable: Labels = ()
    """Those of the unused deps that its own sources give no reason to keep."""
    tried: Labels = ()
    """The deps that it gets or keeps only if they close no cycle."""
    pending: Labels = ()
    """The deps that the plan adds or removes."""
    unserved: tuple[Labels, ...] = ()
    """For each import that gets no dep, the labels of which any would serve it."""
    excused: tuple[Labels, ...] = ()
    """The same for its other unmet imports. Outside PATHS, they get no dep either."""
    may_use_all_below: bool = False
    """True if it may count on whatever lies below it."""

    @property
    def edges(self) -> Labels:
        return self.sure + self.unsure

    @property
    def ends(self) -> Labels:
        return self.sure + self.unsure + self.imported

    def heads_differing_from(self, other: "Footprint") -> set[str]:
        pairs = zip(self._by_status(), other._by_status(), strict=True)
        return {label for ours, theirs in pairs for label in set(ours).symmetric_difference(theirs)}

    def _by_status(self) -> tuple[Labels, ...]:
        wanted = tuple(goal for goals in self.unserved for goal in goals)
        return self.sure, self.unsure, self.imported, self.unused, self.tried, self.pending, wanted


class Footprints:
    """Takes those of a plan, before its verdicts are carried out."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._imported: dict[str, Labels] = {}
        self._unmet: dict[str, tuple[Labels, ...]] = {}

    def note(self, match: TargetDeps) -> None:
        """While it is at hand."""
        label = match.target.label
        if ends := ends_of(self._index, match.imports).difference(match.served, [label]):
            self._imported[label] = tuple(ends)
        if match.unmet:
            self._unmet[label] = goals_of(match.unmet)

    def of_targets(self, verdicts: Verdicts, outcome: Outcome) -> dict[str, Footprint]:
        return {label: self._of_target(label, own, outcome) for label, own in verdicts.items()}

    def of_unowned_sources(self) -> Iterator[tuple[str, Footprint]]:
        index = self._index
        for path in sorted(index.sources.keys() - index.targets.owners.keys()):
            imports = index.matches.imports.of_file(path)
            unknown = goals_of(item for item in imports if not item.owners)
            yield path, Footprint(imported=tuple(sorted(ends_of(index, imports))), excused=unknown)

    def _of_target(self, label: str, verdicts: list[Verdict], outcome: Outcome) -> Footprint:
        index, unused = self._index, tuple(outcome.unused.get(label, ()))
        tried = [x.dep.label for x in verdicts if x.action == "add" or gives_way(x)]
        tried += outcome.closing.get(label, ())
        pending = [x.dep.label for x in verdicts if x.action in ("add", "remove")]
        shaky, edges = {*unused, *tried, *pending}, {*index.graph.edges(label), *pending}
        sure = tuple([x for x in index.graph.sure_deps(label) if x not in shaky])
        refused = [x for x in verdicts if x.action == "refuse"]
        ends = {*self._imported.get(label, ()), *tried, *(x.dep.label for x in refused)}
        unsure, imported = sorted(edges.difference(sure)), sorted(ends - edges - {""})
        footprint = Footprint(sure=sure, unsure=tuple(unsure), imported=tuple(imported))
        target, unmet = index.targets.by_label[label], self._unmet.get(label, ())
        if not (unmet or shaky) and target.is_complete:
            return footprint
        unserved = (item for x in refused for item in x.imports)
        goals = goals_of([*unserved, *unseen_imports_of(index, target)])
        return replace(
            footprint,
            unused=unused,
            removable=tuple(x for x in unused if (label, x) not in outcome.named_in_sources),
            tried=tuple(tried),
            pending=tuple(pending),
            unserved=goals,
            excused=tuple(each for each in unmet if each not in goals),
            may_use_all_below=bool(unused) and any(map(looks_behind, refused)),
        )


def explore(
    index: Index, labels: Iterable[str], known: Container[str], *, may_read: bool
) -> tuple[dict[str, Footprint], set[str]]:
    """The footprints of some other rules, and of all the rules that they lead to.

    Unless it `may_read` more BUILD files, it also returns the labels at which it has stopped.
    """
    found, stops, pending = dict[str, Footprint](), set[str](), list(labels)
    for label in pending:
        if label in found or label in known or not label.startswith("//"):
            continue
        if not (may_read or index.packages.is_read(package_of(label))):
            stops.add(label)
        elif edges := index.graph.edges(label):
            found[label] = Footprint(unsure=tuple(edges))
            pending += edges
    return found, stops


def ends_of(index: Index, imports: list[ResolvedImport]) -> set[str]:
    """Their owners, and those of their files that have none."""
    owned = index.targets.owners
    unowned = (path for item in imports for path in item.resolution.files if path not in owned)
    return {owner for item in imports for owner in item.owners}.union(unowned)


def goals_of(imports: Iterable[ResolvedImport]) -> tuple[Labels, ...]:
    each = (x.owners or (BY_NAME + library_name(x.resolution.module),) for x in imports)
    return tuple(dict.fromkeys(each))
