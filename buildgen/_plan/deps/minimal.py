"""Leaves out the new deps that another dep will bring, where policy asks for no more."""

from buildgen._graph.reach import met_demands
from buildgen._graph.search import by_tail
from buildgen._plan.verdict import Reason, Verdict, Verdicts
from buildgen._resolve.index import Index

_BROUGHT = Reason("deps are not strict here, and another will bring it", None, "minimal_deps")
_BEYOND = "the deps of the deps of "


def skip_indirect_additions(index: Index, verdicts: Verdicts) -> None:
    """The additions close no cycle, so each that goes is still reached through those that stay."""
    at_run_time = [x for own in verdicts.values() for x in own if x.dep.attr != "pyi_deps"]
    additions = [x for x in at_run_time if x.action == "add"]
    if not (optional := [x for x in additions if _may_be_indirect(index, x)]):
        return
    added = by_tail(x.edge for x in additions)
    removed = {x.edge for x in at_run_time if x.action == "remove"}

    def edges(node: str) -> list[str]:
        if node.startswith(_BEYOND):
            return [x for dep in edges(node.removeprefix(_BEYOND)) for x in edges(dep)]
        kept = (x for x in index.graph.runtime_deps(node) if (node, x) not in removed)
        return [*kept, *added.get(node, ())]

    demands = {x: (_BEYOND + x.target.label, (x.dep.label,)) for x in optional}
    met = met_demands(demands.values(), edges)
    for verdict in (x for x, demand in demands.items() if demand in met):
        own = verdicts[verdict.target.label]
        skipped = Verdict(verdict.target, verdict.dep, "skip", _BROUGHT, verdict.imports)
        own[own.index(verdict)] = skipped


def _may_be_indirect(index: Index, verdict: Verdict) -> bool:
    target = verdict.target
    roles = index.policies.at(target.package).minimal_deps
    is_asked_for = any(item.origin == "comment" for item in verdict.imports)
    return target.role in roles and not (target.is_strict or is_asked_for)
