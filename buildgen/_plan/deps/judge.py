"""Gives each dep its verdict: first for each target alone, then across targets."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain

from msgspec.structs import replace

from buildgen._graph.reach import met_demands
from buildgen._plan.access.objections import Access
from buildgen._plan.deps.across_targets import Outcome, decide_until_stable, is_provisional
from buildgen._plan.deps.additions import Additions
from buildgen._plan.deps.keep_reasons import keep_verdict
from buildgen._plan.deps.region import region_of
from buildgen._plan.deps.usage import Usage
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import UNUSED, Reason, Verdict, Verdicts
from buildgen._python.source import TYPE_ONLY
from buildgen._resolve.dep_graph import Dep, is_removable
from buildgen._resolve.matching import TargetDeps
from buildgen._resolve.target_imports import ResolvedImport

_IMPORTED = Reason("")
_NAMESAKE = Reason(
    "it stands in for the import, as it is named after that library", code="guessed-dep"
)
_NEEDED_AT_RUN_TIME = Reason("stands in pyi_deps but is needed at run time")


def _removal(usage: Usage, dep: Dep) -> Verdict:
    if module := usage.lost_import(dep.label):
        reason = Reason(f"was there for {module}, an import that has gone", code="unused-dep")
        return Verdict(usage.target, dep, "remove", reason, has_lost_import=True)
    return Verdict(usage.target, dep, "remove", UNUSED)


def _plainly_stays(dep: Dep, item: ResolvedImport) -> bool:
    """It cannot give way in a cycle, leave `pyi_deps`, or need a `select` as a wheel may."""
    is_run = item.origin == "import" and not item.kind & TYPE_ONLY
    return is_run and dep.attr != "pyi_deps" and dep.label[0] != "@"


class Judge:
    """Decides deps, and changes nothing."""

    def __init__(
        self,
        draft: Draft,
        *,
        is_terse: bool = False,
        observe: Callable[[TargetDeps], None] | None = None,
    ) -> None:
        """If it `is_terse`, a dep that plainly stays gets no verdict. Most deps do."""
        self._is_terse = is_terse
        self._observe = observe
        self._draft = draft
        self._index = draft.index
        self._access = Access(draft)
        self._additions = Additions(draft, self._access)
        self.outcome = Outcome({}, {}, set())

    def verdicts(self, labels: Collection[str]) -> Verdicts:
        """For these targets. Others are looked at only as far as they bear on these.

        A part of an index is judged as if none did, which is for its planner to check.
        """
        found = self._each_alone(labels)
        if not self._index.part:
            found = self._with_region(found)
        if self._index.facts.is_large:
            self._index.resolver.forget()  # what follows seldom asks again, and needs the room
        self.outcome = decide_until_stable(self._draft, found, self._additions)
        return {label: self._with_pyi_deps(label, found[label]) for label in labels}

    def _with_region(self, found: Verdicts) -> Verdicts:
        targets = self._index.targets.by_label
        if len(found) < len(targets):
            sharers = {x for label in found for x in targets[label].sharers if x in targets}
            found |= self._each_alone(sharers.difference(found))
            region = region_of(self._index, list(filter(is_provisional, chain(*found.values()))))
            found |= self._each_alone(region.difference(found))
        # The order decides which dep of a cycle is refused, so it is that of the workspace.
        return {label: found[label] for label in targets if label in found}

    def _each_alone(self, labels: Collection[str]) -> Verdicts:
        found: Verdicts = {}
        lax: list[TargetDeps] = []
        for match in map(self._index.matches.of, labels):
            if self._observe:
                self._observe(match)
            must_wait = bool(match.unmet) and not match.target.is_strict
            lax += [match] * must_wait
            found[match.target.label] = [] if must_wait else self._alone(match)
        # A non-strict target may get an import through its deps, if it has any besides its macro's.
        demands = {
            (match.target.label, item.owners)
            for match in lax
            if any(dep.attr for dep in match.deps)
            for item in match.unmet
        }
        # Only Python deps prove that a module is there: other rules may not pass it on.
        self._additions.met_indirectly |= met_demands(demands, self._index.graph.sure_deps)
        self._index.trail.transitive_readers.update(match.target.label for match in lax)
        found.update((match.target.label, self._alone(match)) for match in lax)
        return found

    def _alone(self, match: TargetDeps) -> list[Verdict]:
        wanted = self._additions.verdicts(match) if match.unmet else []
        return [*self._on_present(match, wanted), *wanted]

    def _on_present(self, match: TargetDeps, wanted: list[Verdict]) -> Iterator[Verdict]:
        target, served, guessed = match.target, match.served, set(match.served_by_guess)
        usage, objections = Usage(self._draft, match, wanted), self._access.objections(match)
        for dep in match.deps:
            if not (imports := served.get(dep.label)):
                if self._is_terse and not dep.attr:
                    continue
                dep = dep if dep.line else self._additions.selects.editable(target, dep)
                yield keep_verdict(usage, dep) or _removal(usage, dep)
            elif objections and (objection := objections.get(dep)):
                text = f"{target.label} depends on {dep.written}, but {objection.text}"
                yield Verdict(target, dep, "keep", replace(objection, text=text), imports)
            elif guessed and guessed.issuperset(imports):
                yield Verdict(target, dep, "keep", _NAMESAKE, imports, "guessed")
            elif not (self._is_terse and _plainly_stays(dep, imports[0])):
                yield Verdict(target, dep, "keep", _IMPORTED, imports)

    def _with_pyi_deps(self, label: str, verdicts: list[Verdict]) -> list[Verdict]:
        """Once the additions are known, some deps leave `pyi_deps` and stub wheels join it."""
        target = self._index.targets.by_label[label]
        if "pyi_deps" in target.rule.attrs:
            additions = (x.dep for x in verdicts if x.action == "add")
            added = {dep.label for dep in additions if dep.attr != "pyi_deps"}
            for position, x in enumerate(verdicts):
                if x.action == "keep" and x.dep.label in added and is_removable(target, x.dep):
                    verdicts[position] = Verdict(target, x.dep, "remove", _NEEDED_AT_RUN_TIME)
        verdicts += list(self._additions.stub_wheels(target, verdicts))
        return verdicts
