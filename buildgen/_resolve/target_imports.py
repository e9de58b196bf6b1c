"""What the sources of a target import, and the targets that could serve each import."""

from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING, Literal

from buildgen._bazel.label import absolute
from buildgen._findings import Place
from buildgen._python.source import OPTIONAL
from buildgen._record import Record
from buildgen._resolve.frameworks import Frameworks, Load
from buildgen._resolve.imports import Resolution
from buildgen._resolve.named_modules import NamedModules
from buildgen._resolve.project_rules import launcher_of, metadata_library
from buildgen._resolve.rule_clues import line_of
from buildgen._resolve.targets import Target
from buildgen._resolve.testing import uses_aspects_main
from buildgen._workspace.paths import ancestors, join, parent

if TYPE_CHECKING:
    from buildgen._resolve.index import Index

Origin = Literal[
    "import", "comment", "conftest", "parent", "main_module", "script", "runner", "metadata",
    "framework", "lookup", "doctest", "habit",
]  # fmt: skip

_WORDS: dict[Origin, str] = {
    "import": "imports {}",
    "comment": "asks for {} in a comment",
    "conftest": "is a test below {}",
    "parent": "runs after {}",
    "main_module": "has {} as its main_module",
    "script": "is a script that calls {}",
    "runner": "is run by {}",
    "metadata": "asks for {}",
    "lookup": "may load {} by its name",
    "framework": "makes a framework load {}",
    "doctest": "imports {} in a doctest",
    "habit": "lies beside targets that depend on {}",
}


class ResolvedImport(Record, frozen=True):
    """An import, or what counts as one, with the targets that own its module."""

    path: str
    line: int
    kind: int
    resolution: Resolution
    owners: tuple[str, ...]
    """Canonical labels, any of which will do."""
    origin: Origin = "import"
    policy_key: str = ""
    """The entry of `[[frameworks]]` that says so."""

    @property
    def place(self) -> Place:
        return Place(self.path, self.line)

    @property
    def is_guarded(self) -> bool:
        """The code goes on without the module, as in `try: import x` and `except ImportError`."""
        return bool(self.kind & OPTIONAL) and self.origin == "import"

    @property
    def is_implied(self) -> bool:
        """Python or a framework runs the file although no import statement names it."""
        return self.origin in ("conftest", "parent") or self.is_by_convention

    @property
    def is_by_convention(self) -> bool:
        """It gets a dep where it can, and gives no finding where it cannot."""
        return self.origin in ("framework", "lookup", "doctest", "habit")

    def describe(self) -> str:
        return f"{self.path}:{self.line} {_WORDS[self.origin].format(self.resolution.module)}"


class TargetImports:
    """Lists the imports of a file or a target."""

    def __init__(self, index: "Index") -> None:
        self._index = index
        self._has_conftests = any(path.endswith("conftest.py") for path in index.targets.owners)
        self.owners = cache(self._owners_of)
        self.frameworks = Frameworks(index, self.owners)
        self.named_modules = NamedModules(index)

    def of_file(self, path: str) -> list[ResolvedImport]:
        return [
            ResolvedImport(path, item.line, item.kind, resolution, self.owners(resolution))
            for item, resolution in self._index.resolver.imports_of(path)
        ]

    def of(self, target: Target) -> list[ResolvedImport]:
        index, found = self._index, []
        for path in target.sources:
            found += self.of_file(path)
            for text, line in index.sources[path].extra_deps:
                label = absolute(text, target.package)
                resolution, owners = Resolution(label, chosen=(label,)), (index.canonical(label),)
                found.append(ResolvedImport(path, line, 0, resolution, owners, "comment"))
        parent_inits = index.policies.at(target.package).parent_inits
        with_parents = target.is_managed or parent_inits is True
        if parent_inits and not with_parents and (package := self.nearest_package(target)):
            found.append(package)
        with_conftests = target.role == "test" and self._has_conftests
        with_empty_inits = target.rule.text("legacy_create_init") == "False" and target.is_managed
        if with_parents or with_conftests:
            for path in {parent(x): x for x in index.testing.own_sources(target)}.values():
                if with_parents:
                    found += self._implied(path, index.parent_inits(path), "parent")
                if with_empty_inits:
                    inits = (join(folder, "__init__.py") for folder in ancestors(parent(path)))
                    found += self._implied(path, filter(index.is_empty_init, inits), "parent")
                if with_conftests:
                    found += self._implied(path, self._conftests(target, path), "conftest")
        for module in target.rule.values("main_module"):
            place = Place(target.build_file, line_of(target, "main_module"))
            found += self._run_as_main(place, module, "main_module")
        found += self._started(target)
        found += self._looked_up(target)
        for load in self.frameworks.loads(target):
            found += [self._loaded(load)] if load.is_sure else []
        for label in index.habitual_deps.get(target.label, ()):
            resolution, owners = Resolution(label, chosen=(label,)), (index.canonical(label),)
            found.append(ResolvedImport(target.sources[0], 1, 0, resolution, owners, "habit"))
        return found

    def nearest_package(self, target: Target) -> ResolvedImport | None:
        """For a library, the nearest `__init__` of another target, be it empty or compiled."""
        if target.role != "library" or not target.sources:
            return None
        index, path = self._index, target.sources[0]
        root = index.roots.above(parent(path))[0]
        for folder in takewhile(root.__ne__, ancestors(parent(path))):
            init = join(folder, "__init__.py")
            owners = index.targets.owners.get(init) or index.generated.labels(init[:-3])
            if owners and target.label not in owners:
                if any(label in owners for label in index.targets.owners[path]):
                    return None  # carved out of the package's library, to be had without it
                resolution = Resolution(init, (init,) if init in index.targets.owners else ())
                return ResolvedImport(path, 1, OPTIONAL, resolution, owners, "parent")
        return None

    def _started(self, target: Target) -> Iterator[ResolvedImport]:
        """What a main file that is not among the sources imports."""
        index = self._index
        if target.role == "test" and uses_aspects_main(target.rule):
            place = Place(target.build_file, line_of(target, "pytest_main"))
            yield from self._named(place, "pytest", "runner")
        if launcher := launcher_of(index, target):
            yield from self._named(
                Place(target.build_file, launcher[0].line), launcher[1], "script"
            )

    def _looked_up(self, target: Target) -> Iterator[ResolvedImport]:
        """A project's metadata, and the modules that entry points, resources and `-m` lead to."""
        index, uses = self._index, list(self._index.metadata_uses.of(target))
        for use in uses:
            if library := metadata_library(index, use.project):
                resolution = Resolution(
                    f"the metadata of {use.project.name}", labels=(library.label,)
                )
                yield ResolvedImport(*use.place, 0, resolution, resolution.labels, "metadata")
        for use in uses:
            for entry in (x for x in use.project.entry_points if x.group == use.group):
                yield from self._named(use.place, entry.module, "lookup")
        for place, found in self.named_modules.of(target):
            yield ResolvedImport(*place, 0, found, self.owners(found), "lookup")
        for path in target.sources if target.is_managed else ():
            lookups = index.data.lookups_of(path, target.is_testonly)
            for lookup in lookups.modules_run:
                yield from self._run_as_main(Place(path, lookup.line), lookup.text, "lookup")
            for lookup in lookups.packages:
                init = join(index.data.folder_of(lookup.text, path) or "", "__init__.py")
                if owners := index.targets.owners.get(init):
                    resolution = Resolution(init, (init,))
                    yield ResolvedImport(path, lookup.line, 0, resolution, owners, "lookup")

    def _run_as_main(self, place: Place, module: str, origin: Origin) -> Iterator[ResolvedImport]:
        if all(map(str.isidentifier, module.split("."))):
            main = self._index.resolver.resolve(f"{module}.__main__", parent(place.path))
            is_package = main and (main.files or main.labels)
            yield from self._named(place, f"{module}.__main__" if is_package else module, origin)

    def _named(self, place: Place, module: str, origin: Origin) -> Iterator[ResolvedImport]:
        if found := self._index.resolver.resolve(module, parent(place.path)):
            yield ResolvedImport(*place, 0, found, self.owners(found), origin)

    def _loaded(self, load: Load) -> ResolvedImport:
        origin: Origin = "framework" if load.policy_key else "doctest"
        return ResolvedImport(*load.place, 0, load.resolution, load.owners, origin, load.policy_key)

    def _owners_of(self, resolution: Resolution) -> tuple[str, ...]:
        index = self._index
        listing = [x for path in resolution.files for x in index.targets.owners.get(path, ())]
        labels = [*map(index.canonical, resolution.chosen), *listing, *resolution.labels]
        if resolution.files and not labels:  # a stray file hides no wheel
            return index.wheels.owners(resolution.module, parent(resolution.files[0]))
        return tuple(dict.fromkeys([*labels, *resolution.wheels]))

    def _conftests(self, target: Target, path: str) -> Iterator[str]:
        index = self._index
        reach = index.policies.at(target.package).conftests
        wishes = {index.sources[source].wants_conftest for source in target.sources} - {None}
        if False in wishes or (reach == "none" and not wishes):
            return
        folders = ancestors(parent(path)) if reach == "all" else [parent(path)]
        yield from (join(folder, "conftest.py") for folder in folders)

    def _implied(self, path: str, files: Iterator[str], origin: Origin) -> Iterator[ResolvedImport]:
        for file in files:
            if owners := self._index.targets.owners.get(file):
                yield ResolvedImport(path, 1, OPTIONAL, Resolution(file, (file,)), owners, origin)
