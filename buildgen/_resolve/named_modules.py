"""The modules of a project that code may import by a name which it holds in a string.

Under plain pytest every module is there. Under Bazel it takes a dep, and since a plugin mostly
imports what loads it, that dep goes on the tests and binaries that reach the string.
"""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING

from buildgen._findings import Place
from buildgen._graph.search import by_tail, reachable
from buildgen._policy.patterns import dotted_prefixes
from buildgen._python.cues import IMPORTS_BY_NAME
from buildgen._python.source import TYPE_ONLY, Import
from buildgen._resolve.imports import Resolution
from buildgen._resolve.project_rules import launcher_of
from buildgen._resolve.targets import Target
from buildgen._resolve.trail import WORKSPACE
from buildgen._workspace.paths import ancestors, join, parent

if TYPE_CHECKING:
    from buildgen._resolve.index import Index

_Named = tuple[Place, Resolution]


class NamedModules:
    """Strings count in test code, and in files that import a name which they compute."""

    def __init__(self, index: "Index") -> None:
        self._index = index
        self._in_file = cache(self._read)

    def of(self, target: Target) -> list[_Named]:
        """A guess, and so only for managed targets. What they import anyway is left out."""
        index = self._index
        if not target.is_managed or index.projects.root(target.package) is None:
            return []
        own = index.testing.own_sources(target)
        found = [x for path in own for x in self._in_file(path)] if target.is_testonly else []
        if target.role != "library" and self.has_loaders:
            index.trail.read_everything(target.label)
            starts = [*own, *(file for _, x in found for file in x.files), *self._started(target)]
            loaders = {loader for path in starts for loader in self._loaders_below.get(path, ())}
            found += (x for loader in sorted(loaders) for x in self._in_file(loader))
        if not found:
            return []
        there = set(reachable([*own, *self._started(target)], self._imported))
        index.trail.read(target.label, there)
        return [x for x in found if there.isdisjoint(x[1].files)]

    @cached_property
    def has_loaders(self) -> bool:
        """Whether any file imports by a computed name, as far as a managed target may ask."""
        index = self._index
        if index.part:
            return index.part.summary.has_loaders
        asking = (
            x for x in index.targets.by_label.values() if x.is_managed and x.role != "library"
        )
        return any(index.projects.root(x.package) is not None for x in asking) and bool(
            self._loaders
        )

    @cached_property
    def _loaders(self) -> set[str]:
        index = self._index
        computing = [x for x, source in index.sources.items() if source.cues & IMPORTS_BY_NAME]
        index.trail.read(WORKSPACE, computing)
        return {x for x in computing if x in index.targets.owners and self._in_file(x)}

    def _started(self, target: Target) -> list[str]:
        """The files that run for it, though no source of its own imports them."""
        index = self._index
        if launcher := launcher_of(index, target):
            found = index.resolver.resolve(launcher[1], target.package)
            return list(found.files) if found else []
        paths = (join(folder, "conftest.py") for folder in ancestors(target.package))
        return [x for x in paths if x in index.targets.owners] if target.role == "test" else []

    def _imported(self, path: str) -> list[str]:
        index = self._index
        imports = index.resolver.imports_of(path) if path in index.sources else ()
        files = (
            file for item, found in imports if not item.kind & TYPE_ONLY for file in found.files
        )
        return [*files, *index.parent_inits(path)]

    @cached_property
    def _loaders_below(self) -> dict[str, list[str]]:
        """For each file, those that it leads to which import by a computed name."""
        loaders = self._loaders
        edges = [(file, path) for path in self._index.sources for file in self._imported(path)]
        edges += (
            (file, x) for x in loaders for _, found in self._in_file(x) for file in found.files
        )
        users = by_tail(edges)
        above = ((x, reachable([x], lambda file: users.get(file, ()))) for x in sorted(loaders))
        return by_tail((path, loader) for loader, paths in above for path in paths)

    def _read(self, path: str) -> list[_Named]:
        index, is_test_code = self._index, self._is_test_code(path)
        mentions = index.facts.audits([path])[path].mentions.items()
        named = [(Place(path, line), x) for text, line in mentions for x in self._meant(text, path)]
        # A script that it starts by its path needs its own imports too.
        scripts = (x for x in index.data.of(path, is_test_code) if x.path in index.sources)
        named += ((x.place, Resolution(x.path, (x.path,))) for x in scripts)
        found: dict[tuple[str, ...], _Named] = {}
        for place, resolution in named:
            owners = index.targets.owning(resolution.files[0])
            if any(x.role != "test" and (is_test_code or not x.is_testonly) for x in owners):
                found.setdefault(resolution.files, (place, resolution))
        return list(found.values())

    def _is_test_code(self, path: str) -> bool:
        return all(x.is_testonly for x in self._index.targets.owning(path))

    def _meant(self, text: str, path: str) -> Iterator[Resolution]:
        """A name that ends with a dot stands for each module in that package."""
        index = self._index
        name = text.replace(":", ".").lstrip(".")
        if text.endswith(".py") or not all(map(str.isidentifier, filter(None, name.split(".")))):
            return
        level = len(text) - len(text.lstrip("."))

        def resolve(module: str) -> Resolution | None:
            pairs = index.resolver.as_made_in(path, [Import(module, "", level, 1, 0)])
            return next((x for _, x in pairs if x.files and not (x.chosen or x.wheels)), None)

        if not text.endswith("."):
            yield from islice(filter(None, map(resolve, dotted_prefixes(name))), 1)
        elif folder := self._package_folder(name.rstrip("."), level, path):
            members = [*index.tree.folders[folder], *index.tree.subfolders.get(folder, ())]
            stems = (x.removesuffix(".py") for x in members if not x.startswith("__"))
            yield from filter(None, (resolve(name + x) for x in stems if x.isidentifier()))

    def _package_folder(self, name: str, level: int, path: str) -> str:
        index, stem = self._index, name.replace(".", "/")
        starts = (
            ancestors(parent(path))[level - 1 : level] if level else index.roots.above(parent(path))
        )
        roots = [*starts, *([] if level else index.roots.offering(name.partition(".")[0]))]
        return next(
            (x for root in roots if (x := join(root, stem)) in index.tree.python_folders), ""
        )
