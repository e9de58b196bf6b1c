"""Where an import runs and where a wheel exists, among Python versions and platforms."""

from functools import cache
from typing import TYPE_CHECKING

from buildgen._bazel.label import name_of
from buildgen._environment import PLATFORMS, Environment, environments
from buildgen._findings import Place
from buildgen._python.branches import Branch, dead_branches
from buildgen._python.cues import TESTS_VERSION
from buildgen._resolve.environment import allowed_versions
from buildgen._workspace.paths import parent

if TYPE_CHECKING:
    from buildgen._resolve.index import Index

_OS = "@platforms//os:{}"
_OS_WITHOUT_PLATFORMS = "@bazel_tools//src/conditions:{}"
_VERSION = "@rules_python//python/config_settings:is_python_{}.{}"


class Conditions:
    """A source is parsed for its branches only when some import of it is asked about."""

    def __init__(self, index: "Index") -> None:
        self._index = index
        self._version_key = index.facts.modules.spell(_VERSION)
        self.versions = cache(self._versions)
        self.possible = cache(self._possible)
        self._branches = cache(self._read_branches)

    def _versions(self, folder: str) -> tuple[str, ...]:
        """By policy, else the toolchains, else `requires-python`. Empty if nothing tells."""
        if stated := self.stated_versions(folder):
            return stated
        project = self._index.projects.at(folder)
        return allowed_versions(project.requires_python) if project else ()

    def stated_versions(self, folder: str) -> tuple[str, ...]:
        version = self._index.policies.at(folder).python_version
        return (version,) if version else tuple(self._index.declared.python_versions)

    def _possible(self, folder: str) -> list[Environment]:
        return environments(self.versions(folder) or allowed_versions(">=2.7"))

    def running(self, place: Place) -> list[Environment]:
        """Those of the possible environments in which a line of a source may run."""
        branches = self._branches(place.path) if place.path in self._index.sources else ()
        around = (x for x in branches if x.first_line <= place.line <= x.last_line)
        never = {where for branch in around for where in branch.never_in}
        return [where for where in self.possible(parent(place.path)) if where not in never]

    def is_for_other_versions(self, place: Place) -> bool:
        if not self._index.sources[place.path].cues & TESTS_VERSION:
            return False
        lines = self._index.facts.text_of_source(place.path).splitlines()
        is_at_margin = "".join(lines[place.line - 1 : place.line]).startswith(("import", "from"))
        return not is_at_margin and not self.running(place)

    def _read_branches(self, path: str) -> list[Branch]:
        facts, possible = self._index.facts, self.possible(parent(path))
        return facts.examined(path, list[Branch], dead_branches, possible)

    def select_keys(
        self, where: frozenset[Environment], every: frozenset[Environment]
    ) -> list[str]:
        """Those that pick out some environments. None do if it takes both version and platform."""
        platforms, versions = {x.platform for x in where}, {x.version for x in where}
        if where == {x for x in every if x.platform in platforms}:
            return sorted(map(self._os_key, platforms))
        if where == {x for x in every if x.version in versions}:
            return [self._version_key.format(*version) for version in sorted(versions)]
        return []

    def _os_key(self, platform: str) -> str:
        if self._index.declared.platforms_repository:
            return _OS.format(platform).replace(
                "platforms", self._index.declared.platforms_repository, 1
            )
        return _OS_WITHOUT_PLATFORMS.format(platform.replace("macos", "darwin"))

    def meaning(self, key: str, every: frozenset[Environment]) -> frozenset[Environment] | None:
        """Where a key of a `select` holds; None if it is about something else."""
        key = key.replace(":osx", ":macos").replace(":darwin", ":macos")
        for platform in PLATFORMS:
            keys = (x.format(platform) for x in (_OS, _OS_WITHOUT_PLATFORMS))
            if key in (*keys, self._os_key(platform)):
                return frozenset(x for x in every if x.platform == platform)
        if key.startswith(self._version_key.partition("{")[0]) and name_of(key).count(".") == 1:
            return frozenset(x for x in every if key == self._version_key.format(*x.version))
        return None
