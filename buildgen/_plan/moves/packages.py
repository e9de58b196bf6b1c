"""Follows whole packages: those moved with their BUILD file, and those that left it behind."""

import json
import re
from collections.abc import Iterator
from functools import partial

from buildgen._bazel.edits import RemoveFile, Replacement, Respell
from buildgen._bazel.label import name_of, package_of, path_of
from buildgen._bazel.outline import Statement, Token
from buildgen._plan.draft import Draft
from buildgen._plan.moves.import_roots import ImportRoots
from buildgen._plan.moves.labels import Respelling
from buildgen._plan.moves.referrers import may_respell, report_reference, respell_references
from buildgen._plan.naming import declared_names
from buildgen._plan.targets.unowned import Unowned
from buildgen._workspace.paths import basename, is_hidden, is_within, join, parent, relative
from buildgen._workspace.tree import BUILD_NAMES

_SPECIFICATION = re.compile(r"(-?//)([^:]*?)(/\.\.\.)?")


def follow_packages(draft: Draft) -> None:
    left_behind = dict(_left_behind(draft))
    packages = draft.moved_packages
    packages |= dict(_moved_with_build_file(draft)) | left_behind
    if not packages:
        return
    follow = partial(_follow, draft)
    for old, new in left_behind.items():
        _move_build_file(draft, old, new)
    for name in {*draft.references.packages_naming(packages)} - left_behind.keys():
        statements = draft.outline(name).statements if draft.is_open(name) else []
        respell_references(draft, name, statements, follow)
        for statement in filter(partial(may_respell, draft, name), statements):
            _respell_group(draft, name, statement)
    for old, new in packages.items():
        if old not in left_behind and draft.is_open(new):
            _follow_import_roots(draft, old, new)


def _moved_with_build_file(draft: Draft) -> Iterator[tuple[str, str]]:
    build_files = draft.index.tree.build_files
    for old, new in draft.index.change.moves.items():
        if basename(old) in BUILD_NAMES and parent(old) not in build_files:
            yield from [(parent(old), parent(new))] if parent(new) in build_files else []


def _left_behind(draft: Draft) -> Iterator[tuple[str, str]]:
    """The packages of which all files have gone to one folder that has no BUILD file."""
    tree, unowned = draft.index.tree, Unowned(draft)
    destinations: dict[str, set[str]] = {}
    for old, new in draft.index.change.moves.items():
        if home := tree.enclosing_package(parent(old)):
            depth = relative(old, home).count("/") + 1
            destinations.setdefault(home, set()).add("/".join(new.split("/")[:-depth]))
    claimed: set[str] = set()
    for old, (new, *others) in destinations.items():
        files = [name for name in tree.package_files(old) if not is_hidden(name)]
        if others or files[1:] or new in tree.build_files or new in claimed:
            continue
        is_ours = draft.is_on("moved-source", old) and draft.is_open(old)
        is_asked_for = any(map(draft.scope.covers, _moved_from(draft, old)))
        if is_ours and is_asked_for and unowned.home(new) == new and _may_go(draft, old):
            claimed.add(new)
            yield old, new


def _moved_from(draft: Draft, package: str) -> Iterator[str]:
    return (old for old in draft.index.change.moves if is_within(old, package))


def _may_go(draft: Draft, package: str) -> bool:
    """Whether it still lists Python files that have moved, and every reference to it can follow."""
    references, moves = draft.references, draft.index.change.moves
    is_still_listed = any(x in moves for t in draft.neighbours.targets(package) for x in t.absent)
    labels = references.labels_of(package)
    paths = {path for label in labels for path in references.files_spelling(label)}
    return (
        (is_still_listed or bool(draft.package(package).globs))
        and package in draft.index.packages.python
        and not draft.package(package).directives
        and all(basename(x) in BUILD_NAMES for x in paths)
        and all(draft.may_edit_file(x) for x in set(map(parent, paths)) - {package})
        and not any(package_of(label) == package for label in references.outside_starlark)
    )


def _move_build_file(draft: Draft, old: str, new: str) -> None:
    build_file, outline = draft.package(old).build_file, draft.outline(old)
    draft.add_package(new, draft.references.read(build_file), basename(build_file))
    draft.opened.discard(new)
    draft.edit_file(old, RemoveFile())
    respelling, roots = (
        Respelling(draft, new, new, partial(_follow, draft)),
        ImportRoots(draft.index),
    )
    files = [draft.index.change.moves[path] for path in _moved_from(draft, old)]
    replacements: list[Replacement] = []
    for statement in outline.statements:
        replacements += respelling.of(statement)
        replacements += roots.respelled(statement, old, new, files, is_sure=True)
        replacements += (x for x, _, _ in _group_entries(draft, statement))
    draft.edit_file(new, Respell(tuple(replacements)))
    draft.arrived.update(f"//{new}:{name}" for name in outline.rules)
    message = f"the files of //{old} have moved to {new}, and its BUILD file has not"
    done = f"moved {build_file} to {new}, where its files have gone"
    draft.file_drift("moved-source", old, message, build_file, done=done)


def _follow(draft: Draft, _: Token, label: str) -> str:
    old, name = package_of(label), name_of(label)
    if (new := draft.moved_packages.get(old)) is None:
        return label
    if name == "__subpackages__" and _has_subpackages(draft, old):
        return label
    package, index = draft.package(new), draft.index
    names = declared_names(package.rules + package.hidden_rules)
    if name == basename(old) and name not in names and basename(new) in names:
        return f"//{new}:{basename(new)}"
    is_file = index.tree.has_file(join(new, name)) or path_of(label) in index.change.moves
    is_there = name in names or is_file or name.startswith("__") or package.has_unknown_names
    return f"//{new}:{name}" if is_there or old in index.tree.build_files else label


def _has_subpackages(draft: Draft, old: str) -> bool:
    staying = draft.index.tree.build_files.keys() - draft.moved_packages.keys()
    return any(is_within(name, old) for name in staying)


def _group_entries(draft: Draft, statement: Statement) -> Iterator[tuple[Replacement, str, str]]:
    """A `package_group` names packages, not targets."""
    for token in statement.argument("packages") if statement.function == "package_group" else ():
        found = _SPECIFICATION.fullmatch(token.string or "")
        new = draft.moved_packages.get(found[2]) if found else None
        if found and new and not (found[3] and _has_subpackages(draft, found[2])):
            text = found[1] + new + (found[3] or "")
            yield (
                Replacement(token.start, token.text, json.dumps(text, ensure_ascii=False)),
                found[0],
                text,
            )


def _respell_group(draft: Draft, package: str, statement: Statement) -> None:
    for replacement, old, new in _group_entries(draft, statement):
        draft.edit_file(package, Respell((replacement,)))
        line = draft.outline(package).line_of(statement.tokens[0])
        report_reference(draft, package, statement, line, old, new)


def _follow_import_roots(draft: Draft, old: str, new: str) -> None:
    roots = ImportRoots(draft.index)
    files = [path for path in draft.index.sources if is_within(path, new)]
    for name, rule in draft.outline(new).rules.items():
        replacements = tuple(roots.respelled(rule, old, new, files, is_sure=False))
        if replacements := tuple(x for x in replacements if x.new != x.old):
            if may_respell(draft, new, rule):
                label = f"//{new}:{name}"
                draft.edit_file(new, Respell(replacements))
                message = f"the `imports` of {label} still count from {old}"
                done = f"adjusted the `imports` of {label}, as it has moved from {old}"
                draft.drift("moved-source", label, message, "imports", done=done)
