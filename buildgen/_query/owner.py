"""Finds the targets that own a file, or that serve a module."""

from pathlib import Path
from typing import Literal, NamedTuple

from buildgen._bazel.label import absolute, path_of
from buildgen._errors import BuildgenError
from buildgen._query.policy_lines import PolicyLine, behind_resolution
from buildgen._resolve.imports import Resolution
from buildgen._resolve.index import Index
from buildgen._workspace.paths import parent
from buildgen._workspace.root import relative_paths

Way = Literal["srcs", "listed", "policy", "generated", "wheel"]


class Owner(NamedTuple):
    label: str
    way: Way


class Ownership(NamedTuple):
    subject: str
    files: list[str]
    owners: list[Owner]
    note: str = ""
    """Why there is no owner."""
    policy: PolicyLine | None = None


def find_owners(index: Index, start: Path, word: str) -> Ownership:
    """A file of this name comes before a module. Both count from the folder `start`."""
    root = Path(index.facts.files.root)
    (folder,) = relative_paths(root, start, ["."])
    (path,) = relative_paths(root, start, [word])
    if index.tree.has_file(path) or path in index.targets.owners:
        return _of_file(index, path)
    if all(part.isidentifier() for part in word.split(".")):
        resolution = index.resolver.resolve(word, folder)
        if not (word.endswith(".py") and _is_only_below(resolution, word)):
            return _of_module(index, folder, word, resolution)
    found = _of_file(index, path)  # a deleted file may still be listed
    if not found.owners:
        raise BuildgenError(f"{word} is no file of this workspace, and no module")
    return found


def _is_only_below(resolution: Resolution | None, word: str) -> bool:
    """Whether `word` is not itself a module, so that its `.py` must be a file's suffix."""
    return not (resolution and resolution.module == word and resolution.files)


def _of_file(index: Index, path: str) -> Ownership:
    owners = [Owner(label, "srcs") for label in index.targets.owners.get(path, ())]
    owners = owners or [Owner(label, "listed") for label in _listing(index, path)]
    return Ownership(path, [path], owners, "" if owners else f"no target lists {path}")


def _listing(index: Index, path: str) -> list[str]:
    """The rules of the file's own package that name it in any attribute."""
    package = index.tree.enclosing_package(parent(path))
    if package is None:
        return []
    return [
        f"//{package}:{name}"
        for name, rule in index.packages.rules(package).items()
        if any(
            path_of(absolute(text, package)) == path
            for attribute in rule.attrs.values()
            for text in attribute.values
        )
    ]


def _of_module(index: Index, folder: str, module: str, found: Resolution | None) -> Ownership:
    if found is None:
        note = f"{module} needs no dep: it is in the standard library, ignored or a namespace"
        return Ownership(module, [], [], note)
    listing = [label for path in found.files for label in index.targets.owners.get(path, ())]
    groups: dict[Way, tuple[str, ...]] = {
        "policy": found.chosen,
        "srcs": tuple(listing),
        "generated": found.labels,
        "wheel": found.wheels,
    }
    ways: dict[str, Way] = {}
    for way, labels in groups.items():
        for label in labels:
            ways.setdefault(label, way)
    owners = [Owner(label, way) for label, way in ways.items()]
    if owners:
        note = ""
    elif found.files:
        note = f"{module} is {found.files[0]}, which no target owns"
    else:
        note = f"nothing provides {module}"
    return Ownership(module, [*found.files], owners, note, behind_resolution(index, folder, found))
