"""Removes the BUILD files that a plan leaves with no rule."""

from buildgen._bazel.edits import RemoveFile
from buildgen._bazel.glob import glob
from buildgen._bazel.label import VISIBILITY_NAMES, name_of, package_of
from buildgen._bazel.rules import Package
from buildgen._plan.draft import Draft
from buildgen._workspace.paths import join, parent, relative

_DECLARE_NOTHING = ("load", "package", "licenses", "exports_files", "package_group")


def remove_empty_packages(draft: Draft) -> None:
    for name in sorted(draft.carried.vacated - {""}):
        if is_needless(draft, name):
            build_file = draft.package(name).build_file
            draft.edit_file(name, RemoveFile())
            message = f"{build_file} is left with no rule"
            done = f"removed {build_file}, as it has no rule left"
            draft.file_drift("deleted-source", name, message, build_file, done=done)


def is_needless(draft: Draft, name: str) -> bool:
    package = draft.index.packages.get(name)
    return bool(package and _is_empty(draft, package) and not _is_needed(draft, package))


def _is_empty(draft: Draft, package: Package) -> bool:
    rules = draft.index.packages.rules(package.name).values()
    if any(rule.kind != "package_group" for rule in rules) or package.directives:
        return False
    outline = draft.outline(package.name)
    return all(
        x.function in ("", *_DECLARE_NOTHING)
        or f"//{package.name}:{x.name}" in draft.removed
        # Such a call makes its rules for those before it.
        or (not x.name and 0 < package.closing_line <= outline.line_of(x.tokens[0]))
        for x in outline.statements
    ) and not any(x.tokens[0].text == "[" for x in outline.statements)


def _is_needed(draft: Draft, package: Package) -> bool:
    """As the home of a label, or to keep its files from the package above."""
    tree, references = draft.index.tree, draft.references
    files = [join(package.name, name) for name in tree.package_files(package.name)]
    files.remove(package.build_file)
    if any(x.endswith(".bzl") or x in draft.index.targets.owners for x in files):
        return True
    if any(tree.has_file(join(package.name, export.file)) for export in package.exports):
        return True
    for label in references.labels_of(package.name):
        if label not in draft.removed and name_of(label) not in VISIBILITY_NAMES:
            users = {package_of(use.user) for use in references.uses(label)}
            if users.union(map(parent, references.unexplained(label))) - {package.name}:
                return True
    above = tree.enclosing_package(parent(package.name))
    outer = draft.index.packages.in_full(above) if files and above is not None else None
    names = [relative(path, above or "") for path in files]
    return bool(outer and any(glob(names, *found) for found in outer.globs))
