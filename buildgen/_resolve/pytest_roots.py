"""The folders that pytest puts on `sys.path`, as far as imports count on them."""

from collections.abc import Container, Iterator, Mapping

from buildgen._policy.patterns import path_matches
from buildgen._policy.policies import Policies
from buildgen._python.source import Import, Source
from buildgen._resolve.environment import standard_library
from buildgen._resolve.projects import Projects
from buildgen._resolve.targets import Target, Targets
from buildgen._resolve.testing import uses_aspects_main
from buildgen._workspace.paths import ancestors, basename, join, parent
from buildgen._workspace.tree import Tree


def configured_roots(tree: Tree, projects: Projects) -> set[str]:
    """Those of the option `pythonpath`."""
    configs = (
        projects.pytest_config(x) for x in {*map(projects.root, tree.folders)} if x is not None
    )
    named = {folder for config in configs if config for folder in config.paths("pythonpath")}
    return named & tree.python_folders


def inserted_roots(
    tree: Tree,
    policies: Policies,
    projects: Projects,
    targets: Targets,
    sources: Mapping[str, Source],
) -> tuple[set[str], list[str]]:
    """Above each test and `conftest.py`, pytest inserts the first folder that is no package.

    Returns those folders, and the test code that may count on them.
    """
    inserted: set[str] = set()
    test_code: list[str] = []
    for path in sources:
        folder = parent(path)
        policy, config = policies.at(folder), projects.pytest_config(folder)
        is_test = config.names_a_test(path) if config else path_matches(policy.generate.tests, path)
        is_collected = is_test or basename(path) == "conftest.py"
        if policy.sibling_imports or (is_collected and not _is_for_pytest(path, targets, sources)):
            continue
        if is_collected and not (config and "importlib" in config.arguments("--import-mode")):
            inserted.add(_base_folder(folder, tree.python_files))
        if is_collected or path_matches(policy.generate.test_helpers, path):
            test_code.append(path)
    return inserted - {""}, test_code if inserted - {""} else []


def imports_from(
    tree: Tree, inserted: set[str], path: str, source: Source
) -> Iterator[tuple[str, Import]]:
    """Those by which a source names a module in an inserted folder, each with that folder."""
    bases = [folder for folder in ancestors(parent(path)) if folder in inserted]
    for item in source.imports if bases else ():
        if base := next((x for x in bases if _holds(tree, x, item, path)), None):
            yield base, item


def _is_for_pytest(path: str, targets: Targets, sources: Mapping[str, Source]) -> bool:
    """A file that starts itself is taken to be only where buildgen gives it a runner."""
    if owners := targets.owning(path):
        return any(is_run_by_pytest(x, sources) for x in owners)
    guarded = sources[path].has_main_guard
    return not (guarded and any(not target.is_managed for target in targets.by_label.values()))


def is_run_by_pytest(target: Target, sources: Mapping[str, Source]) -> bool:
    rule = target.rule
    if target.is_managed or "pytest" in (*rule.symbol.split("_"), *rule.values("main_module")):
        return True
    imports = (item.module for path in target.sources for item in sources[path].imports)
    return uses_aspects_main(rule) or "pytest" in imports


def _base_folder(folder: str, files: Container[str]) -> str:
    while basename(folder).isidentifier() and f"{folder}/__init__.py" in files:
        folder = parent(folder)
    return folder


def _holds(tree: Tree, root: str, item: Import, importer: str) -> bool:
    if item.level or item.module.partition(".")[0] in standard_library(()).certain:
        return False
    stem = join(root, item.module.replace(".", "/"))
    paths = f"{stem}.py", f"{stem}/__init__.py", f"{stem}/{item.name}.py"
    return any(path in tree.python_files and path != importer for path in paths)
