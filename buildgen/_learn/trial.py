"""Tries a learned policy on the workspace: how much it explains, and where it must be cautious."""

from collections import Counter
from collections.abc import Iterator

from buildgen._findings import Finding
from buildgen._learn.document import Document, share
from buildgen._learn.evidence import Evidence, by_subtree
from buildgen._report.result import counted
from buildgen._resolve.dep_graph import Dep, is_marked_keep
from buildgen._resolve.imports import HELPER_PREFIX
from buildgen._resolve.matching import TargetDeps
from buildgen._workspace.paths import is_within

_FEWEST_DEPS = 10
_FEWEST_TARGETS = 10
_BESIDE_UNRESOLVED = "are on targets with an import that nothing provides"


def learn_caution(evidence: Evidence, findings: list[Finding], document: Document) -> bool:
    """Where half the deps look useless, it is likelier that the policy misses why they are there.

    Returns whether it wrote anything.
    """
    doubted = {(x.target, x.subject) for x in findings if x.code in ("unused-dep", "unsure-dep")}
    observed = [
        (
            match.target.package,
            cause == _BESIDE_UNRESOLVED or (match.target.label, dep.label) in doubted,
        )
        for match, dep, cause in _causes(evidence)
    ]
    losing = {match.target.package for match in evidence.matches if match.target.is_strict}
    cautious: list[str] = []
    for folder, (is_bad, count, total) in by_subtree(observed, False, 0.5).items():
        if is_bad and total >= _FEWEST_DEPS and any(is_within(x, folder) for x in losing):
            cautious.append(folder)
            why = share(count, total, "deps are not explained")
            document.table(folder=folder).set("remove_deps", "changes", why)
        elif not is_bad and any(is_within(folder, above) for above in cautious):
            why = share(count, total, "deps are explained")
            document.table(folder=folder).set("remove_deps", True, why)
    return bool(cautious)


def learn_lacking_data(evidence: Evidence, findings: list[Finding], document: Document) -> bool:
    """Maintained targets that do without a file mostly find it in the checkout, or never read it.

    Returns whether it wrote anything.
    """
    kept = {target.label for target in evidence.targets if not target.is_managed}
    lacking = kept.intersection(x.target for x in findings if x.code == "missing-data")
    if not lacking or len(kept) < _FEWEST_TARGETS:
        return False
    why = f"{counted(len(lacking), 'target')}, such as {min(lacking)}, may read undeclared files"
    document.table().set("add_data", "changes", f"{why}; add only what is newly read")
    return True


def report(evidence: Evidence, findings: list[Finding]) -> list[str]:
    policies = evidence.index.policies.distinct
    cautious = [f"//{folder}" for folder, x in policies.items() if x.remove_deps is not True]
    lines = _explained(evidence)
    if cautious:
        lines.append(
            f"It explains too little of {', '.join(cautious)}, "
            "and removes a dep there only as its import goes."
        )
    return lines + _first_sync(findings)


def _causes(evidence: Evidence) -> Iterator[tuple[TargetDeps, Dep, str]]:
    """Each written dep, with why no import explains it; that is empty if one does."""
    for match in evidence.matches:
        for dep in match.deps:
            if dep.attr and not dep.label.startswith(HELPER_PREFIX):
                yield match, dep, "" if dep.label in match.served else _cause(evidence, match, dep)


def _cause(evidence: Evidence, match: TargetDeps, dep: Dep) -> str:
    index = evidence.index
    named = index.targets.by_label.get(dep.label)
    if is_marked_keep(match.target, dep):
        return "are marked keep"
    if any(not evidence.reached(dep.label).isdisjoint(item.owners) for item in match.unmet):
        return "bring an import along indirectly"
    if any(not (item.owners or item.is_guarded) for item in match.unmet):
        return _BESIDE_UNRESOLVED
    if not (index.wheels.parse(dep.label) or (named and named.is_complete)):
        return "name a target whose modules cannot be seen"
    return "serve no import"


def _explained(evidence: Evidence) -> list[str]:
    deps = list(_causes(evidence))
    if not deps:
        return []
    causes = Counter(cause for _, _, cause in deps)
    explained = causes.pop("", 0)
    figures = f"{explained / len(deps):.1%} of today's deps ({share(explained, len(deps), 'deps')})"
    lines = [f"The policy explains {figures}."]
    for cause, count in causes.most_common(1):
        user, dep = next((match.target.label, dep) for match, dep, x in deps if x == cause)
        lines.append(
            f"The largest cause of the rest: {count:,} of {causes.total():,} {cause}, "
            f"such as {dep.written} in {user}."
        )
    return lines


def _first_sync(findings: list[Finding]) -> list[str]:
    def by_code(selected: list[Finding]) -> str:
        counts = Counter(finding.code for finding in selected).most_common()
        return ", ".join(f"{count:,} {code}" for code, count in counts)

    drift = [finding for finding in findings if finding.is_drift]
    others = [finding for finding in findings if not finding.is_drift]
    lines = []
    if others:
        lines.append(
            f"For a person to settle: {by_code(others)}. `buildgen baseline` accepts them for now."
        )
    if not drift:
        return [*lines, "The first `buildgen sync` would change nothing."]
    files = counted(len({finding.build_file for finding in drift}), "BUILD file")
    lines.append(f"The first `buildgen sync` would change {files}: {by_code(drift)}.")
    return [*lines, "See the edits with `buildgen sync --diff`."]
