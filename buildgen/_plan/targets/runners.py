"""Finds what can start the tests of a file that does not start them itself."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from buildgen._bazel.edits import Value
from buildgen._bazel.label import absolute, path_of
from buildgen._bazel.rules import Rule
from buildgen._plan.draft import Draft
from buildgen._plan.git_paths import GitPaths
from buildgen._plan.habits.attributes import OWN_SOURCE, for_source, names_own_source, pattern_of
from buildgen._plan.targets.macro_choice import ORDINARY_ATTRS, Symbol
from buildgen._plan.targets.offers import can_offer, label_for, offer_file
from buildgen._plan.targets.runner_arguments import argument_for
from buildgen._resolve.targets import Target
from buildgen._resolve.testing import is_stock_test, main_script
from buildgen._workspace.cache import package_folder
from buildgen._workspace.paths import ancestors, join, parent

RUNNER_ATTRS = ("main", "main_module", "pytest_main", "args")
_COPYABLE_ATTRS = {*ORDINARY_ATTRS, *RUNNER_ATTRS, "env", "legacy_create_init"}
_CHOOSING_TESTS = ("-k", "-m", "--deselect", "--preload")


class Way(NamedTuple):
    """What a call needs so that it runs the tests of one file."""

    attrs: dict[str, Value]
    runner: str = ""
    """A file of the workspace, for `main` and `srcs`."""
    symbol: Symbol | None = None
    """None if any stock rule will do."""
    srcs: tuple[str, ...] = ()
    """Other targets that go in `srcs`, such as a generated main file."""


class Runners:
    """Follows the nearest test that is run by something else. With none, asks for a runner."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._index = draft.index
        self._modules = draft.index.facts.modules
        self._testing = draft.index.testing
        self._models_near = cache(self._sort_models)
        self._runner_for = cache(self._find_runner)

    def is_needed(self, path: str) -> bool:
        """Whether it has tests that nothing would start, or whose failure would go unseen."""
        suite = self._testing.suite(path)
        if suite.starts_on_import:
            return False
        if self._index.sources[path].has_main_guard and not suite.drops_status:
            return suite.leaves_tests_unrun
        return suite.may_have_tests or self._testing.has_doctests_to_run(path)

    def is_better(self, path: str, package: str) -> bool:
        """In a project that pytest runs, a main guard would give no report, filter or shards."""
        return self._is_in_pytest_project(package) and self._testing.suits_pytest(path)

    def starts_tests(self, rule: Rule, package: str, path: str) -> bool:
        """An opaque macro is taken to, unless every file that it is given starts itself."""
        if is_stock_test(rule, self._modules):
            return main_script(rule, package, self._modules) != path
        symbol = Symbol(rule.load, rule.symbol)
        if "pytest" in rule.symbol:
            return True
        return symbol not in self._opaque_symbols or any(_symbol(x) == symbol for x in self._models)

    def ways(self, package: str, path: str) -> Iterator[Way]:
        """Best first. A runner that is yet to be written is asked for, and is no way so far."""
        for model in self._models_near(package):
            if way := self._as_in(model, package, path):
                yield way
        if runner := self._runner_for(package):
            yield self._by_runner(runner, package, path)

    def arguments(self, way: Way, package: str, rule: Rule) -> dict[str, Value]:
        """With `srcs` for what the way adds."""
        attrs = dict(way.attrs)
        runner = [label_for(self._draft, way.runner, package)] if way.runner else []
        attrs |= {"srcs": (*runner, *way.srcs)} | ({"main": runner[0]} if runner else {})
        is_rules_python = rule.symbol == "py_test" and self._modules.has("rules_python", rule.load)
        if way.runner and is_rules_python and self._is_in_pytest_project(package):
            # Else Bazel makes a package of every folder, and pytest gives modules other names.
            attrs["legacy_create_init"] = False
        return attrs

    def take(self, way: Way | None, label: str) -> None:
        """Give a target what its call does not say: the runner's file, and its neighbours' deps."""
        draft, target = self._draft, self._index.targets.by_label[label]
        if way and way.runner:
            offer_file(draft, way.runner, None)
            return
        alike = (x for x in self._models_near(target.package) if _symbol(x) == _symbol(target))
        for dep in draft.base.graph.deps(model.label) if (model := next(alike, None)) else ():
            wheel = self._index.wheels.parse(dep.label)
            is_main = way and dep.element in way.srcs
            if dep.attr and (is_main or (wheel and wheel.name == "pytest")):
                draft.overlay.habitual_deps.setdefault(label, {})[dep.written] = False

    def restore_deleted(self) -> None:
        """Ask for the runner again if tests still start from it."""
        for target in (x for x in self._draft.targets() if x.absent and self._draft.concerns(x)):
            runner = self._testing.runner_of(target)
            is_gone = runner in target.absent and runner not in self._index.change.moves
            is_ours = runner in self._testing.runner_paths(target.package)
            if is_gone and is_ours and self._is_free(runner):
                _ask_for(self._draft, runner)

    def has_pytest(self, package: str) -> bool:
        found = self._index.resolver.resolve("pytest", package)
        return not (found and found.is_unresolved)

    def _is_in_pytest_project(self, package: str) -> bool:
        is_project = self._index.projects.root(package) is not None
        return is_project and self._draft.is_managed(package) and self.has_pytest(package)

    @cached_property
    def _tests(self) -> list[Target]:
        return [x for x in self._draft.base.targets.by_label.values() if x.role == "test"]

    @cached_property
    def _opaque_symbols(self) -> set[Symbol]:
        return {
            _symbol(x)
            for x in self._tests
            if x.sources and not is_stock_test(x.rule, self._modules)
        }

    @cached_property
    def _models(self) -> list[Target]:
        """The tests that have a file which something else must start."""

        def has_such_file(target: Target) -> bool:
            files = list(filter(self._testing.is_named_as_test, target.sources))
            if not files or main_script(target.rule, target.package, self._modules) in files:
                return False
            if is_stock_test(target.rule, self._modules):
                return True
            unguarded = (x for x in files if not self._index.sources[x].has_main_guard)
            return any(not self._testing.suite(x).starts_on_import for x in unguarded)

        return [x for x in self._tests if x.rule.editable and has_such_file(x)]

    def _sort_models(self, package: str) -> list[Target]:
        def distance(model: Target) -> tuple[object, ...]:
            shared = set(ancestors(model.package)) & set(ancestors(package))
            return (
                model.package != package,
                -len(shared),
                len(model.rule.values("args")),
                model.label,
            )

        return sorted(self._models, key=distance)

    def _as_in(self, model: Target, package: str, path: str) -> Way | None:
        draft, rule = self._draft, model.rule
        if not rule.arguments <= {*_COPYABLE_ATTRS, model.macro.deps_attr} or "." in rule.kind:
            return None
        runner = draft.base.testing.runner_of(model) if "main" in rule.arguments else ""
        if runner and not (runner in self._index.sources and can_offer(draft, runner)):
            return None
        is_ours = model.is_managed or runner in self._testing.runner_paths(package)
        if runner and is_ours and any(not x.startswith("-") for x in rule.values("args")):
            return self._by_runner(runner, package, path)
        if (attrs := self._runner_attrs(model, package, has_runner=bool(runner))) is None:
            return None
        texts = rule.values("srcs") if "main" in attrs else ()
        others = tuple(x for x in texts if path_of(absolute(x, model.package)) not in model.sources)
        if "main" in attrs and not (others and model.package == package):
            return None  # the main file is neither shared nor generated in this package
        filled = {attr: for_source(value, path, package) for attr, value in attrs.items()}
        return Way(filled, runner, _symbol(model), others)

    def _runner_attrs(
        self, model: Target, package: str, *, has_runner: bool
    ) -> dict[str, Value] | None:
        """How a test is started, as patterns for any file. None if that cannot be copied."""
        written = model.rule.arguments.difference(["main"] if has_runner else [])
        found = {
            x: pattern_of(self._draft, model, x, package) for x in RUNNER_ATTRS if x in written
        }
        args = found.get("args")
        words = [str(word) for word in args] if isinstance(args, tuple) else []
        names_its_file = any(OWN_SOURCE in word for word in words)
        if names_own_source(self._draft, model) and not names_its_file:
            return None
        if not (names_its_file or "main_module" in found):
            found.pop("args", None)
        elif words:
            found["args"] = tuple(_for_all_tests(words))
        attrs = {attr: value for attr, value in found.items() if value is not None}
        return attrs if len(attrs) == len(found) else None

    def _by_runner(self, runner: str, package: str, path: str) -> Way:
        return Way({"args": (argument_for(path, package),)}, runner)

    def _find_runner(self, package: str) -> str:
        draft = self._draft
        paths = self._testing.runner_paths(package) if self.has_pytest(package) else ()
        for path in sorted(paths, key=lambda x: x not in self._index.sources):
            if source := self._index.sources.get(path):
                is_runner = source.has_main_guard and "pytest" in (x.module for x in source.imports)
                is_usable = not self._index.policies.is_excluded(path) and can_offer(draft, path)
                if is_runner and is_usable:
                    return path
            elif self._is_free(path):
                _ask_for(draft, path)
                break
        return ""

    def _is_free(self, path: str) -> bool:
        """A file there must be seen by git and Bazel, and not join a Python package."""
        index, tree, folder = self._index, self._index.tree, parent(path)
        unseen = (x for x in ancestors(path) if x not in tree.folders)
        if any(map(index.facts.files.exists, unseen)) or folder in tree.links:
            return False
        if index.policies.is_excluded(path) or GitPaths(index).is_ignored(path):
            return False
        is_package = bool(folder) and join(folder, "__init__.py") in tree.python_files
        return (
            not is_package and path not in self._draft.scope.locked and can_offer(self._draft, path)
        )


def _ask_for(draft: Draft, path: str) -> None:
    template = package_folder("buildgen._presets") / "runner" / "pytest_main.py"
    draft.wanted_files[path] = template.read_bytes()


def _symbol(target: Target) -> Symbol:
    return Symbol(target.rule.load, target.rule.symbol)


def _for_all_tests(arguments: list[str]) -> Iterator[str]:
    """Without what chooses among the tests of one file, and would hide those of another."""
    words = iter(arguments)
    for word in words:
        if word in _CHOOSING_TESTS:
            if (value := next(words, "")) in ("pytest", "unittest") and word == "-m":
                yield from (word, value)  # the module that a wrapper such as coverage runs
        elif not word.startswith(_CHOOSING_TESTS):
            yield word.partition("::")[0]


def missing_runner(draft: Draft, runners: Runners, path: str, package: str) -> str:
    """What a person can do for a file to which no runner can be given."""
    suite = draft.index.testing.suite(path)
    is_for_unittest = suite.has_test_cases and not suite.has_plain_tests
    guard = 'end the file with `if __name__ == "__main__": unittest.main()`'
    if runners.has_pytest(package):
        remedy = "Name a free path in `generate.test_runner` of buildgen.toml"
    else:
        remedy = f"Add pytest to {draft.index.wheels.lock_files(package)}"
    return f"{remedy} and sync again" + f"; or {guard}" * is_for_unittest + "."
