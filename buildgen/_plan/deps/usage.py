"""What the sources of one target use, summed up once for all its unimported deps."""

from collections.abc import Mapping
from functools import cached_property
from itertools import filterfalse

from buildgen._bazel.label import absolute, path_of
from buildgen._findings import Place
from buildgen._guess.known_wheels import DISTRIBUTIONS
from buildgen._plan.deps.mentions import Mentions
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Verdict
from buildgen._policy.patterns import dotted_prefixes
from buildgen._python.source import OPTIONAL, Audit
from buildgen._resolve.matching import TargetDeps
from buildgen._resolve.project_rules import launcher_of
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._workspace.paths import ancestors, basename, is_within, parent


class Usage:
    def __init__(self, draft: Draft, match: TargetDeps, wanted: list[Verdict]) -> None:
        """`wanted` are the verdicts on the deps that it lacks."""
        self.draft, self.index, self.target, self.match = draft, draft.index, match.target, match
        self.policy = draft.policy(self.target.package)
        self._wanted = wanted
        self.audits: Mapping[str, Audit] = {}
        """The full parses of its sources, if it has come to that."""

    def lost_import(self, label: str) -> str:
        """The module for which it had a dep, if the import of that has just gone."""
        if not self.index.change.earlier:
            return ""
        return self.index.history.served_before(self.target, label, self.draft.deleted)

    @cached_property
    def _mains(self) -> list[str]:
        return [path_of(absolute(x, self.target.package)) for x in self.target.rule.values("main")]

    @cached_property
    def own_files(self) -> set[str]:
        return {*self.target.sources, *self._mains}

    @cached_property
    def has_unknown_sources(self) -> bool:
        index, target = self.index, self.target
        if launcher_of(index, target):
            return False
        return bool(target.generated or target.absent or not target.is_complete) or any(
            not path.endswith(".py") or (path in index.sources and path not in index.targets.owners)
            for path in self._mains
        )

    @cached_property
    def problems(self) -> list[Place]:
        """Where its sources are broken."""
        read = ((x, self.audits.get(x) or self.index.sources[x]) for x in self.target.sources)
        return [Place(path, found.problem.line) for path, found in read if found.problem]

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.index, self.target, self.audits)

    @cached_property
    def gathers_its_deps(self) -> bool:
        """People hang a package's modules on its `__init__.py`, for binaries and wheels to ship."""
        sources = self.target.sources
        if any(basename(path) != "__init__.py" for path in sources):
            return False
        if not sources or self.target.is_managed:
            return not (sources or launcher_of(self.index, self.target))
        unimported = (dep.label for dep in self.match.deps if dep.label not in self.match.served)
        unexplained = list(filterfalse(self.lost_import, unimported))
        owners = filter(None, map(self.index.targets.by_label.get, unexplained))
        members = (path for owner in owners for path in owner.sources)
        is_empty = bool(unexplained) and all(map(self.index.is_empty_init, sources))
        return is_empty or any(is_within(path, parent(sources[0])) for path in members)

    @cached_property
    def folders(self) -> set[str]:
        return set(map(parent, self.target.sources))

    @cached_property
    def folders_entered(self) -> set[str]:
        """Those above its sources and, outside managed files, above what they import."""
        imports = () if self.target.is_managed else self.match.imports
        folders = self.folders | {parent(path) for x in imports for path in x.resolution.files}
        return {above for folder in folders for above in ancestors(folder)}

    @cached_property
    def modules(self) -> dict[str, tuple[str, int]]:
        """`a.b` and `a` for `import a.b` or `from a import b`, each with its file and line."""
        return {x: at for name, at in self._names.items() for x in (name, name.rpartition(".")[0])}

    @cached_property
    def lower_prefixes(self) -> dict[str, tuple[str, int]]:
        return {x.lower(): at for name, at in self._names.items() for x in dotted_prefixes(name)}

    @cached_property
    def _names(self) -> dict[str, tuple[str, int]]:
        return {
            f"{item.module}.{item.name}".rstrip("."): (path, item.line)
            for path in self.target.sources
            for item in self.index.sources[path].imports
            if not item.level
        }

    @cached_property
    def starred_with_all(self) -> dict[str, Place]:
        """The files with an `__all__` from which the sources import `*`."""
        sources = self.index.sources
        return {
            file: Place(path, item.line)
            for path in self.target.sources
            for item, resolution in self.index.resolver.imports_of(path)
            if item.name == "*"
            for file in resolution.files
            if file in sources and "__all__" in sources[file].names
        }

    @cached_property
    def foreign_roots(self) -> set[str]:
        """The import roots in use that neither the target nor a dep in use brings."""
        # The dep for an import that may not run can yet give way in a cycle.
        adding = (x for x in self._wanted if x.action == "add")
        added = (x.dep.label for x in adding if any(not item.kind for item in x.imports))
        labels = (self.target.label, *self.match.served, *added)
        bringers = filter(None, map(self.index.targets.by_label.get, labels))
        used = {item.resolution.root for item in self.match.imports}
        return used.difference(*(target.roots for target in bringers))

    @cached_property
    def unclear_imports(self) -> list[ResolvedImport]:
        """Those with several owners, or with none though they need one."""
        return [
            item
            for verdict in self._wanted
            for item in (verdict.imports if verdict.action == "refuse" else ())
            if not item.is_by_convention
            if verdict.reason.code == "ambiguous-import"
            or (not item.owners and (item.resolution.files or not item.kind & OPTIONAL))
        ]

    @cached_property
    def unknown_imports(self) -> list[ResolvedImport]:
        """Those that have no owner, and are of no well-known wheel either."""
        skipped = {x for each in self._wanted if each.action == "skip" for x in each.imports}
        ownerless = (x for x in self.match.imports if not x.owners and x not in skipped)
        return [x for x in ownerless if x.resolution.module.partition(".")[0] not in DISTRIBUTIONS]

    @cached_property
    def stubs(self) -> set[str]:
        """The stub wheels of the wheels that it imports."""
        wheels = self.index.wheels
        used = (wheels.parse(label) for item in self.match.imports for label in item.owners)
        return {stub for wheel in used if wheel for stub in wheels.stubs(wheel)}
