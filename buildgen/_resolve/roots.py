"""Import roots: the folders from which absolute imports start."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from buildgen._workspace.paths import ancestors, basename, join, parent
from buildgen._workspace.tree import Tree


class FoundRoots(NamedTuple):
    """Folders, by what makes each a root."""

    declared: dict[str, int]
    """How many targets name each in `imports`."""
    candidates: set[str]
    """Those that the layout would make roots, if the imports agreed."""
    named: set[str]
    """By policy, by pytest's configuration, or by the layout."""
    inserted: set[str]
    """Those that pytest puts on `sys.path`."""
    of_pytest: set[str]
    """Those of the inserted ones that imports count on. Under Bazel, a target has to name them."""
    shared: set[str]
    """Those that hold for every importer, whatever `imports` attributes say."""


class Roots:
    """The import roots of a workspace."""

    def __init__(
        self, tree: Tree, found: FoundRoots, generated: Callable[[], Sequence[str]]
    ) -> None:
        """`generated` gives the stems of the modules that are no files on disk."""
        self._tree = tree
        self.found = found
        self.declared = Counter(found.declared)
        self.of_pytest, self.shared = found.of_pytest, found.shared
        self.all = self.shared | set(self.declared)
        self._generated = generated() if self.all else ()
        self._by_top_name = _by_top_name(tree, self.all, self._generated)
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
        files = (join(root, name) for root in roots for name in tree.folders.get(root, ()))
        entries = {*tree.folders, *(x[:-3] for x in files if x.endswith(".py")), *generated}
        for entry in sorted(entry for entry in entries if parent(entry) in roots):
            found.setdefault(basename(entry), []).append(parent(entry))
    return found
