"""The Python projects of a workspace, and pytest's configuration for each folder."""

import posixpath
import re
from collections.abc import Callable
from functools import cache, cached_property
from itertools import chain
from typing import Any

from msgspec.structs import replace

from buildgen._facts.facts import Facts
from buildgen._findings import Finding, Place
from buildgen._project.pyproject import Project, read_project
from buildgen._project.pytest_config import CONFIG_NAMES, PytestConfig, is_test_path, read_config
from buildgen._project.setup_files import read_setup
from buildgen._workspace.paths import ancestors, is_hidden, join, parent

_PROJECT_FILE = "pyproject.toml"
_SETUP_FILES = ("setup.cfg", "setup.py")
PROJECT_FILES = frozenset({_PROJECT_FILE, *_SETUP_FILES})
_MARKING_A_PROJECT = PROJECT_FILES.union(CONFIG_NAMES)
_REMEDY = "Repair it. Until then nothing is taken from it."


class Projects:
    """Each file is read when it is first asked for."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._tree = facts.tree
        self.findings: list[Finding] = []
        self.files_read: set[str] = set()
        self.at = cache(self._nearest)
        self.pytest_config = cache(self._pytest_config)
        self.root = cache(self._root)
        self._in = cache(self._project_in)

    @cached_property
    def all(self) -> list[Project]:
        folders = (x for x, y in self._tree.folders.items() if not PROJECT_FILES.isdisjoint(y))
        return [
            x for folder in sorted(folders) if not is_hidden(folder) and (x := self._in(folder))
        ]

    def place(self, path: str, word: str) -> Place:
        """The first line of a configuration file that has a word, outside comments."""
        pattern = re.compile(rf"[^#]*(?<![\w-]){re.escape(word)}(?![\w-])")
        lines = enumerate(self._facts.files.text(path).split("\n"), 1)
        return Place(path, next((number for number, line in lines if pattern.match(line)), 1))

    def version(self, project: Project) -> tuple[str, str]:
        """With the file that has it in plain text. It is empty if it takes code to find out."""
        if project.version:
            return project.version, project.path
        module, path, variable = project.version_source or ("", "", "")
        roots = (project.folder, join(project.folder, "src"), *project.roots) if module else ()
        stems = [join(root, module.replace(".", "/")) for root in roots]
        paths = [join(project.folder, path)] if path else []
        paths += [stem + end for stem in stems for end in ("/__init__.py", ".py")]
        assignment = rf"""^(?:\w+ = )*(?:{variable})(?: *[:=] *\w+)* *= *["']([^"']+)["'] *(#|$)"""
        places = [(x, assignment if variable else r"\A\s*(\S+)") for x in paths]
        # A source distribution records what its back end computed.
        for path, pattern in (*places, (join(project.folder, "PKG-INFO"), r"^Version: *(\S+)")):
            self.files_read.add(path := posixpath.normpath(path))
            text = self._facts.text_of_source(path) if self._tree.has_file(path) else ""
            if found := re.search(pattern, text.replace("\r", ""), re.MULTILINE):
                return found[1], path
        return "", project.path

    def _nearest(self, folder: str) -> Project | None:
        found = filter(None, map(self._in, ancestors(folder)))
        return next((project for project in found if project.name or project.requires_python), None)

    def _root(self, folder: str) -> str | None:
        """The nearest folder with the files of a project or of pytest."""
        names = self._tree.folders.get(folder, ())
        if not _MARKING_A_PROJECT.isdisjoint(names):
            return folder
        return self.root(parent(folder)) if folder else None

    def _project_in(self, folder: str) -> Project | None:
        path = join(folder, _PROJECT_FILE)
        project: Project | None = self._read(path, Project, read_project)
        if project.name if project else self._tree.has_file(path):
            return project
        older = (self._read(join(folder, name), Project, read_setup) for name in _SETUP_FILES)
        if named := next((x for x in older if x and x.name), None):
            fields = {x: getattr(named, x) for x in ("path", "name", "version", "version_source")}
            return replace(project or Project(path), **fields)
        return project

    def _pytest_config(self, folder: str) -> PytestConfig | None:
        if (root := self.root(folder)) != folder:
            return None if root is None else self.pytest_config(root)
        configs = (
            self._read(join(root, x), PytestConfig | None, read_config) for x in CONFIG_NAMES
        )
        found: PytestConfig | None = next(filter(None, configs), None)
        if found is None:
            return self.pytest_config(parent(folder)) if folder else None
        entries = found.paths("testpaths")
        if entries and not any(map(self._is_any_path, entries)):  # pytest then searches everywhere
            return replace(found, options=found.options | {"testpaths": []})
        return found

    def _is_any_path(self, entry: str) -> bool:
        paths = chain(self._tree.folders, self._tree.python_files)
        return self._tree.has_file(entry) or any(is_test_path(path, entry) for path in paths)

    def _read(self, path: str, kind: Any, read: Callable[[bytes, str], object]) -> Any:
        if not self._tree.has_file(path):
            return None
        self.files_read.add(path)
        try:
            return self._facts.examined(path, kind, read, path)
        except (ValueError, RecursionError) as error:
            line = re.search(r"line +(\d+)", str(error))
            place = path, int(line[1]) if line else 1
            message = f"cannot read this file: {error}"
            self.findings.append(Finding("bad-project-file", *place, message, remedy=_REMEDY))
            return None
