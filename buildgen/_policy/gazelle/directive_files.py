"""Puts the directives of a `directive_file` in the place of the line that names it."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from buildgen._bazel.rules import Directive, Package
from buildgen._errors import BuildgenError
from buildgen._regex import regex
from buildgen._workspace.files import Files

_LINE = regex(r"(?:#\s*gazelle:)?(\w+)(.*)")


class Run(NamedTuple):
    """Directives that follow each other in one file."""

    path: str
    directives: list[Directive]


def runs_of(package: Package, files: Files) -> list[Run]:
    """In the order in which they take effect."""
    runs = [Run(package.build_file, [])]
    for directive in package.directives:
        if directive.key == "directive_file":
            runs += [_included(directive, package, files), Run(package.build_file, [])]
        else:
            runs[-1].directives.append(directive)
    return [run for run in runs if run.directives]


def _included(directive: Directive, package: Package, files: Files) -> Run:
    name = directive.value.strip()
    path = posixpath.normpath(f"./{package.name}/{name}")
    start = f"{package.build_file}:{directive.line}: gazelle:directive_file"
    if not name:
        raise BuildgenError(f"{start} needs a path")
    if path.partition("/")[0] == "..":
        raise BuildgenError(f"{start}: {name} is outside the workspace")
    try:
        text = files.read(path).decode("utf-8-sig")
    except OSError as error:
        raise BuildgenError(f"{start}: cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BuildgenError(f"{start}: {path} must be UTF-8: {error}") from error
    return Run(path, list(_parsed(path, text)))


def _parsed(path: str, text: str) -> Iterator[Directive]:
    for number, line in enumerate(text.split("\n"), start=1):
        if not (found := _LINE.match(line)):
            continue
        if found[1] == "gazelle":
            raise BuildgenError(f"{path}:{number}: write `# gazelle:KEY VALUE`, or `KEY VALUE`")
        if found[1] == "directive_file":
            raise BuildgenError(f"{path}:{number}: a directive_file may not name another")
        yield Directive(found[1], found[2].strip(), number)
