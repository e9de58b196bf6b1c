"""Spells a new dep as its file, or else its workspace, spells such deps."""

from collections import Counter
from collections.abc import Container, Iterable
from functools import cache, cached_property

from buildgen._bazel.edits import Call, Element
from buildgen._bazel.label import absolute, name_of, package_of, short
from buildgen._plan.draft import Draft
from buildgen._policy.patterns import filled
from buildgen._resolve.dep_graph import Dep
from buildgen._resolve.imports import HELPER_PREFIX
from buildgen._resolve.wheels import SPELLINGS, Wheel

_REQUIREMENT = "requirement()"


class Spelling:
    """Knows the habits of each BUILD file."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._index = draft.index
        self._habit = cache(self._count_habits)
        self._wheel_forms = cache(self._count_wheel_forms)
        self._written = cache(self._deps_in)
        self._names_in = cache(lambda package: {x.written for x in self._written(package)})

    def _deps_in(self, package: str | None) -> Counter[Dep]:
        """Those that a BUILD file has; for None, the workspace's that have several spellings."""
        graph = self._index.graph
        if package is None:
            # Sorted, so that a tie falls the same way however the counts came about.
            deps = sorted(graph.spellings, key=lambda dep: (dep.written, str(dep.element)))
            return Counter({dep: graph.spellings[dep] for dep in deps if dep.attr})
        targets = self._index.targets_in(package)
        return Counter([dep for x in targets for dep in graph.deps(x.label) if dep.attr])

    @cached_property
    def _uses(self) -> Counter[str]:
        """How often the workspace depends on each label, aliases apart."""
        return Counter(dep.written for dep in self._written(None).elements())

    @cached_property
    def repositories(self) -> set[str]:
        """Those that the workspace depends on or loads from."""
        graph = self._index.graph
        return graph.loaded_repositories | {x.written.partition("//")[0] for x in graph.spellings}

    def names(self, label: str, package: str) -> list[str]:
        """A target and its aliases, the one that is usual here first."""
        if not (aliases := self._index.graph.aliases.get(label, ())):
            return [label]
        direct = self._wheel_uses[label] if label.startswith("@") else self._uses[label]
        uses = {name: self._uses[name] for name in aliases} | {label: direct}
        here = self._names_in(package)
        return sorted(uses, key=lambda name: (name not in here, -uses[name], name != label, name))

    @cached_property
    def _wheel_uses(self) -> Counter[str]:
        deps = self._written(None).elements()
        return Counter(d.label for d in deps if not str(d.element).startswith(("//", ":")))

    def hub_uses(self, hub: str, package: str | None) -> int:
        return sum(n for (name, _), n in self._wheel_forms(package).items() if name == hub)

    def helper_call(self, label: str, package: str) -> tuple[str, str]:
        """The function, loaded if need be, and the argument that a helper's label stands for."""
        symbol, _, argument = label.removeprefix(HELPER_PREFIX).partition(":")
        helpers = self._draft.policy(package).helpers
        load = next(helper.load for helper in reversed(helpers) if helper.name == symbol)
        return self._draft.loads.name(package, absolute(load, ""), symbol), argument

    def element(self, label: str, package: str, chosen: Container[str]) -> Element:
        """A wheel whose label is among those `chosen` by policy is written as it is there."""
        if label not in chosen and (wheel := self._index.wheels.parse(label)):
            return self._wheel(wheel, package)
        habits = self._habit(package)
        if not label.startswith("//"):
            return label if habits["long"] > habits["short"] else short(label)
        if package_of(label) == package and habits["full"] <= habits["colon"] + habits["bare"]:
            return name_of(label) if habits["bare"] > habits["colon"] else f":{name_of(label)}"
        prefix = "@" if habits["at"] > habits["slashes"] else ""
        return prefix + (label if habits["long"] > habits["short"] else short(label))

    def _count_habits(self, package: str) -> Counter[str]:
        deps = self._written(package).elements()
        texts = [dep.element for dep in deps if dep.line and isinstance(dep.element, str)]
        traits = {text: tuple(_traits(text, package)) for text in set(texts)}
        return Counter([trait for text in texts for trait in traits[text]])

    def _wheel(self, wheel: Wheel, package: str) -> Element:
        pip = self._draft.policy(package).pip
        load = f"@{wheel.hub}//:requirements.bzl"
        is_loaded = (load, "requirement") in self._draft.loads.bindings(package).values()
        form = pip.label or self._usual_form(wheel.hub, package)
        form = form or (_REQUIREMENT if is_loaded else self._usual_form(wheel.hub, None))
        dashed = wheel.name.replace("_", "-")
        if form == _REQUIREMENT:
            relay = "" if is_loaded else self._relayed_requirement(package)
            return Call(relay or self._draft.loads.name(package, load, "requirement"), dashed)
        name = wheel.name if pip.normalize == "snake_case" else dashed
        if wheel.hub in self._index.declared.flat_hubs and not pip.label:
            form, name = SPELLINGS[3], dashed
        if pip.normalize == "none":
            name = self._index.wheels.as_published(wheel, package)
        return filled(form or SPELLINGS[0], {"hub": wheel.hub, "name": name})

    def _relayed_requirement(self, package: str) -> str:
        """The name of a `requirement` from a file of the workspace, if its hub is beyond doubt."""
        bound = (
            self._draft.loads.bindings(package).items() if len(self._index.wheels.hubs) == 1 else ()
        )
        return next((name for name, (_, symbol) in bound if symbol == "requirement"), "")

    def _usual_form(self, hub: str, package: str | None) -> str:
        counts = {form: n for (name, form), n in self._wheel_forms(package).items() if name == hub}
        # A call that can be evaluated also counts as the label that it gives.
        return max(counts, key=lambda form: (counts[form], form == _REQUIREMENT), default="")

    def _count_wheel_forms(self, package: str | None) -> Counter[tuple[str, str]]:
        """How often each hub is written in each way; None is the whole workspace."""
        deps = self._written(package).elements()
        forms = (self._form_of(dep) for dep in deps if dep.label.startswith("@"))
        return Counter(filter(None, forms))

    def _form_of(self, dep: Dep) -> tuple[str, str] | None:
        """The hub and spelling of a dep that names a wheel itself, not through an alias."""
        parse = self._index.wheels.parse
        if isinstance(dep.element, Call):
            wheel = parse(dep.label)
            return (wheel.hub, _REQUIREMENT) if wheel else None
        wheel = parse(absolute(dep.element, "")) if dep.element.startswith("@") else None
        return (wheel.hub, wheel.spelling) if wheel else None


def _traits(text: str, package: str) -> Iterable[str]:
    if not text.startswith(("//", "@")):
        yield "colon" if text.startswith(":") else "bare"
        return
    label = absolute(text, package)
    if label.startswith("//"):
        yield "at" if text.startswith("@") else "slashes"
        if package_of(label) == package:
            yield "full"
    if short(label) != label:
        yield "long" if ":" in text else "short"
