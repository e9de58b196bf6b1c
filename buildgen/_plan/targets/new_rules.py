"""Writes the rule for a new target."""

from collections.abc import Iterator
from functools import cache, partial

from msgspec.structs import replace

from buildgen._bazel.edits import Value
from buildgen._bazel.label import PRIVATE
from buildgen._bazel.rules import Rule
from buildgen._plan.draft import Draft
from buildgen._plan.habits.attributes import import_roots, shared_attributes
from buildgen._plan.naming import Names, declared_names, preferred_name
from buildgen._plan.targets.macro_choice import GENERATED_ATTRS, MacroChoice
from buildgen._plan.targets.macro_fit import MacroFit
from buildgen._plan.targets.roles import Roles
from buildgen._plan.targets.sources import add_stubs, spell_files
from buildgen._policy.schema import Role
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import join, parent, relative


class NewRules:
    def __init__(self, draft: Draft, choice: MacroChoice, roles: Roles) -> None:
        self._roles = roles
        self._shared = cache(partial(shared_attributes, draft))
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
        named_after = join(package, "__init__.py") if whole_package else first
        generate = draft.policy(parent(named_after)).generate
        name = preferred_name(generate, named_after, role, draft.neighbours.peers(package, role))
        is_tests_name = is_test and name == preferred_name(generate, first, "test")
        name = self._names.claim(package, name, role, yielding=is_tests_name)
        own = self._own_attrs(package, role, files, name, testonly)
        own["srcs"] = spell_files(draft, package, files)
        (rule, *hidden), attrs = next(self._calls(package, name, role, files, own))
        rule = replace(rule, kind=draft.loads.name(package, rule.load, rule.symbol))
        label = draft.add_rule(package, rule, attrs, hidden)
        add_stubs(draft, label, files)
        for path in files:
            message, done = (
                f"{path} needs the {role} {label}",
                f"added the {role} {label} for {path}",
            )
            draft.drift("missing-target", label, message, path, (path, 1), done=done)

    def _calls(
        self, package: str, name: str, role: Role, files: list[str], own: dict[str, Value]
    ) -> Iterator[tuple[tuple[Rule, ...], dict[str, Value]]]:
        """The calls that would build these files, best first. A macro may choose its own `srcs`."""
        names = [relative(path, package) for path in files]
        fit = MacroFit(self._draft, package, role, files, own, self._names.taken(package))
        for symbol, fixed in self._choice.for_new_target(package, files[0], role):
            usual = self._usual_attrs(package, role, symbol.name, files)
            attrs = usual | own | fixed | {"srcs": own["srcs"]}
            for given in (attrs, {k: v for k, v in attrs.items() if k not in ("srcs", "main")}):
                tried = self._draft.index.macros.tried(
                    package, *symbol, {"name": name} | given, names
                )
                if not tried or fit.accepts(tried, is_blind_ok=given is attrs):
                    self._names.taken(package).update(declared_names(tried))
                    yield tried or (Rule(name, "", *symbol, 1, {}),), given

    def _usual_attrs(
        self, package: str, role: Role, symbol: str, files: list[str]
    ) -> dict[str, Value]:
        draft = self._draft
        attrs = dict(self._shared(package, role, symbol))
        if draft.policy(package).visibility.new != "auto":
            attrs.pop("visibility", None)
        importers = (user for path in files for user, _ in draft.index.resolver.importers(path))
        if "testonly" in attrs and not all(map(self._is_test_code, importers)):
            del attrs["testonly"]
        return attrs

    def _is_test_code(self, path: str) -> bool:
        owners = self._draft.base.targets.owning(path)
        return all(x.is_testonly for x in owners) if owners else self._roles.of(path) == "test"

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
