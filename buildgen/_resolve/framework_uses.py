"""Finds where a target matches `[[frameworks]]`, searching only the files that could."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from buildgen._findings import Place
from buildgen._guess.wheels import is_pytest_or_plugin
from buildgen._policy.schema import Policy, as_list
from buildgen._python.clues import Clue, find_clues
from buildgen._python.source import Source
from buildgen._resolve.framework_table import Sign, Signs, signs_of
from buildgen._resolve.rule_clues import config_clues, file_clues, rule_clues
from buildgen._resolve.targets import Target
from buildgen._resolve.testing import uses_aspects_main
from buildgen._workspace.paths import ancestors, join, parent

if TYPE_CHECKING:
    from buildgen._resolve.index import Index

_MODULE = attrgetter("module")
_NONE: frozenset[str] = frozenset()


class Use(NamedTuple):
    """A clue that matches a sign."""

    place: Place
    sign: Sign
    name: str
    values: list[str]
    is_sure: bool
    """If not, it keeps deps but adds none."""


class Uses:
    """The uses of each target."""

    def __init__(self, index: "Index") -> None:
        self._index = index
        self.clues = cache(self._clues)
        self.configuration = cache(self._configuration)
        self.every_sign = cache(lambda policy: Signs(signs_of(policy.frameworks)))
        self._config_clues = cache(self._read_config)
        self._strong = cache(self._strong_signs)
        entries = {x for policy in index.policies.distinct.values() for x in policy.frameworks}
        self.names = names = {"doctest", *(x for entry in entries for x in as_list(entry.name))}
        self.imported = (
            index.part.summary.frameworks if index.part else _importers(index.sources, names)
        )
        """The frameworks that each source imports, if any."""
        wheels = [(name, x) for name in names for x in index.wheels.labels(name.lower())]
        self._kept_wheels = [pair for pair in wheels if is_pytest_or_plugin(pair[0])]
        self._in_workspace = frozenset(dict(wheels)).union(*self.imported.values())
        in_use = [x for x in entries if not self._in_workspace.isdisjoint(as_list(x.name))]
        self._has_settings = any(x.settings for x in in_use)
        self._has_runners = any(x.fixtures or x.options for x in in_use)

    def is_possible(self, target: Target) -> bool:
        """False for most targets of a workspace that has no framework with settings."""
        if self._has_settings or not self.imported.keys().isdisjoint(target.sources):
            return True
        return self._has_runners and target.is_testonly and bool(self.runners(target))

    def of(self, target: Target, sought: Signs | None = None) -> list[Use]:
        """Those that may add a dep. With `sought`, those of these signs, however weak."""
        if not (sought or self.is_possible(target)):
            return []
        policy = self._index.policies.at(target.package)
        runners = self.runners(target) if target.is_testonly else _NONE
        found: list[Use] = []
        for path in target.sources:
            strong = self._strong(policy, self.imported.get(path, _NONE), runners)
            if words := (sought or strong).words:
                found += _matches(path, self.clues(path, words), sought or strong, strong)
        strong = self._strong(policy, _NONE, runners)
        signs = self.every_sign(policy) if sought else strong
        found += _matches(target.build_file, rule_clues(target), signs, strong)
        if config := self._index.testing.config_held_by(target):
            found += _matches(config.path, self._config_clues(config.path), signs, strong)
        for path, clues in self.configuration(target.package) if sought else ():
            self._index.trail.read(target.label, [path])
            found += _matches(path, clues, signs, strong) if target.is_testonly else ()
        if found and (own := self._own_fixtures(target, found)):
            found = [x for x in found if x.sign.kind != "fixtures" or x.name not in own]
        return found

    def sure_ones(self, target: Target) -> list[Use]:
        return [use for use in self.of(target) if use.is_sure]

    def runners(self, target: Target) -> frozenset[str]:
        """The frameworks that a target imports, starts from, depends on, or has in its macro."""
        names = [*target.rule.symbol.split("_"), *target.rule.values("main_module")]
        names += ["pytest"] * uses_aspects_main(target.rule)
        for path in target.sources:
            names += self.imported.get(path, ())
        # A dep counts only if it is sure to stay, or a second sync would see another picture.
        for name, label in self._kept_wheels if target.is_testonly else ():
            names += [name] * (label in self._index.graph.runtime_deps(target.label))
        return self._in_workspace.intersection(names)

    def _strong_signs(
        self, policy: Policy, imported: frozenset[str], runners: frozenset[str]
    ) -> Signs:
        """Those that add deps in a file. Settings are often in a file that imports nothing."""
        scopes = {
            "settings": self._in_workspace,
            "fixtures": runners | imported,
            "options": runners,
        }
        entries = (
            x for x in policy.frameworks if not self._in_workspace.isdisjoint(as_list(x.name))
        )
        signs = signs_of(x for x in entries if x.adds)
        return Signs(x for x in signs if not scopes.get(x.kind, imported).isdisjoint(x.frameworks))

    def _own_fixtures(self, target: Target, uses: list[Use]) -> set[str]:
        """Those that its sources, their `conftest.py` files or what these load may define."""
        index = self._index
        if not (words := tuple(sorted({x.name for x in uses if x.sign.kind == "fixtures"}))):
            return set()
        above = (join(x, "conftest.py") for path in target.sources for x in ancestors(parent(path)))
        paths = index.sources.keys() & {*target.sources, *above}
        loaded = [found for path in paths for _, found in index.resolver.imports_of(path)]
        named = (x for use in uses if use.sign.kind == "options" for x in use.values if x)
        loaded += filter(None, (index.resolver.resolve(x, target.package) for x in named))
        paths |= index.sources.keys() & {path for found in loaded for path in found.files}
        index.trail.read(target.label, paths)
        return {
            x.name for path in paths for x in self.clues(path, words) if x.kind == "definitions"
        }

    def _clues(self, path: str, words: tuple[str, ...]) -> list[Clue]:
        return self._index.facts.searched(path, words, partial(find_clues, words=words), Clue)

    def _read_config(self, path: str) -> list[Clue]:
        projects = self._index.projects
        config = projects.pytest_config(parent(path))
        found = config_clues(config.options) if config else ()
        return [replace(x, line=projects.place(path, x.name).line) for x in found]

    def _configuration(self, folder: str) -> list[tuple[str, list[Clue]]]:
        index = self._index
        names = sorted({name for x in index.policies.at(folder).frameworks for name in x.files})
        paths = filter(
            index.tree.has_file, (join(x, name) for x in ancestors(folder) for name in names)
        )
        return [(path, list(file_clues(index.facts.text_of_source(path)))) for path in paths]


def _importers(sources: Mapping[str, Source], names: set[str]) -> dict[str, frozenset[str]]:
    modules = set(map(_MODULE, chain.from_iterable(source.imports for source in sources.values())))
    tops = {x: top for x in modules if (top := x.partition(".")[0]) in names}
    return {
        path: frozenset(tops[x.module] for x in source.imports if x.module in tops and not x.level)
        for path, source in sources.items()
        if not tops.keys().isdisjoint(map(_MODULE, source.imports))
    }


def _matches(path: str, clues: Iterable[Clue], signs: Signs, strong: Signs) -> Iterator[Use]:
    for clue in clues:
        for sign, values in signs.matching(clue):
            is_sure = clue.is_sure and sign in strong.all
            yield Use(Place(path, clue.line), sign, clue.name, values, is_sure)
