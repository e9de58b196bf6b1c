"""Keeps the unused deps that may be loaded at run time: silently, or as unsure."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

from msgspec.structs import replace

from buildgen._bazel.label import absolute, is_external, path_of
from buildgen._errors import WholePlanNeeded
from buildgen._findings import Place
from buildgen._graph.reach import met_demands
from buildgen._graph.search import Edge, Edges, by_tail, reachable
from buildgen._plan.verdict import Reason, Verdict
from buildgen._policy.schema import as_list
from buildgen._resolve.framework_table import fits
from buildgen._resolve.framework_uses import Use
from buildgen._resolve.frameworks import Load
from buildgen._resolve.index import Index
from buildgen._resolve.targets import Target
from buildgen._resolve.trail import FRAMEWORK_USES
from buildgen._resolve.wheels import Wheel
from buildgen._wheel_name import normalize
from buildgen._workspace.paths import is_within, parent

_TEXTS = (".md", ".rst", ".txt", ".doctest")


class _Sign(NamedTuple):
    """A reason that holds if the target is, or reaches, one of the goals."""

    reason: Reason
    goals: tuple[str, ...]


def kept_for_run_time(index: Index, removals: list[Verdict], settled: Edges) -> dict[Edge, Verdict]:
    """`settled` is the graph as it will be, without the removals, so one sync is enough."""
    signs = _Signs(index)
    pending = {x: each for x in removals if (each := signs.of(x))}
    found: dict[Edge, Verdict] = {}
    while True:
        kept, before = by_tail(found), len(found)
        demands = {(x.target.label, sign.goals) for x, each in pending.items() for sign in each}
        met = {(label, goals) for label, goals in demands if label in goals}
        index.trail.transitive_readers.update(label for label, _ in demands - met)
        if demands - met and index.part:
            raise WholePlanNeeded("a dep may be loaded at run time")
        met |= met_demands(demands - met, partial(_with_kept, settled, kept))
        for x, each in pending.items():
            if reason := next((y.reason for y in each if (x.target.label, y.goals) in met), None):
                found[x.edge] = replace(x, action="keep", reason=reason, certainty="guessed")
        if len(found) == before:  # else a dep that stays may lead to the host of another
            return found


def _with_kept(settled: Edges, kept: dict[str, list[str]], label: str) -> list[str]:
    return [*settled(label), *kept.get(label, ())]


def _unsure(text: str, place: Place | None = None, policy_key: str = "") -> Reason:
    return Reason(text, place, policy_key, code="unsure-dep")


class _Signs:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._targets = index.targets.by_label
        self._frameworks = index.matches.imports.frameworks
        self._users_of = cache(self._find_users)
        self._in_doctests = cache(self._find_in_doctests)
        self._runners = cache(lambda label: self._frameworks.uses.runners(self._targets[label]))

    def of(self, removal: Verdict) -> list[_Sign]:
        """Those that need no warning come first."""
        target, label = removal.target, removal.dep.label
        self._index.trail.read(target.label, [FRAMEWORK_USES])
        found = [*self._loaded(target, label), *self._in_doctests(target.label).get(label, ())]
        if wheel := self._index.wheels.parse(label):
            found += self._plugin(target, wheel)
        for path in self._targets[label].sources if label in self._targets else ():
            found += self._in_app(target, path)
        found = [x for x in found if x.goals and not (removal.has_lost_import and x.reason.code)]
        return sorted(found, key=lambda x: bool(x.reason.code))

    def _loaded(self, target: Target, label: str) -> Iterator[_Sign]:
        for load in self._frameworks.loads_of_dep(target, label):
            if load.policy_key:
                text = f"a framework may load {load.resolution.module}"
                yield _Sign(Reason(text, load.place, load.policy_key), (target.label,))
        # People often hang what a framework loads on the binary or test that starts it.
        for user, item in self._loaded_anywhere.get(label, ()) if target.role != "library" else ():
            text = f"it reaches {user}, for which a framework loads {item.resolution.module}"
            yield _Sign(Reason(text, item.place, item.policy_key), (user,))

    def _plugin(self, target: Target, wheel: Wheel) -> Iterator[_Sign]:
        for entry in self._index.policies.at(target.package).frameworks:
            for pattern in (x for x in entry.plugins if fits(wheel.name, normalize(x))):
                for name in as_list(entry.name):
                    reason = _unsure(f"{name} may load it", policy_key=pattern)
                    is_user = name in self._runners(target.label)
                    yield _Sign(
                        reason, (target.label,) if is_user else self._users_of(name, target.package)
                    )
        for host, relation in self._index.wheels.hosts(wheel, target.package).items():
            yield _Sign(_unsure(f"it {relation} {host}"), self._index.wheels.labels(host))

    def _in_app(self, target: Target, path: str) -> Iterator[_Sign]:
        for user, use, home in self._apps:
            name, starts_it = use.sign.frameworks[0], target.role != "library"
            reason = _unsure(f"it lies in an app that {name} scans", use.place, use.sign.pattern)
            scanned_from = _app_that_loads(path, use.sign.scanned)
            if not (is_within(path, home) if home else scanned_from):
                continue
            if starts_it or user == target.label:
                yield _Sign(reason, (user,))
            if scanned_from and (starts_it or is_within(target.package, scanned_from)):
                yield _Sign(reason, self._users_of(name, target.package))

    def _find_in_doctests(self, label: str) -> dict[str, list[_Sign]]:
        """By dep. With nothing in the workspace to run them, examples are only prose."""
        frameworks, text = self._frameworks, "a doctest that may be run imports it"
        is_runner = frameworks.may_run_doctests(self._targets[label])
        below = reachable([label], self._may_lead_to) if is_runner else [label]
        self._index.trail.read(label, below)
        found: dict[str, list[_Sign]] = defaultdict(list)
        for user in filter(self._targets.__contains__, below):
            for path in self._targets[user].sources + self._texts(self._targets[user]):
                if frameworks.has_examples(path):
                    found[user].append(
                        _Sign(Reason("it has doctests to run", Place(path, 1)), (label,))
                    )
                for load in frameworks.examples(path):
                    if not is_runner:
                        self._index.trail.read_everything(label)
                    is_run = is_runner or user in self._below_doctest_runners
                    reason = Reason(text, load.place) if is_run else _unsure(text, load.place)
                    for owner in load.owners if is_run or self._below_doctest_runners else ():
                        found[owner].append(_Sign(reason, (user,)))
        return found

    def _texts(self, target: Target) -> tuple[str, ...]:
        """The files in its `data` that may hold examples."""
        labels = (absolute(x, target.package) for x in target.rule.values("data"))
        paths = (path_of(x) for x in labels if x.endswith(_TEXTS) and not is_external(x))
        return tuple(filter(self._index.tree.has_file, paths))

    def _may_lead_to(self, label: str) -> list[str]:
        """By imports too, since the deps for those are yet to be added."""
        unmet = self._index.matches.of(label).unmet if label in self._targets else ()
        return [*self._index.graph.edges(label), *(x for item in unmet for x in item.owners)]

    @cached_property
    def _below_doctest_runners(self) -> set[str]:
        runners = list(filter(self._frameworks.may_run_doctests, self._targets.values()))
        sharing = (x for t in runners for p in t.sources for x in self._index.targets.owners[p])
        return set(reachable([*(runner.label for runner in runners), *sharing], self._may_lead_to))

    @cached_property
    def _uses(self) -> list[tuple[str, Use]]:
        uses, part = self._frameworks.uses, self._index.part
        labels = sorted({*part.framework_users, *part.focus}) if part else self._targets
        return [(label, use) for label in labels for use in uses.sure_ones(self._targets[label])]

    @cached_property
    def _loaded_anywhere(self) -> dict[str, list[tuple[str, Load]]]:
        found: dict[str, list[tuple[str, Load]]] = {}
        for user in dict(self._uses):
            for load in self._frameworks.loads(self._targets[user]):
                for owner in load.owners if load.policy_key and load.is_sure else ():
                    found.setdefault(owner, []).append((user, load))
        return found

    @cached_property
    def _apps(self) -> list[tuple[str, Use, str]]:
        """Each with the target that names it, and its folder, which is empty if it is computed."""
        found = []
        for user, use in self._uses:
            for value in use.values if use.sign.scanned else ():
                app = self._frameworks.app(value, parent(use.place.path))
                if app or not value or value.endswith("{"):
                    found.append((user, use, app[1] if app else ""))
        return found

    def _find_users(self, framework: str, folder: str) -> tuple[str, ...]:
        """What provides a framework, and the targets that hold its settings."""
        naming = (user for user, use in self._uses if use.sign.frameworks[0] == framework)
        return tuple(dict.fromkeys([*self._frameworks.provider(framework, folder)[1], *naming]))


def _app_that_loads(path: str, scanned: list[str]) -> str:
    """The folder from which one of the `scanned` paths leads to a file; empty if none does."""
    stem = path.removesuffix(".py") + "/"
    return next((stem.rpartition(f"/{x}/")[0] for x in scanned if f"/{x}/" in stem), "")
