"""What lies in a workspace but will be no part of the next commit."""

import os
import re
from functools import cache
from pathlib import Path

from buildgen._errors import BuildgenError
from buildgen._workspace.files import Files
from buildgen._workspace.git import GitError, git, git_line, listed_paths
from buildgen._workspace.paths import ancestors, basename, join, parent, relative
from buildgen._workspace.root import ROOT_MARKERS
from buildgen._workspace.tree import BUILD_NAMES, POLICY_FILE

_LIST = ("ls-files", "--others", "--directory", "-z")


def untracked_paths(root: Path) -> frozenset[str]:
    """The files, and the topmost folders, of which git's index has nothing.

    Not the ignored files that every checkout is meant to make: macros, and what a BUILD file names.
    Nor the root's markers or a policy beside tracked files: a sync without them would do harm.
    """
    try:
        index = _index_in_use(root)
        paths = frozenset(listed_paths(git(root, *_LIST, env=index)))
    except GitError as error:
        raise BuildgenError(f"cannot tell which files are tracked: {error}") from None
    if "." in paths:
        raise BuildgenError(
            "git tracks no file of this workspace. Run `git add`, or pass --no-tracked-only"
        )
    paths -= {*ROOT_MARKERS, *(path for path in paths if basename(path) == POLICY_FILE)}
    macros = {path for path in paths if path.endswith(".bzl")}
    if needed := macros | _named_by_build_files(Files(str(root), unseen=paths)):
        ignored = git(root, *_LIST, "--ignored", "--exclude-standard", env=index)
        return paths - needed.intersection(listed_paths(ignored))
    return paths


def _index_in_use(root: Path) -> dict[str, str]:
    """`git commit --all` and `git commit PATH` name a temporary index to their hooks.

    It is of no use if the workspace lies in another repository, such as a submodule.
    """
    if named := os.environ.get("GIT_INDEX_FILE"):
        index = Path(named).resolve()
        if index.parent == Path(git_line(root, "rev-parse", "--absolute-git-dir")).resolve():
            return {"GIT_INDEX_FILE": str(index)}
    return {}


def _named_by_build_files(files: Files) -> set[str]:
    """The unseen paths with which a string in the BUILD file of their package begins."""

    @cache
    def build_text(folder: str) -> str:
        contents = (files.read_stamped(join(folder, name))[0] for name in BUILD_NAMES)
        return next((os.fsdecode(x) for x in contents if isinstance(x, bytes)), "")

    def is_named(path: str) -> bool:
        package = next(filter(build_text, ancestors(parent(path))), "")
        name, text = relative(path, package), build_text(package)
        return name in text and bool(re.search(f"[\"']:?{re.escape(name)}[\"'/]", text))

    return set(filter(is_named, files.unseen))
