"""Refuses the new deps that would close a cycle."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from buildgen._findings import Code
from buildgen._graph.acyclic import Acyclic
from buildgen._graph.routes import Routes
from buildgen._graph.search import Edge, Edges, by_tail, components
from buildgen._plan.deps.additions import laziness
from buildgen._plan.verdict import Reason, Verdict
from buildgen._python.source import TYPE_ONLY
from buildgen._resolve.dep_graph import is_removable
from buildgen._resolve.index import Index

_LONGEST_CHAIN_SHOWN = 20


def gives_way(verdict: Verdict) -> bool:
    """Whether a dep goes if an import needs its place in a cycle.

    That holds for what a framework loads and, in a managed file, for type-only imports.
    """
    target, imports = verdict.target, verdict.imports if verdict.action == "keep" else ()
    for item in imports:
        if not (item.is_by_convention or (target.is_managed and item.kind & TYPE_ONLY)):
            return False
    return bool(imports) and is_removable(target, verdict.dep)


def cycles_through(proposed: Iterable[Edge], settled: Edges) -> dict[str, int]:
    """A number for each target on a cycle that the proposed edges reach, the same along it."""
    new = by_tail(proposed)
    found = components(new, lambda n: [*settled(n), *new[n]] if n in new else settled(n))
    return {node: number for number, nodes in enumerate(found) if len(nodes) > 1 for node in nodes}


def closing_cycles(
    proposed: Sequence[Edge], settled: Edges, cycle_of: Mapping[str, int]
) -> set[Edge]:
    """Takes the proposed edges in order, and returns those that would close a cycle."""

    def is_inside(user: str, label: str) -> bool:
        return user in cycle_of and cycle_of[user] == cycle_of.get(label)

    graph = Acyclic({user: [x for x in settled(user) if is_inside(user, x)] for user in cycle_of})
    return {edge for edge in proposed if is_inside(*edge) and not graph.try_to_add(*edge)}


def cycle_verdict(
    index: Index, verdict: Verdict, added: Mapping[Edge, Verdict], routes: Routes
) -> Verdict:
    """Refuses a dep that would close a cycle, or removes it if it is there."""
    (user, label), cause = verdict.edge, verdict.imports[0]
    steps = [] if cause.is_implied else list(pairwise(routes.shortest(label, user)))
    chain = [_explain_edge(index, added, *step) for step in steps[:_LONGEST_CHAIN_SHOWN]]
    if len(steps) > _LONGEST_CHAIN_SHOWN:
        chain.append(f"... and {len(steps) - _LONGEST_CHAIN_SHOWN} more steps")
    remedy = "Move the shared code to a new module, or put the files in one target."
    if laziness(cause):
        remedy += " If the import is lazy on purpose, mark it `# buildgen: ignore`."
    subject = label if verdict.is_present else verdict.dep.written
    text = f"not adding {subject} to {user}, as it would close a cycle"
    code: Code = "lazy-cycle" if laziness(cause) else "cycle"
    reason = Reason(text, code=code, remedy=remedy, details=tuple(chain), subject=subject)
    return replace(verdict, action="remove" if verdict.is_present else "refuse", reason=reason)


def _explain_edge(index: Index, added: Mapping[Edge, Verdict], user: str, label: str) -> str:
    if (user, label) in added:
        return added[user, label].imports[0].describe()
    if user in index.targets.by_label and (imports := index.matches.of(user).served.get(label)):
        return min(imports, key=laziness).describe()
    path, line = index.place(user)
    return f"{path}:{line} {user} depends on {label}"
