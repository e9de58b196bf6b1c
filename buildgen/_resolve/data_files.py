"""The files of the workspace that sources read at run time."""

import posixpath
import re
from collections.abc import Iterable
from functools import cache, cached_property, partial
from itertools import takewhile
from typing import TYPE_CHECKING

from msgspec.structs import replace

from buildgen._bazel.glob import glob
from buildgen._findings import Place
from buildgen._memo import recent
from buildgen._policy.patterns import path_matches
from buildgen._python.cues import LOOKS_UP
from buildgen._python.lookups import Lookup, Lookups, read_lookups
from buildgen._python.path_values import HERE, MODULE, STEM, UNKNOWN
from buildgen._record import Record
from buildgen._regex import regex
from buildgen._resolve.trail import WORKSPACE, lookups_in
from buildgen._workspace.paths import ancestors, basename, is_within, join, parent
from buildgen._workspace.tree import BUILD_NAMES

if TYPE_CHECKING:
    from buildgen._resolve.index import Index

EVERYTHING = "**"
_WILDCARDS = regex(rf"(?:[*?{UNKNOWN}]|\[.*?\])+")
_NOT_IN_LABELS = (":", "\\")
_IN_ANY_FOLDER = ("__init__.py", "conftest.py")
_NO_LOOKUPS = Lookups()


class Data(Record, frozen=True):
    """A file, or files of a folder, and the line that asks for them."""

    place: Place
    path: str
    pattern: str = ""
    """For a folder, a glob: one name, with or without `**/` before it, or else `EVERYTHING`."""
    has_python: bool = True
    """False where the Python files are code, which deps bring."""
    is_proven: bool = True


class DataFiles:
    """Turns the paths that sources build into files of the workspace."""

    def __init__(self, index: "Index") -> None:
        self._index = index
        self._tree = index.tree
        self.of = cache(self._of)
        self.lookups_of = recent(self._lookups_of)
        self.files = cache(self._files)
        self.excludes = cache(self._excludes)
        self._matching = cache(self._glob)

    def may_look_up(self, path: str) -> bool:
        """Whether a source may have any lookups that are sure."""
        source = self._index.sources.get(path)
        return bool(
            source and source.cues & LOOKS_UP and not self._index.policies.is_excluded(path)
        )

    def read_ahead(self, paths: Iterable[str]) -> list[str]:
        """Those that may have lookups. They are read in one go, so that several processes can."""
        return list(self._index.facts.lookups(list(filter(self.may_look_up, paths))))

    def _lookups_of(self, path: str, is_test_code: bool) -> Lookups:
        """Test code also names files by plain strings, and so is always read."""
        facts = self._index.facts
        if is_test_code:
            return facts.examined(path, Lookups, read_lookups, True)
        if not self.may_look_up(path):
            return _NO_LOOKUPS
        return facts.lookups([path])[path]

    def _files(self, data: Data) -> list[str]:
        if not data.pattern:
            return [data.path] if self._may_enter(data, parent(data.path)) else []
        found = self._matching(data)
        is_code = () if data.has_python else (".py",)
        return [
            x
            for x in found
            if not x.endswith((".pyc", *is_code)) and basename(x) not in BUILD_NAMES
            if not any(sign in x for sign in _NOT_IN_LABELS)
        ]

    def _excludes(self, data: Data) -> list[str]:
        """What makes a glob of its pattern give its `files`."""
        found = self._matching(data)
        odd = [f"**/*{x}*" for x in _NOT_IN_LABELS if any(x in file for file in found)]
        odd += [f"{pattern}/**" for pattern in odd]
        if data.pattern != EVERYTHING:
            return odd
        has_code = not data.has_python or any(file.endswith(".py") for file in found)
        return [*odd, *BUILD_NAMES, *["**/*.pyc"] * has_code, *["**/*.py"] * (not data.has_python)]

    @cached_property
    def python_samples(self) -> set[str]:
        """The Python files that some source reads as data, from a folder other than its own."""
        paths = self.read_ahead(self._index.sources)
        self._index.trail.read(WORKSPACE, map(lookups_in, paths))
        every = (data for path in paths for data in self.of(path, False) if data.is_proven)
        apart = (
            x for x in every if not is_within(x.place.path, x.path if x.pattern else parent(x.path))
        )
        found = (
            (file, data) for data in apart for file in self.files(data) if file.endswith(".py")
        )
        # A single file may as well be a script that is run, and need its deps.
        return {file for file, data in found if data.pattern or self._cannot_run(file)}

    def _cannot_run(self, path: str) -> bool:
        if (source := self._index.sources.get(path)) is None or source.has_main_guard:
            return False
        imports = self._index.resolver.imports_of(path)
        return bool(source.problem) or any(found.is_unresolved for _, found in imports)

    def _of(self, path: str, is_test_code: bool) -> list[Data]:
        lookups = self.lookups_of(path, is_test_code)
        is_test = is_test_code and self._index.testing.is_named_as_test(path)
        anchored = [*lookups.paths, *(() if is_test else lookups.shared_paths)]
        found = [x for lookup in anchored if (x := self._anchored(path, lookup))]
        for lookup in lookups.relative_paths if is_test_code else ():
            starts = dict.fromkeys(
                ("", self._index.projects.root(parent(path)) or "", parent(path))
            )
            found += (x for start in starts if (x := self._guessed(path, start, lookup)))
        # A test that globs its inputs mostly finds their expected outputs beside them.
        globbed = (x for x in found if is_test_code and x.pattern not in ("", EVERYTHING))
        whole = [
            self._data(path, x.path, UNKNOWN, Lookup("", x.place.line, False)) for x in globbed
        ]
        return [x for x in (*whole, *found) if x and x.path != path]

    def is_newly_read(self, data: Data) -> bool:
        """Whether its line has a path that an earlier version of the source did not have."""
        path, line = data.place
        now = {x.text for x in self.lookups_of(path, False).paths if x.line == line}
        versions = map(read_lookups, self._index.change.earlier.get(path, ()))
        return any(now - {x.text for x in version.paths} for version in versions)

    def beside(self, place: Place, template: str) -> Data | None:
        """What a path from the folder of a source leads to; `{stem}` is that source's name."""
        text = f"{HERE}/{template}".replace("{stem}", STEM)
        return self._anchored(place.path, Lookup(text, place.line))

    def folder_of(self, value: str, source: str) -> str | None:
        """Where a path that starts at `HERE` or at a module starts."""
        head = value.partition("/")[0]
        if not head.startswith(MODULE):
            return parent(source)
        module = head.removeprefix(MODULE).lstrip(".")
        if dots := len(head) - 1 - len(module):
            # `from . import a` is spelled `..a`, and `from .a import b` is `.a.b`.
            roots = [posixpath.normpath(source + "/.." * (dots - ("." not in module)))]
        else:
            roots = [*self._index.roots.above(parent(source))]
            roots += self._index.roots.offering(module.partition(".")[0])
        for stem in (join(root.removeprefix("."), module.replace(".", "/")) for root in roots):
            if module and stem in self._tree.folders:
                return stem
            if f"{stem}.py" in self._tree.python_files:
                return parent(stem)
        return None

    def _anchored(self, source: str, lookup: Lookup) -> Data | None:
        if (start := self.folder_of(lookup.text, source)) is None:
            return None
        rest = lookup.text[1:] if lookup.text[0] == HERE else lookup.text.partition("/")[2]
        if lookup.text[0] == MODULE and rest == "__init__.py":  # a bare `module.__file__`
            return None
        data = self._data(source, start, rest.replace(STEM, basename(source)[:-3]), lookup)
        if data and lookup.text[0] == HERE and not self._stays_near(source, data.path):
            return replace(data, is_proven=False)
        return data

    def _stays_near(self, source: str, path: str) -> bool:
        """A script that climbs out of its Python package mostly works on the checkout itself."""
        folders = ancestors(parent(source))
        inits = takewhile(lambda x: f"{x}/__init__.py" in self._tree.python_files, folders)
        is_test = self._index.testing.is_named_as_test(source) or basename(source) == "conftest.py"
        return is_test or is_within(path, [folders[0], *inits][-1])

    def _guessed(self, source: str, start: str, lookup: Lookup) -> Data | None:
        first = lookup.text.partition("/")[0]
        is_common = first in _IN_ANY_FOLDER
        if _WILDCARDS.search(first) or not first.strip(".") or is_common:
            return None
        return self._data(source, start, lookup.text, lookup)

    def _data(self, source: str, start: str, rest: str, lookup: Lookup) -> Data | None:
        parts = posixpath.normpath(f"./{start}/{rest}").split("/")
        if parts[0] == "..":
            return None
        fixed = next((n for n, part in enumerate(parts) if _WILDCARDS.search(part)), len(parts))
        path, place = "/".join(x for x in parts[:fixed] if x != "."), Place(source, lookup.line)
        if fixed == len(parts) and self._tree.has_file(path):
            is_usable = not any(sign in path for sign in _NOT_IN_LABELS)
            return Data(place, path, is_proven=lookup.is_sure) if is_usable else None
        if path not in self._tree.folders:
            return None
        pattern = _pattern(parts[fixed:])
        is_deep = pattern.startswith(EVERYTHING)
        is_top = path in ("", self._index.projects.root(parent(source)))
        if is_top and is_deep:
            return None
        init = join(path, "__init__.py")
        is_for_tests = path_matches(self._index.policies.at(path).generate.test_helpers, init)
        holds_code = is_within(source, path) or (
            init in self._tree.python_files and not is_for_tests
        )
        is_wide = holds_code and is_deep
        return Data(place, path, pattern, not is_wide, lookup.is_sure and not is_wide)

    def _glob(self, data: Data) -> list[str]:
        tree, found = self._tree, []
        pending = [data.path]
        for folder in filter(partial(self._may_enter, data), pending):
            names = glob(tree.folders[folder], [data.pattern.rpartition("/")[2]], ())
            found += [join(folder, name) for name in names]
            if data.pattern.startswith(EVERYTHING):
                pending += (join(folder, name) for name in tree.subfolders.get(folder, ()))
        return found

    def _may_enter(self, data: Data, folder: str) -> bool:
        """A guess edits no hand-written BUILD file but that of its own source."""
        home, own = (self._tree.package_of[x] for x in (folder, parent(data.place.path)))
        if data.is_proven or home is None or home == own:
            return True
        package = self._index.packages.get(home)
        is_empty = package and not (package.rules or package.problem)
        return (
            bool(package and (package.managed or is_empty)) or self._index.policies.at(home).managed
        )


def _pattern(parts: list[str]) -> str:
    """For what follows the first wildcard. A name that is not known may hold slashes."""
    name = _WILDCARDS.sub("*", parts[-1]) if parts else ""
    if not re.search(r"\.\w+$", name) or re.search(r"[()\[\]{}]", name):
        return EVERYTHING
    return f"**/{name}" if parts[1:] or parts[0].startswith(UNKNOWN) else name
