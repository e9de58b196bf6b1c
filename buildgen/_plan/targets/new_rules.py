"""Writes the rule for a new target."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from posixpath import commonpath
from typing import NamedTuple, cast

from msgspec.structs import replace

from buildgen._bazel.edits import Value
from buildgen._bazel.label import PRIVATE
from buildgen._bazel.rules import Rule
from buildgen._findings import Finding
from buildgen._plan.draft import Draft, with_attributes
from buildgen._plan.habits.attributes import import_roots
from buildgen._plan.naming import Names, declared_names, name_key, preferred_name
from buildgen._plan.targets.macro_choice import GENERATED_ATTRS, MacroChoice
from buildgen._plan.targets.macro_fit import MacroFit
from buildgen._plan.targets.roles import Roles
from buildgen._plan.targets.runner_arguments import starts_any_file
from buildgen._plan.targets.runners import RUNNER_ATTRS, Runners, Way, missing_runner
from buildgen._plan.targets.sources import add_stubs, spell_files
from buildgen._plan.targets.usual_attributes import UsualAttributes
from buildgen._policy.schema import Role
from buildgen._resolve.targets import Target
from buildgen._resolve.testing import is_stock_test
from buildgen._workspace.paths import join, parent, relative


class _Call(NamedTuple):
    rules: tuple[Rule, ...]
    """The call, and then its hidden rules."""
    attrs: dict[str, Value]
    way: Way | None

    @property
    def rule(self) -> Rule:
        rule = self.rules[0]
        return with_attributes(rule, {k: v for k, v in self.attrs.items() if k not in rule.attrs})

    def fits_its_way(self, draft: Draft) -> bool:
        modules = draft.index.facts.modules
        return not self.way or bool(self.way.symbol) or is_stock_test(self.rule, modules)


class NewRules:
    def __init__(
        self, draft: Draft, choice: MacroChoice, roles: Roles, names: Names, runners: Runners
    ) -> None:
        self._usual = UsualAttributes(draft, roles)
        self._draft = draft
        self._choice = choice
        self._names = names
        self._runners = runners

    def add(
        self,
        role: Role,
        files: list[str],
        *,
        testonly: bool,
        whole_package: bool = False,
        is_test: bool = False,
        name: str = "",
    ) -> None:
        """The first file decides package, name and macro. If it `is_test`, its test comes first."""
        draft, first = self._draft, files[0]
        package = draft.home_of(first)
        named_after = self._namesake(package, files) if whole_package else first
        folder = parent(named_after)
        generate = draft.policy(folder).generate
        is_stated = draft.index.policies.sets(folder, "generate", name_key(named_after, role))
        peers = () if is_stated else draft.neighbours.peers(package, role)
        name = name or preferred_name(generate, named_after, role, peers)
        is_tests_name = is_test and name == preferred_name(generate, first, "test")
        name = self._names.claim(package, name, role, yielding=is_tests_name)
        own = self._own_attrs(package, role, files, name, testonly)
        own["srcs"] = spell_files(draft, package, files)
        usual_call = next(self._calls(package, name, role, files, own))
        call = self._running(usual_call, package, first, own) if role == "test" else usual_call
        if call:
            self._write(call, package, role, files)

    def add_shared_test(self, path: str, name: str, entry: Way | None) -> bool:
        """A test that other files can join. False if nothing would start more than this one."""
        package = self._draft.home_of(path)
        if name in self._names.taken(package):
            return False
        name = self._names.claim(package, name, "test")
        own = self._own_attrs(package, "test", [path], name, testonly=True)
        own.pop("main", None)
        own["srcs"] = spell_files(self._draft, package, [path])
        for call in self._sharable_calls(package, name, path, own, entry):
            if starts_any_file(self._draft, call.rule, package, [path]):
                self._write(call, package, "test", [path])
                return True
        self._names.taken(package).discard(name)
        return False

    def _sharable_calls(
        self, package: str, name: str, path: str, own: dict[str, Value], entry: Way | None
    ) -> Iterator[_Call]:
        """Of the macros that cannot be expanded, policy vouches only for one that it names."""
        calls, policy = (
            partial(self._calls, package, name, "test", [path], own),
            self._draft.policy(package),
        )
        if entry:
            yield from calls(entry)
            return
        usual = next(calls())
        is_named = self._choice.by_rules(policy, self._choice.matching_rules(policy, path, "test"))
        if is_named or self._runners.starts_tests(usual.rule, package, path):
            yield usual
        if self._draft.index.testing.suits_pytest(path):
            for way in self._runners.ways(package, path):
                yield from (call for call in calls(way) if call.fits_its_way(self._draft))

    def _write(self, call: _Call, package: str, role: Role, files: list[str]) -> None:
        draft, first = self._draft, files[0]
        (rule, *hidden), attrs, way = call
        self._names.taken(package).update(declared_names([rule, *hidden]))
        rule = replace(rule, kind=draft.loads.name(package, rule.load, rule.symbol))
        label = draft.add_rule(package, rule, attrs, hidden)
        if role == "test" and (way or self._runners.is_needed(first)):
            self._runners.take(way, label)
        add_stubs(draft, label, files)
        usual = sorted(attrs.keys() & self._usual.shared(package, role, rule.symbol).keys())
        habits = f", with {' and '.join(usual)} as its neighbours have" if usual else ""
        for path in files:
            message = f"{path} needs the {role} {label}"
            done = f"added the {role} {label} for {path}{habits}"
            done = done if path == first else f"added {path} to {label}"
            draft.drift("missing-target", label, message, path, (path, 1), done=done)

    def _namesake(self, package: str, files: list[str]) -> str:
        """The file that the library of a whole package is named after."""
        if self._draft.is_managed(package):
            return join(package, "__init__.py")
        if any(x.role == "library" and x.sources for x in self._draft.neighbours.targets(package)):
            return files[0]
        return join(commonpath([parent(path) for path in files]), "__init__.py")

    def _running(
        self, usual: _Call, package: str, path: str, own: dict[str, Value]
    ) -> _Call | None:
        """A call that runs the tests of a file. With none, it gets a finding and no target."""
        draft, runners, name = self._draft, self._runners, usual.rules[0].name
        is_needed = runners.is_needed(path) and draft.is_on("runs-no-test", package)
        if not (is_needed or runners.is_better(path, package)):
            return usual
        ways = runners.ways(package, path)
        others = (x for way in ways for x in self._calls(package, name, "test", [path], own, way))
        for call in chain([usual], others):
            if call.fits_its_way(draft) and runners.starts_tests(call.rule, package, path):
                return call
        if is_needed:
            message = f"{path} gets no target, as nothing would start its tests"
            remedy = missing_runner(draft, runners, path, package)
            draft.report(Finding("runs-no-test", path, 1, message, "", "pytest", remedy=remedy))
        return None if is_needed else usual

    def _calls(
        self,
        package: str,
        name: str,
        role: Role,
        files: list[str],
        own: dict[str, Value],
        way: Way | None = None,
    ) -> Iterator[_Call]:
        """The calls that would build these files, best first. A macro may choose its own `srcs`."""
        names = [relative(path, package) for path in files]
        fit = MacroFit(self._draft, package, role, files, own, self._names.taken(package))
        for symbol, fixed in self._choice.for_new_target(
            package, files[0], role, way and way.symbol
        ):
            usual = self._usual.of(package, role, symbol.name, files)
            attrs = usual | own | fixed | {"srcs": own["srcs"]}
            rule = Rule(name, "", *symbol, 1, {})
            if way:
                added = self._runners.arguments(way, package, rule)
                attrs = {k: v for k, v in attrs.items() if k not in RUNNER_ATTRS} | added
                attrs["srcs"] = (*names, *cast(tuple[str, ...], added["srcs"]))
            elif runner := usual.get("main"):
                attrs |= {"main": runner, "srcs": (*names, str(runner))}
            without_files = {k: v for k, v in attrs.items() if k not in ("srcs", "main")}
            for given in (attrs,) if way and way.runner else (attrs, without_files):
                tried = self._draft.index.macros.tried(
                    package, *symbol, {"name": name} | given, names
                )
                if not tried or fit.accepts(tried, is_blind_ok=given is attrs):
                    yield _Call(tried or (rule,), given, way)

    def is_customised(self, target: Target) -> bool:
        """Whether it has a visibility, or an attribute but `data`, that buildgen would not give."""
        _, fixed = next(self._choice.for_new_target(target.package, target.sources[0], target.role))
        if target.rule.arguments - {*GENERATED_ATTRS, *fixed, target.macro.deps_attr, "data"}:
            return True
        default = self._draft.package(target.package).default_visibility
        usual = {PRIVATE, *self._visibility(target.package, target.role)}
        usual.update(default.values if default else ())
        return "visibility" not in fixed and any(
            entry not in usual and not entry.endswith((":__pkg__", ":__subpackages__"))
            for entry in target.rule.values("visibility")
        )

    def _own_attrs(
        self, package: str, role: Role, files: list[str], name: str, testonly: bool
    ) -> dict[str, Value]:
        draft = self._draft
        attrs: dict[str, Value] = {}
        if role != "library" and relative(files[0], package) != f"{name}.py":
            attrs["main"] = spell_files(draft, package, files[:1])[0]
        if role != "test" and testonly and not draft.package(package).default_testonly:
            attrs["testonly"] = True
        if roots := import_roots(draft, package, role, files):
            attrs["imports"] = roots
        if visibility := self._visibility(package, role):
            attrs["visibility"] = visibility
        return attrs

    def _visibility(self, package: str, role: Role) -> tuple[str, ...]:
        """What a target starts with, before importers widen it. Empty for the default."""
        wanted = self._draft.policy(package).visibility.new
        if isinstance(wanted, list):
            return () if role == "test" else tuple(wanted or [PRIVATE])
        default = self._draft.package(package).default_visibility
        is_wider = default is not None and default.values != (PRIVATE,)
        return (PRIVATE,) if wanted == "minimal" and role == "library" and is_wider else ()
