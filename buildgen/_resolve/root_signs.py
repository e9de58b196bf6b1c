"""Finds the import roots, from what targets and policy say and from what sources import."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import TYPE_CHECKING

from buildgen._policy.policies import Policies
from buildgen._python.source import Source
from buildgen._resolve.projects import PROJECT_FILES, Projects
from buildgen._resolve.pytest_roots import configured_roots, imports_from, inserted_roots
from buildgen._resolve.roots import FoundRoots
from buildgen._resolve.targets import Targets
from buildgen._resolve.wheels import Wheels
from buildgen._workspace.paths import ancestors, basename, join, parent
from buildgen._workspace.tree import Tree

if TYPE_CHECKING:
    from buildgen._resolve.index import Index


def find_roots(
    tree: Tree,
    policies: Policies,
    targets: Targets,
    sources: Mapping[str, Source],
    projects: Projects,
    wheels: Wheels,
) -> FoundRoots:
    declared = Counter(root for target in targets.by_label.values() for root in target.roots)
    named = {root for policy in policies.distinct.values() for root in policy.roots}
    named |= _evident(candidates := _candidates(tree), tree, targets, sources) | configured_roots(
        tree, projects
    )
    inserted, test_code = inserted_roots(tree, policies, projects, targets, sources)
    found = FoundRoots(dict(declared), candidates, named, inserted, set(), set())
    needed = {x for path in test_code for x in _needed(tree, wheels, found, path, sources[path])}
    by_hand = (x.roots for x in targets.by_label.values() if needed and not x.is_managed)
    return found._replace(of_pytest=needed, shared=(named | needed.difference(*by_hand)) - {""})


def signs_in(index: "Index", path: str) -> tuple[object, ...]:
    """All that `find_roots` takes from the imports of one source."""
    tree, source, candidates = index.tree, index.sources[path], index.roots.found.candidates
    above = filter(candidates.__contains__, ancestors(parent(path)))
    return (
        [x for x in above if _imports_by_short_name(x, [path], tree, index.sources)],
        candidates & _imported_stems([source], candidates),
        _needed(tree, index.wheels, index.roots.found, path, source),
        any(item.module == "pytest" for item in source.imports),
    )


def _needed(tree: Tree, wheels: Wheels, found: FoundRoots, path: str, source: Source) -> set[str]:
    """The folders that pytest inserts, and without which some import of a source would fail."""

    def is_provided(module: str, inserted: str) -> bool:
        roots = {"", *found.named, *found.declared} - {inserted}
        stems = [join(root, module.replace(".", "/")) for root in roots]
        is_own = any(x in tree.python_folders or f"{x}.py" in tree.python_files for x in stems)
        return is_own or bool(wheels.owners(module, parent(path)))

    held = imports_from(tree, found.inserted, path, source)
    return {root for root, item in held if not is_provided(item.module, root)}


def _candidates(tree: Tree) -> set[str]:
    return {
        folder
        for folder, names in tree.folders.items()
        if basename(folder) == "src" or not PROJECT_FILES.isdisjoint(names)
        if folder and "__init__.py" not in names and folder in tree.python_folders
    }


def _evident(
    candidates: set[str], tree: Tree, targets: Targets, sources: Mapping[str, Source]
) -> set[str]:
    """Folders such as `src` that are plainly roots, since no import spells out their path."""
    members: dict[str, list[str]] = {folder: [] for folder in candidates}
    if not members:
        return set()
    for home, group in groupby(sources, parent):
        paths = list(group)
        for folder in members.keys() & ancestors(home):
            members[folder] += paths
    likely = {
        folder
        for folder, paths in members.items()
        if _is_unbuilt_src(folder, paths, targets)
        or _imports_by_short_name(folder, paths, tree, sources)
    }
    return likely - _imported_stems(sources.values(), likely) if likely else likely


def _imported_stems(sources: Iterable[Source], within: Iterable[str] = ("",)) -> set[str]:
    """The paths of the modules imported from some folders, and of the packages above them."""
    imported = {
        (item.module, item.name) for source in sources for item in source.imports if not item.level
    }
    stems = (join(module.replace(".", "/"), name) for module, name in imported)
    beginnings = tuple(within)
    return {above for stem in stems if stem.startswith(beginnings) for above in ancestors(stem)}


def _is_unbuilt_src(folder: str, paths: list[str], targets: Targets) -> bool:
    """Whether it is a `src` whose targets, if it has any, all treat it as a root."""
    owners = (owner for path in paths for owner in targets.owning(path))
    return basename(folder) == "src" and all(folder in owner.roots for owner in owners)


def _imports_by_short_name(
    folder: str, paths: list[str], tree: Tree, sources: Mapping[str, Source]
) -> bool:
    """Whether its own files import its packages by names that start from it."""
    return any(
        f"{folder}/{name}.py" in sources or f"{folder}/{name}/__init__.py" in sources
        for name in _imported_stems(sources[path] for path in paths)
        if "/" in name and name.partition("/")[0] not in tree.python_folders
    )
