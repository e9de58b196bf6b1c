"""Reads from `pyproject.toml` the folders in which a build back end finds the packages."""

import posixpath
import tomllib
from collections.abc import Iterator

from buildgen._workspace.paths import parent

# Each is a path of keys below `tool`. `*` is every item of a list, or every value of a table.
_NAMING_A_ROOT = (
    ("setuptools", "packages", "find", "where", "*"),
    ("setuptools", "package-dir", ""),
    ("poetry", "packages", "*", "from"),
    ("pdm", "build", "package-dir"),
    ("maturin", "python-source"),
    ("uv", "build-backend", "module-root"),
)
_NAMING_A_PACKAGE = (
    ("hatch", "build", "packages", "*"),
    ("hatch", "build", "targets", "wheel", "packages", "*"),
    ("scikit-build", "wheel", "packages", "*"),
)


def project_roots(path: str, text: str) -> set[str]:
    """From the workspace root. Raises `tomllib.TOMLDecodeError`."""
    tool = tomllib.loads(text).get("tool")
    roots = [folder for keys in _NAMING_A_ROOT for folder in _strings(tool, keys)]
    packages = (folder for keys in _NAMING_A_PACKAGE for folder in _strings(tool, keys))
    roots += (parent(folder.rstrip("/")) for folder in packages)
    match tool:
        case {"setuptools": {"package-dir": dict() as folders}}:
            for package, folder in folders.items():
                tail, folder = "/" + package.replace(".", "/"), str(folder).rstrip("/")
                roots += [folder.removesuffix(tail)] if folder.endswith(tail) else []
    return {posixpath.normpath(posixpath.join(parent(path), root)) for root in roots}


def _strings(value: object, keys: tuple[str, ...]) -> Iterator[str]:
    if not keys:
        yield from [value] if isinstance(value, str) else []
    elif keys[0] == "*" and isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item, keys[1:])
    elif isinstance(value, dict):
        yield from _strings(value.get(keys[0]), keys[1:])
