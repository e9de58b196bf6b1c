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
from buildgen._plan.neighbours import most, shared
from buildgen._plan.verdict import Verdict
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
                draft.overlay.habitual_deps.setdefault(target.label, {})[written] = is_marked
    return bool(draft.overlay.habitual_deps)


def mark_habitual_deps(draft: Draft, label: str, verdicts: list[Verdict]) -> None:
    """With a comment, if that is what keeps them in the neighbours."""
    if marks := draft.overlay.habitual_deps.get(label):
        target = draft.index.targets.by_label[label]
        added = (x for x in verdicts if x.action == "add" and x.imports)
        unimported = {x.dep.label for x in added if x.imports[0].origin == "habit"}
        for text in target.rule.values(attr := target.macro.deps_attr):
            written = absolute(text, target.package)
            if marks.get(written) and draft.index.canonical(written) in unimported:
                draft.edit_rule(label, MarkKept(target.rule.name, attr, text, _MARK))


def _new_targets(draft: Draft) -> Iterator[Target]:
    targets = filter(None, map(draft.index.targets.by_label.get, draft.new_rules))
    return (target for target in targets if target.sources and not target.is_managed)


def _usual_deps(draft: Draft, package: str, role: Role, symbol: str) -> dict[str, bool]:
    """Each with whether it is marked as kept."""
    base, found = draft.base, {}
    peers = [base.matches.of(x.label) for x in draft.neighbours.peers(package, role, symbol)]
    counts = Counter(dep.written for peer in peers for dep in _plain_deps(peer).values())
    for written in (x for x, count in counts.items() if 2 * count >= len(peers)):
        label = base.canonical(written)
        others = [peer for peer in peers if peer.target.label != label]
        silent = [peer for peer in others if label not in peer.served]
        # Beside an import that nothing provides, it may be what provides that.
        holders = [
            x for x in silent if written in _plain_deps(x) and all(y.owners for y in x.unmet)
        ]
        is_usual = shared([written in _plain_deps(peer) for peer in silent])
        is_habit = is_usual and len(holders) > max(1, len(others) / 2)
        if is_habit and label not in draft.removed and not _leads_to_imports(draft, label, holders):
            found[written] = all(is_marked_keep(x.target, _plain_deps(x)[written]) for x in holders)
    return found


def _plain_deps(peer: TargetDeps) -> dict[str, Dep]:
    return {dep.written: dep for dep in peer.deps if dep.line and dep.attr != "pyi_deps"}


def _leads_to_imports(draft: Draft, label: str, holders: list[TargetDeps]) -> bool:
    """Whether most have it for what it brings along."""
    reached = set(reachable([label], draft.base.graph.runtime_deps))
    return most(any(not reached.isdisjoint(x.owners) for x in match.unmet) for match in holders)


def _own_init(draft: Draft, target: Target) -> dict[str, bool]:
    """The `__init__.py` with code of a new package, unless its neighbours do without theirs."""
    init = join(target.package, "__init__.py")
    if target.package not in draft.carried.opened or init not in draft.index.parent_inits(
        target.sources[0]
    ):
        return {}
    habits = [
        x for name in draft.neighbours.packages(target.package) for x in _has_init(draft, name)
    ]
    owners = draft.index.targets.owners.get(init, ())[:1]
    return dict.fromkeys(() if most(not habit for habit in habits) else owners, False)


def _has_init(draft: Draft, package: str) -> Iterator[bool]:
    """For each target that does not import its package's `__init__.py`, whether it has it."""
    base, init = draft.base, join(package, "__init__.py")
    owners = set(base.targets.owners.get(init, ()))
    for peer in (
        draft.neighbours.targets(package) if owners and not base.is_empty_init(init) else ()
    ):
        match = base.matches.of(peer.label)
        if owners.isdisjoint([peer.label, *match.served]):
            yield any(dep.label in owners for dep in match.deps)
