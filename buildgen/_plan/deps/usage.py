"""What the sources of one target use, summed up once for all its idle deps."""

from functools import cached_property

from buildgen._bazel.label import absolute, path_of
from buildgen._guess.known_wheels import DISTRIBUTIONS
from buildgen._plan.draft import Draft
from buildgen._policy.patterns import dotted_prefixes
from buildgen._resolve.ledger import Ledger
from buildgen._workspace.paths import ancestors, parent


class Usage:
    def __init__(self, draft: Draft, ledger: Ledger) -> None:
        self.ledger = ledger
        self._draft = draft
        self._index = draft.index
        self._target = ledger.target

    @cached_property
    def own_files(self) -> set[str]:
        target = self._target
        mains = (path_of(absolute(text, target.package)) for text in target.rule.values("main"))
        return {*target.sources, *mains}

    @cached_property
    def folders(self) -> set[str]:
        return set(map(parent, self._target.sources))

    @cached_property
    def folders_entered(self) -> set[str]:
        """Those above its sources and, outside managed files, above what they import."""
        needs = () if self._target.is_managed else self.ledger.needs
        folders = self.folders | {parent(path) for x in needs for path in x.resolution.files}
        return {above for folder in folders for above in ancestors(folder)}

    @cached_property
    def modules(self) -> set[str]:
        """Each name that an absolute import spells, and the module that holds it."""
        return {module for name in self._names for module in (name, name.rpartition(".")[0])}

    @cached_property
    def lower_prefixes(self) -> set[str]:
        return {prefix.lower() for name in self._names for prefix in dotted_prefixes(name)}

    @cached_property
    def _names(self) -> set[str]:
        imports = (x for path in self._target.sources for x in self._index.sources[path].imports)
        return {f"{item.module}.{item.name}".rstrip(".") for item in imports if not item.level}

    @cached_property
    def starred_with_all(self) -> set[str]:
        """The files with an `__all__` from which the sources import `*`."""
        sources = self._index.sources
        return {
            file
            for path in self._target.sources
            for item, resolution in self._index.resolver.imports_of(path)
            if item.name == "*"
            for file in resolution.files
            if file in sources and "__all__" in sources[file].names
        }

    @cached_property
    def foreign_roots(self) -> set[str]:
        """The import roots in use that neither the target nor a dep in use brings."""
        labels = (self._target.label, *self.ledger.served)
        bringers = filter(None, map(self._index.targets.by_label.get, labels))
        used = {need.resolution.root for need in self.ledger.needs}
        return used.difference(*(target.roots for target in bringers))

    @cached_property
    def has_unknown_module(self) -> bool:
        unresolved = (need.resolution.module for need in self.ledger.needs if not need.providers)
        return any(module.partition(".")[0] not in DISTRIBUTIONS for module in unresolved)

    @cached_property
    def stubs(self) -> set[str]:
        """The stub wheels of the wheels that it imports."""
        wheels = self._index.wheels
        used = (wheels.parse(label) for need in self.ledger.needs for label in need.providers)
        return {stub for wheel in used if wheel for stub in wheels.stubs(wheel)}
