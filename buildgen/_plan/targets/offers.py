"""Lets targets name a file of another package, which may first need a BUILD file."""

from collections.abc import Iterable

from buildgen._bazel.edits import AddExport, RemoveExport
from buildgen._bazel.label import PRIVATE, PUBLIC
from buildgen._bazel.rules import Export
from buildgen._bazel.visibility import grants
from buildgen._plan.draft import Draft
from buildgen._plan.habits.opening import opening
from buildgen._plan.targets.sources import export_of
from buildgen._workspace.paths import parent, relative


def open_package(draft: Draft, folder: str) -> None:
    """Give a folder a BUILD file, unless it has one."""
    if draft.index.packages.get(folder) is None:
        draft.add_package(folder, opening(draft, folder))


def package_for(draft: Draft, path: str) -> str:
    """Outside any package, a Python file gets one in its folder, and others one at the root."""
    home = draft.home_of(path)
    is_new = home not in draft.index.tree.build_files
    is_own = is_new and path.endswith(".py") and path not in draft.index.data.python_samples
    return parent(path) if is_own and not home and _may_open(draft, parent(path)) else home


def can_offer(draft: Draft, path: str, user: str | None = None) -> bool:
    """Whether the package `user` can be let see a file. None is every package."""
    home = package_for(draft, path)
    if draft.index.packages.get(home) is None:
        return _may_open(draft, home)
    export = export_of(draft, path)
    is_seen = home == user or PUBLIC in _granted(export)
    return is_seen or (draft.is_open(home) and (export is None or export.editable))


def label_for(draft: Draft, path: str, package: str) -> str:
    """How `package` names a file."""
    home = package_for(draft, path)
    name = relative(path, home)
    if home != package:
        return f"//{home}:{name}"
    return f":{name}" if name.startswith("@") else name


def offer_file(draft: Draft, path: str, users: Iterable[str] | None) -> None:
    """Export a file to some packages, once in a plan. None, or a managed file, is all of them."""
    open_package(draft, home := package_for(draft, path))
    viewers = {x.package for x in draft.index.targets.owning(path)} if users is None else set(users)
    export, default = export_of(draft, path), draft.package(home).default_visibility
    granted = _granted(export)
    lacking = [
        x for x in viewers - {home} if grants(draft.index.packages, granted, home, x) is False
    ]
    if not lacking or path in draft.exported:
        return
    # Without an export, those who see the package's targets see the files that these list.
    before = granted if export or not default else default.values
    visibility = {*before, *(f"//{x}:__pkg__" for x in lacking)} - {PRIVATE}
    is_for_all = users is None or draft.is_managed(home) or PUBLIC in visibility
    if export:
        draft.edit_file(home, RemoveExport(export.file))
    entries = (PUBLIC,) if is_for_all else tuple(sorted(visibility))
    draft.edit_file(home, AddExport(relative(path, home), entries))
    draft.exported.add(path)


def _granted(export: Export | None) -> tuple[str, ...]:
    """An export with no `visibility` is public, while one with an empty list is private."""
    if export is None:
        return ()
    return (PUBLIC,) if export.visibility is None else export.visibility


def _may_open(draft: Draft, folder: str) -> bool:
    build_file = draft.new_build_file(folder)
    return build_file not in draft.scope.locked and draft.can_create(build_file)
