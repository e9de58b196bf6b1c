"""Which imports have just come, and which have just gone."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from buildgen._bazel.label import name_of
from buildgen._graph.search import reachable
from buildgen._policy.patterns import dotted_prefixes
from buildgen._resolve.imports import Resolution
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._resolve.targets import Target

if TYPE_CHECKING:
    from buildgen._resolve.index import Index


class ImportHistory:
    """Compares the imports of changed files with those that they had."""

    def __init__(self, index: "Index") -> None:
        self._index = index
        self._versions = cache(self._resolve_versions)

    def is_new(self, item: ResolvedImport) -> bool:
        versions = self._versions(item.path) if item.origin == "import" else ()
        return any(item.resolution.module not in version for version in versions)

    def served_before(self, user: Target, label: str, lost: Mapping[str, Sequence[str]]) -> str:
        """A module that a target used to import, and that this dep was there for.

        Empty if the dep still gives it any. `lost` has the files that targets have just lost.
        """
        index, paths = self._index, (*user.sources, *lost.get(user.label, ()))
        earlier = [x for path in paths for each in self._versions(path) for x in each.values()]
        if not earlier:
            return ""
        members = set(index.umbrellas.members(label, user.package))
        members.update(reachable([label], self._gathered))
        modules = self._former_modules(label, user.package, lost.get(label, ()))
        subject = name_of(label) if self._gathers_known_files(label) else None

        def is_from_dep(found: Resolution) -> bool:
            if found.module.partition(".")[0] == subject:
                return True
            if found.is_unresolved:
                return not modules.isdisjoint(dotted_prefixes(found.module.lower()))
            return not members.isdisjoint(index.matches.imports.owners(found))

        current = (found for path in user.sources for _, found in index.resolver.imports_of(path))
        if any(map(is_from_dep, current)):
            return ""
        return next((found.module for found in earlier if is_from_dep(found)), "")

    def _former_modules(self, label: str, viewer: str, lost: Sequence[str]) -> set[str]:
        """In lower case: those whose file has moved or gone, or whose wheel has left its lock."""
        index, target = self._index, self._index.targets.by_label.get(label)
        if wheel := index.wheels.lacking(label):
            return index.wheels.modules(wheel, viewer)
        origins = filter(None, map(self._origins.get, target.sources if target else ()))
        return {x.lower() for path in (*lost, *origins) for x in index.roots.module_names(path)}

    def _gathers_known_files(self, label: str) -> bool:
        """Then its name only says which import it is for: the files prove that it serves none."""
        targets, gathered = self._index.targets.by_label, self._gathered
        leaves = [targets.get(x) for x in reachable(gathered(label), gathered) if not gathered(x)]
        return bool(leaves) and all(x and x.sources and x.is_complete for x in leaves)

    def _gathered(self, label: str) -> list[str]:
        return self._index.graph.runtime_deps(label) if self._index.umbrellas.gathers(label) else []

    @cached_property
    def _origins(self) -> dict[str, str]:
        return {new: old for old, new in self._index.change.moves.items()}

    def _resolve_versions(self, path: str) -> list[dict[str, Resolution]]:
        """What a file imported at each earlier time, by module."""
        index, earlier = self._index, self._index.change.earlier
        texts = [(path, text) for text in earlier.get(path, ())]
        if origin := self._origins.get(path):
            # A file that has moved was never without imports.
            texts = [(path, text) for _, text in texts if text]
            texts += [(origin, text) for text in earlier.get(origin, ())]
        resolved = (index.resolver.as_made_in(at, index.facts.imports_in(x)) for at, x in texts)
        return [{found.module: found for _, found in pairs} for pairs in resolved]
