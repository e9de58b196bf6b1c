"""Says why `sync` leaves a dep that no import explains."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from buildgen._findings import Finding
from buildgen._plan.deps.keep_reasons import Hold, Holds
from buildgen._plan.deps.mentions import Mentions
from buildgen._plan.draft import Draft
from buildgen._plan.scope import Scope
from buildgen._query.declared import Declared
from buildgen._query.policy_lines import PolicyLine, policy_line
from buildgen._resolve.ledger import Dep, Ledger

_DOUBTS = ("unresolved-import", "unowned-import", "ambiguous-import")


class Reason(NamedTuple):
    text: str
    policy: PolicyLine | None = None


class Staying:
    def __init__(self, declared: Declared, ledger: Ledger, findings: Sequence[Finding]) -> None:
        """`findings` are those of the ledger's target."""
        self._index = declared.index
        self._holds = Holds(Draft(declared.index, Scope()), declared.ledgers)
        self._ledger = ledger
        self._findings = findings

    def reason(self, dep: Dep) -> Reason:
        text, key = next(self._all_holds(dep))
        package = self._ledger.target.package
        return Reason(text, policy_line(self._index, package, key) if key else None)

    def _all_holds(self, dep: Dep) -> Iterator[Hold]:
        target = self._ledger.target
        yield from self._holds.on_dep(self._ledger, dep)
        yield from self._holds.on_all_deps(self._ledger)
        audits = self._index.facts.audits(target.sources)
        yield from (Hold(f"{path} cannot be read") for path in audits if audits[path].problem)
        for finding in self._findings:
            if finding.code in _DOUBTS:
                yield Hold(f"it may be what serves {finding.subject}, which has no clear owner")
        if Mentions(self._index, target, audits).reach(dep.label):
            yield Hold("a string in the sources names it, or a script that may import it")
        yield Hold("an import without a direct dep may rely on what it brings")
