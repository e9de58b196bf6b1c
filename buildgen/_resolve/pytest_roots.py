"""The folders that pytest puts on `sys.path`, as far as imports count on them."""

from collections.abc import Callable, Container, Mapping

from buildgen._policy.patterns import path_matches
from buildgen._policy.policies import Policies
from buildgen._python.source import Import, Source
from buildgen._resolve.environment import standard_library
from buildgen._resolve.projects import Projects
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
    sources: Mapping[str, Source],
    is_provided: Callable[[str, str, str], bool],
) -> set[str]:
    """Above each test and `conftest.py`, pytest inserts the first folder that is no package.

    Such a folder is a root if test code imports a module from it, unless `is_provided(module,
    importing folder, that folder)` says that something else has the module.
    """
    inserted: set[str] = set()
    test_code: list[str] = []
    for path, source in sources.items():
        folder = parent(path)
        policy, config = policies.at(folder), projects.pytest_config(folder)
        if policy.sibling_imports or (source.has_main_guard and projects.root(folder) is None):
            continue
        is_imported_by_pytest = basename(path) == "conftest.py" or (
            config.names_a_test(path) if config else path_matches(policy.generate.tests, path)
        )
        if is_imported_by_pytest and not (
            config and "importlib" in config.arguments("--import-mode")
        ):
            inserted.add(_base_folder(folder, tree.python_files))
        if is_imported_by_pytest or path_matches(policy.generate.test_helpers, path):
            test_code.append(path)
    roots = set()
    for path in test_code if (inserted := inserted - {""}) else ():
        bases = [folder for folder in ancestors(parent(path)) if folder in inserted]
        for item in sources[path].imports if bases else ():
            base = next((x for x in bases if _holds(tree, x, item, path)), None)
            if base and not is_provided(item.module, parent(path), base):
                roots.add(base)
    return roots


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
