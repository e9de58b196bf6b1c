"""Finds the deps that provably serve nothing."""

from collections.abc import Container

from buildgen._plan.draft import Draft
from buildgen._plan.holds import Holds
from buildgen._plan.mentions import Mentions
from buildgen._plan.problems import report_source
from buildgen._resolve.ledger import Dep, Ledgers


def unused_deps(draft: Draft, ledgers: Ledgers, uncertain: Container[str]) -> dict[str, list[Dep]]:
    """`uncertain` targets have an import with no clear provider, which any dep might serve."""
    holds = Holds(draft, ledgers)
    suspects = {}
    for label, ledger in ledgers.by_label.items():
        idle = [dep for dep in ledger.deps if dep.line and dep.label not in ledger.served]
        if not idle or label in uncertain or not draft.concerns(ledger.target):
            continue
        if not any(holds.on_all_deps(ledger)):
            suspects[label] = [dep for dep in idle if not any(holds.on_dep(ledger, dep))]
    # Only now do the sources get a full parse, which costs many times the skim.
    targets = [ledgers.by_label[label].target for label, deps in suspects.items() if deps]
    audits = draft.index.facts.audits(sorted({path for t in targets for path in t.sources}))
    unused = {}
    for target in targets:
        problems = {path: problem for path in target.sources if (problem := audits[path].problem)}
        for path, problem in problems.items():
            report_source(draft, path, problem)
        if not problems:
            mentions = Mentions(draft.index, target, audits)
            unused[target.label] = [
                d for d in suspects[target.label] if not mentions.reach(d.label)
            ]
    return unused
