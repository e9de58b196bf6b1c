"""The files that a project ships inside its Python packages, and the sources that carry each."""

import re
from collections.abc import Iterator
from posixpath import splitext
from typing import TYPE_CHECKING

from buildgen._bazel.glob import glob
from buildgen._policy.patterns import path_matches
from buildgen._project.pyproject import Project
from buildgen._resolve.data_files import EVERYTHING, Data
from buildgen._workspace.paths import ancestors, is_hidden, is_within, join, parent, relative

if TYPE_CHECKING:
    from buildgen._resolve.index import Index

_NOT_READ_AT_RUN_TIME = (
    *(".py", ".pyc", ".pyi", ".typed", ".bazel", ".bzl", "/BUILD"),
    *(".c", ".cc", ".cpp", ".h", ".pxd", ".pyx", ".rs"),
)


def package_data(index: "Index") -> dict[str, list[Data]]:
    """By source: an `__init__.py` with code, or else each module beside it."""
    found: dict[str, dict[Data, None]] = {}
    for project in index.projects.all:
        for package, pattern in project.package_data:
            word = "build-backend" if pattern == EVERYTHING else pattern
            place = index.projects.place(project.path, word)
            for file in _declared_files(index, project, package, pattern):
                folder = next((x for x in ancestors(parent(file)) if _modules(index, x)), "")
                if f"{folder}/__init__.py" not in index.sources:
                    continue
                top, slash, _ = relative(file, folder).partition("/")
                suffix = splitext(pattern)[1]
                by_suffix = f"**/*{suffix}" if suffix[1:].isalnum() else EVERYTHING
                is_many = bool(slash) and "*" in pattern
                what = (join(folder, top), by_suffix) if is_many else (file, "")
                data = Data(place, *what, has_python=False, is_proven=pattern != EVERYTHING)
                for source in _modules(index, folder):
                    found.setdefault(source, {})[data] = None
    return {source: list(each) for source, each in found.items()}


def _declared_files(index: "Index", project: Project, package: str, pattern: str) -> Iterator[str]:
    tree, helpers = index.tree, index.policies.at(project.folder).generate.test_helpers
    roots = {project.folder, join(project.folder, "src"), *project.roots}
    if package == "*":
        packages = (x for x in tree.folders if f"{x}/__init__.py" in index.sources)
        folders = [x for x in packages if index.projects.at(x) == project]
    else:
        folders = (
            [join(x, package.replace(".", "/")) for x in roots] if package else [project.folder]
        )
    wide = re.sub(r"\?|\[.*?\]", "*", pattern.rstrip("/"))
    for folder in filter(tree.folders.__contains__, folders):
        below = (x for x in tree.folders if is_within(x, folder))
        names = [relative(join(x, name), folder) for x in below for name in tree.folders[x]]
        for name in glob(names, [wide] if package else [wide, f"{wide}/**"], ()):
            path = join(folder, name)
            if not (path.endswith(_NOT_READ_AT_RUN_TIME) or is_hidden(name)):
                yield from [path] * (not path_matches(helpers, relative(path, project.folder)))


def _modules(index: "Index", folder: str) -> list[str]:
    paths = (join(folder, name) for name in index.tree.folders[folder] if name.endswith(".py"))
    with_code = [x for x in paths if x in index.sources and index.sources[x].has_code]
    return [x for x in with_code if x.endswith("/__init__.py")] or with_code
