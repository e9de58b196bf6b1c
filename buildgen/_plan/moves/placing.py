"""Decides which rules move with their files, and what each is then called."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from posixpath import splitext
from typing import NamedTuple

from buildgen._bazel.label import name_of, package_of
from buildgen._plan.draft import Draft
from buildgen._plan.included_inits import included_init
from buildgen._plan.naming import Names, declared_names, with_word_replaced
from buildgen._plan.references import Use
from buildgen._plan.targets.joining import Joining
from buildgen._plan.targets.offers import open_package
from buildgen._plan.targets.proto_files import proto_family
from buildgen._plan.targets.roles import Roles
from buildgen._plan.targets.sources import main_file
from buildgen._plan.targets.unowned import Unowned
from buildgen._policy.schema import Role
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename, parent, relative
from buildgen._workspace.tree import BUILD_NAMES

_PLAIN_ATTRS = {"srcs", "deps", "visibility", "imports", "srcs_version"}


class Move(NamedTuple):
    """A rule that follows a file."""

    old: str
    new: str
    file: str
    """The old path of that file."""
    has_heir: bool = False
    """True if a target that exists takes its place."""
    is_held: bool = False
    """True if the old rule has to stay, as some reference to it cannot follow."""

    @property
    def changes_package(self) -> bool:
        return package_of(self.old) != package_of(self.new)


class Placing:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._index = draft.base
        self._files = draft.moved_files
        self._unowned = Unowned(draft)
        self._names = Names(draft)

    def moves(self) -> Iterator[Move]:
        for target in self._index.targets.by_label.values():
            if not self._files.keys().isdisjoint(target.absent):
                yield from self._of_target(target)
        for path in (x for x in self._files if x.endswith(".proto")):
            for label in proto_family(self._draft, path):
                yield from self._placed(label, path, "library", is_whole=False)

    def labels(self, move: Move) -> dict[str, str]:
        """New by old, for the call and for what its macro names after it."""
        package, old, new = self._draft.package(package_of(move.old)), *map(name_of, move[:2])
        call = self._index.packages.rule(move.old)
        hidden = [x for x in package.hidden_rules if call and x.line == call.line]
        twins = declared_names([call, *hidden]) if call and not move.has_heir else ()
        names = {old: new} | {x: x.replace(old, new, 1) for x in twins if old in x}
        return {f"//{package.name}:{a}": f"//{package_of(move.new)}:{b}" for a, b in names.items()}

    def _of_target(self, target: Target) -> Iterator[Move]:
        file = self._leading_file(target)
        if not (file and self._draft.may_edit(target) and self._is_spelled(target, file)):
            return
        if heir := self._heir(target, self._files[file]):
            yield Move(target.label, heir.label, file, has_heir=True)
        elif not self._would_join(target, self._files[file]):
            is_whole = len(target.absent) > 1 or basename(file) == "__init__.py"
            yield from self._placed(target.label, file, target.role, is_whole=is_whole)

    def _heir(self, target: Target, path: str) -> Target | None:
        """A library that merely globs the file is none, if the old rule has more to carry."""
        owners = [x for x in self._index.targets.owning(path) if x.role == target.role]
        listing = [x for x in owners if basename(path) in map(basename, self._strings_of(x))]
        is_any_fit = target.role != "library" or self._is_plain(target)
        return next(iter(listing + owners if is_any_fit else listing), None)

    def _strings_of(self, target: Target) -> Iterator[str]:
        call = self._draft.outline(target.package).statement_at(target.rule.line)
        return (token.string.rpartition(":")[2] for token in call.tokens if token.string)

    def _is_plain(self, target: Target) -> bool:
        has_comment = self._draft.references.has_comment(target)
        return target.rule.arguments <= _PLAIN_ATTRS and not has_comment

    def _leading_file(self, target: Target) -> str:
        """A binary or test follows its main file, and a library its files once all have left."""
        main, runner = main_file(target), self._index.testing.runner_of(target)
        shared = runner, included_init(self._draft, target)
        moved = [x for x in target.absent if x in self._files and x not in shared]
        staying = (x for x in target.sources if x not in shared)
        if main in moved or any(self._draft.home_of(x) == target.package for x in staying):
            return main if main in moved else ""
        if not any(self._draft.home_of(path) == target.package for path in moved):
            return ""
        folders = Counter(parent(self._files[path]) for path in moved)
        return max(moved, key=lambda path: folders[parent(self._files[path])])

    def _is_spelled(self, target: Target, file: str) -> bool:
        """Whether the call would name the new file: as a literal, or through its own name."""
        name, new = relative(file, target.package), self._files[file]
        spellings = {name, f":{name}", f"//{parent(file)}:{basename(file)}"}
        if not spellings.isdisjoint(self._draft.references.strings(target.build_file)):
            return True
        folder = relative(parent(new), self._unowned.home(parent(new)) or "")
        is_derived = splitext(basename(name))[0] in target.rule.name
        return is_derived and parent(name) == folder

    def _would_join(self, target: Target, path: str) -> bool:
        """With nothing to carry along, it does as a new file does."""
        references, label = self._draft.references, target.label
        if self._homes.get(path, target.package) == target.package:
            return False
        if not (self._is_plain(target) and all(map(references.is_dep, references.uses(label)))):
            return False
        return not references.unexplained(label) and bool(self._joining.host(path, target.role))

    @cached_property
    def _homes(self) -> dict[str, str]:
        """For the moved sources that have come to a package that exists."""
        paths = filter(self._index.sources.__contains__, self._files.values())
        homes = ((path, self._unowned.home(parent(path))) for path in paths)
        return {x: home for x, home in homes if home is not None and self._index.packages.get(home)}

    @cached_property
    def _joining(self) -> Joining:
        return Joining(self._draft, Roles(self._index, self._homes), self._homes)

    def _placed(self, label: str, file: str, role: Role, *, is_whole: bool) -> Iterator[Move]:
        draft, package, path = self._draft, package_of(label), self._files[file]
        home = self._unowned.home_of_file(path)
        if home is None or not self._unowned.may_be_listed(path):
            return
        if not (draft.is_on("moved-source", package) and draft.is_on("moved-source", home)):
            return
        open_package(draft, home)
        if not draft.is_open(home):
            return
        name = _renamed(name_of(label), file, path, is_whole=is_whole)
        move = Move(label, f"//{home}:{name}", file)
        is_held = any(map(self._is_held, self.labels(move)))
        if home == package and (is_held or name == name_of(label)):
            yield move._replace(new=label)
        else:
            name = self._names.claim(home, name, role)
            yield move._replace(new=f"//{home}:{name}", is_held=is_held)

    def _is_held(self, label: str) -> bool:
        """By a reference that is computed, or stands where this run cannot edit."""
        draft, references = self._draft, self._draft.references
        for use in references.uses(label):
            may_follow = draft.may_edit_rule(use.user) and self._is_literal(use)
            if not (may_follow or references.is_of_same_call(use, label)):
                return True
        return label in references.outside_starlark or any(
            basename(path) not in BUILD_NAMES or not draft.may_edit_file(parent(path))
            for path in references.unexplained(label)
        )

    def _is_literal(self, use: Use) -> bool:
        """Whether it is written out: in the call that it comes from, or in a variable."""
        if use.line:
            return True
        outline = self._draft.outline(package_of(use.user))
        call = outline.statement_at(self._index.place(use.user).line)
        statements = (x for x in outline.statements if x.variables or x is call)
        return any(token.string == use.text for x in statements for token in x.tokens)


def _renamed(name: str, old: str, new: str, *, is_whole: bool) -> str:
    """A name follows the file, or for a whole package the folder, that it was taken from."""
    stems = [splitext(basename(path))[0] for path in (old, new)]
    folders = [basename(parent(path)) for path in (old, new)]
    if stems[1] == "__init__" != stems[0]:
        stems[1] = folders[1]
    if stems[0] == "__init__" != stems[1]:
        folders[1] = stems[1]
    for before, after in (folders, stems) if is_whole or stems[0] == "__main__" else (stems,):
        if after and with_word_replaced(name, before, "") != name:
            return with_word_replaced(name, before, re.sub(r"[^\w.+-]", "_", after))
    return name
