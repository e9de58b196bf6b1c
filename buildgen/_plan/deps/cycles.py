"""Refuses the new deps that would close a cycle."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from buildgen._findings import Finding
from buildgen._graph.acyclic import Acyclic
from buildgen._graph.routes import Routes
from buildgen._graph.search import Edge, Edges, components
from buildgen._plan.deps.additions import Addition, Request, laziness
from buildgen._plan.draft import Draft
from buildgen._resolve.ledger import Ledgers

_LONGEST_CHAIN_SHOWN = 20


def rings_through(proposed: Iterable[Edge], settled: Edges) -> dict[str, int]:
    """A number for each target on a ring that the proposed edges reach, the same along one ring."""
    new: dict[str, list[str]] = {}
    for user, label in proposed:
        new.setdefault(user, []).append(label)
    found = components(new, lambda n: [*settled(n), *new[n]] if n in new else settled(n))
    return {node: number for number, ring in enumerate(found) if len(ring) > 1 for node in ring}


def closing_cycles(
    proposed: Sequence[Edge], settled: Edges, ring_of: Mapping[str, int]
) -> set[Edge]:
    """Takes the proposed edges in order, and returns those that would close a cycle."""

    def is_inside(user: str, label: str) -> bool:
        return user in ring_of and ring_of[user] == ring_of.get(label)

    graph = Acyclic({user: [x for x in settled(user) if is_inside(user, x)] for user in ring_of})
    return {edge for edge in proposed if is_inside(*edge) and not graph.try_to_add(*edge)}


def cycle_finding(
    draft: Draft,
    ledgers: Ledgers,
    requests: Mapping[str, Request],
    addition: Addition,
    routes: Routes,
) -> Finding:
    user, cause = addition.target.label, addition.cause
    path = routes.shortest(addition.label, user)
    steps = list(pairwise(path))
    chain = [cause.describe()]
    chain += [_explain_edge(draft, ledgers, requests, *s) for s in steps[:_LONGEST_CHAIN_SHOWN]]
    if len(steps) > _LONGEST_CHAIN_SHOWN:
        chain.append(f"... and {len(steps) - _LONGEST_CHAIN_SHOWN} more steps")
    remedy = "Move the shared code to a new module, or put the files in one target."
    if laziness(cause):
        remedy += " If the import is lazy on purpose, mark it `# buildgen: ignore`."
    return Finding(
        "lazy-cycle" if laziness(cause) else "cycle",
        cause.path,
        cause.line,
        f"not adding {addition.written} to {user}, as it would close a cycle",
        user,
        addition.written,
        tuple(chain),
        remedy,
    )


def _explain_edge(
    draft: Draft, ledgers: Ledgers, requests: Mapping[str, Request], user: str, label: str
) -> str:
    if user in requests and label in requests[user].additions:
        return requests[user].additions[label].cause.describe()
    if user in ledgers.by_label and (needs := ledgers.by_label[user].served.get(label)):
        return min(needs, key=laziness).describe()
    path, line = draft.place(user)
    return f"{path}:{line} {user} depends on {label}"
