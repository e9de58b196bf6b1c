"""Reads the packages that every build deletes, from the workspace's `.bazelrc` and its imports.

Other commands, and a `--config` that people have to ask for, prove nothing about a plain build.
"""

import posixpath
import shlex
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from buildgen._errors import BuildgenError
from buildgen._regex import regex
from buildgen._workspace.files import Files
from buildgen._workspace.git import ignored_files

_BUILD_COMMANDS = ("always", "common", "build")
_CONTINUATION = regex(r"\\\r?\n")
_LINE_OF_INTEREST = ("import", "--config", "--deleted_packages")
_OWN_REPOSITORY = regex(r"^@{0,2}//")

_Sections = dict[str, list[str]]
"""The rest of each line, by its first word: `build`, or `build:NAME` for a config."""


class Bazelrc(NamedTuple):
    """What the workspace's own rc files say."""

    paths: frozenset[str] = frozenset()
    """Those files, whether or not they exist."""
    deleted_packages: frozenset[str] = frozenset()


def read_bazelrc(files: Files) -> Bazelrc:
    """A file that git ignores is one person's own, and must not change what all of them share."""
    found = _read(files, skipped=())
    imported = list(filter(files.exists, found.paths - {".bazelrc"}))
    if found.deleted_packages and imported:
        return _read(files, skipped=ignored_files(Path(files.root), imported))
    return found


def _read(files: Files, skipped: Container[str]) -> Bazelrc:
    paths, sections = [".bazelrc"], _Sections()
    for path in paths:  # the values of the flag add up, so their order does not matter
        for command, rest in () if path in skipped else _lines(files, path):
            if command not in ("import", "try-import"):
                sections.setdefault(command, []).append(rest)
            elif (imported := _imported_path(rest)) and imported not in paths:
                paths.append(imported)
    return Bazelrc(frozenset(paths), frozenset(_deleted_packages(sections)))


def _lines(files: Files, path: str) -> Iterator[list[str]]:
    with suppress(BuildgenError):  # Bazel passes over an optional file that it cannot read
        for line in _CONTINUATION.sub("", files.text(path)).split("\n"):
            if any(map(line.__contains__, _LINE_OF_INTEREST)):
                yield [*line.split(maxsplit=1), ""][:2]


def _imported_path(text: str) -> str:
    """Empty for a file outside the workspace, which differs from one machine to the next."""
    path = posixpath.normpath("".join(_words(text)).removeprefix("%workspace%/"))
    return "" if path.partition("/")[0] in ("", ".", "..") or ":" in path else path


def _deleted_packages(sections: _Sections) -> Iterator[str]:
    suffixes = [""]
    for suffix in suffixes:
        lines = (x for command in _BUILD_COMMANDS for x in sections.get(command + suffix, ()))
        words = (word for line in lines for word in _words(line))
        for word in words:
            flag, has_value, value = word.partition("=")
            if flag in ("--config", "--deleted_packages"):
                value = value if has_value else next(words, "")
            if flag == "--config" and f":{value}" not in suffixes:
                suffixes.append(f":{value}")
            elif flag == "--deleted_packages" and value:
                yield from (_OWN_REPOSITORY.sub("", name) for name in value.split(","))


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text, comments=True)
    except ValueError:  # a quote is left open
        return []
