"""The folders that `.bazelignore` and `ignore_directories` take out of the workspace."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from buildgen._workspace.files import Files
from buildgen._workspace.paths import basename


class IgnoredFolders:
    """For a walk from the root, which never asks about what lies within an ignored folder."""

    def __init__(self, files: Files, patterns: Iterable[str]) -> None:
        lines = (line.strip() for line in files.text(".bazelignore").splitlines())
        self._paths = {x.removeprefix("./").rstrip("/") for x in lines if not x.startswith("#")}
        # Bazel has `*` and `?`, but no classes of characters. `a/**` covers `a` itself.
        self._patterns = [x.removesuffix("/**").replace("[", "[[]").split("/") for x in patterns]

    def __contains__(self, folder: str) -> bool:
        return folder in self._paths or any(_matches(x, folder) for x in self._patterns)


def _matches(segments: list[str], folder: str) -> bool:
    if not fnmatchcase(basename(folder), segments[-1]):  # this settles nearly all
        return False
    names, ends = folder.split("/"), {0}
    for segment in segments:
        if segment == "**":
            ends = set(range(min(ends, default=len(names) + 1), len(names) + 1))
        else:
            ends = {n + 1 for n in ends if n < len(names) and _name_matches(segment, names[n])}
    return len(names) in ends


def _name_matches(segment: str, name: str) -> bool:
    """Only a lone `*` stands for a leading dot."""
    is_hidden = name.startswith(".") and not segment.startswith(".")
    return segment == "*" or (not is_hidden and fnmatchcase(name, segment))
