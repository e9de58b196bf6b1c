"""Import roots: the folders from which absolute imports start."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import groupby

from buildgen._policy.policies import Policies
from buildgen._python.source import Source
from buildgen._resolve.projects import PROJECT_FILES, Projects
from buildgen._resolve.pytest_roots import configured_roots, inserted_roots
from buildgen._resolve.targets import Targets
from buildgen._resolve.wheels import Wheels
from buildgen._workspace.paths import ancestors, basename, join, parent, relative
from buildgen._workspace.tree import Tree


class Roots:
    """The import roots of a workspace."""

    def __init__(
        self,
        tree: Tree,
        policies: Policies,
        targets: Targets,
        sources: Mapping[str, Source],
        generated: Sequence[str],
        projects: Projects,
        wheels: Wheels,
    ) -> None:
        self._tree = tree
        self._generated = generated
        self.declared = Counter(r for target in targets.by_label.values() for r in target.roots)
        """How many targets name each root in `imports`."""
        named = {root for policy in policies.distinct.values() for root in policy.roots}
        named |= _evident(tree, targets, sources) | configured_roots(tree, projects)

        def is_provided(module: str, folder: str, inserted: str) -> bool:
            roots = {"", *named, *self.declared} - {inserted}
            stems = [join(root, module.replace(".", "/")) for root in roots]
            is_own = any(x in tree.python_folders or f"{x}.py" in tree.python_files for x in stems)
            return is_own or bool(wheels.owners(module, folder))

        self.of_pytest = {
            root
            for root, imports in inserted_roots(tree, policies, projects, targets, sources).items()
            if not all(is_provided(item.module, parent(path), root) for path, item in imports)
        }
        """Folders that pytest puts on `sys.path`. Under Bazel, some target has to name them."""
        by_hand = (
            x.roots for x in targets.by_label.values() if self.of_pytest and not x.is_managed
        )
        self.shared = (named | self.of_pytest.difference(*by_hand)) - {""}
        """Roots that hold for every importer, whatever `imports` attributes say."""
        self.all = self.shared | set(self.declared)
        self._by_top_name = _by_top_name(tree, self.all, generated)
        self.above = cache(self._above)

    @cached_property
    def folders(self) -> set[str]:
        """Those on disk, and those that generated modules will make."""
        made = (folder for stem in self._generated for folder in ancestors(parent(stem)))
        return {*self._tree.folders, *made}

    def _above(self, folder: str) -> tuple[str, ...]:
        """The roots that contain a folder, nearest first, ending with the workspace root."""
        return (*(f for f in ancestors(folder) if f in self.all), "")

    def offering(self, top_name: str) -> list[str]:
        return self._by_top_name.get(top_name, [])

    def module_names(self, path: str) -> list[str]:
        stem = path.removesuffix(".py").removesuffix("/__init__")
        stems = (stem[len(root) + 1 :] if root else stem for root in self.above(parent(path)))
        return [stem.replace("/", ".") for stem in stems if stem]


def _by_top_name(tree: Tree, roots: set[str], generated: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    if roots:
        entries = {*tree.folders, *(path[:-3] for path in tree.python_files), *generated}
        for entry in sorted(entry for entry in entries if parent(entry) in roots):
            found.setdefault(basename(entry), []).append(parent(entry))
    return found


def _evident(tree: Tree, targets: Targets, sources: Mapping[str, Source]) -> set[str]:
    """Folders such as `src` that are plainly roots, since no import spells out their path."""
    members: dict[str, list[str]] = {
        folder: []
        for folder, names in tree.folders.items()
        if folder and folder in tree.python_folders and "__init__.py" not in names
        if basename(folder) == "src" or not PROJECT_FILES.isdisjoint(names)
    }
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
    imported = _imported_stems(sources[path] for path in paths)
    names = (relative(path, folder).removesuffix(".py").removesuffix("/__init__") for path in paths)
    return any(
        "/" in name and name in imported and name.partition("/")[0] not in tree.python_folders
        for name in names
    )
