"""Gives a new target the deps that its like neighbours have though they import nothing of them."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

from buildgen._bazel.edits import MarkKept
from buildgen._bazel.label import absolute
from buildgen._graph.search import reachable
from buildgen._plan.deps.keep_reasons import keep_verdict
from buildgen._plan.deps.usage import Usage
from buildgen._plan.draft import Draft
from buildgen._plan.neighbours import shared
from buildgen._plan.verdict import Verdicts
from buildgen._policy.schema import Role
from buildgen._resolve.dep_graph import Dep, is_marked_keep
from buildgen._resolve.matching import TargetDeps
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import join

_MARK = "# keep"


def add_habitual_deps(draft: Draft) -> bool:
    """Only those that a later sync would leave. Returns whether there are any."""
    usual = cache(partial(_usual_deps, draft))
    for target in _new_targets(draft):
        deps = usual(target.package, target.role, target.rule.symbol) | _own_init(draft, target)
        usage = Usage(draft, draft.index.matches.of(target.label), []) if deps else None
        for written, is_marked in deps.items():
            dep = Dep(draft.index.canonical(written), written, target.macro.deps_attr, 1, written)
            if usage and dep.label != target.label and (is_marked or keep_verdict(usage, dep)):
                draft.overlay.habitual_deps.setdefault(target.label, []).append(written)
    return bool(draft.overlay.habitual_deps)


def mark_habitual_deps(draft: Draft, verdicts: Verdicts) -> None:
    """With a comment, if that is what keeps them in the neighbours."""
    usual = cache(partial(_usual_deps, draft))
    for label in draft.index.habitual_deps:
        target = draft.index.targets.by_label[label]
        marks = usual(target.package, target.role, target.rule.symbol)
        added = (x for x in verdicts[label] if x.action == "add" and x.imports)
        unimported = {x.dep.label for x in added if x.imports[0].origin == "habit"}
        for text in target.rule.values(attr := target.macro.deps_attr):
            written = absolute(text, target.package)
            if marks.get(written) and draft.index.canonical(written) in unimported:
                draft.edit_rule(label, MarkKept(target.rule.name, attr, text, _MARK))


def _new_targets(draft: Draft) -> Iterator[Target]:
    targets = filter(None, map(draft.index.targets.by_label.get, draft.new_rules))
    return (target for target in targets if target.sources and not target.is_managed)


def _usual_deps(draft: Draft, package: str, role: Role, symbol: str) -> dict[str, bool]:
    """Each with whether it is marked as kept. A dep is no peer of its own dependents."""
    base, peers = draft.base, draft.neighbours.peers(package, role, symbol)
    matches = [base.matches.of(peer.label) for peer in peers]
    held = [
        {dep.written: dep for dep in x.deps if dep.line and dep.attr != "pyi_deps"} for x in matches
    ]
    found = {}
    for written, _ in Counter(label for deps in held for label in deps).most_common():
        label = base.canonical(written)
        others = [
            (x, deps.get(written))
            for x, deps in zip(matches, held, strict=True)
            if x.target.label != label
        ]
        unimported = [(x, dep) for x, dep in others if label not in x.served]
        # One that stands beside an import that nothing provides may be what provides it.
        holders = [
            (x, dep) for x, dep in unimported if dep and not any(not y.owners for y in x.unmet)
        ]
        if (
            holders[1:]
            and 2 * len(holders) > len(others)
            and shared([bool(dep) for _, dep in unimported])
        ):
            if label not in draft.removed and not _leads_to_imports(
                draft, label, [x for x, _ in holders]
            ):
                found[written] = all(is_marked_keep(x.target, dep) for x, dep in holders)
    return found


def _leads_to_imports(draft: Draft, label: str, holders: list[TargetDeps]) -> bool:
    """Whether most have it for what it brings along."""
    reached = set(reachable([label], draft.base.graph.runtime_deps))
    leaning = sum(any(not reached.isdisjoint(x.owners) for x in match.unmet) for match in holders)
    return 2 * leaning > len(holders)


def _own_init(draft: Draft, target: Target) -> dict[str, bool]:
    """The `__init__.py` with code of a new package, unless its neighbours do without theirs."""
    index, base = draft.index, draft.base
    init = join(target.package, "__init__.py")
    if target.package not in draft.opened or init not in index.parent_inits(target.sources[0]):
        return {}
    habits = []
    for package in draft.neighbours.packages(target.package):
        other = join(package, "__init__.py")
        owners = set() if base.is_empty_init(other) else set(base.targets.owners.get(other, ()))
        peers = (x for x in draft.neighbours.targets(package) if owners and x.label not in owners)
        matches = (
            x
            for x in map(base.matches.of, (peer.label for peer in peers))
            if owners.isdisjoint(x.served)
        )
        habits += [any(dep.label in owners for dep in match.deps) for match in matches]
    is_usual = 2 * sum(habits) >= len(habits)
    return dict.fromkeys(index.targets.owners.get(init, ())[:1] if is_usual else (), False)
