"""Writes the rule for a new target."""

from collections.abc import Iterator
from posixpath import commonpath

from msgspec.structs import replace

from buildgen._bazel.edits import Value
from buildgen._bazel.label import PRIVATE
from buildgen._bazel.rules import Rule
from buildgen._plan.draft import Draft
from buildgen._plan.habits.attributes import import_roots
from buildgen._plan.naming import Names, declared_names, name_key, preferred_name
from buildgen._plan.targets.macro_choice import GENERATED_ATTRS, MacroChoice
from buildgen._plan.targets.macro_fit import MacroFit
from buildgen._plan.targets.roles import Roles
from buildgen._plan.targets.sources import add_stubs, spell_files
from buildgen._plan.targets.usual_attributes import UsualAttributes
from buildgen._policy.schema import Role
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import join, parent, relative


class NewRules:
    def __init__(self, draft: Draft, choice: MacroChoice, roles: Roles) -> None:
        self._usual = UsualAttributes(draft, roles)
        self._draft = draft
        self._choice = choice
        self._names = Names(draft)

    def add(
        self,
        role: Role,
        files: list[str],
        *,
        testonly: bool,
        whole_package: bool = False,
        is_test: bool = False,
    ) -> None:
        """The first file decides package, name and macro. If it `is_test`, its test comes first."""
        draft, first = self._draft, files[0]
        package = draft.home_of(first)
        named_after = self._namesake(package, files) if whole_package else first
        folder = parent(named_after)
        generate = draft.policy(folder).generate
        is_stated = draft.index.policies.sets(folder, "generate", name_key(named_after, role))
        peers = () if is_stated else draft.neighbours.peers(package, role)
        name = preferred_name(generate, named_after, role, peers)
        is_tests_name = is_test and name == preferred_name(generate, first, "test")
        name = self._names.claim(package, name, role, yielding=is_tests_name)
        own = self._own_attrs(package, role, files, name, testonly)
        own["srcs"] = spell_files(draft, package, files)
        (rule, *hidden), attrs = next(self._calls(package, name, role, files, own))
        rule = replace(rule, kind=draft.loads.name(package, rule.load, rule.symbol))
        label = draft.add_rule(package, rule, attrs, hidden)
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

    def _calls(
        self, package: str, name: str, role: Role, files: list[str], own: dict[str, Value]
    ) -> Iterator[tuple[tuple[Rule, ...], dict[str, Value]]]:
        """The calls that would build these files, best first. A macro may choose its own `srcs`."""
        names = [relative(path, package) for path in files]
        fit = MacroFit(self._draft, package, role, files, own, self._names.taken(package))
        for symbol, fixed in self._choice.for_new_target(package, files[0], role):
            usual = self._usual.of(package, role, symbol.name, files)
            attrs = usual | own | fixed | {"srcs": own["srcs"]}
            if runner := usual.get("main"):
                attrs |= {"main": runner, "srcs": (*names, str(runner))}
            for given in (attrs, {k: v for k, v in attrs.items() if k not in ("srcs", "main")}):
                tried = self._draft.index.macros.tried(
                    package, *symbol, {"name": name} | given, names
                )
                if not tried or fit.accepts(tried, is_blind_ok=given is attrs):
                    self._names.taken(package).update(declared_names(tried))
                    yield tried or (Rule(name, "", *symbol, 1, {}),), given

    def is_customised(self, target: Target) -> bool:
        """Whether it has an attribute or a visibility that buildgen would not give it."""
        _, fixed = next(self._choice.for_new_target(target.package, target.sources[0], target.role))
        if target.rule.arguments - {*GENERATED_ATTRS, *fixed, target.macro.deps_attr}:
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
