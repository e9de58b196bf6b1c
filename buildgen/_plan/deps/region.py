"""Finds the targets that bear on some verdicts, so that the others need not be planned."""

from buildgen._graph.search import components, reachable
from buildgen._plan.verdict import Verdict
from buildgen._resolve.index import Index


def region_of(index: Index, provisional: list[Verdict]) -> set[str]:
    """The labels of all targets that must be judged before these verdicts are final.

    Whether a new dep closes a cycle depends on all that it could reach. Whether an unused dep can
    go depends on all that could reach it. So does each cycle through an unused dep.
    """
    targets, umbrellas = index.targets.by_label, index.umbrellas

    def below(label: str) -> list[str]:
        unmet = index.matches.of(label).unmet if label in targets else []
        preferred = umbrellas.uses(targets[label].package) if unmet else ()
        return [*index.graph.edges(label), *(x for item in unmet for x in item.owners), *preferred]

    def above(label: str) -> list[str]:
        members = reachable([label], index.graph.edges) if label in umbrellas.named else [label]
        importers = (user for member in members for user in index.matches.lacking.get(member, ()))
        return [*index.graph.dependents.get(label, ()), *importers]

    def has_unused_dep(label: str) -> bool:
        match = index.matches.of(label)
        return any(dep.line and dep.label not in match.served for dep in match.deps)

    starts = [verdict.target.label for verdict in provisional]
    losers = {verdict.target.label for verdict in provisional if verdict.action == "remove"}
    while True:
        found = components([*starts, *reachable(losers, above)], below)
        in_cycles = (x for labels in found if len(labels) > 1 for x in labels if x in targets)
        if not (more := set(filter(has_unused_dep, in_cycles)) - losers):
            return {label for labels in found for label in labels if label in targets}
        losers |= more
