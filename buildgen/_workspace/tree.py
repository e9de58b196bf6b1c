"""Lists the files of a workspace as Bazel sees them."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from buildgen._workspace.bazelrc import Bazelrc, read_bazelrc
from buildgen._workspace.files import Files, digest_of
from buildgen._workspace.ignored import IgnoredFolders
from buildgen._workspace.links import is_link_entry
from buildgen._workspace.paths import ancestors, basename, join, parent, relative
from buildgen._workspace.root import ROOT_MARKERS

BUILD_NAMES = ("BUILD.bazel", "BUILD")
POLICY_FILE = "buildgen.toml"
TOOL_FOLDERS = frozenset({".git", ".hg", ".jj", ".svn", "__pycache__"})
BORDER_MARKERS = frozenset({*ROOT_MARKERS, "pyvenv.cfg"})
"""A folder with one of these is no part of the workspace around it."""


class Gap(NamedTuple):
    """A path whose contents are unknown."""

    path: str
    problem: str
    """Empty for a link that is sound but not followed."""


class Tree:
    """The folders and file names of a workspace."""

    def __init__(
        self, folders: dict[str, list[str]], links: set[str], gaps: list[Gap], bazelrc: Bazelrc
    ) -> None:
        self.folders = folders
        """The sorted file names of each folder."""
        self.links = links
        """Folders that are reached through a symlink or junction: read, but never edited."""
        self.gaps = gaps
        self.bazelrc = bazelrc

    @cached_property
    def _listings(self) -> dict[str, str]:
        """Each folder's names as one text, in which a search is far quicker than over the names."""
        return {folder: "\0".join((folder, *names, "")) for folder, names in self.folders.items()}

    @cached_property
    def digest(self) -> str:
        oddities = ascii((sorted(self.links), self.gaps, sorted(self.bazelrc.deleted_packages)))
        return digest_of(os.fsencode("\0".join([*self._listings.values(), oddities])))

    @cached_property
    def build_files(self) -> dict[str, str]:
        """The BUILD file of each package."""
        return {
            folder: join(folder, name)
            for name in reversed(BUILD_NAMES)  # the first name wins
            for folder, names in self.folders.items()
            if name in names and folder not in self.bazelrc.deleted_packages
        }

    def is_in_deleted_package(self, folder: str) -> bool:
        """Whether the nearest BUILD file is one that Bazel is told to pass over."""
        for above in ancestors(folder) if self.bazelrc.deleted_packages else ():
            if any(name in self.folders.get(above, ()) for name in BUILD_NAMES):
                return above not in self.build_files
        return False

    def takes_package(self, folder: str) -> bool:
        """Whether a new BUILD file would count, and take no files from a deleted package."""
        return not (folder in self.bazelrc.deleted_packages or self.is_in_deleted_package(folder))

    @cached_property
    def package_of(self) -> dict[str, str | None]:
        """The package that each folder lies in."""
        found: dict[str, str | None] = {}
        for folder in self.folders:
            found[folder] = folder if folder in self.build_files else found.get(parent(folder))
        return found

    @cached_property
    def _folders_by_package(self) -> dict[str | None, list[str]]:
        found: dict[str | None, list[str]] = {}
        for folder, package in self.package_of.items():
            found.setdefault(package, []).append(folder)
        return found

    @cached_property
    def python_files(self) -> dict[str, None]:
        """An ordered set."""
        return dict.fromkeys(self.ending_in(".py"))

    @cached_property
    def stub_files(self) -> set[str]:
        return set(self.ending_in(".pyi"))

    @cached_property
    def subfolders(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for folder in filter(None, self.folders):
            found.setdefault(parent(folder), []).append(basename(folder))
        return found

    @cached_property
    def python_folders(self) -> set[str]:
        """Those with a Python file at any depth."""
        direct = {parent(path) for path in self.python_files}
        return {above for folder in direct for above in ancestors(folder)}

    def ending_in(self, *suffixes: str) -> list[str]:
        listings = self._listings.items()
        folders = {f for end in [f"{s}\0" for s in suffixes] for f, text in listings if end in text}
        return [
            join(folder, name)
            for folder in sorted(folders)
            for name in self.folders[folder]
            if name.endswith(suffixes)
        ]

    def has_file(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return path in self.python_files or name in self.folders.get(folder, ())

    def enclosing_package(self, folder: str) -> str | None:
        """The package of a folder, which need not exist."""
        while folder not in self.package_of:
            folder = parent(folder)
        return self.package_of[folder]

    def package_files(self, package: str) -> list[str]:
        """What `glob` can see from a package."""
        files: list[str] = []
        for folder in self._folders_by_package[package]:
            prefix = "" if folder == package else f"{relative(folder, package)}/"
            files += [prefix + name for name in self.folders[folder]]
        return files

    def with_changes(self, contents: Mapping[str, bytes | None]) -> "Tree":
        """The tree if these files existed or, for None, did not."""
        if all(self.has_file(path) == (data is not None) for path, data in contents.items()):
            return self
        folders = dict(self.folders)
        for path, data in contents.items():
            folder, _, name = path.rpartition("/")
            for above in ancestors(folder):
                folders.setdefault(above, [])
            others = set(folders[folder]) - {name}
            folders[folder] = sorted(others if data is None else {*others, name})
        return Tree(dict(sorted(folders.items())), self.links, self.gaps, self.bazelrc)


def walk(files: Files, ignored_patterns: Iterable[str]) -> Tree:
    tree = Tree({}, set(), [], read_bazelrc(files))
    ignored = IgnoredFolders(files, ignored_patterns)
    pending = [""]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(f"{files.root}/{folder}") as listing:
                entries = list(listing)
        except OSError as error:
            tree.gaps.append(Gap(folder, error.strerror or str(error)))
            tree.folders[folder] = []
            continue
        if files.unseen:
            entries = [x for x in entries if join(folder, x.name) not in files.unseen]
        names, others = _split(entries)
        if folder and not BORDER_MARKERS.isdisjoint(names):
            continue
        tree.folders[folder] = names
        pending += _subfolders(tree, files.root, folder, others, ignored)
        names.sort()
    tree.folders = dict(sorted(tree.folders.items()))
    tree.gaps.sort()
    return tree


def _split(entries: list[os.DirEntry[str]]) -> tuple[list[str], list[os.DirEntry[str]]]:
    names, others = [], []
    for entry in entries:
        if entry.is_file(follow_symlinks=False) or (entry.is_symlink() and os.path.isfile(entry)):
            names.append(entry.name)
        else:
            others.append(entry)
    return names, others


def _subfolders(
    tree: Tree, root: str, folder: str, entries: list[os.DirEntry[str]], ignored: IgnoredFolders
) -> Iterator[str]:
    """The folders to enter, of the entries that are no plain files. The rest go into `tree`."""
    for entry in entries:
        path = join(folder, entry.name)
        if entry.name in TOOL_FOLDERS or path in ignored:
            continue
        is_link = is_link_entry(entry)
        if entry.is_dir(follow_symlinks=False) and not is_link:
            if folder in tree.links:
                tree.links.add(path)
            yield path
        elif not os.path.isdir(entry) and _is_wanted(entry.name):
            tree.folders[folder].append(entry.name)  # reading it names the problem
        elif is_link and not is_bazel_output(path):
            if _is_loop(entry.path):
                tree.gaps.append(Gap(path, "it is a symlink loop"))
            elif folder not in tree.links and _leads_to_folder_within(root, entry.path):
                tree.links.add(path)
                yield path
            elif os.path.isdir(entry) or "." not in entry.name:  # it may be a missing folder
                tree.gaps.append(Gap(path, ""))


def _is_wanted(name: str) -> bool:
    return name.endswith((".py", ".bzl")) or name in (*BUILD_NAMES, POLICY_FILE)


def is_bazel_output(link: str) -> bool:
    return link.startswith("bazel-") and "/" not in link


def _is_loop(link: str) -> bool:
    """Whether it leads back to itself, or to a folder that holds it."""
    real = os.path.realpath(link)
    return os.path.islink(real) or Path(link).parent.resolve().is_relative_to(real)


def _leads_to_folder_within(root: str, link: str) -> bool:
    return os.path.isdir(link) and Path(link).resolve().is_relative_to(root)
