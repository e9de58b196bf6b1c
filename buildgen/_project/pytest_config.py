"""Reads pytest's configuration file, in any of its forms."""

import posixpath
import shlex
from fnmatch import fnmatchcase

from buildgen._characters import parse_failure
from buildgen._project.tables import read_toml, table_at
from buildgen._record import Record
from buildgen._workspace.paths import ancestors, basename, is_within, parent

CONFIG_NAMES = (
    *("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)
"""In the order in which pytest tries them."""
_BY_LINES = ("filterwarnings", "markers", "env")


class PytestConfig(Record, frozen=True):
    """The options of one configuration file, each as its words or lines."""

    path: str
    options: dict[str, list[str]]

    def paths(self, key: str) -> list[str]:
        """From the workspace root."""
        return list(map(self._from_root, self.options.get(key, ())))

    def arguments(self, flag: str) -> list[str]:
        """What `addopts` gives an option, as in `--ignore=a` and `--ignore a`."""
        words = [part for word in self.options.get("addopts", ()) for part in word.split("=", 1)]
        return [value for word, value in zip(words, [*words[1:], ""], strict=False) if word == flag]

    def names_a_test(self, path: str) -> bool:
        patterns = self.options.get("python_files", ("test_*.py", "*_test.py"))
        return any(_matches(path, pattern) for pattern in patterns)

    def starts(self) -> list[str]:
        """Where collection may start. Any plain word of `addopts` could be a path."""
        words = (x for x in self.options.get("addopts", ()) if not x.startswith("-"))
        return [*(self.paths("testpaths") or [parent(self.path)]), *map(self._from_root, words)]

    def looks_at(self, path: str) -> bool:
        """Whether `pytest` with no arguments comes by a file."""
        starts, way = self.starts(), ancestors(path)
        start = next((x for x in way if any(is_test_path(x, each) for each in starts)), None)
        ignored = [*self.arguments("--ignore"), *self.arguments("--ignore-glob")]
        if start is None or any(fnmatchcase(x, self._from_root(y)) for x in way for y in ignored):
            return False
        entered = [x for x in way[1:] if x != start and is_within(x, start)]
        patterns = self.options.get("norecursedirs", ())
        return not any(_matches(folder, x) for folder in entered for x in patterns)

    def _from_root(self, path: str) -> str:
        full = posixpath.normpath(posixpath.join(parent(self.path), path))
        return "" if full == "." else full


def is_test_path(path: str, entry: str) -> bool:
    """An entry of `testpaths` is a glob, in which `**` may also stand for no folder."""
    return fnmatchcase(path, entry) or fnmatchcase(path, entry.replace("**/", ""))


def _matches(path: str, pattern: str) -> bool:
    """A pattern with a slash is for the end of the path, and any other for its last name."""
    if "/" in pattern:
        return fnmatchcase(f"/{path}", f"*/{pattern}")
    return fnmatchcase(basename(path), pattern)


def read_config(data: bytes, path: str) -> PytestConfig | None:
    """None if the file is not for pytest. Raises ValueError or RecursionError."""
    name = basename(path)
    if b"pytest" not in data and "pytest" not in name:
        return None
    table = _toml_table(name, data) if name.endswith(".toml") else _ini_table(name, data)
    if table is None and "pytest" not in name:
        return None
    return PytestConfig(path, {key: _words(key, value) for key, value in (table or {}).items()})


def _toml_table(name: str, data: bytes) -> dict[str, object] | None:
    document = read_toml(data)
    table = table_at(document.get("tool") if name == "pyproject.toml" else document, "pytest")
    return table_at(table, "ini_options") if "ini_options" in table else table or None


def _ini_table(name: str, data: bytes) -> dict[str, object] | None:
    import configparser

    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    parser.optionxform = str  # type: ignore[assignment]  # keys keep their case
    try:
        parser.read_file(data.decode("utf-8-sig").splitlines(), name)
    except (configparser.Error, UnicodeDecodeError) as error:
        raise ValueError(" ".join(parse_failure(error, data).split())) from error
    section = "tool:pytest" if name == "setup.cfg" else "pytest"
    return dict(parser[section]) if section in parser else None


def _words(key: str, value: object) -> list[str]:
    if isinstance(value, list):
        return list(map(str, value))
    if key in _BY_LINES:
        return [line.strip() for line in str(value).splitlines() if line.strip()]
    try:
        return shlex.split(str(value))
    except ValueError:  # an option of another type may hold a lone quote
        return [str(value)]
