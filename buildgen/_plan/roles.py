"""What each file is for: library, binary or test, and whether only tests may use it."""

from collections.abc import Container
from functools import cached_property

from buildgen._plan.graph import reachable
from buildgen._policy.patterns import path_matches
from buildgen._policy.schema import Role
from buildgen._resolve.index import Index
from buildgen._resolve.needs import parent_inits
from buildgen._workspace.paths import basename, parent


class Roles:
    """Answers as of the moment it is made, so that new targets do not change them."""

    def __init__(self, index: Index, new_files: Container[str]) -> None:
        self._index = index
        self._new_files = new_files
        self._owners = {path: index.targets.owning(path) for path in index.sources}
        self._built = [path for path, owners in self._owners.items() if owners or path in new_files]

    def of(self, path: str) -> Role:
        name = basename(path)
        if name in ("__init__.py", "conftest.py"):
            return "library"
        tests = self._index.policies.at(parent(path)).generate.tests
        if name == "__test__.py" or path_matches(tests, path):
            return "test"
        is_script = name == "__main__.py" or self._index.sources[path].has_main_guard
        return "binary" if is_script else "library"

    @cached_property
    def imported(self) -> set[str]:
        return {file for path in self._built for file in self._imports(path) if file != path}

    @cached_property
    def testonly(self) -> set[str]:
        """A pattern is only a guess: a new file that other code imports is not `testonly`."""
        suspected = set(filter(self._is_test_code, self._built))
        others = [path for path in self._built if path not in suspected]

        def new_files_needed(path: str) -> list[str]:
            needed = (*self._imports(path), *parent_inits(self._index, path))
            return [file for file in needed if file in self._new_files]

        return suspected - set(reachable(others, new_files_needed))

    def _imports(self, path: str) -> list[str]:
        return [file for _, found in self._index.resolver.imports_of(path) for file in found.files]

    def _is_test_code(self, path: str) -> bool:
        if owners := self._owners[path]:
            return all(owner.is_testonly for owner in owners)
        helpers = self._index.policies.at(parent(path)).generate.test_helpers
        return self.of(path) == "test" or path_matches(helpers, path)
