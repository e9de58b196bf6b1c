"""Chooses among the targets that could serve an import."""

from collections.abc import Callable, Container
from functools import cache, partial
from typing import Any, NamedTuple

from buildgen._bazel.label import is_external, package_of
from buildgen._graph.search import reachable
from buildgen._guess.rules import imitates
from buildgen._plan.access.objections import Access
from buildgen._plan.deps.facades import Facades
from buildgen._plan.deps.spelling import Spelling
from buildgen._plan.deps.unified_hub import routing_objection
from buildgen._plan.draft import Draft
from buildgen._plan.included_inits import included_init
from buildgen._plan.verdict import Reason
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._resolve.targets import AVOID_TAG, Target
from buildgen._resolve.trail import users_of, visibility_of
from buildgen._workspace.paths import basename, parent

_FAKE = Reason(
    "it only imitates that library for some tests",
    code="unresolved-import",
    remedy="Add it by hand if it is meant. Else name the real one under [resolve].",
)


class Option(NamedTuple):
    label: str
    """Canonical."""
    written: str
    """The label or alias to write."""
    objection: Reason | None


class Choice:
    def __init__(self, draft: Draft, access: Access) -> None:
        self._draft = draft
        self._index = draft.index
        self._spelling = Spelling(draft)
        self._access = access
        self._facades = Facades(draft.index, self._may_add)
        self._hubs_around = cache(self._find_hubs_around)

    def best(self, user: Target, item: ResolvedImport, cyclic: Container[str]) -> list[Option]:
        """More than one means that the import is ambiguous."""
        resolution = item.resolution
        chosen = [self._index.canonical(label) for label in resolution.chosen]
        labels = [label for label in item.owners if label not in chosen]
        labels = [label for label in labels if not self._is_fake(label, user, item)]
        if not (labels or chosen):
            return [Option(item.owners[0], item.owners[0], _FAKE)]
        labels = [label for label in labels if label not in resolution.wheels] or labels
        if chosen:
            option = self._chosen(user, resolution.chosen)
            # What policy names may gather the importer itself; the module's own target does not.
            if not (resolution.files and labels and (option.objection or option.label in cyclic)):
                return self._or_facade(user, [option], cyclic)
        if umbrella := self._preferred_umbrella(user, labels, cyclic):
            return [umbrella]
        options = [self._routed(user, item, self._option(user, label)) for label in labels]
        if len(options) > 1:
            options = self._narrowed(user, options, resolution.files)
        return self._or_facade(user, options, cyclic)

    def _routed(self, user: Target, item: ResolvedImport, option: Option) -> Option:
        objection = option.objection or routing_objection(self._index, user, item, option.label)
        return option._replace(objection=objection)

    def _is_fake(self, label: str, user: Target, item: ResolvedImport) -> bool:
        """Tests may put a file on the path in the place of a library. Only they know when to."""
        target, found = self._index.targets.by_label.get(label), item.resolution
        if not (target and target.is_testonly and found.root):
            return False
        near = self._index.roots.above(user.package)
        far = [x for x in target.roots if x not in near and found.root not in near]
        return any(found.wheels or imitates(basename(root)) for root in far)

    def _or_facade(
        self, user: Target, options: list[Option], cyclic: Container[str]
    ) -> list[Option]:
        """An owner that is not visible is meant to be had through a target that is."""
        if all(x.objection and x.objection.code == "not-visible" for x in options):
            for label in self._facades.of([option.label for option in options], user):
                is_fit = label != user.label and label not in cyclic and not self._is_shunned(label)
                if is_fit and not (option := self._option(user, label)).objection:
                    return [option]
        return options

    def _may_add(self, user: Target, label: str) -> bool:
        return self._draft.may_edit(user) and not self._option(user, label).objection

    def _is_shunned(self, label: str) -> bool:
        rule = self._index.packages.rule(label)
        return bool(rule and (AVOID_TAG in rule.values("tags") or "deprecation" in rule.attrs))

    def _preferred_umbrella(
        self, user: Target, labels: list[str], cyclic: Container[str]
    ) -> Option | None:
        for umbrella, use in self._index.umbrellas.uses(user.package).items():
            if use == "prefer" and umbrella not in cyclic:
                members = set(self._index.umbrellas.members(umbrella, user.package))
                is_fit = members.intersection(labels) and user.label not in members
                if is_fit and not (option := self._option(user, umbrella)).objection:
                    return option
        return None

    def _narrowed(
        self, user: Target, options: list[Option], files: tuple[str, ...]
    ) -> list[Option]:
        for merit in self._merits(user, files):
            top = max(map(merit, options))
            options = [option for option in options if merit(option) == top]
        targets = self._index.targets.by_label
        if not all(option.label in targets for option in options):
            return options
        # A target that holds just the imported file was made for those who need no more.
        dedicated = [option for option in options if len(targets[option.label].sources) <= 1]
        return dedicated if len(dedicated) == 1 else options

    def _chosen(self, user: Target, labels: tuple[str, ...]) -> Option:
        """The best of the labels that policy names."""
        possible = [label for label in labels if not self._index.wheels.lacking(label)]
        written = next(filter(self._is_known, possible), (possible or labels)[0])
        label = self._index.canonical(written)
        if not possible:
            remedy = "Add it to the hub's lock file, or correct the label under [resolve]."
            lacking = Reason("its hub lacks it", code="unresolved-import", remedy=remedy)
            return Option(label, written, lacking)
        return Option(label, written, self._access.objection(user, label, written))

    def _is_known(self, label: str) -> bool:
        """Whether the workspace has the package, or uses the repository, of a label."""
        if is_external(label):
            return label.partition("//")[0] in self._spelling.repositories
        return package_of(label) in self._index.tree.build_files

    def _option(self, user: Target, label: str) -> Option:
        self._index.trail.read(user.label, [visibility_of(label)])
        names = self._spelling.names(label, user.package)
        if len(names) > 1:
            self._index.trail.read(user.label, [users_of(label)])
            names.sort(key=lambda name: self._access.is_hidden(name, user.package))
        written = self._index.targets.real_label(names[0])
        return Option(label, written, self._access.objection(user, label, written))

    def _merits(self, user: Target, files: tuple[str, ...]) -> list[Callable[[Option], Any]]:
        index = self._index
        targets = index.targets.by_label
        root = index.roots.above(user.package)[0]

        def is_library(option: Option) -> bool:
            return option.label not in targets or targets[option.label].has_library

        def is_made_for(option: Option) -> bool:
            target = targets.get(option.label)
            return not (target and included_init(self._draft, target) in files)

        def shares_root(option: Option) -> bool:
            sources = targets[option.label].sources if option.label in targets else ()
            return any(index.roots.above(parent(path))[0] == root for path in sources[:1])

        return [
            is_library,
            is_made_for,
            lambda option: not option.objection,
            lambda option: not self._is_shunned(option.label),
            shares_root,
            partial(self._hub_standing, user),
        ]

    def _hub_standing(self, user: Target, option: Option) -> tuple[int, ...]:
        """Two hubs in one closure may put two versions of a wheel on the Python path."""
        wheels, package = self._index.wheels, user.package
        if (wheel := wheels.parse(option.label)) is None:
            return ()
        return (
            wheel.hub == wheels.preferred_hub(package),
            *(wheel.hub in hubs for hubs in self._hubs_around(user.label)),
            self._spelling.hub_uses(wheel.hub, package),
            wheels.nearness(wheel.hub, package),
            self._spelling.hub_uses(wheel.hub, None),
            wheels.hubs[wheel.hub].is_unified,
        )

    def _find_hubs_around(self, label: str) -> list[set[str]]:
        """Those of its own deps, of all that it reaches, and of all that its dependents reach."""
        index = self._index
        if len(index.wheels.hubs) < 2:
            return []
        index.trail.read_everything(label)
        users = reachable([label], lambda x: index.graph.dependents.get(x, ()))
        closures = (reachable(start, index.matches.needs) for start in ([label], users))
        wheels = (map(index.wheels.parse, x) for x in (index.matches.needs(label), *closures))
        return [{wheel.hub for wheel in each if wheel} for each in wheels]
