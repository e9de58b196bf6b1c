"""Reads the distributions in a lock file, with their markers. Versions do not matter here."""

import io
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from buildgen._characters import note_on, parse_failure, why_not_text
from buildgen._graph.search import by_tail
from buildgen._pip.toml_locks import any_of, is_toml_lock, locked_packages
from buildgen._regex import regex
from buildgen._wheel_name import NAME_PATTERN, normalize

_MOST_PROBLEMS = 20  # A file of another kind would have one on every line.

# What lock files hold nearly always; it spares the slow import of `packaging`.
_PINNED = regex(
    rf"({NAME_PATTERN})\s*(?:\[[\w\s,.-]*\]\s*)?(?:==\s*\d[\w.!+*-]*\s*(?:;|$)|@\s*[^\s;])"
)
_COMMENT = regex(r"(?:^|\s)#.*")
_CONFLICT_MARKER = regex(r"^(?:<{7}|>{7})(?:\s|$)", re.MULTILINE)
_OPTION = regex(r"(--[a-z][a-z-]*|-[A-Za-z])[\s=]*(.*)")
_TRAILING_OPTIONS = regex(r"\s--[a-z].*")
_EGG = regex(rf"[#&]egg=({NAME_PATTERN})")
_SOURCE_ARCHIVES = (".tar.gz", ".zip")
_NAME_END = regex(r"[\s<>~=;\[]")  # as in rules_python's parse_requirements_txt
_NAME_NOT_FIRST = (
    "has a line that does not begin with a name on its own, which rules_python needs; "
    "write NAME==VERSION or NAME @ URL"
)


class Lock(NamedTuple):
    """What one lock file holds."""

    distributions: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()  # Workspace-relative paths of `-r` files, not followed.
    problems: tuple[tuple[int, str], ...] = ()  # Line and reason.
    markers: tuple[tuple[str, str], ...] = ()  # For distributions that are only locked with one.


class _BadLineError(Exception):
    """The reason never quotes the line, since a URL may hold a password."""


def parse_lock(
    path: str, data: bytes, *, heeds_edges: bool = True, needs_name_first: bool = False
) -> Lock:
    """Read a requirements file or a lock in TOML; `path` is relative to the workspace.

    Requirements are read as pip reads them or, with `needs_name_first`, as rules_python does.
    """
    if reason := why_not_text(data):
        return _unreadable(1, reason)
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace").read()
    if is_toml_lock(path):
        lock = _parse_toml(path, text, heeds_edges)
    else:
        lock = _parse_requirements(path, text, needs_name_first)
    if conflict := _CONFLICT_MARKER.search(text):
        line = text.count("\n", 0, conflict.start()) + 1
        return lock._replace(problems=((line, "holds merge-conflict markers"),))
    return lock


def _unreadable(line: int, reason: str) -> Lock:
    return Lock(problems=((line, reason),))


def _parse_requirements(path: str, text: str, needs_name_first: bool) -> Lock:
    wheel_flags = ("",) if needs_name_first else ("", "-e", "--editable")
    entries: list[tuple[str, str]] = []
    includes: dict[str, None] = {}
    problems: list[tuple[int, str]] = []
    for number, line in _logical_lines(text):
        option = _OPTION.fullmatch(line)
        flag, value = option.groups() if option else ("", line)
        try:
            if flag in ("-r", "--requirement"):
                includes[_included_path(path, value)] = None
            elif flag in wheel_flags and (name := _required_name(value)):
                if needs_name_first and _NAME_END.split(value, maxsplit=1)[0] != name:
                    raise _BadLineError(_NAME_NOT_FIRST)
                marker = _TRAILING_OPTIONS.sub("", value).partition(";")[2].strip()
                entries.append((normalize(name), marker))
        except _BadLineError as error:
            problems.append((number, f"{error}{note_on(line, 'the line')}"))
    lock = _with_entries(entries)
    return lock._replace(includes=tuple(includes), problems=tuple(problems[:_MOST_PROBLEMS]))


def _with_entries(entries: Iterable[tuple[str, str]]) -> Lock:
    """A distribution may be locked several times, for different environments."""
    by_name = by_tail(sorted(set(entries)))
    markers = ((name, marker) for name, each in by_name.items() if (marker := any_of(each)))
    return Lock(tuple(by_name), markers=tuple(markers))


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines without comments, joined at backslashes, each with the number of its first line."""
    pieces: list[str] = []
    # The added empty line ends a continuation that the file leaves open.
    for number, physical in enumerate([*text.split("\n"), ""], 1):
        line = _COMMENT.sub("", physical).rstrip()
        pieces.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if logical := "".join(pieces).strip():
                yield number - len(pieces) + 1, logical
            pieces.clear()


def _included_path(path: str, argument: str) -> str:
    target = argument.strip("\"'").replace("\\", "/")
    if not target:
        raise _BadLineError("-r names no file")
    joined = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    if ":" in target or joined.partition("/")[0] in ("", ".."):
        raise _BadLineError("-r names a file outside the workspace, which is not read")
    return joined


def _required_name(line: str) -> str:
    """The distribution that a line asks for; nothing for a local project, which is no wheel."""
    requirement = _TRAILING_OPTIONS.sub("", line).strip()
    if pinned := _PINNED.match(requirement):
        return pinned[1]
    location = requirement.partition(";")[0].strip().replace("\\", "/")
    if egg := _EGG.search(location):
        # An old spelling appends the version: #egg=name-1.0.
        return re.sub(r"-\d+\.\d.*", "", egg[1])
    file = re.split(r"[#?\[]", location, maxsplit=1)[0]
    if "@" not in file.partition("/")[0]:
        if file.endswith(".whl"):
            return _wheel_name(file)
        if file.endswith(_SOURCE_ARCHIVES):  # which may be called anything, as release-1.0.zip is
            raise _BadLineError("the archive names no distribution; write NAME @ URL")
        if file.startswith((".", "/", "file:")) or re.fullmatch(r"[\w.-]+/[\w./-]*", file):
            return ""
        if "://" in file:
            raise _BadLineError("the URL names no distribution; write NAME @ URL")
    return _parsed_name(requirement)


def _wheel_name(file: str) -> str:
    from urllib.parse import unquote

    from packaging.utils import parse_wheel_filename

    try:
        return parse_wheel_filename(unquote(posixpath.basename(file)))[0]
    except ValueError:
        raise _BadLineError("the wheel file names no distribution; write NAME @ URL") from None


def _parsed_name(requirement: str) -> str:
    from packaging.requirements import Requirement

    try:
        return Requirement(requirement).name
    except (ValueError, RecursionError):
        raise _BadLineError("is not a requirement") from None


def _parse_toml(path: str, text: str, heeds_edges: bool) -> Lock:
    import tomllib

    try:
        document = tomllib.loads(text)
    except RecursionError:
        return _unreadable(1, "is nested too deeply")
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        reason = parse_failure(error, text.encode())
        return _unreadable(int(place[1]) if place else 1, f"is not valid TOML: {reason}")
    try:
        return _with_entries(locked_packages(path, document, heeds_edges))
    except ValueError as error:
        return _unreadable(1, str(error))
