"""The modules that are loaded for a target by a framework or by its doctests."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from buildgen._findings import Place
from buildgen._python.doctests import Example, example_imports
from buildgen._resolve.framework_table import Sign, Signs
from buildgen._resolve.framework_uses import Use, Uses
from buildgen._resolve.imports import Resolution
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename, is_within, join, parent

if TYPE_CHECKING:
    from buildgen._resolve.index import Index

_DOCTEST_OPTION = "--doctest-modules"


class Load(NamedTuple):
    """A module that is loaded without an import statement, and the line that makes it so."""

    place: Place
    resolution: Resolution
    owners: tuple[str, ...]
    is_sure: bool
    policy_key: str = ""
    """Empty for a doctest."""


class Frameworks:
    """Resolves what is loaded. What nothing provides is left out."""

    def __init__(self, index: "Index", owners: Callable[[Resolution], tuple[str, ...]]) -> None:
        self._index = index
        self._owners = owners
        self.uses = Uses(index)
        self.provider = cache(self._provider)
        self._signs_by_owner = cache(self._find_signs_by_owner)
        self._unlisted_plugins = cache(self._find_unlisted_plugins)
        self._weak_loads = cache(self._find_weak_loads)

    def loads_of_dep(self, target: Target, dep: str) -> Sequence[Load]:
        """The sources are also searched for every weak sign that could lead to the dep."""
        has_own_signs = dep in self._signs_by_owner(target.package)
        return self._weak_loads(target.label, dep if has_own_signs else "").get(dep, ())

    def _find_weak_loads(self, label: str, dep: str) -> dict[str, list[Load]]:
        target = self._index.targets.by_label[label]
        by_owner = self._signs_by_owner(target.package)
        sought = Signs(sign for key in dict.fromkeys(["", dep]) for sign in by_owner.get(key, ()))
        found: dict[str, list[Load]] = {}
        for load in self.loads(target, sought):
            for owner in load.owners:
                found.setdefault(owner, []).append(load)
        return found

    def loads(self, target: Target, sought: Signs | None = None) -> list[Load]:
        found = []
        for use in self.uses.of(target, sought):
            key = use.sign.pattern if use.sign.kind != "strings" else use.sign.entry.values[0]
            for template in use.sign.entry.loads:
                for resolution, owners in self._filled(template, use, target):
                    found += [Load(use.place, resolution, owners, use.is_sure, key)] * bool(owners)
        if target.is_managed and target.role == "test" and "pytest" in self.uses.runners(target):
            place = Place(target.build_file, target.rule.line)
            found += (
                Load(place, *x, True, "plugins") for x in self._unlisted_plugins(target.package)
            )
        config = self._index.testing.config_held_by(target)
        options = (
            *target.rule.values("args"),
            *(config.options.get("addopts", ()) if config else ()),
        )
        runs_all = _DOCTEST_OPTION in options
        for path in target.sources:
            if runs_all or "doctest" in self.uses.imported.get(path, ()):
                found += self.examples(path, runs_all=runs_all)
        return found

    def _find_unlisted_plugins(self, folder: str) -> list[tuple[Resolution, tuple[str, ...]]]:
        """Nothing shows which tests use these. Plain pytest loads them for all."""
        hubs, listed = self._index.wheels.hubs.values(), self._signs_by_owner(folder)
        names = sorted({x for hub in hubs for x in hub.distributions if x.startswith("pytest_")})
        provided = (self.provider(name, folder) for name in names)
        return [x for x in provided if x[0].wheels and listed.keys().isdisjoint(x[1])]

    def data(self, target: Target) -> Iterator[tuple[Place, str]]:
        """The paths that frameworks read beside its sources, each with the line of its sign."""
        for use in self.uses.of(target):
            if use.is_sure and use.place.path in target.sources:
                yield from ((use.place, template) for template in use.sign.entry.data)

    def may_run_doctests(self, target: Target) -> bool:
        rule, uses = target.rule, self.uses
        if any("doctest" in uses.imported.get(path, ()) for path in target.sources):
            return True
        if target.role == "library":
            return False
        texts = [rule.symbol, *rule.values("main_module"), *rule.values("args")]
        if target.is_testonly:
            files = uses.configuration(target.package)
            texts += [x.name for _, clues in files for x in clues if x.name == _DOCTEST_OPTION]
            for path in filter(uses.imported.get, target.sources):
                texts += [text for x in uses.clues(path, (_DOCTEST_OPTION,)) for text in x.values]
        return any("doctest" in text for text in texts)

    def has_examples(self, path: str) -> bool:
        return bool(self._examples(path))

    def examples(self, path: str, *, runs_all: bool = False) -> Iterator[Load]:
        for item in self._examples(path):
            resolution, owners = self.provider(item.name, parent(path))
            is_sure = item.must_succeed and (runs_all or item.is_run_by_its_file)
            yield from [Load(Place(path, item.line), resolution, owners, is_sure)] * bool(owners)

    def _examples(self, path: str) -> list[Example]:
        return self._index.facts.searched(path, (">>>",), example_imports, Example)

    def app(self, value: str, folder: str) -> tuple[str, str] | None:
        """The module and the folder of the package that a value names, or names a class in."""
        index, module = self._index, value
        if not _is_module(value):
            return None
        if value.rpartition(".")[2][0].isupper():
            found, _ = self.provider(value, folder)
            is_in_module = found.files and basename(found.files[0]) != "__init__.py"
            module = found.module.rpartition(".")[0] if is_in_module else found.module
        roots = [*index.roots.above(folder), *index.roots.offering(module.partition(".")[0])]
        homes = (join(root, module.replace(".", "/")) for root in roots if module)
        return next(((module, home) for home in homes if home in index.tree.python_folders), None)

    def _find_signs_by_owner(self, folder: str) -> dict[str, list[Sign]]:
        """Under "" are those that scan an app. A string that names a module keeps it anyway."""
        found: dict[str, list[Sign]] = {}
        for sign in self.uses.every_sign(self._index.policies.at(folder)).all:
            fixed = (x.split("|") for x in sign.entry.loads if not x.startswith("{}"))
            owners = [label for modules in fixed for label in self._any_of(modules, folder)[1]]
            for label in owners + [""] * bool(sign.scanned):
                found.setdefault(label, []).append(sign)
        return found

    def _filled(
        self, template: str, use: Use, target: Target
    ) -> Iterator[tuple[Resolution, tuple[str, ...]]]:
        folder = parent(use.place.path)
        if not template.startswith("{}"):
            yield self._any_of(template.split("|"), folder)
        elif template == "{}":
            yield from (self.provider(value.partition(":")[0], folder) for value in use.values)
        else:
            for module, home in filter(None, (self.app(value, folder) for value in use.values)):
                for name in self._members(home, template[3:]):
                    found, owners = self.provider(f"{module}.{name}", folder)
                    if found.module == f"{module}.{name}" and all(
                        is_within(x, home) for x in found.files
                    ):
                        yield found, tuple(x for x in owners if self._is_library(x, target))

    def _members(self, home: str, pattern: str) -> list[str]:
        if not pattern.endswith(".*"):
            return [pattern]
        package = pattern.removesuffix(".*")
        names = self._index.tree.folders.get(join(home, package.replace(".", "/")), ())
        stems = (name[:-3] for name in names if name.endswith(".py") and name != "__init__.py")
        return [package, *(f"{package}.{stem}" for stem in stems)]

    def _is_library(self, label: str, user: Target) -> bool:
        """A scanned folder may also hold tests and scripts."""
        owner = self._index.targets.by_label.get(label)
        return owner is None or owner.role == "library" or label == user.label

    def _any_of(self, modules: list[str], folder: str) -> tuple[Resolution, tuple[str, ...]]:
        provided = [x for module in modules if (x := self.provider(module, folder))[1]]
        if len(provided) < 2:
            return provided[0] if provided else (Resolution(modules[0]), ())
        (first, preferred), *rest = provided
        others = tuple(x for _, owners in rest for x in owners if x not in preferred)
        # An owner under `wheels` serves the import, but is added only if there is no other.
        return replace(first, wheels=others), tuple(dict.fromkeys(preferred + others))

    def _provider(self, name: str, folder: str) -> tuple[Resolution, tuple[str, ...]]:
        """For a module, or a name in one."""
        resolve, (package, _, member) = self._index.resolver.resolve, name.rpartition(".")
        found = resolve(name, folder) if _is_module(name) else None
        if found and found.is_unresolved and package and (outer := resolve(package, folder)):
            sources = filter(None, map(self._index.sources.get, outer.files))
            found = outer if any({member, "*"} & {*source.names} for source in sources) else found
        return (found, self._owners(found)) if found else (Resolution(name), ())


def _is_module(name: str) -> bool:
    """A module that is loaded by its name may start with a digit."""
    return not name[:1].isdigit() and all(
        part and f"_{part}".isidentifier() for part in name.split(".")
    )
