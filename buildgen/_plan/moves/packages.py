"""Follows whole packages: those moved with their BUILD file, and those that left it behind."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from buildgen._bazel.edits import RemoveFile, Replacement, Respell
from buildgen._bazel.label import VISIBILITY_NAMES, name_of, package_of, path_of
from buildgen._bazel.outline import Token
from buildgen._plan.draft import Draft
from buildgen._plan.moves.departures import Departures
from buildgen._plan.moves.import_roots import ImportRoots
from buildgen._plan.moves.labels import Respelling, replacing
from buildgen._plan.moves.referrers import may_respell
from buildgen._plan.moves.visibility import Successors
from buildgen._plan.naming import declared_names
from buildgen._plan.targets.unowned import Unowned
from buildgen._workspace.paths import basename, is_hidden, is_within, join, parent
from buildgen._workspace.tree import BUILD_NAMES


def follow_packages(draft: Draft) -> None:
    _PackageMoves(draft).carry_out()


class _PackageMoves:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._index = draft.base
        self._roots = ImportRoots(draft.base)
        self._names_in = cache(self._find_names)
        build_files, moves = self._index.tree.build_files, self._index.change.moves
        pending = filter(self._is_pending, (x for x in moves if basename(x) in BUILD_NAMES))
        carried = {parent(path): parent(moves[path]) for path in pending}
        self._packages = draft.carried.moved_packages
        self._packages |= {
            a: b for a, b in carried.items() if a not in build_files and b in build_files
        }
        departures = Departures(self._index, self._packages)
        self._files, self._whole = departures.files, departures.whole
        self._left_behind = dict(self._find_left_behind())
        self._packages |= self._left_behind
        self._successors = Successors(draft, departures, self._packages)

    def carry_out(self) -> None:
        draft = self._draft
        for old, new in self._left_behind.items():
            build_file = draft.package(old).build_file
            draft.add_package(new, draft.references.read(build_file), basename(build_file))
            draft.carried.opened.discard(new)
        for old, new in self._left_behind.items():
            self._move_build_file(old, new)
        # A package that has moved may have its old path in `args`.
        arrived = (new for old, new in self._packages.items() if old not in self._left_behind)
        users = {*self._successors.users(), *arrived} - self._left_behind.keys()
        self._successors.respell_in(sorted(users), self._follow)
        for old, new in self._packages.items():
            if old not in self._left_behind and draft.is_open(new):
                self._follow_import_roots(old, new)

    def _is_pending(self, build_file: str) -> bool:
        """Not every run sees an older move, so it counts only while it breaks a label."""
        if self._index.change.deleted[build_file] <= 1:
            return True
        labels = self._draft.references.labels_of(parent(build_file))
        return any(name_of(label) not in VISIBILITY_NAMES for label in labels)

    def _find_left_behind(self) -> Iterator[tuple[str, str]]:
        """The packages that have moved whole but for their BUILD file, if that can follow."""
        draft, tree, unowned = self._draft, self._index.tree, Unowned(self._draft)
        # The files may have come from elsewhere a commit ago, which a sync has settled since.
        pending = {
            old: new
            for old, new in self._whole.items()
            if old not in tree.build_files or self._still_lists_them(old)
        }
        claims = Counter(pending.values())
        for old, new in pending.items():
            if old not in tree.build_files or new in tree.build_files or claims[new] > 1:
                continue
            files = (join(old, name) for name in tree.package_files(old) if not is_hidden(name))
            left = [x for x in files if not (is_within(x, new) and new.startswith(f"{old}/"))]
            is_asked_for = any(map(draft.scope.covers, self._files[old]))
            is_whole = len(left) == 1 and not self._has_other_purpose(old)
            if is_asked_for and is_whole and unowned.may_have_package(new) and self._may_go(old):
                yield old, new

    def _has_other_purpose(self, name: str) -> bool:
        """Whether it has rules besides Python's, and it does not look as if a folder had moved."""
        labels = {f"//{name}:{x.name}": x.kind for x in self._draft.package(name).rules}
        spelling = self._draft.references.files_spelling
        others = [x for x in labels if x not in self._index.targets.by_label]
        if not any(
            labels[x] != "package_group" or set(map(parent, spelling(x))) - {name} for x in others
        ):
            return False
        below = (x for x in self._index.tree.build_files if x != name and is_within(x, name))
        return len(self._files[name]) == 1 or any(x not in self._whole for x in below)

    def _still_lists_them(self, name: str) -> bool:
        absent = {path for x in self._draft.neighbours.targets(name) for path in x.absent}
        return bool(self._draft.package(name).globs) or not absent.isdisjoint(self._files[name])

    def _may_go(self, name: str) -> bool:
        """Whether it is one of Python's, and every reference to it can follow."""
        draft, references, package = self._draft, self._draft.references, self._draft.package(name)
        if name not in self._index.packages.python or package.directives:
            return False
        paths = {
            x for label in references.labels_of(name) for x in references.files_spelling(label)
        }
        return (
            draft.is_open(name)
            and draft.is_on("moved-source", name)
            and all(basename(path) in BUILD_NAMES for path in paths)
            and all(map(draft.may_edit_file, set(map(parent, paths)) - {name}))
            and name not in map(package_of, references.outside_starlark)
        )

    def _move_build_file(self, old: str, new: str) -> None:
        draft, outline = self._draft, self._draft.outline(old)
        build_file = draft.package(old).build_file
        draft.edit_file(old, RemoveFile())
        respelling = Respelling(draft, new, new, self._follow)
        files = [self._index.change.moves[path] for path in self._files[old]]
        replacements: list[Replacement] = []
        for statement in outline.statements:
            replacements += respelling.of(statement)
            replacements += self._roots.respelled(statement, old, new, files, is_sure=True)
            replacements += (replacing(*x) for x in self._successors.group_entries(statement))
        draft.edit_file(new, Respell(tuple(replacements)))
        names = (name for name, x in outline.rules.items() if x.function != "package_group")
        draft.carried.arrived.update(f"//{new}:{name}" for name in names)
        message = f"the files of //{old} have moved to {new}, and its BUILD file has not"
        done = f"moved {build_file} to {new}, where its files have gone"
        draft.file_drift("moved-source", old, message, build_file, done=done)

    def _follow(self, token: Token, label: str) -> str:
        old, name = package_of(label), name_of(label)
        if name in VISIBILITY_NAMES:
            return self._successors.follow(token, label)
        if (new := self._packages.get(old)) is None:
            return label
        names = self._names_in(new)
        if name == basename(old) and name not in names and basename(new) in names:
            return f"//{new}:{basename(new)}"
        is_file = (
            self._index.tree.has_file(join(new, name)) or path_of(label) in self._index.change.moves
        )
        is_there = name in names or is_file or self._draft.package(new).has_unknown_names
        return f"//{new}:{name}" if is_there or old in self._left_behind else label

    def _find_names(self, name: str) -> set[str]:
        package = self._draft.package(name)
        return declared_names(package.rules + package.hidden_rules)

    def _follow_import_roots(self, old: str, new: str) -> None:
        draft = self._draft
        files = [self._index.change.moves[path] for path in self._files[old]]
        for name, rule in draft.outline(new).rules.items():
            replacements = tuple(self._roots.respelled(rule, old, new, files, is_sure=False))
            if replacements and may_respell(draft, new, rule):
                label = f"//{new}:{name}"
                draft.edit_file(new, Respell(replacements))
                message = f"the `imports` of {label} still count from {old}"
                done = f"adjusted the `imports` of {label}, as it has moved from {old}"
                draft.drift("moved-source", label, message, "imports", done=done)
