"""What the verdicts on one target mean to all others: its edges, and what it wants to reach."""

from collections.abc import Container, Iterable, Iterator

from buildgen._graph.search import reachable
from buildgen._guess.labels import library_name
from buildgen._plan.deps.cycles import gives_way
from buildgen._plan.deps.judge import Judge
from buildgen._plan.deps.transitive_use import looks_behind, unseen_imports_of
from buildgen._plan.verdict import Verdict, Verdicts
from buildgen._record import Record
from buildgen._resolve.index import Index
from buildgen._resolve.target_imports import ResolvedImport

Labels = tuple[str, ...]
BY_NAME = "named "
"""Before the name of a library, this stands for every label that bears that name."""


class Footprint(Record, frozen=True):
    """Of a target, of another rule that one leads to, or of an unowned source."""

    firm: Labels = ()
    """Its deps at run time in any configuration, which stay whatever other targets do."""
    loose: Labels = ()
    """Its other edges, with the deps that it is to get."""
    imported: Labels = ()
    """What else its imports lead to, though no edge does."""
    unused: Labels = ()
    """The deps that it would lose, but for some use that only a closer look shows."""
    fragile: Labels = ()
    """Those of the unused deps that its own sources give no reason to keep."""
    tried: Labels = ()
    """The deps that it gets or keeps only if they close no cycle."""
    pending: Labels = ()
    """The deps that the plan adds or removes."""
    wants: tuple[Labels, ...] = ()
    """For each import that gets no dep, the labels of which any would serve it."""
    waives: tuple[Labels, ...] = ()
    """The same for its other unmet imports. Outside PATHS, they get no dep either."""
    wants_all: bool = False
    """True if it may count on whatever lies below it."""

    @property
    def edges(self) -> Labels:
        return self.firm + self.loose

    @property
    def ends(self) -> Labels:
        return self.firm + self.loose + self.imported

    def heads_differing_from(self, other: "Footprint") -> set[str]:
        pairs = zip(self._by_status(), other._by_status(), strict=True)
        return {label for ours, theirs in pairs for label in set(ours).symmetric_difference(theirs)}

    def _by_status(self) -> tuple[Labels, ...]:
        wanted = tuple(goal for goals in self.wants for goal in goals)
        return self.firm, self.loose, self.imported, self.unused, self.tried, self.pending, wanted


def footprints_of(index: Index, judge: Judge, verdicts: Verdicts) -> dict[str, Footprint]:
    """Before the verdicts are carried out."""
    return {label: _of_target(index, judge, label, own) for label, own in verdicts.items()}


def with_other_nodes(
    index: Index, of_targets: dict[str, Footprint], known: Container[str], unowned: Iterable[str]
) -> dict[str, Footprint]:
    """With those of the unowned sources, and of the rules that lie on the way and are not known."""
    found = dict(of_targets)
    for path in unowned:
        imports = index.matches.imports.of_file(path)
        ends, unknown = ends_of(index, imports), (x for x in imports if not x.owners)
        found[path] = Footprint(imported=tuple(dict.fromkeys(ends)), waives=goals_of(unknown))

    def explore(label: str) -> list[str]:
        if label in found or label in known or not (edges := index.graph.edges(label)):
            return []
        found[label] = Footprint(loose=tuple(edges))
        return edges

    reachable({head for x in found.values() for head in x.ends}.difference(found), explore)
    return found


def _of_target(index: Index, judge: Judge, label: str, verdicts: list[Verdict]) -> Footprint:
    match, unused = index.matches.of(label), tuple(judge.outcome.unused.get(label, ()))
    tried = [x.dep.label for x in verdicts if x.action == "add" or gives_way(x)]
    pending = [x.dep.label for x in verdicts if x.action in ("add", "remove")]
    tried += judge.outcome.closing.get(label, ())
    shaky = {*unused, *tried, *pending}
    firm = [x for x in index.graph.sure_deps(label) if x not in shaky]
    edges = {*index.graph.edges(label), *pending}
    loose = sorted(edges.difference(firm))
    ends = {*(x.dep.label for x in verdicts), *tried, *ends_of(index, match.imports)}
    graph = tuple(firm), tuple(loose), tuple(sorted(ends.difference(edges, ("", label))))
    if not (match.unmet or shaky) and match.target.is_complete:
        return Footprint(*graph)
    refused = [x for x in verdicts if x.action == "refuse"]
    unserved = [item for x in refused for item in x.imports]
    wants = goals_of([*unserved, *unseen_imports_of(index, match.target)])
    waives = tuple(goals for goals in goals_of(match.unmet) if goals not in wants)
    wants_all = bool(unused) and any(map(looks_behind, refused))
    fragile = tuple(x for x in unused if (label, x) not in judge.outcome.named_in_sources)
    return Footprint(
        *graph, unused, fragile, tuple(tried), tuple(pending), wants, waives, wants_all
    )


def ends_of(index: Index, imports: list[ResolvedImport]) -> Iterator[str]:
    """Their owners, and those of their files that have none."""
    owned = index.targets.owners
    for item in imports:
        yield from item.owners
        for path in item.resolution.files:
            if path not in owned:
                yield path


def goals_of(imports: Iterable[ResolvedImport]) -> tuple[Labels, ...]:
    each = (x.owners or (BY_NAME + library_name(x.resolution.module),) for x in imports)
    return tuple(dict.fromkeys(each))
