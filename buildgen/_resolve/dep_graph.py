"""The deps that BUILD files declare, forwards and backwards."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, repeat
from typing import TYPE_CHECKING

from msgspec.structs import replace

from buildgen._bazel.edits import Call, Element
from buildgen._bazel.label import absolute, package_of
from buildgen._bazel.rules import HelperCall
from buildgen._graph.search import Edge, Edges, by_tail, reachable, reversed_edges
from buildgen._memo import recent
from buildgen._record import Record
from buildgen._resolve.imports import HELPER_PREFIX
from buildgen._resolve.targets import Target
from buildgen._resolve.virtual_deps import resolving_labels
from buildgen._resolve.wheels import Wheel
from buildgen._wheel_name import normalize

if TYPE_CHECKING:
    from buildgen._resolve.index import Index

_EDGE_ATTRS = ("actual", "data", "deps", "srcs", "tools")


class Dep(Record, frozen=True):
    """One entry of a Python target's `deps` or `pyi_deps`."""

    label: str
    """Canonical."""
    element: Element
    """As written. Empty for a wanted dep that is yet to be spelled."""
    attr: str
    """Empty for a dep that the macro adds."""
    line: int
    """0 unless it stands in a plain list."""
    written: str
    """In full form, but with its alias or spelling."""


class DepGraph:
    """What each rule depends on. A rule is read when it is first asked about."""

    def __init__(self, index: "Index") -> None:
        self._index = index
        self.canonical = cache(index.canonical)
        self.deps = cache(self._deps)
        self.other_edges = recent(self._other_edges)
        self.edges = recent(self._edges)
        self.runtime_deps = recent(self._runtime_deps)

    def _edges(self, label: str) -> list[str]:
        """Every edge that Bazel would follow."""
        return [dep.label for dep in self.deps(label)] + self.other_edges(label)

    def _runtime_deps(self, label: str) -> list[str]:
        return [dep.label for dep in self.deps(label) if dep.attr != "pyi_deps"]

    def sure_deps(self, label: str) -> list[str]:
        """Those at run time in any configuration. An umbrella's branches stand for each other."""
        target = self._index.targets.by_label.get(label)
        held = target and target.sources and target.rule.attrs.get(target.macro.deps_attr)
        if not (held and held.conditional):
            return self.runtime_deps(label)
        deps = (dep for dep in self.deps(label) if dep.element not in held.conditional)
        return [dep.label for dep in deps if dep.attr != "pyi_deps"]

    def changed(self, without: Container[Edge], plus: Iterable[Edge] = ()) -> Edges:
        """As `edges`, but with some deps gone and others added."""
        added = by_tail(plus)

        def edges(label: str) -> list[str]:
            deps = [dep.label for dep in self.deps(label) if (label, dep.label) not in without]
            return [*deps, *added.get(label, ()), *self.other_edges(label)]

        return edges

    @cached_property
    def spellings(self) -> Counter[Dep]:
        """How often the workspace has each dep with several spellings. The lines are 0."""
        if self._index.part:
            return self._index.part.spellings
        targets = self._index.targets.by_label
        aliased = set(self.declared_aliases.values())
        aliased.update(
            x.label for label in targets for x in self.deps(label) if x.written != x.label
        )
        return count_spellings(chain.from_iterable(map(self.deps, targets)), aliased)

    @cached_property
    def declared_aliases(self) -> dict[str, str]:
        """Those of the Python packages, each with its canonical label."""
        if self._index.part:
            return self._index.part.summary.declared_aliases
        packages = self._index.packages.python.values()
        labels = (f"//{p.name}:{r.name}" for p in packages for r in p.rules if r.kind == "alias")
        return {label: self.canonical(label) for label in labels}

    @cached_property
    def loaded_repositories(self) -> set[str]:
        if self._index.part:
            return self._index.part.summary.loaded_repositories
        loads = (load for package in self._index.packages.python.values() for load in package.loads)
        return {load.label.partition("//")[0] for load in loads}

    @cached_property
    def dependents(self) -> Mapping[str, Sequence[str]]:
        """The rules with an edge to each label, among Python targets and all that they reach."""
        labels = reachable(self._index.targets.by_label, self.edges)
        return reversed_edges({label: self.edges(label) for label in labels})

    @cached_property
    def aliases(self) -> Mapping[str, Sequence[str]]:
        """The other labels of this workspace that come down to each canonical one."""
        named = {dep.written: dep.label for dep in self.spellings} | self.declared_aliases
        return by_tail(
            (label, x) for x, label in named.items() if x != label and x.startswith("//")
        )

    def _deps(self, label: str) -> list[Dep]:
        """Empty for all but Python targets."""
        if (target := self._index.targets.by_label.get(label)) is None:
            return []
        deps = []
        for text in target.macro.implicit_deps:
            written = absolute(text, "")
            deps.append(Dep(self.canonical(written), text, "", 0, written))
        for attr in target.deps_attrs:
            if held := target.rule.attrs.get(attr):
                full = [absolute(text, target.package) for text in held.values]
                labels = map(self.canonical, full)
                deps += map(Dep, labels, held.values, repeat(attr), held.lines, full)
                for call in held.calls:
                    deps += self._called(target, attr, call)
        return deps

    def _other_edges(self, label: str) -> list[str]:
        """The targets that a rule names elsewhere than in `deps(label)`."""
        rule, target = self._index.packages.rule(label), self._index.targets.by_label.get(label)
        own = target.deps_attrs if target else ()
        edges = [
            absolute(text, package_of(label))
            for attr, held in (rule.attrs.items() if rule and not rule.compiled else ())
            if attr.endswith(_EDGE_ATTRS) and attr not in own
            for text in held.values
            if "." not in text.rpartition(":")[2] and not text.startswith("@")
        ]
        if target and "resolutions" in target.rule.attrs:
            edges += (x for x in resolving_labels(target.rule, target.package) if x[0] != "@")
        return edges

    def _called(self, target: Target, attr: str, call: HelperCall) -> Iterator[Dep]:
        hubs, loads = self._index.wheels.hubs, self._index.packages.python[target.package].loads
        load = next((x for x in loads if x.name == call.function), None)
        is_relayed = load is None or load.label.startswith("//")
        if is_relayed and (load.symbol if load else call.function) == "requirement":
            yield from self._relayed(attr, call)
        if load is None:
            return
        hub = load.label.lstrip("@").removesuffix("//:requirements.bzl")
        if load.symbol == "all_requirements" and hub in hubs:
            for name in sorted(hubs[hub].distributions):
                label = Wheel(hub, name).label
                yield Dep(label, call.function, attr, 0, label)
        for argument in call.arguments:
            label, line = f"{HELPER_PREFIX}{load.symbol}:{argument}", 0
            if load.symbol == "requirement" and hub in hubs:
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


def count_spellings(deps: Iterable[Dep], aliased: Container[str]) -> Counter[Dep]:
    """Of those that can be written in several ways: the aliased and the external ones."""
    several = (x for x in deps if x.label in aliased or x.written != x.label or x.label[0] == "@")
    return Counter(replace(dep, line=0) for dep in several)


def is_marked_keep(target: Target, dep: Dep) -> bool:
    held = target.rule.attrs.get(dep.attr)
    return bool(held and (target.rule.keep or held.keep or dep.element in held.kept))


def is_removable(target: Target, dep: Dep) -> bool:
    """Whether it stands in a plain list, with no keep mark."""
    return bool(dep.line) and not is_marked_keep(target, dep)
