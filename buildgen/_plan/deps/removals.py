"""Finds the deps that provably serve nothing."""

from collections.abc import Container, Iterable

from buildgen._graph.search import Edge
from buildgen._plan.deps.keep_reasons import Holds
from buildgen._plan.deps.mentions import Mentions
from buildgen._plan.draft import Draft
from buildgen._plan.problems import report_source
from buildgen._resolve.ledger import Dep, Ledgers


def idle_deps(draft: Draft, ledgers: Ledgers, uncertain: Container[str]) -> dict[str, list[Dep]]:
    """`uncertain` targets have an import with no clear provider, which any dep might serve."""
    holds = Holds(draft, ledgers)
    found = {}
    for label, ledger in ledgers.by_label.items():
        used = ledger.used
        idle = [dep for dep in ledger.deps if dep.label not in used and dep.line]
        if not idle or label in uncertain or not draft.concerns(ledger.target):
            continue
        if not any(holds.on_all_deps(ledger)):
            found[label] = [dep for dep in idle if not any(holds.on_dep(ledger, dep))]
    return found


def doubted(draft: Draft, removals: Iterable[Edge]) -> set[Edge]:
    """The removals that a full parse speaks against. It costs many skims, and so comes last."""
    by_user: dict[str, list[str]] = {}
    for user, label in sorted(removals):
        by_user.setdefault(user, []).append(label)
    targets = [draft.index.targets.by_label[user] for user in by_user]
    audits = draft.index.facts.audits(sorted({path for t in targets for path in t.sources}))
    found = set()
    for target in targets:
        problems = {path: problem for path in target.sources if (problem := audits[path].problem)}
        for path, problem in problems.items():
            report_source(draft, path, problem)
        mentions = Mentions(draft.index, target, audits)
        found |= {(target.label, x) for x in by_user[target.label] if problems or mentions.reach(x)}
    return found
