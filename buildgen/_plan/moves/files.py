"""Moves and renames rules after their files, and respells every plain reference."""

from collections.abc import Iterator
from functools import cache, cached_property, partial

from buildgen._bazel.edits import RemoveFile, Respell, SetAttribute, Value
from buildgen._bazel.glob import glob
from buildgen._bazel.label import absolute, name_of, package_of, path_of, short
from buildgen._bazel.outline import Statement, Token
from buildgen._findings import Finding
from buildgen._guess.rules import names_outputs
from buildgen._plan.draft import Draft
from buildgen._plan.habits.attributes import import_roots
from buildgen._plan.included_inits import init_to_include
from buildgen._plan.moves.carrying import Carrier
from buildgen._plan.moves.import_roots import ImportRoots
from buildgen._plan.moves.labels import replacing
from buildgen._plan.moves.placing import Move, Placing
from buildgen._plan.moves.referrers import may_respell, respell_references
from buildgen._plan.targets.offers import open_package
from buildgen._plan.targets.sources import export_to, main_file, withdraw_exports
from buildgen._plan.targets.unowned import Unowned
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, basename, join, parent, relative

_ALWAYS_FOLLOWED = (".py", ".pyi", ".proto")


def recall_build_files(draft: Draft) -> None:
    """A BUILD file that was deleted as its files moved out comes back for one round."""
    index = draft.index
    origins = {new: old for old, new in reversed(list(index.change.moves.items()))}  # the latest
    listed = {path for target in index.targets.by_label.values() for path in target.absent}
    followed = {new for old, new in index.change.moves.items() if _as_listed(draft, old) in listed}
    unowned = (origins.keys() & index.sources.keys()) - index.targets.owners.keys() - followed
    folders = {folder for path in unowned for folder in ancestors(parent(origins[path]))}
    for path, data in index.change.build_files.items():
        name = parent(path)
        if (
            name in folders
            and name not in draft.carried.moved_packages
            and not index.packages.get(name)
        ):
            draft.add_package(name, data, basename(path))
            draft.carried.opened.discard(name)
            draft.carried.recalled.add(name)


def follow_files(draft: Draft) -> None:
    draft.moved_files = _moved_files(draft)
    if draft.moved_files:
        _FileMoves(draft).carry_out()
    for name in draft.carried.recalled:
        draft.edit_file(name, RemoveFile())


def _moved_files(draft: Draft) -> dict[str, str]:
    """By the path that BUILD files now have for each, since its package may have moved first."""
    index, outputs = draft.index, cache(partial(_outputs, draft))
    moves = ((_as_listed(draft, old), new) for old, new in index.change.moves.items())
    found = {
        old: new
        for old, new in moves
        if not index.tree.has_file(old) and old not in outputs(draft.home_of(old))
        if all(
            map(
                index.targets.by_label.__contains__, index.generated.labels(old.removesuffix(".py"))
            )
        )
    }
    others = {
        x for x in found if not (x.endswith(_ALWAYS_FOLLOWED) or _is_in_python_package(draft, x))
    }
    # Other files are buildgen's business only if a Python target has them.
    targets = index.targets.by_label.values() if others else ()
    held = ((t.package, x) for t in targets for x in t.rule.attrs.values())
    others -= {path_of(absolute(text, package)) for package, x in held for text in x.values}
    return {old: new for old, new in found.items() if old not in others}


def _is_in_python_package(draft: Draft, path: str) -> bool:
    """In one that has moved, or where a glob of a Python target may have had it."""
    home = draft.home_of(path)
    if home in draft.carried.moved_packages.values():
        return True
    globs = draft.package(home).globs if draft.neighbours.targets(home) else ()
    return any(glob([relative(path, home)], *found) for found in globs)


def _as_listed(draft: Draft, path: str) -> str:
    for folder in ancestors(parent(path)):
        if folder in draft.carried.moved_packages:
            return join(draft.carried.moved_packages[folder], relative(path, folder))
        if folder in draft.index.tree.build_files:
            break
    return path


def _outputs(draft: Draft, name: str) -> set[str]:
    """A rule may have come to make a file of the old name."""
    package = draft.index.packages.get(name)
    rules = package.rules + package.hidden_rules if package else ()
    held = (rule.attrs[attr] for rule in rules for attr in filter(names_outputs, rule.attrs))
    return {path_of(absolute(text, name)) for attribute in held for text in attribute.values}


class _FileMoves:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._files = draft.moved_files
        self._unowned = Unowned(draft)
        self._roots = ImportRoots(draft.base)
        placing = Placing(draft)
        self._moves = {move: placing.labels(move) for move in placing.moves()}
        self._labels = {old: new for each in self._moves.values() for old, new in each.items()}
        self._carriers: dict[tuple[str, str], Carrier] = {}
        self._importers: dict[str, set[str]] = {}
        """For each file, the other packages that come to name it."""

    def carry_out(self) -> None:
        draft = self._draft
        self._respell_what_stays()
        for move in self._moves:
            if not move.has_heir:
                self._move(move)
        for (_, new), carrier in self._carriers.items():
            self._note_files(new, carrier.finish())
        renamed = {y: x for x, y in self._files.items() if draft.home_of(x) == draft.home_of(y)}
        for path, packages in self._importers.items():
            home, old = draft.home_of(path), renamed.get(path, path)
            # An export ends the default visibility, by which others may have seen the file.
            others = draft.references.files_spelling(f"//{home}:{relative(old, home)}")
            users = sorted(packages.union(map(draft.home_of, others)) - {home})
            export_to(draft, path, users, renamed_from=old)
        draft.released.update(
            x for x, y in self._files.items() if draft.home_of(x) != draft.home_of(y)
        )
        withdraw_exports(draft)

    def _follow(self, label: str, *, may_add_package: bool) -> str:
        if (path := self._files.get(path_of(label))) is None or label in self._labels:
            return self._labels.get(label, label)
        if not self._unowned.may_be_listed(path):
            return label
        if may_add_package:
            self._ensure_package(path_of(label), path)
        home = self._draft.home_of(path)
        return f"//{home}:{relative(path, home)}" if self._draft.index.packages.get(home) else label

    def _ensure_package(self, old: str, path: str) -> None:
        """A runner or a data file gets no target that would bring one about."""
        draft = self._draft
        is_homeless = not draft.index.packages.get(draft.home_of(path))
        if old in self._runners or (is_homeless and not path.endswith(_ALWAYS_FOLLOWED)):
            home = self._unowned.home_of_file(path)
            if home is not None:
                open_package(draft, home)

    def _respell_what_stays(self) -> None:
        draft = self._draft
        leaving = {x.old for x in self._moves if x.has_heir or x.changes_package}
        homes = filter(draft.index.packages.get, map(draft.home_of, self._files))
        losers = {*homes, *map(package_of, self._labels)}
        users = {*losers, *draft.references.packages_naming(losers)} - draft.carried.recalled
        for package in filter(draft.is_open, sorted(users)):
            for statement in draft.outline(package).statements:
                if (label := f"//{package}:{statement.name}") not in leaving:
                    follow = partial(self._follow_from, label, statement)
                    is_told = label in self._labels  # by the finding on its own move
                    new = respell_references(draft, package, statement, follow, is_silent=is_told)
                    self._note_files(package, new)

    def _follow_from(self, user: str, statement: Statement, token: Token, label: str) -> str:
        """A source that has left its package is dropped, and gets a target where it now is."""
        is_moved = path_of(label) in self._files
        is_export = is_moved and statement.function == "exports_files"
        is_edited = is_moved and may_respell(self._draft, package_of(user), statement)
        new = self._follow(label, may_add_package=is_edited and not is_export)
        target = self._draft.base.targets.by_label.get(user)
        is_argument = (
            target
            and target.role == "test"
            and token.attr == "args"
            and path_of(label) in target.absent
        )
        is_source = target and ("srcs" in token.attr or is_argument) and self._leaves_srcs(label)
        is_away = package_of(new) not in (package_of(label), package_of(user))
        return label if (is_source or is_export) and is_away else new

    def _follow_to(self, destination: str, token: Token, label: str) -> str:
        """Of a rule that moves, a source in a third package is dropped, as is an included init."""
        new = self._follow(label, may_add_package=True)
        is_included = path_of(label) == init_to_include(self._draft, package_of(label))
        leaves = is_included or self._leaves_srcs(label)
        is_source = token.attr == "srcs" and token.list_start and leaves
        return "" if is_source and package_of(new) != destination else new

    def _leaves_srcs(self, label: str) -> bool:
        return path_of(label) in self._files and path_of(label) not in self._runners

    @cached_property
    def _runners(self) -> set[str]:
        index = self._draft.base
        return {index.testing.runner_of(x) for x in index.targets.by_label.values() if x.absent}

    def _note_files(self, package: str, labels: list[str]) -> None:
        index = self._draft.base
        for label in (x for x in labels if package_of(x) != package):
            exists = index.tree.has_file(path_of(label)) or path_of(label) in index.tree.folders
            is_file = exists and not index.packages.rule(label)
            if is_file and self._draft.is_open(self._draft.home_of(path_of(label))):
                self._importers.setdefault(path_of(label), set()).add(package)

    def _move(self, move: Move) -> None:
        draft, old, new = self._draft, package_of(move.old), package_of(move.new)
        statement, path = draft.outline(old).rules[name_of(move.old)], self._files[move.file]
        [name] = statement.argument("name")
        renaming = replacing(name, name_of(move.new))
        self._report(move, path)
        if target := draft.base.targets.by_label.get(move.old):
            for attr, value in _lacking_attributes(draft, target, move, path):
                if attr not in target.rule.attrs and target.rule.takes(attr):
                    draft.edit_file(new, SetAttribute(name_of(move.new), attr, value))
        if not move.changes_package:
            draft.edit_file(old, Respell((renaming,)))
            return
        if (old, new) not in self._carriers:
            self._carriers[old, new] = Carrier(draft, old, new, partial(self._follow_to, new))
        roots = self._roots.respelled(statement, old, new, [path], is_sure=True)
        self._carriers[old, new].carry(statement, [renaming, *roots])
        draft.carried.arrived.update(self._moves[move].values())
        if not move.is_held:
            draft.remove_rule(move.old)

    def _report(self, move: Move, path: str) -> None:
        old, new, cause = short(move.old), short(move.new), f"{move.file} is now {path}"
        if move.old == move.new:
            message, done = f"{cause}, which {old} has to list", f"updated {old}, as {cause}"
        else:
            verb = "copied" if move.is_held else "moved" if move.changes_package else "renamed"
            message, done = f"{cause}, so {old} becomes {new}", f"{verb} {old} to {new}, as {cause}"
        about, build_file = (message, move.old, move.file), self._draft.index.place(move.new).path
        self._draft.report(
            Finding("moved-source", path, 1, *about, build_file=build_file, done=done)
        )


def _lacking_attributes(
    draft: Draft, target: Target, move: Move, path: str
) -> Iterator[tuple[str, Value]]:
    """What went without saying under its old name, or in its old package."""
    package = package_of(move.new)
    has_main = main_file(target) == move.file and "srcs" in target.rule.arguments
    if has_main and relative(path, package) != f"{name_of(move.new)}.py":
        yield "main", relative(path, package)
    if move.changes_package and (roots := import_roots(draft, package, target.role, [path])):
        yield "imports", roots
    was_testonly = draft.package(target.package).default_testonly
    if target.role != "test" and was_testonly != draft.package(package).default_testonly:
        yield "testonly", was_testonly
