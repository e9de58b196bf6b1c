"""Says why `sync` leaves a dep that no import explains."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from buildgen._bazel.label import matches
from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._plan.removals import unused_deps
from buildgen._plan.scope import Scope
from buildgen._query.declared import Declared
from buildgen._query.policy_lines import PolicyLine, policy_line
from buildgen._resolve.ledger import Dep, Ledger, is_kept

_DOUBTS = ("unresolved-import", "unowned-import", "ambiguous-import")


class Reason(NamedTuple):
    text: str
    policy: PolicyLine | None = None


class Staying:
    def __init__(self, declared: Declared, ledger: Ledger, findings: Sequence[Finding]) -> None:
        """`findings` are those of the ledger's target."""
        self._declared = declared
        self._index = declared.index
        self._ledger = ledger
        self._target = ledger.target
        self._policy = self._index.policies.at(ledger.target.package)
        self._findings = findings

    def reason(self, dep: Dep) -> Reason:
        for reasons in (self._as_written(dep), self._of_dep(dep), self._of_target()):
            if reason := next(reasons, None):
                return reason
        if dep in self._provably_idle:
            return Reason("an import without a direct dep may rely on what it brings")
        return Reason(
            "it may serve without an import: a string in the sources names it, or it brings "
            "an __init__.py, a conftest.py, an import root, stubs or a test runner"
        )

    def _as_written(self, dep: Dep) -> Iterator[Reason]:
        if not dep.attr:
            yield self._by_policy(f"{self._target.rule.kind} adds it", str(dep.element))
        elif is_kept(self._target, dep):
            yield Reason("a comment marks it as kept")
        elif not dep.line:
            yield Reason("it does not stand in a plain list")
        for pattern in self._policy.keep_deps:
            if matches(pattern, dep.label):
                yield self._by_policy("`keep_deps` covers it", pattern)

    def _of_dep(self, dep: Dep) -> Iterator[Reason]:
        if self._index.wheels.parse(dep.label):
            return
        owner = self._index.targets.by_label.get(dep.label)
        if owner is None or owner.role != "library":
            yield Reason("it is no Python library or wheel that buildgen knows")
        elif not owner.sources or owner.absent or not owner.is_complete:
            yield Reason("its modules are not all known")
        elif "keep_dep" in owner.rule.values("tags"):
            yield Reason("it is tagged keep_dep")

    def _of_target(self) -> Iterator[Reason]:
        target, index = self._target, self._index
        if index.policies.is_excluded(index.tree.build_files[target.package]):
            key = "exclude" if self._policy.enabled else "enabled"
            yield self._by_policy("policy leaves this package alone", key)
        if not self._ledger.is_strict:
            is_policy = self._policy.strict_deps is False and "strict_deps" not in target.rule.attrs
            text = "deps are not strict here"
            yield self._by_policy(text, "strict_deps") if is_policy else Reason(text)
        if not self._policy.remove_deps:
            yield self._by_policy("policy only adds deps", "remove_deps")
        if self._policy.severity.get("unused-dep") == "off":
            yield self._by_policy("unused-dep is off", "unused-dep")
        yield from self._of_sources()

    def _of_sources(self) -> Iterator[Reason]:
        target, sources = self._target, self._index.sources
        if not target.rule.editable:
            yield Reason("the target is not declared by a plain call")
        if target.generated or target.absent or not target.is_complete:
            yield Reason("the target's sources are not all known")
        for path, audit in self._index.facts.audits(target.sources).items():
            if sources[path].problem or audit.problem:
                yield Reason(f"{path} cannot be read")
        if all(p.endswith("__init__.py") and not sources[p].has_code for p in target.sources):
            yield Reason("the target has no code, and so is there to gather its deps")
        for finding in self._findings:
            if finding.code in _DOUBTS:
                yield Reason(f"it may be what serves {finding.subject}, which has no clear owner")

    @cached_property
    def _provably_idle(self) -> list[Dep]:
        draft = Draft(self._index, Scope((), [self._target.label]))
        return unused_deps(draft, self._declared.ledgers, {}).get(self._target.label, [])

    def _by_policy(self, text: str, key: str) -> Reason:
        return Reason(text, policy_line(self._index, self._target.package, key))
