"""Starts the one test of a package that `generate.group_tests` asks for."""

from buildgen._graph.search import by_tail
from buildgen._plan.draft import Draft
from buildgen._plan.naming import package_test_name
from buildgen._plan.targets.new_rules import NewRules
from buildgen._plan.targets.runners import Way
from buildgen._workspace.paths import join

_ENTRY_POINT = "__test__"


def start_package_tests(draft: Draft, new_rules: NewRules, paths: list[str]) -> list[str]:
    """Each starts with one file. Returns the other files, which may then join them."""
    by_package = by_tail((draft.home_of(path), path) for path in paths)
    taken = {_start(draft, new_rules, package, files) for package, files in by_package.items()}
    return [path for path in paths if path not in taken]


def _start(draft: Draft, new_rules: NewRules, package: str, files: list[str]) -> str:
    """Returns the file that it starts with; empty if the package gets no such test."""
    generate, rules = draft.policy(package).generate, draft.index.packages.rules(package)
    name, entry_file = package_test_name(generate, package), join(package, f"{_ENTRY_POINT}.py")
    if not generate.groups_tests or name in rules:
        return ""
    if entry_file in files:
        new_rules.add("test", [entry_file], testonly=True, name=name)
        return entry_file
    entry = None
    if _ENTRY_POINT in rules:  # it generates the main file, as rules_py's py_pytest_main does
        target = f":{_ENTRY_POINT}"
        entry = Way({"main": f"{target}.py", "deps": (target,)}, srcs=(target,))
    if not (entry or generate.group_tests == "always"):
        return ""
    first = next(filter(draft.index.testing.suits_pytest, files), files[0])
    return first if new_rules.add_shared_test(first, name, entry) else ""
