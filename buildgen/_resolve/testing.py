"""Which files are tests, and what starts them."""

from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgen._bazel.label import absolute, path_of
from buildgen._bazel.modules import Modules
from buildgen._bazel.rules import Rule
from buildgen._policy.patterns import path_matches
from buildgen._project.pytest_config import PytestConfig
from buildgen._python.testing import Suite, read_suite
from buildgen._regex import regex
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename, is_within, parent

if TYPE_CHECKING:
    from buildgen._resolve.index import Index

_STOCK_RULE_SETS = ("rules_python", "aspect_rules_py")
_STARTING_ANOTHER_WAY = ("main_module", "interpreter_args")
_WORD = regex(r"[\w-]+")


def uses_aspects_main(rule: Rule) -> bool:
    """Whether rules_py starts pytest for a test, which it wants among the deps."""
    symbol = rule.expansion.symbol if rule.expansion else rule.symbol
    return rule.text("pytest_main") == "True" or symbol == "py_pytest_test"


def is_stock_test(rule: Rule, modules: Modules) -> bool:
    """Whether a call is, or provably comes down to, a `py_test` that starts its main file."""
    found = rule.expansion or rule
    is_stock = found.symbol == "py_test" and (
        not found.load or any(modules.has(x, found.load) for x in _STOCK_RULE_SETS)
    )
    return is_stock and (rule.expansion is None or rule.expansion.is_whole)


def main_script(rule: Rule, package: str, modules: Modules) -> str:
    """The file that a stock test runs as a script; empty if there is none, or it is not known."""
    if not is_stock_test(rule, modules) or not rule.attrs.keys().isdisjoint(_STARTING_ANOTHER_WAY):
        return ""
    if "pytest_main" in rule.attrs and rule.text("pytest_main") != "False":
        return ""
    if not (main := rule.text("main") if "main" in rule.attrs else f"{rule.name}.py"):
        return ""
    paths = [path_of(absolute(text, package)) for text in rule.values("srcs")]
    wanted = path_of(absolute(main, package))
    # Bazel takes `main` for the end of a source's path.
    return next(
        (
            x
            for x in (wanted, *paths)
            if x in paths and f"/{x}".endswith((f"/{wanted}", f"/{main}"))
        ),
        "",
    )


class Testing:
    """Answers from policy, from pytest's configuration, and from what files define."""

    def __init__(self, index: "Index") -> None:
        self._index = index
        self.suite = cache(self._suite)

    def is_named_as_test(self, path: str) -> bool:
        """By policy or, where that is left as it comes, by pytest's `python_files`."""
        policies, config = self._index.policies, self._index.projects.pytest_config(parent(path))
        tests = policies.at(parent(path)).generate.tests
        if path_matches(tests, path):
            return True
        if not (config and "python_files" in config.options and tests == policies.default_tests):
            return False
        is_collected = config.names_a_test(path) and config.looks_at(path)
        return is_collected and path in self._index.sources and self.suite(path).seems_to_have_tests

    def is_passed_over(self, path: str) -> bool:
        """Whether pytest is told to leave out a file that is named as a test, and needs pytest.

        That counts for nothing where people have made a test target of such a file.
        """
        if not self._is_left_out(path) or self._index.sources[path].has_main_guard:
            return False
        return self._index.projects.root(parent(path)) not in self._overruled_projects

    @cached_property
    def _overruled_projects(self) -> set[str | None]:
        tests = (x for x in self._index.targets.by_label.values() if x.role == "test")
        paths = (path for x in tests if not x.is_managed for path in x.sources)
        return {self._index.projects.root(parent(x)) for x in paths if self._is_left_out(x)}

    def _is_left_out(self, path: str) -> bool:
        config = self._index.projects.pytest_config(parent(path))
        if config is None or not self.is_named_as_test(path):
            return False
        is_misnamed = "python_files" in config.options and not config.names_a_test(path)
        return not config.looks_at(path) or (is_misnamed and path not in config.starts())

    def suits_pytest(self, path: str) -> bool:
        """Whether pytest can run a file's tests in the place of its own main guard."""
        suite = self.suite(path)
        return suite.may_have_tests and suite.starter != "framework" and not suite.starts_on_import

    def has_doctests_to_run(self, path: str) -> bool:
        """Whether plain `pytest` would run the examples of a module."""
        config = self._index.projects.pytest_config(parent(path))
        if not (config and "--doctest-modules" in config.options.get("addopts", ())):
            return False
        is_run = config.looks_at(path) and basename(path) not in ("setup.py", "__main__.py")
        return is_run and self.suite(path).has_doctests

    def runner_of(self, target: Target) -> str:
        """The main file of a test, if it is no test itself but only runs the other sources."""
        index, main = self._index, path_of(absolute(target.rule.text("main"), target.package))
        sources = target.sources + target.absent
        if target.role != "test" or main not in sources:
            return ""
        if main in self.runner_paths(target.package) and len(sources) > 1:
            return main
        files = list(filter(self.is_named_as_test, sources))
        if not files or main in files:
            return ""
        is_told = any(basename(x) in text for x in files for text in target.rule.values("args"))
        beside = index.packages.rules(target.package).values()
        is_shared = (
            not is_within(main, target.package)
            or len(index.targets.owners.get(main, ())) > 1
            or sum(rule.text("main") == target.rule.text("main") for rule in beside) > 1
        )
        return main if is_told or is_shared else ""

    def own_sources(self, target: Target) -> list[str]:
        """Without its runner."""
        runner = self.runner_of(target) if "main" in target.rule.attrs else ""
        return [path for path in target.sources if path != runner]

    def passes_by(self, target: Target, path: str) -> bool:
        """Whether a test provably runs other files of its `srcs`, and not this one."""
        main = main_script(target.rule, target.package, self._index.facts.modules)
        args = target.rule.values("args")
        stem = basename(path)[:-3]
        if main == path or main not in target.sources or stem in _WORD.findall(" ".join(args)):
            return False
        if (found := target.rule.expansion) and (found.names or found.separate_sources):
            return False  # its macro makes several tests
        if self.runner_of(target):
            others = [basename(x) for x in target.sources if x != path]
            given = [word for word in args if not word.startswith("-")]
            return bool(given) and all(any(x in word for x in others) for word in given)
        suite, words = self.suite(main), _WORD.findall(self._index.facts.text_of_source(main))
        is_for_itself = suite.has_test_cases and suite.starter in ("unittest", "framework")
        return is_for_itself and {"load_tests", "discover", stem}.isdisjoint(words)

    def runner_paths(self, package: str) -> tuple[str, ...]:
        """Where `sync` writes a runner: as policy says or, if it cannot, in the root folder."""
        path = self._index.policies.at(package).generate.test_runner
        return (path, basename(path)) if path else ()

    def config_held_by(self, target: Target) -> PytestConfig | None:
        """pytest finds only the configuration that is among the runfiles."""
        if target.role != "test" or "data" not in target.rule.attrs or not target.sources:
            return None
        config = self.config_for(target)
        held = (path_of(absolute(text, target.package)) for text in target.rule.values("data"))
        return config if config and config.path in held else None

    def config_for(self, target: Target) -> PytestConfig | None:
        own = [path for path in target.sources if is_within(path, target.package)]
        return self._index.projects.pytest_config(parent(own[0]) if own else target.package)

    def _suite(self, path: str) -> Suite:
        config = self._index.projects.pytest_config(parent(path))
        options = config.options if config else {}
        names = options.get("python_functions", ["test"]), options.get("python_classes", ["Test"])
        return self._index.facts.examined(path, Suite, read_suite, *names)
