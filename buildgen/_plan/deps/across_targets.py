"""Overrules the verdicts that other targets bear on: through cycles, and by transitive use."""

from collections.abc import Collection, Iterable
from itertools import chain

from msgspec.structs import replace

from buildgen._graph.routes import Routes
from buildgen._graph.search import Edge, Edges
from buildgen._plan.deps.additions import Additions, laziness
from buildgen._plan.deps.cycles import closing_cycles, cycle_verdict, cycles_through, gives_way
from buildgen._plan.deps.keep_reasons import kept_after_parsing
from buildgen._plan.deps.transitive_use import kept_for_transitive_use
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Verdict, Verdicts
from buildgen._resolve.dep_graph import Dep
from buildgen._resolve.index import Index


def is_provisional(verdict: Verdict) -> bool:
    return verdict.action in ("add", "remove") or gives_way(verdict)


def decide_until_stable(draft: Draft, verdicts: Verdicts, additions: Additions) -> None:
    """Keeping an unused dep can close a cycle, and refusing a new dep can make an unused one
    necessary. Repeat both checks until neither changes, and put the outcome in `verdicts`.
    """
    index, every = draft.index, list(chain(*verdicts.values()))
    unused = {x.edge: x for x in every if x.action == "remove"}
    type_only = [
        x for x in every if x.target.is_managed and gives_way(x) and draft.may_edit(x.target)
    ]
    lacking = [label for label in verdicts if index.matches.of(label).unmet]
    kept: dict[Edge, Verdict] = {}
    cycles = last_refused = None
    while True:
        wanted = [x for label in lacking for x in verdicts[label] if not x.is_present]
        tried = type_only + [x for x in wanted if x.action == "add"]
        tried.sort(key=lambda verdict: laziness(verdict.imports[0]))
        if cycles is None:  # with nothing removed, so that they include all that could form
            cycles = cycles_through([x.edge for x in tried], index.graph.edges)
        leaving = unused.keys() - kept.keys() | {x.edge for x in type_only}
        refused = closing_cycles([x.edge for x in tried], _graph(index, leaving), cycles)
        closing = [x for x in tried if x.edge in refused]
        if additions.choose_again(verdicts, closing):
            cycles = last_refused = None
            continue
        accepted = [x for x in tried if x.edge not in refused]
        if refused == last_refused:
            break
        before = set(kept)
        unserved = [x for x in wanted if x.action == "refuse" or x.edge in refused]
        kept |= kept_for_transitive_use(index, unused, before, unserved, accepted)
        kept |= kept_after_parsing(draft, [x for edge, x in unused.items() if edge not in kept])
        if not any(user in cycles and dep in cycles for user, dep in kept.keys() - before):
            break
        last_refused = refused

    leaving = unused.keys() - kept.keys() | refused.intersection(x.edge for x in type_only)
    added = {x.edge: x for x in accepted if x.action == "add"}
    routes = Routes(cycles, _graph(index, leaving, added))
    overruled = {(x.edge, x.dep): cycle_verdict(index, x, added, routes) for x in closing}
    for user in {user for user, _ in (*kept, *refused)}:
        verdicts[user] = [_final(x, kept, overruled) for x in verdicts[user]]


def _final(
    verdict: Verdict, kept: dict[Edge, Verdict], overruled: dict[tuple[Edge, Dep], Verdict]
) -> Verdict:
    if verdict.action == "remove" and verdict.edge in kept:
        return replace(kept[verdict.edge], dep=verdict.dep)
    return overruled.get((verdict.edge, verdict.dep), verdict)


def _graph(index: Index, without: Collection[Edge], plus: Iterable[Edge] = ()) -> Edges:
    added: dict[str, list[str]] = {}
    for user, label in plus:
        added.setdefault(user, []).append(label)

    def edges(label: str) -> list[str]:
        deps = [dep.label for dep in index.graph.deps(label) if (label, dep.label) not in without]
        return [*deps, *added.get(label, ()), *index.graph.other_edges(label)]

    return edges
