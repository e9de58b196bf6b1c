"""Settles the deps of all targets together, since cycles and reliance span them."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache

from buildgen._graph.reach import met_demands
from buildgen._graph.routes import Routes
from buildgen._graph.search import Edge, Edges
from buildgen._plan.deps.additions import FOR_TYPES, Addition, Additions, Request, laziness
from buildgen._plan.deps.cycles import closing_cycles, cycle_finding, rings_through
from buildgen._plan.deps.removals import doubted, idle_deps
from buildgen._plan.deps.transitive_use import relied_on, unseen_needs
from buildgen._plan.draft import Draft
from buildgen._python.source import TYPE_ONLY
from buildgen._resolve.ledger import Dep, Ledgers, is_kept
from buildgen._resolve.needs import Need


class DepPlan:
    """Once made, `requests` holds the additions to write, and `removals` the deps to drop."""

    def __init__(self, draft: Draft, ledgers: Ledgers, additions: Additions) -> None:
        self._draft = draft
        self._ledgers = ledgers
        self._additions = additions
        self._wanted, self.indirect = self._split_unmet()
        self.requests = {
            label: additions.request(ledgers.by_label[label], needs)
            for label, needs in self._wanted.items()
        }
        uncertain = {label for label, request in self.requests.items() if request.is_uncertain}
        self.removals = idle_deps(draft, ledgers, uncertain)
        self.displaced: list[tuple[str, Dep]] = []
        """Type-only deps of managed targets that give way to a run-time import."""
        self._settle()

    def _split_unmet(self) -> tuple[dict[str, list[Need]], dict[str, list[Need]]]:
        """The needs that call for a direct dep, and those that a transitive one meets."""
        ledgers = {label: x for label, x in self._ledgers.by_label.items() if x.unmet}
        # A target with no deps of its own yet does not lean on those of its macro.
        lax = {
            (label, need.providers)
            for label, ledger in ledgers.items()
            if not ledger.is_strict and any(dep.attr for dep in ledger.deps)
            for need in ledger.unmet
        }
        met = met_demands(lax, self._python_deps)
        wanted: dict[str, list[Need]] = {}
        indirect: dict[str, list[Need]] = {}
        for label, ledger in ledgers.items():
            for need in ledger.unmet:
                is_met = (label, need.providers) in met and need.reason != "comment"
                (indirect if is_met else wanted).setdefault(label, []).append(need)
        return wanted, indirect

    def _python_deps(self, label: str) -> list[str]:
        """Only these prove that a module is there: other rules may not pass it on."""
        ledger = self._ledgers.by_label.get(label)
        return [dep.label for dep in ledger.deps if dep.attr != "pyi_deps"] if ledger else []

    def _graph(self, without: Collection[Edge], plus: Iterable[Addition] = ()) -> Edges:
        """Every edge that Bazel would follow."""
        added, losers = _by_user(plus), {user for user, _ in without}

        @cache
        def edges(label: str) -> list[str]:
            ledger = self._ledgers.by_label.get(label)
            deps = [dep.label for dep in ledger.deps] if ledger else []
            if label in losers:
                deps = [other for other in deps if (label, other) not in without]
            return [*deps, *added.get(label, ()), *self._ledgers.other_edges(label)]

        return edges

    def _runtime_graph(self, plus: Iterable[Addition]) -> Edges:
        """Every edge that may bring a module along."""
        added = _by_user(addition for addition in plus if addition.attr != "pyi_deps")

        @cache
        def edges(label: str) -> list[str]:
            if label not in self._ledgers.by_label:
                return self._ledgers.other_edges(label)
            return self._python_deps(label) + added.get(label, [])

        return edges

    def _settle(self) -> None:
        """A dep that is held may close a cycle, and a refused one may rely on more to be held."""
        unused = {(user, dep.label) for user, deps in self.removals.items() for dep in deps}
        yielding = dict(self._yielding())
        held: set[Edge] = set()
        cyclic: dict[str, set[str]] = {}
        rings = last_refused = None
        while True:
            proposed = sorted(self._proposed(), key=lambda a: laziness(a.cause))
            eager = [_edge(a) for a in proposed if laziness(a.cause) < FOR_TYPES]
            order = [*eager, *yielding, *map(_edge, proposed[len(eager) :])] if proposed else []
            if rings is None:  # with nothing removed, so that they hold whatever is held
                rings = rings_through(order, self._graph(()))
            refused = closing_cycles(order, self._graph((unused - held) | yielding.keys()), rings)
            if self._choose_again(proposed, refused, cyclic):
                rings = last_refused = None
                continue
            accepted = [addition for addition in proposed if _edge(addition) not in refused]
            declined = [addition for addition in proposed if _edge(addition) in refused]
            if refused == last_refused:
                break
            unserved, runtime = self._unserved(declined), self._runtime_graph(accepted)
            more = relied_on(unserved, unused, runtime, self._is_unknown) - held
            more |= doubted(self._draft, unused - held - more)
            held |= more
            if not any(user in rings and label in rings for user, label in more):
                break
            last_refused = refused
        self.removals = {
            user: [dep for dep in deps if (user, dep.label) not in held]
            for user, deps in self.removals.items()
        }
        self.displaced = [(edge[0], dep) for edge, dep in yielding.items() if edge in refused]
        declined += map(self._as_addition, self.displaced)
        left = self._graph((unused - held) | (refused & yielding.keys()), accepted)
        self._decline(declined, Routes(rings, left))

    def _proposed(self) -> Iterator[Addition]:
        for request in self.requests.values():
            yield from request.additions.values()

    def _yielding(self) -> Iterator[tuple[Edge, Dep]]:
        for label, ledger in self._ledgers.by_label.items():
            target = ledger.target
            if ledger.plainly_used is not None or not target.is_managed:
                continue
            if not self._draft.may_edit(target):
                continue
            for dep in ledger.deps:
                needs = ledger.served.get(dep.label)
                is_for_types = needs and all(need.kind & TYPE_ONLY for need in needs)
                if is_for_types and dep.line and not is_kept(target, dep):
                    yield (label, dep.label), dep

    def _as_addition(self, displaced: tuple[str, Dep]) -> Addition:
        ledger, label = self._ledgers.by_label[displaced[0]], displaced[1].label
        return Addition(ledger.target, label, label, ledger.served[label])

    def _choose_again(
        self, proposed: list[Addition], refused: set[Edge], cyclic: dict[str, set[str]]
    ) -> bool:
        """Where the target that policy names closes a cycle, the module's own target may not."""
        by_policy = {
            _edge(a)
            for a in proposed
            if a.cause.resolution.chosen or a.label not in a.cause.providers
        }
        retries = {(user, x) for user, x in by_policy & refused if x not in cyclic.get(user, ())}
        for user, label in retries:
            cyclic.setdefault(user, set()).add(label)
        for user in sorted({user for user, _ in retries}):
            ledger = self._ledgers.by_label[user]
            self.requests[user] = self._additions.request(ledger, self._wanted[user], cyclic[user])
        return bool(retries)

    def _unserved(self, declined: list[Addition]) -> dict[str, list[Need]]:
        found = unseen_needs(self._draft.index, [x for x, deps in self.removals.items() if deps])
        for label, needs in self.indirect.items():
            found.setdefault(label, []).extend(needs)
        for label, request in self.requests.items():
            if request.unserved:
                found.setdefault(label, []).extend(request.unserved)
        for addition in declined:
            found.setdefault(addition.target.label, []).extend(addition.needs)
        return found

    def _is_unknown(self, label: str) -> bool:
        ledger = self._ledgers.by_label.get(label)
        return ledger is None or not ledger.target.sources

    def _decline(self, declined: list[Addition], routes: Routes) -> None:
        for addition in declined:
            self.requests.get(addition.target.label, Request()).additions.pop(addition.label, None)
        # No import shows the dep on a parent or a conftest.py, and so none can be moved.
        for addition in (a for a in declined if not a.cause.is_implied):
            self._draft.report(
                cycle_finding(self._draft, self._ledgers, self.requests, addition, routes)
            )


def _edge(addition: Addition) -> Edge:
    return addition.target.label, addition.label


def _by_user(additions: Iterable[Addition]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for addition in additions:
        found.setdefault(addition.target.label, []).append(addition.label)
    return found
