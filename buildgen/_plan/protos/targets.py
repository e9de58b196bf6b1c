"""Writes the rules for the `.proto` files whose modules are imported."""

import re
from collections.abc import Iterator
from functools import partial

from buildgen._bazel.edits import Value
from buildgen._bazel.label import absolute, name_of, package_of, short
from buildgen._bazel.rules import Rule
from buildgen._graph.search import components, reachable
from buildgen._guess.rules import is_about_python, switches_services
from buildgen._plan.draft import Draft
from buildgen._plan.naming import Names, name_words
from buildgen._plan.protos.recipes import Recipes, Step, named_by
from buildgen._plan.protos.wanted import MESSAGES, Wanted, wanted_modules
from buildgen._plan.targets.offers import open_package
from buildgen._plan.targets.proto_files import proto_imports
from buildgen._plan.targets.unowned import Unowned
from buildgen._policy.patterns import filled
from buildgen._regex import regex
from buildgen._workspace.paths import basename, join, relative

_WELL_KNOWN = regex(r"google/protobuf/(\w+)\.proto")


def add_proto_targets(draft: Draft) -> None:
    if wanted := wanted_modules(draft):
        protos = _Protos(draft)
        for module in wanted:
            protos.provide(module)


class _Protos:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._recipes = Recipes(draft)
        self._unowned = Unowned(draft)
        self._names = Names(draft)

    def provide(self, wanted: Wanted) -> None:
        """With the files that it imports, or not at all: half of it would not build."""
        imported = partial(self._unbuilt_imports, root=wanted.root)
        files = [x for group in components([wanted.proto], imported) for x in group]
        recipes = {x: self._recipe(x, wanted) for x in files}
        if all(recipes.values()):
            for proto, steps in recipes.items():
                self._follow(proto, steps if proto == wanted.proto else steps[:1], wanted)

    def _unbuilt_imports(self, proto: str, root: str) -> list[str]:
        paths = (join(root, path) for path in proto_imports(self._draft, proto))
        return [
            x for x in paths if self._draft.index.tree.has_file(x) and not self._recipes.listing(x)
        ]

    def _recipe(self, proto: str, wanted: Wanted) -> list[Step]:
        draft, home = self._draft, self._unowned.home_of_file(proto)
        if home is None or not self._unowned.may_be_listed(proto):
            return []
        steps = self._recipes.of(proto, home, wanted.suffix if proto == wanted.proto else MESSAGES)
        package = draft.index.packages.get(home)
        if not steps or (wanted.root and steps[0].symbol != "proto_library"):
            return []
        if package and (not draft.is_open(home) or self._may_be_built(proto)):
            return []
        is_listed = bool(self._recipes.listing(proto))
        return (
            steps if is_listed or None not in self._deps(proto, home, steps[0], wanted.root) else []
        )

    def _may_be_built(self, proto: str) -> bool:
        """By a rule that is out of sight, or whose modules buildgen does not know."""
        home = self._draft.home_of(proto)
        package, known = self._draft.package(home), self._draft.index.generated.providers(home)
        labels = {f"//{home}:{rule.name}" for rule in self._recipes.listing(proto)}
        users = (x for x in package.rules if labels & named_by(x, home))
        others = (x for x in users if f"//{home}:{x.name}" not in known)
        return package.has_unknown_sources or any(is_about_python(x.symbol) for x in others)

    def _deps(self, proto: str, package: str, step: Step, root: str) -> Iterator[str | None]:
        """For each file that it imports, a label; None if there is none to be had."""
        draft = self._draft
        for name in proto_imports(self._draft, proto):
            if draft.index.tree.has_file(path := join(root, name)):
                rules = self._recipes.listing(path)
                labels = [
                    f"//{draft.home_of(path)}:{x.name}" for x in rules if x.symbol == step.symbol
                ]
                fit = (
                    x
                    for x in labels
                    if x in draft.new_rules or not draft.index.sight.is_hidden(x, package)
                )
                yield from [next(fit, None)] if rules else []
            elif not (well_known := _WELL_KNOWN.fullmatch(name)):
                yield self._as_others_import(name, step)
            elif step.symbol == "proto_library":
                protobuf = self._recipes.repository("protobuf", "com_google_protobuf")
                yield (
                    f"@{protobuf}//:{well_known[1]}_proto"
                    if protobuf
                    else self._as_others_import(name, step)
                )

    def _as_others_import(self, name: str, step: Step) -> str | None:
        """The label of another repository that is named after a file, if some rule has it."""
        packages = self._draft.base.packages.python.values()
        texts = (x for p in packages for rule in p.rules for x in rule.values(step.deps_attr))
        ending = f":{basename(name).removesuffix('.proto')}_proto"
        return next((x for x in texts if x[0] == "@" and x.endswith(ending)), None)

    def _follow(self, proto: str, steps: list[Step], wanted: Wanted) -> None:
        """Make each call that is not there yet."""
        draft, home = self._draft, self._unowned.home_of_file(proto) or ""
        open_package(draft, home)
        stem = basename(proto).removesuffix(".proto")
        words, prefix = name_words(stem, home), ""
        names: list[str] = []
        for step in steps:
            inputs: dict[str, list[str]] = {}
            for attr, number in step.inputs:
                inputs.setdefault(attr, []).append(f":{names[number]}")
            name = filled(step.name, words)
            rule = self._existing(proto, step, inputs)
            if not (rule or names):
                inputs = self._inputs_of_first(proto, home, step, wanted.root)
                host = None if "{stem}" in step.name else draft.index.packages.rules(home).get(name)
                if host and self._can_join(home, host, step, inputs):
                    self._join(f"//{home}:{name}", rule := host, inputs, proto, wanted)
                elif host:
                    prefix = f"{stem}_"
            if rule:
                self._switch_services_on(f"//{home}:{rule.name}", rule, step, wanted)
            name = re.sub(r"[^\w.+-]", "_", prefix + name)
            names.append(rule.name if rule else self._add(home, name, step, inputs, proto, wanted))

    def _inputs_of_first(
        self, proto: str, home: str, step: Step, root: str
    ) -> dict[str, list[str]]:
        deps = filter(None, self._deps(proto, home, step, root))
        texts = [f":{name_of(x)}" if x.startswith(f"//{home}:") else short(x) for x in deps]
        return {"srcs": [relative(proto, home)], step.deps_attr: texts}

    def _can_join(self, home: str, host: Rule, step: Step, inputs: dict[str, list[str]]) -> bool:
        """Not if the file imports one that depends on the host."""
        srcs, label = host.attrs.get("srcs"), f"//{home}:{host.name}"
        is_plain = srcs is not None and all(srcs.lines) and srcs.extendable and not srcs.keep
        deps = {absolute(text, home) for text in inputs[step.deps_attr]} - {label}
        is_cyclic = label in reachable(deps, self._draft.index.graph.other_edges)
        return (
            host.symbol == step.symbol
            and host.editable
            and is_plain
            and not (host.keep or is_cyclic)
        )

    def _existing(self, proto: str, step: Step, inputs: dict[str, list[str]]) -> Rule | None:
        home = self._draft.home_of(proto)
        needed = {absolute(text, home) for texts in inputs.values() for text in texts}
        rules = self._draft.index.packages.rules(home).values()
        found = (
            (x for x in rules if needed <= named_by(x, home))
            if needed
            else self._recipes.listing(proto)
        )
        return next((rule for rule in found if rule.symbol == step.symbol), None)

    def _add(
        self,
        package: str,
        name: str,
        step: Step,
        inputs: dict[str, list[str]],
        proto: str,
        wanted: Wanted,
    ) -> str:
        draft, attrs = self._draft, dict[str, Value](step.attrs)
        for attr, texts in inputs.items():
            fixed = attrs.get(attr)
            attrs[attr] = (*texts, *(fixed if isinstance(fixed, tuple) else ()))
        if wanted.root and not step.inputs:
            attrs["strip_import_prefix"] = f"/{wanted.root}"
        name = self._names.claim(package, name, "library")
        kind = draft.loads.name(package, step.load, step.symbol)
        label = draft.add_rule(package, Rule(name, kind, step.load, step.symbol, 1, {}), attrs)
        draft.carried.arrived.add(label)
        message = f"{proto} needs the {step.symbol} {label}"
        self._report(label, message, f"added the {step.symbol} {label} for {proto}", proto, wanted)
        return name

    def _join(
        self, label: str, host: Rule, inputs: dict[str, list[str]], proto: str, wanted: Wanted
    ) -> None:
        for attr, texts in inputs.items():
            held = {label, *named_by(host, package_of(label))}
            new = [x for x in texts if absolute(x, package_of(label)) not in held]
            self._draft.change_list(label, attr, add=new)
        self._report(label, f"{proto} joins {label}", f"added {proto} to {label}", proto, wanted)

    def _switch_services_on(self, label: str, rule: Rule, step: Step, wanted: Wanted) -> None:
        for attr, value in step.attrs:
            if (
                switches_services(attr)
                and attr not in rule.attrs
                and rule.editable
                and not rule.keep
            ):
                self._draft.set_attribute(label, attr, value)
                message, done = f"{label} needs {attr}", f"gave {label} {attr} for {wanted.proto}"
                self._report(label, message, done, wanted.proto, wanted)

    def _report(self, label: str, message: str, done: str, proto: str, wanted: Wanted) -> None:
        done += f", as {basename(wanted.proto).removesuffix('.proto')}{wanted.suffix} is imported"
        self._draft.drift("missing-target", label, message, proto, wanted.importer, done=done)
