"""Traces each dep of a target to the import lines and the policy behind it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from buildgen._findings import Finding
from buildgen._graph.routes import Routes
from buildgen._graph.search import reachable
from buildgen._python.source import OPTIONAL
from buildgen._query.declared import Declared, Place, traits
from buildgen._query.policy_lines import PolicyLine, behind_resolution, policy_line
from buildgen._query.staying import Reason, Staying
from buildgen._resolve.ledger import Ledger
from buildgen._resolve.needs import Need
from buildgen._workspace.paths import parent

Status = Literal["needed", "unused", "kept", "other", "missing"]

_POLICY_KEYS = {"parent": "parent_inits", "conftest": "conftests"}


class Cause(NamedTuple):
    path: str
    line: int
    reason: str
    module: str
    traits: list[str]
    text: str
    policy: PolicyLine | None


class Link(NamedTuple):
    """One dep of one target: declared, or missing."""

    target: str
    dep: str | None
    """None for an import that nothing serves."""
    status: Status
    declared_at: Place | None
    causes: list[Cause]
    note: str = ""
    policy: PolicyLine | None = None


class Explanation(NamedTuple):
    target: str
    kind: str | None
    declared_at: Place | None
    deps: list[Link]


class Chain(NamedTuple):
    target: str
    dep: str
    chain: list[Link]
    """The shortest way along declared deps; empty if there is none."""
    missing: list[Link]
    """The imports of the target that `dep` would serve as a direct dep."""


class Explainer:
    def __init__(self, declared: Declared, findings: Iterable[Finding]) -> None:
        self._declared = declared
        self._index = declared.index
        self._findings: dict[str, list[Finding]] = {}
        for finding in findings:
            self._findings.setdefault(finding.target, []).append(finding)

    def target(self, label: str) -> Explanation:
        links = [self._link(label, dep) for dep in self._declared.edges(label)]
        if ledger := self._declared.ledgers.by_label.get(label):
            links += self._missing(ledger, ledger.unmet)
        rule = self._index.packages.rule(label)
        return Explanation(label, rule.kind if rule else None, self._declared.place(label), links)

    def chain(self, label: str, dep: str) -> Chain:
        edges = self._declared.edges
        path = Routes([*reachable([label], edges), dep], edges).shortest(label, dep)
        links = [self._link(*step) for step in pairwise(path)]
        ledger = self._declared.ledgers.by_label.get(label)
        if ledger is None:
            return Chain(label, dep, links, [])
        needs = [need for need in ledger.unmet if dep in need.providers]
        return Chain(label, dep, links, self._missing(ledger, needs))

    def _link(self, user: str, label: str) -> Link:
        place = self._declared.place_of_edge(user, label)
        dep = next((dep for dep in self._declared.deps(user) if dep.label == label), None)
        if dep is None:
            return Link(user, label, "other", place, [], "it is no Python dep, so it is left alone")
        ledger = self._declared.ledgers.by_label[user]
        if needs := ledger.served.get(label):
            return Link(user, label, "needed", place, self._causes(needs))
        findings = self._findings.get(user, [])
        if any(f.code == "unused-dep" and f.subject == label for f in findings):
            return Link(user, label, "unused", place, [], "nothing imports it; sync removes it")
        reason = Staying(self._declared, ledger, findings).reason(dep)
        note = f"nothing imports it, but {reason.text}"
        return Link(user, label, "kept", place, [], note, reason.policy)

    def _missing(self, ledger: Ledger, needs: Sequence[Need]) -> list[Link]:
        groups: dict[tuple[str | None, Reason], list[Need]] = {}
        for need in needs:
            groups.setdefault(self._outcome(ledger, need), []).append(need)
        return [
            Link(ledger.target.label, dep, "missing", None, self._causes(alike), *reason)
            for (dep, reason), alike in groups.items()
        ]

    def _outcome(self, ledger: Ledger, need: Need) -> tuple[str | None, Reason]:
        """The dep that would meet a need, and what `sync` does about it."""
        findings = self._findings.get(ledger.target.label, [])
        for finding in findings:
            if finding.code == "missing-dep" and self._would_serve(ledger, finding, need):
                return finding.subject, Reason("sync adds it")
        dep = need.providers[0] if need.providers else None
        for finding in findings:
            if finding.subject and not finding.is_drift and self._is_about(finding, need):
                return dep, Reason(f"{finding.code}: {finding.message}")
        if dep is None:
            allowance = "it is optional" if need.kind & OPTIONAL else "that is not reported here"
            return None, Reason(f"no target provides it, but {allowance}")
        if not ledger.is_strict:
            policy = policy_line(self._index, ledger.target.package, "strict_deps")
            return dep, Reason("deps are not strict here, so an indirect one is enough", policy)
        return dep, Reason("policy or a keep mark stops sync from adding it")

    def _would_serve(self, ledger: Ledger, finding: Finding, need: Need) -> bool:
        if not need.providers:  # its file is about to get a target
            return finding.message.endswith(f" {need.resolution.module}")
        members = self._declared.ledgers.members(finding.subject, ledger.target.package)
        return not set(members).isdisjoint(need.providers)

    def _is_about(self, finding: Finding, need: Need) -> bool:
        return (
            finding.subject == need.resolution.module
            or self._index.canonical(finding.subject) in need.providers
        )

    def _causes(self, needs: Iterable[Need]) -> list[Cause]:
        distinct = {(need.path, need.line, need.resolution.module): need for need in needs}
        return [self._cause(distinct[key]) for key in sorted(distinct)]

    def _cause(self, need: Need) -> Cause:
        folder, module = parent(need.path), need.resolution.module
        if need.reason in _POLICY_KEYS:
            words, policy = [], policy_line(self._index, folder, _POLICY_KEYS[need.reason])
        else:
            words = traits(need.kind)
            policy = behind_resolution(self._index, folder, need.resolution)
        return Cause(need.path, need.line, need.reason, module, words, need.describe(), policy)
