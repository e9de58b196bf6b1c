"""What each file is for: library, binary or test, and whether only tests may use it."""

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import filterfalse

from buildgen._graph.search import reachable
from buildgen._policy.patterns import path_matches
from buildgen._policy.schema import Role
from buildgen._regex import regex
from buildgen._resolve.index import Index
from buildgen._resolve.targets import TargetTable
from buildgen._resolve.trail import users_of
from buildgen._workspace.paths import basename, parent

_DEFINES_ANYTHING = regex(r"^(def|class) ", re.MULTILINE)
_DEFINES_TESTS = regex(r"^\s*(async )?def test|^assert |^class (Test\w*|\w*Tests?)\b", re.MULTILINE)


class Roles:
    """Answers as of the moment it is made, so that new targets do not change them."""

    def __init__(self, index: Index, homes: Mapping[str, str]) -> None:
        """`homes` has the package of each new file."""
        self._index = index
        self._homes = homes
        self._is_named_as_test = index.testing.is_named_as_test
        self._targets = TargetTable(index.targets)

    def of(self, path: str) -> Role:
        name = basename(path)
        if name in ("__init__.py", "conftest.py"):
            return "library"
        is_test = self._is_named_as_test(path) and not self._index.testing.is_passed_over(path)
        if name == "__test__.py" or (is_test and not self._is_helper(path)):
            return "test"
        is_script = name == "__main__.py" or self._index.sources[path].has_main_guard
        return "binary" if is_script else "library"

    def looks_like_test_code(self, path: str) -> bool:
        helpers = self._index.policies.at(parent(path)).generate.test_helpers
        return (
            self.of(path) == "test" or self._is_named_as_test(path) or path_matches(helpers, path)
        )

    def _is_helper(self, path: str) -> bool:
        """Such as `test_utils.py`: others import it, and a test of it would run nothing."""
        if self._index.sources[path].has_main_guard or not self.is_imported(path):
            return False
        text = self._index.facts.text_of_source(path)
        return bool(_DEFINES_ANYTHING.search(text)) and not _DEFINES_TESTS.search(text)

    def is_imported(self, path: str) -> bool:
        self._index.trail.read(path, [users_of(path)])
        importers = self._index.resolver.importers(path)
        is_used = any(importer != path and self._is_built(importer) for importer, _ in importers)
        return is_used or path in self._entry_points

    def _is_built(self, path: str) -> bool:
        return path in self._homes or (path in self._targets.owners and path in self._index.sources)

    @cached_property
    def _entry_points(self) -> set[str]:
        """The files that the projects' scripts call."""
        index = self._index
        projects = (x for x in index.projects.all if index.policies.at(x.folder).generate.scripts)
        found = (index.resolver.resolve(x.module, y.folder) for y in projects for x in y.scripts)
        return {file for resolution in found if resolution for file in resolution.files}

    def is_testonly(self, path: str) -> bool:
        return self._is_built(path) and (self._is_declared_testonly(path) or path in self._guessed)

    @cached_property
    def _guessed(self) -> set[str]:
        """A pattern is only a guess: a new file that other code imports is not `testonly`."""
        alike = filter(self.looks_like_test_code, self._homes)
        if not (guessed := set(filterfalse(self._is_declared_testonly, alike))):
            return guessed

        def guessed_needs(path: str) -> list[str]:
            imported = (file for _, x in self._index.resolver.imports_of(path) for file in x.files)
            needed = (*imported, *self._index.parent_inits(path))
            return [file for file in needed if file in guessed]

        built = (x for x in self._index.sources if x not in guessed and self._is_built(x))
        others = filterfalse(self._is_declared_testonly, built)
        return guessed.difference(reachable(others, guessed_needs))

    def _is_declared_testonly(self, path: str) -> bool:
        if owners := self._targets.owning(path):
            libraries = [owner for owner in owners if owner.role == "library"]
            return all(owner.is_testonly for owner in libraries or owners)
        package = self._index.packages.get(self._homes[path])
        return package is not None and package.default_testonly
