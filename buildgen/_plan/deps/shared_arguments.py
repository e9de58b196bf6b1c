"""Where one argument of a macro feeds several targets, an edit for one must suit them all."""

from collections.abc import Set
from functools import partial

from msgspec.structs import replace

from buildgen._graph.search import Edge, reachable
from buildgen._plan.access.objections import Access
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Reason, Verdict
from buildgen._resolve.index import Index
from buildgen._resolve.targets import Target


def harmed_sharer(index: Index, access: Access, target: Target, label: str, written: str) -> str:
    """A target for which the new dep would be a duplicate, a cycle or not allowed; else empty."""
    others = index.targets.sharing_with(target)
    below = set(reachable([label], partial(_possible_deps, index)) if others else ())
    if others:
        sharers = (x for y in map(index.targets.by_label.get, below) if y for x in y.sharers)
        index.trail.read(target.label, [*below, *sharers, *target.sharers])
    for other in others:
        has_it = any(dep.label == label for dep in index.graph.deps(other.label))
        if has_it or other.label in below or access.objection(other, label, written):
            return other.label
    return ""


def _possible_deps(index: Index, label: str) -> list[str]:
    target = index.targets.by_label.get(label)
    users = [target, *index.targets.sharing_with(target)] if target else []
    unmet = (item for user in users for item in index.matches.of(user.label).unmet)
    return [*index.graph.edges(label), *(owner for item in unmet for owner in item.owners)]


def kept_for_sharers(
    draft: Draft, unused: dict[Edge, Verdict], leaving: Set[Edge]
) -> dict[Edge, Verdict]:
    kept = {}
    for user, dep in leaving:
        verdict = unused[user, dep]
        others = (x for x in verdict.target.sharers if x not in draft.removed)
        if needy := next((x for x in others if (x, dep) not in leaving), None):
            reason = Reason(f"{needy} keeps it, and gets its deps from the same argument")
            kept[user, dep] = replace(verdict, action="keep", reason=reason)
    return kept
