"""Sets what each target needs against the deps that it declares."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple

from msgspec import Struct

from buildgen._bazel.edits import Call, Element
from buildgen._bazel.label import absolute, all_absolute, name_of, package_of
from buildgen._bazel.rules import Attribute, HelperCall
from buildgen._bazel.visibility import Sight
from buildgen._guess.labels import bears_name, library_name
from buildgen._policy.schema import Policy
from buildgen._python.source import TYPE_ONLY
from buildgen._record import Record
from buildgen._resolve.imports import HELPER_PREFIX
from buildgen._resolve.index import Index
from buildgen._resolve.needs import Need, Needs
from buildgen._resolve.targets import Target
from buildgen._resolve.wheels import Wheel
from buildgen._wheel_name import normalize
from buildgen._workspace.paths import join, parent

AVOID_TAG = "avoid_dep"
_EDGE_ATTRS = ("actual", "data", "deps", "srcs", "tools")


class Dep(Record, frozen=True):
    label: str
    """Canonical."""
    element: Element
    """As written."""
    attr: str
    """Empty for a dep that the macro adds."""
    line: int
    """0 unless it stands in a plain list."""
    written: str
    """In full form, but with its alias or spelling."""


class Matching(NamedTuple):
    needs: list[Need]
    served: dict[str, list[Need]]
    unmet: list[Need]


class Ledger(Struct, dict=True):
    target: Target
    deps: list[Dep]
    is_strict: bool
    match: Callable[[], Matching]
    plainly_used: set[str] | None
    """The deps in use, if they meet all needs and those are plain imports. Most targets are such,
    and a plan asks no more of them, so their needs are listed only on demand."""

    @cached_property
    def _matching(self) -> Matching:
        return self.match()

    @property
    def needs(self) -> list[Need]:
        return self._matching.needs

    @property
    def served(self) -> dict[str, list[Need]]:
        """The needs that each declared dep meets."""
        return self._matching.served

    @property
    def used(self) -> Collection[str]:
        """The keys of `served`."""
        return self.served if self.plainly_used is None else self.plainly_used

    @property
    def unmet(self) -> list[Need]:
        return self._matching.unmet if self.plainly_used is None else []


class Ledgers:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._needs = Needs(index)
        self._sight = Sight(index.packages)
        self.canonical: dict[str, str] = {}
        """What each label that some target depends on comes down to."""
        self._members: dict[tuple[str, str], list[str]] = {}
        self._edges: dict[str, list[str]] = {}
        targets = index.targets.by_label
        self._deps = {label: self._deps_of(target) for label, target in targets.items()}
        self._gathering = {
            label
            for label, target in targets.items()
            if target.is_umbrella and AVOID_TAG not in target.rule.values("tags")
        }
        self._switches = {
            label: choices
            for label in set(self.canonical.values())
            if (choices := self._choices(label))
        }
        named = (
            label for folder in index.policies.distinct for label in self.named_umbrellas(folder)
        )
        self._umbrellas = self._gathering.union(named, self._switches)
        self.by_label = {label: self._ledger(target) for label, target in targets.items()}

    def members(self, label: str, viewer: str) -> list[str]:
        """A dep, and the targets that it stands for in the package `viewer`.

        One that only gathers others stands for those that cannot be had directly: what has no
        source files, what is not visible, what a `select` picks, and its only member. Policy can
        make it stand for all.
        """
        if label not in self._umbrellas:
            return [label]
        if (label, viewer) not in self._members:
            accepted = self.named_umbrellas(viewer)
            found = [label]
            for member in found:
                is_gathering = member in accepted or member in self._gathering
                deps = self._deps.get(member, []) if is_gathering else []
                found += [
                    dep.label
                    for dep in deps
                    if dep.label not in found and dep.attr != "pyi_deps"
                    if member in accepted
                    or len(deps) == 1
                    or not self._is_at_hand(dep.label, viewer)
                ]
                found += [x for x in self._switches.get(member, ()) if x not in found]
            self._members[label, viewer] = found
        return self._members[label, viewer]

    def _choices(self, label: str) -> list[str]:
        """What an alias or umbrella picks by `select`: a direct dep would be on every platform."""
        rule = self._index.packages.rule(label)
        if rule is None or not (rule.kind == "alias" or label in self._gathering):
            return []
        held = rule.attrs.get("actual") or rule.attrs.get("deps")
        texts = held.conditional if held else ()
        return [self._label(absolute(text, package_of(label))) for text in texts]

    def named_umbrellas(self, package: str) -> dict[str, str]:
        named = self._index.policies.at(package).umbrellas
        return {self._label(absolute(label, "")): use for label, use in named.items()}

    def _is_at_hand(self, label: str, viewer: str) -> bool:
        target = self._index.targets.by_label.get(label)
        has_sources = bool(target and target.sources)
        return has_sources and not self._sight.is_hidden(label, viewer)

    def other_edges(self, label: str) -> list[str]:
        """What a rule depends on, apart from the deps of its ledger."""
        if label not in self._edges:
            rule = self._index.packages.rule(label)
            target = self._index.targets.by_label.get(label)
            own = (target.macro.deps_attr, "pyi_deps") if target else ()
            attrs = rule.attrs.items() if rule and not rule.compiled else ()
            package = package_of(label)
            self._edges[label] = [
                absolute(text, package)
                for attr, held in attrs
                if attr.endswith(_EDGE_ATTRS) and attr not in own
                for text in held.values
                if "." not in text.rpartition(":")[2] and not text.startswith("@")
            ]
        return self._edges[label]

    def _ledger(self, target: Target) -> Ledger:
        policy = self._index.policies.at(target.package)
        with_parents = policy.parent_inits or self._is_managed(target)
        return Ledger(
            target,
            self._deps[target.label],
            _is_strict(target, policy),
            lambda: self._match(target, self._needs.of(target, with_parents=with_parents)),
            self._plainly_used(
                target, self._needs.plain_providers(target, with_parents=with_parents)
            ),
        )

    def _plainly_used(
        self, target: Target, wanted: list[tuple[str, ...]] | None
    ) -> set[str] | None:
        if wanted is None:
            return None
        offered, _ = self._offered(target)
        if any(map({target.label, *offered}.isdisjoint, wanted)):
            return None
        return {offered[label] for label in offered.keys() & chain.from_iterable(wanted)}

    def _match(self, target: Target, needs: list[Need]) -> Matching:
        runtime, for_types = self._offered(target)
        served: dict[str, list[Need]] = {}
        unmet = []
        for need in needs:
            offered = for_types if need.kind & TYPE_ONLY else runtime
            is_met = False
            for provider in need.providers:
                if provider in offered:
                    served.setdefault(offered[provider], []).append(need)
                    is_met = True
            if is_met or target.label in need.providers:
                continue
            if stand_in := self._stand_in(target, need, offered):
                served.setdefault(offered[stand_in], []).append(need)
            elif not self._holds_as_data(target, need):
                unmet.append(need)
        return Matching(needs, served, unmet)

    def _holds_as_data(self, target: Target, need: Need) -> bool:
        """An extension needs no more than to be among the runfiles."""
        if need.resolution.files or not need.resolution.labels:
            return False
        held = (absolute(text, target.package) for text in target.rule.values("data"))
        return any(label.removesuffix(".so") in need.providers for label in held)

    def _offered(self, target: Target) -> tuple[dict[str, str], dict[str, str]]:
        """What its deps give a target at run time and for types, each with the dep that does."""
        deps = self._deps[target.label]
        runtime = {dep.label: dep.label for dep in deps if dep.attr != "pyi_deps"}
        for dep in [dep for dep in deps if dep.label in self._umbrellas]:
            if dep.attr == target.macro.deps_attr:
                for member in self.members(dep.label, target.package):
                    runtime.setdefault(member, dep.label)
        if "pyi_deps" not in target.rule.attrs:
            return runtime, runtime
        return runtime, runtime | {dep.label: dep.label for dep in deps if dep.attr == "pyi_deps"}

    def _stand_in(self, target: Target, need: Need, offered: dict[str, str]) -> str | None:
        is_first_party = need.resolution.files or need.resolution.labels
        labels = self._index.targets.owners[need.path] if is_first_party else offered
        return next((x for x in labels if x in offered and self.stands_in(x, target, need)), None)

    def stands_in(self, label: str, user: Target, need: Need) -> bool:
        """Whether a dep meets a need although it is none of its providers."""
        index, found = self._index, need.resolution
        if need.reason == "import" and label in index.targets.owners[need.path]:
            # It lists the importing file too, and so answers for that file's imports.
            return not self._is_managed(user)
        if found.files or found.labels or found.chosen:
            return False
        # Else it may be a copy, wrapper or marker of an outside library, and named after it.
        name = library_name(found.module)
        if not bears_name(label, name) or index.wheels.parse(label):
            return False
        roots = index.roots.above(parent(need.path))
        if any(join(root, name) in index.tree.python_folders for root in roots):
            return False
        target = index.targets.by_label.get(label)
        has_content = target.sources or self._deps[label] if target else index.packages.rule(label)
        return not has_content or name_of(label).lower() == name

    def _is_managed(self, target: Target) -> bool:
        package = self._index.packages.python[target.package]
        return package.managed or self._index.policies.at(target.package).managed

    def _deps_of(self, target: Target) -> list[Dep]:
        deps, known = [], self.canonical
        for text in target.macro.implicit_deps:
            written = absolute(text, "")
            deps.append(Dep(self._label(written), text, "", 0, written))
        for attr in (target.macro.deps_attr, "pyi_deps"):
            if held := target.rule.attrs.get(attr):
                names = all_absolute(held.values, target.package)
                labels = [known.get(name) or self._label(name) for name in names]
                deps += map(Dep, labels, held.values, repeat(attr), held.lines, names)
                for call in held.calls:
                    deps += self._called(target, attr, call)
        return deps

    def _label(self, written: str) -> str:
        if (label := self.canonical.get(written)) is None:
            label = self.canonical[written] = self._index.canonical(written)
        return label

    def _called(self, target: Target, attr: str, call: HelperCall) -> Iterator[Dep]:
        loads = self._index.packages.python[target.package].loads
        load = next((x for x in loads if x.name == call.function), None)
        is_relayed = load is None or load.label.startswith("//")
        if is_relayed and (load.symbol if load else call.function) == "requirement":
            yield from self._relayed(attr, call)
        if load is None:
            return
        hub = load.label.lstrip("@").removesuffix("//:requirements.bzl")
        if load.symbol == "all_requirements" and hub in self._index.wheels.hubs:
            for name in sorted(self._index.wheels.hubs[hub].distributions):
                label = Wheel(hub, name).label
                yield Dep(label, call.function, attr, 0, label)
        for argument in call.arguments:
            label, line = f"{HELPER_PREFIX}{load.symbol}:{argument}", 0
            if load.symbol == "requirement" and hub in self._index.wheels.hubs:
                label = Wheel(hub, normalize(argument)).label
                line = call.line if call.is_element and not call.keep else 0
            yield Dep(label, Call(call.function, argument), attr, line, label)

    def _relayed(self, attr: str, call: HelperCall) -> Iterator[Dep]:
        """A `requirement` that comes through a file of the workspace may be any hub's."""
        for argument in call.arguments:
            for name, hub in self._index.wheels.hubs.items():
                if normalize(argument) in hub.distributions:
                    label = Wheel(name, normalize(argument)).label
                    yield Dep(label, Call(call.function, argument), attr, 0, label)


def _is_strict(target: Target, policy: Policy) -> bool:
    if written := target.rule.text("strict_deps"):
        return written == "True"
    if target.macro.strict_deps is not None:
        return target.macro.strict_deps
    return policy.strict_deps is not False


def is_kept(target: Target, dep: Dep) -> bool:
    held: Attribute = target.rule.attrs[dep.attr]
    return bool(target.rule.keep or held.keep) or dep.element in held.kept
