"""What REPO.bazel says, without loading the interpreter where the cache can tell."""

from typing import TYPE_CHECKING

from buildgen._workspace.cache import Table
from buildgen._workspace.encoding import decoded, encoded
from buildgen._workspace.files import Files

if TYPE_CHECKING:
    from buildgen._bazel.rules import RepoFile

_PATH = "REPO.bazel"
_IGNORE = "ignore_directories"
_WORDS_OF_INTEREST = (_IGNORE, "default_visibility", "default_testonly")


def ignored_patterns(files: Files, table: Table | None = None) -> tuple[str, ...]:
    """Every run asks for these, even one that the cache answers."""
    return read_repo_file(files, table).ignored if _IGNORE in files.text(_PATH) else ()


def read_repo_file(files: Files, table: Table | None) -> "RepoFile":
    from buildgen._bazel.rules import RepoFile

    if not any(map(files.text(_PATH).__contains__, _WORDS_OF_INTEREST)):
        return RepoFile()
    key = f"{_PATH} {files.digest(_PATH)}"
    if table and (data := table.get(key)):
        found: RepoFile = decoded(data, RepoFile)
        return found
    from buildgen._bazel.repo_file import evaluate_repo_file

    found = evaluate_repo_file(files.read(_PATH))
    if table and not table.is_empty:  # a first run takes a quicker way while the table is empty
        table.put(key, encoded(found))
    return found
