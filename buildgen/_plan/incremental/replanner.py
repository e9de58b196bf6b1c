"""Widens the set of targets to plan until no other can be affected."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sized

from msgspec.structs import replace

from buildgen._bazel.label import package_of
from buildgen._errors import WholePlanNeeded
from buildgen._facts.inputs import Inputs
from buildgen._findings import Finding
from buildgen._graph.search import reachable
from buildgen._history.change import Change
from buildgen._plan.footprints import Footprint, explore
from buildgen._plan.incremental.difference import Difference
from buildgen._plan.incremental.edge_checks import EdgeChecks
from buildgen._plan.incremental.graph import Graph
from buildgen._plan.incremental.stored_plan import History, PlanState, StoredPlan
from buildgen._plan.moves.repeated import with_repeated_moves
from buildgen._plan.plan import Plan, in_order, make_plan
from buildgen._plan.plan_record import PlanRecord
from buildgen._plan.scope import Scope
from buildgen._resolve.index import Index
from buildgen._resolve.partial import PartialIndexes
from buildgen._resolve.summary import Part
from buildgen._resolve.trail import FRAMEWORK_USES, WORKSPACE, users_of

_FEW = 500
_LARGEST_SHARE = 0.25
"""Beyond both, a whole plan is quicker."""

# These are reported if their path is in scope. Others are worded for the scope.
_OF_THEIR_PATH = frozenset(
    {"bad-build-file", "bad-path", "bad-source", "unseen-source", "unsupported-directive"}
)


class Replanner:
    """Makes a plan from the last one. Each step raises `WholePlanNeeded` if that cannot do."""

    def __init__(
        self, last: StoredPlan, indexes: PartialIndexes, changed: Mapping[str, str]
    ) -> None:
        """`changed` has the old digest of each file that has changed since."""
        _limit(changed, last)
        self.last = last
        self._indexes = indexes
        self._changed = changed
        self._set_graph(last.state.footprints)
        self._spellings = Counter(dict(last.state.spellings))
        self.index = self._with_part(indexes.of(indexes.facts), ())

    def renewed(self, change: Change) -> Plan:
        """The plan for the same PATHS as the last. It then takes the place of `last`."""
        state, history = self.last.state, History.of(change)
        self.index = index = dataclasses.replace(self.index, change=change)
        if history.arrivals_and_losses != state.history.arrivals_and_losses:
            raise WholePlanNeeded("git shows other files as added or deleted")
        before = self._with_part(self._indexes.of(index.facts.former(self._changed)), ())
        difference = Difference(before, index, self._changed, state.trail)
        if with_repeated_moves(index).moves:
            raise WholePlanNeeded("files have moved")
        self._spellings = difference.spellings(self._spellings)
        if state.unexplored:
            others, _ = explore(index, state.unexplored, self._graph, may_read=True)
            self._set_graph(state.footprints | others)
        focus, more = set[str](), self._first_focus(before, difference, history)
        while True:
            focus = self._closed(focus | more)
            plan, record = self._plan(focus, Scope(state.paths))
            if (more := self._reached(difference, focus, record)) <= focus:
                break
        self.last = replace(self.last, state=self._next_state(history, focus, record))
        self._set_graph(self.last.state.footprints)
        self._changed = {}
        findings = self.last.state.findings + state.workspace_findings
        return Plan(plan.edits, in_order(findings))

    def within(self, scope: Scope) -> Plan:
        """The plan for a part of the workspace, once that for all of it is `renewed`."""
        state, index = self.last.state, self.index
        if not _OF_THEIR_PATH.issuperset(x.code for x in state.workspace_findings):
            raise WholePlanNeeded("a finding about the workspace depends on the scope")
        concerned = self._closed(set(self._candidates(scope)))
        # Out of scope a target keeps all its deps, and those may have to become visible to it.
        viewers = [label for label, x in state.footprints.items() if x.pending]
        hidden = (x.target for x in state.findings if x.code == "wrong-visibility")
        viewers += (user for label in hidden for user in self._shut_out(index, label))
        plan, record = self._plan(focus := self._closed(concerned.union(viewers)), scope)
        self._checks.renew(record.footprints)
        unsettled = {label for label, x in record.footprints.items() if x.unused or x.tried}
        self._checks.require_untangled(
            unsettled, _removable(record), lambda node: node not in focus
        )
        reported = [x for x in state.workspace_findings if scope.covers(x.path)]
        return Plan(plan.edits, in_order([*plan.findings, *reported]))

    def _set_graph(self, newer: Mapping[str, Footprint]) -> None:
        self._graph = Graph(self.last.graph, newer)
        self._checks = EdgeChecks(self._graph)

    def _first_focus(self, before: Index, difference: Difference, history: History) -> set[str]:
        state, earlier = self.last.state, self.last.state.history.earlier
        paths = [x for x in earlier | history.earlier if earlier.get(x) != history.earlier.get(x)]
        focus = {label for path in paths for label in self.index.targets.owners.get(path, ())}
        if any(map(self._is_stale, state.workspace_findings)):
            raise WholePlanNeeded("a finding about the workspace names a changed file")
        focus |= self._labels(x.target or x.path for x in state.findings if self._is_stale(x))
        hidden = {x.target for x in state.findings if x.code == "wrong-visibility"}
        for label in hidden | difference.with_new_visibility:
            focus.update(self._shut_out(before, label), self._shut_out(self.index, label))
        pending = (label for label, x in state.footprints.items() if x.pending)
        return focus.union(
            pending, difference.targets, self._affected(difference.keys, difference.deps)
        )

    def _is_stale(self, finding: Finding) -> bool:
        """Drift comes with its edit, which is not kept. A line of a changed file may have moved."""
        text = "\n".join((finding.path, finding.message, finding.remedy, *finding.details))
        return finding.is_drift or any(path in text for path in self._changed)

    def _shut_out(self, index: Index, label: str) -> Iterator[str]:
        """The targets that use one which they cannot see."""
        if (target := index.targets.by_label.get(label)) is None:
            raise WholePlanNeeded(f"the visibility of {label} is affected")
        names = label, *target.real_labels
        for user in filter(self._indexes.positions.__contains__, self._checks.users(label)):
            if any(index.sight.is_hidden(name, package_of(user)) for name in names):
                yield user

    def _reached(self, difference: Difference, focus: set[str], record: PlanRecord) -> set[str]:
        """The targets on which the new verdicts bear."""
        state, checks = self.last.state, self._checks
        moved = checks.renew(record.footprints)
        keys = {*moved, *map(users_of, heads := set[str]().union(*moved.values()))}
        for label, ends in difference.targets.items():
            moved.setdefault(label, set()).update(ends)
        unsettled = (label for label, x in record.footprints.items() if x.unused or x.tried)
        at_stake = difference.imported.union(_removable(record), *moved.values())
        checks.require_untangled({*moved, *unsettled}, at_stake)
        if moved.keys() & (state.framework_users | record.framework_users):
            keys.add(FRAMEWORK_USES)
        found = self._affected(keys, heads)
        if transitive_readers := state.trail.transitive_readers - focus:
            rerouted = (x for x, ends in moved.items() if not checks.reaches_the_same(x, ends))
            found |= transitive_readers & checks.above(rerouted)
        return found

    def _affected(self, keys: set[str], heads: set[str]) -> set[str]:
        """The readers of some keys, and the targets whose visibility follows their users."""
        trail = self.last.state.trail
        if shared := keys.intersection(trail.keys.get(WORKSPACE, ())):
            raise WholePlanNeeded(f"a step for the whole workspace has read {min(shared)}")
        named = filter(None, map(self.index.targets.by_label.get, heads))
        following = {target.label for target in named if target.is_managed}
        return following | self._labels(trail.readers_of(keys))

    def _labels(self, readers: Iterable[str]) -> set[str]:
        targets, found = self.index.targets, set[str]()
        for reader in readers:
            labels = [reader] if reader in targets.by_label else targets.owners.get(reader)
            if not labels:
                raise WholePlanNeeded(f"{reader} is affected, and is no Python target")
            found.update(labels)
        return found

    def _closed(self, labels: set[str]) -> set[str]:
        """With the targets that share their deps, or a source that has a finding of its own."""
        _limit(labels, self.last)
        targets = self.index.targets
        reported = {x.path for x in self.last.state.findings if not x.target}

        def tied(label: str) -> list[str]:
            target = targets.by_label[label]
            shared = (
                x for path in target.sources if path in reported for x in targets.owners[path]
            )
            return [*(x.label for x in targets.sharing_with(target)), *shared]

        return set(reachable(labels, tied))

    def _candidates(self, scope: Scope) -> Iterator[str]:
        """At least the targets that the scope covers."""
        summary, build_files = self.last.summary, self.index.tree.build_files
        yield from scope.labels & self._indexes.positions.keys()
        for name in summary.packages:
            if scope.covers(build_files[name]):
                yield from (target.label for target in self.index.targets_in(name))
        for path in scope.covered(summary.owners):
            yield from summary.owners[path]
        yield from (label for label, paths in summary.absent.items() if scope.covered(paths))

    def _with_part(self, index: Index, focus: Iterable[str]) -> Index:
        summary, users = self.last.summary, self.last.state.framework_users
        ordered = sorted(focus, key=self._indexes.positions.__getitem__)
        part = Part(
            ordered,
            summary,
            self._spellings,
            users,
            lambda node: self._checks.users(node),
            self._graph,
        )
        return dataclasses.replace(index, part=part)

    def _plan(self, focus: set[str], scope: Scope) -> tuple[Plan, PlanRecord]:
        index = self._with_part(self.index, focus)
        plan = make_plan(index, scope, is_recorded=True)
        if plan.record is None:
            raise WholePlanNeeded("the plan goes beyond deps and visibility")
        return plan, plan.record

    def _next_state(self, history: History, focus: set[str], record: PlanRecord) -> PlanState:
        state, targets = self.last.state, self.index.targets.by_label
        redone = focus.union(*(targets[label].sources for label in focus))
        newer = {x: y for x, y in record.footprints.items() if y != self._graph.footprint(x)}
        return PlanState(
            state.paths,
            state.origin,
            Inputs.of(self.index.facts),
            history,
            [x for x in state.findings if (x.target or x.path) not in redone] + record.findings,
            state.workspace_findings,
            {**self._graph.newer, **newer},
            set(),
            state.trail.renewed(focus, record.trail),
            list(self._spellings.items()),
            state.framework_users - focus | record.framework_users,
        )


def _removable(record: PlanRecord) -> list[str]:
    return [head for footprint in record.footprints.values() for head in footprint.removable]


def _limit(items: Sized, last: StoredPlan) -> None:
    if len(items) > max(_FEW, _LARGEST_SHARE * len(last.summary.labels)):
        raise WholePlanNeeded("much of the workspace is affected")
