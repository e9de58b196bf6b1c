"""Reads `pyproject.toml`, with the tables of the usual build back ends."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from buildgen._project.tables import read_toml, string_at, strings_at, table_at
from buildgen._record import Record
from buildgen._regex import regex
from buildgen._wheel_name import NAME_PATTERN, is_valid, normalize
from buildgen._workspace.paths import parent

_Places = tuple[tuple[str, ...], ...]
"""Paths of keys below `tool`."""

_NAMING_A_ROOT: _Places = (
    ("setuptools", "packages", "find", "where", "*"),
    ("setuptools", "package-dir", ""),
    ("poetry", "packages", "*", "from"),
    ("pdm", "build", "package-dir"),
    ("maturin", "python-source"),
    ("uv", "build-backend", "module-root"),
)
_NAMING_A_PACKAGE: _Places = (
    ("hatch", "build", "packages", "*"),
    ("hatch", "build", "targets", "wheel", "packages", "*"),
    ("scikit-build", "wheel", "packages", "*"),
)
_NAMING_DATA = (
    ("poetry", "include", "*"),
    ("poetry", "include", "*", "path"),
    ("pdm", "build", "includes", "*"),
    ("hatch", "build", "include", "*"),
    ("hatch", "build", "targets", "wheel", "include", "*"),
)
_SHIP_WHOLE_PACKAGES = ("flit", "hatchling", "poetry", "pdm", "uv_build")
_ENTRY_POINT = regex(r"\s*([\w.]+)\s*(?::\s*([\w.]+))?\s*(?:\[.*\]\s*)?", re.ASCII)


class EntryPoint(NamedTuple):
    """`NAME = "MODULE:FUNCTION"` in some group."""

    group: str
    name: str
    module: str
    function: str


class VersionSource(NamedTuple):
    """A module or a file that holds the version: in a variable, or else alone."""

    module: str = ""
    path: str = ""
    variable: str = ""


class Project(Record, frozen=True):
    """From `pyproject.toml` or a file of setuptools. Its paths are from the workspace root."""

    path: str
    name: str = ""
    version: str = ""
    version_source: VersionSource | None = None
    requires_python: str = ""
    entry_points: tuple[EntryPoint, ...] = ()
    extras: tuple[str, ...] = ()
    """The distributions that only its extras require."""
    roots: tuple[str, ...] = ()
    """The folders in which its build back end finds the packages."""
    package_data: tuple[tuple[str, str], ...] = ()
    """Globs, each from a Python package; from any for `*`, and from the project's folder for ""."""

    @property
    def folder(self) -> str:
        return parent(self.path)

    @property
    def scripts(self) -> list[EntryPoint]:
        return [x for x in self.entry_points if x.group == "console_scripts" and x.function]


def read_project(data: bytes, path: str) -> Project:
    """Raises ValueError or RecursionError."""
    document = read_toml(data)
    project, tool = table_at(document, "project"), table_at(document, "tool")
    name = string_at(project, "name") or string_at(tool, "poetry", "name")
    module = string_at(tool, "flit", "module", "name") or normalize(name)
    backend = string_at(document, "build-system", "build-backend")
    extras = strings_at(project, "optional-dependencies", "*", "*")
    roots = (posixpath.normpath(posixpath.join(parent(path), x)) for x in _roots(tool))
    return Project(
        path,
        name if is_valid(name) else "",
        string_at(project, "version") or string_at(tool, "poetry", "version"),
        _version_source(tool, module if backend.startswith("flit") else ""),
        string_at(project, "requires-python") or _poetry_python(tool),
        tuple(_entry_points(project, tool)),
        tuple(sorted({normalize(x[0]) for text in extras if (x := re.match(NAME_PATTERN, text))})),
        tuple(sorted(set(roots))),
        (*_package_data(tool), *[(module, "**")] * backend.startswith(_SHIP_WHOLE_PACKAGES)),
    )


def _poetry_python(tool: object) -> str:
    """`^3.9` and `~3.9` are Poetry's own spellings."""
    text = string_at(tool, "poetry", "dependencies", "python")
    return re.sub(r"~(\d\.\d+)[.\d]*", r"==\1.*", text).replace("^", ">=")


def _roots(tool: object) -> Iterator[str]:
    for keys in _NAMING_A_ROOT:
        yield from strings_at(tool, *keys)
    for keys in _NAMING_A_PACKAGE:
        yield from (parent(folder.rstrip("/")) for folder in strings_at(tool, *keys))
    for package, folder in table_at(tool, "setuptools", "package-dir").items():
        tail, folder = "/" + package.replace(".", "/"), str(folder).rstrip("/")
        if folder.endswith(tail):
            yield folder.removesuffix(tail)


def _version_source(tool: object, flit_module: str) -> VersionSource | None:
    dynamic = table_at(tool, "setuptools", "dynamic", "version")
    if attribute := string_at(dynamic, "attr"):
        module, _, variable = attribute.rpartition(".")
        return VersionSource(module, "", variable) if variable.isidentifier() else None
    if path := string_at(dynamic, "file") or string_at(dynamic, "file", "*"):
        return VersionSource("", path)
    if path := string_at(tool, "hatch", "version", "path"):
        return VersionSource("", path, "__version__|VERSION")
    if path := string_at(tool, "pdm", "version", "path"):
        return VersionSource("", path, "__version__")
    return VersionSource(flit_module, "", "__version__") if flit_module else None


def _entry_points(project: object, tool: object) -> Iterator[EntryPoint]:
    scripts = [table_at(project, key) for key in ("scripts", "gui-scripts")]
    groups: list[tuple[str, object]] = [
        ("console_scripts", table) for table in (table_at(tool, "poetry", "scripts"), *scripts)
    ]
    groups += (table_at(tool, "poetry", "plugins") | table_at(project, "entry-points")).items()
    for group, entries in groups:
        for name, value in table_at(entries).items():
            found = _ENTRY_POINT.fullmatch(str(value))
            if found and is_valid(group) and is_valid(name):
                yield EntryPoint(group, name, found[1], found[2] or "")


def _package_data(tool: object) -> Iterator[tuple[str, str]]:
    for package, patterns in table_at(tool, "setuptools", "package-data").items():
        yield from ((package or "*", pattern) for pattern in strings_at(patterns, "*"))
    for keys in _NAMING_DATA:
        yield from (("", pattern.lstrip("/")) for pattern in strings_at(tool, *keys))
