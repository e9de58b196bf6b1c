"""Moves and renames rules after their files, and respells every plain reference."""

from collections.abc import Iterator

from buildgen._bazel.edits import Replacement, Respell, SetAttribute, Value
from buildgen._bazel.label import absolute, name_of, package_of, path_of, short
from buildgen._bazel.outline import Statement, Token
from buildgen._guess.rules import names_outputs
from buildgen._plan.draft import Draft
from buildgen._plan.habits.attributes import import_roots
from buildgen._plan.moves.carrying import Carrier
from buildgen._plan.moves.import_roots import ImportRoots
from buildgen._plan.moves.labels import Respelling
from buildgen._plan.moves.placing import Move, Placing
from buildgen._plan.moves.referrers import respell_references
from buildgen._plan.targets.sources import export_to, main_file
from buildgen._plan.targets.unowned import Unowned
from buildgen._workspace.paths import ancestors, join, parent, relative

_ALWAYS_FOLLOWED = (".py", ".pyi", ".proto")


def follow_files(draft: Draft) -> None:
    if files := _moved_files(draft):
        _Moves(draft, files).carry_out()


def _moved_files(draft: Draft) -> dict[str, str]:
    """By the path that BUILD files now have for each, since its package may have moved first."""
    index, found = draft.index, {}
    for old, new in index.change.moves.items():
        folders = (
            x
            for x in ancestors(parent(old))
            if x in draft.moved_packages or x in index.tree.build_files
        )
        if (package := next(folders, "")) in draft.moved_packages:
            old = join(draft.moved_packages[package], relative(old, package))
        if not index.tree.has_file(old) and not _is_generated(draft, old):
            found[old] = new
    others = found.keys() - {path for path in found if path.endswith(_ALWAYS_FOLLOWED)}
    # Other files are buildgen's business only if a Python target has them.
    targets = index.targets.by_label.values() if others else ()
    held = ((t.package, x) for t in targets for x in t.rule.attrs.values())
    others -= {path_of(absolute(text, package)) for package, x in held for text in x.values}
    return {old: new for old, new in found.items() if old not in others}


def _is_generated(draft: Draft, path: str) -> bool:
    """A rule may have come to make a file of the old name."""
    home = draft.home_of(path)
    rules = (
        *draft.index.packages.rules(home).values(),
        *draft.index.packages.hidden_rules(home).values(),
    )
    outputs = (
        x for rule in rules for attr in filter(names_outputs, rule.attrs) for x in rule.values(attr)
    )
    return relative(path, home) in outputs or bool(
        draft.index.generated.labels(path.removesuffix(".py"))
    )


class _Moves:
    def __init__(self, draft: Draft, files: dict[str, str]) -> None:
        self._draft = draft
        self._files = files
        self._unowned = Unowned(draft)
        self._roots = ImportRoots(draft.base)
        placing = Placing(draft, files)
        self._moves = list(placing.moves())
        self._labels = {a: b for move in self._moves for a, b in placing.labels(move).items()}
        self._importers: dict[str, set[str]] = {}
        """For each file, the other packages that come to name it."""

    def carry_out(self) -> None:
        draft = self._draft
        leaving = {
            x.old: x for x in self._moves if package_of(x.old) != package_of(x.new) or x.is_there
        }
        homes = (draft.base.tree.enclosing_package(parent(path)) for path in self._files)
        vacated = {home for home in homes if home is not None} | set(map(package_of, self._labels))
        for package in sorted(vacated.union(draft.references.packages_naming(vacated))):
            statements = draft.outline(package).statements if draft.is_open(package) else []
            staying = [x for x in statements if f"//{package}:{x.name}" not in leaving]
            for statement in staying:
                self._respell_in_place(package, statement)
        carriers: dict[tuple[str, str], tuple[Carrier, Respelling]] = {}
        for move in self._moves:
            old, new = package_of(move.old), package_of(move.new)
            if move.is_there:
                continue
            if old != new and (old, new) not in carriers:
                respelling = Respelling(draft, old, new, self._follow)
                carriers[old, new] = Carrier(draft, old, new, respelling), respelling
            self._move(move, carriers[old, new][0] if old != new else None)
        for (_, new), (carrier, respelling) in carriers.items():
            carrier.finish()
            self._note_files(new, respelling.labels)
        for path, packages in self._importers.items():
            export_to(draft, path, sorted(packages))

    def _follow(self, _: Token, label: str) -> str:
        if (path := self._files.get(path_of(label))) is None or label in self._labels:
            return self._labels.get(label, label)
        home = self._draft.home_of(path)
        is_listable = self._draft.index.packages.get(home) and self._unowned.may_be_listed(path)
        return f"//{home}:{relative(path, home)}" if is_listable else label

    def _respell_in_place(self, package: str, statement: Statement) -> None:
        draft = self._draft
        is_target = f"//{package}:{statement.name}" in draft.base.targets.by_label

        def follow(token: Token, label: str) -> str:
            new = self._follow(token, label)
            is_source = (
                is_target and "srcs" in token.attr
            ) or statement.function == "exports_files"
            # A source that has left the package gets a target where it now is.
            has_left = path_of(label) in self._files and package_of(new) != package_of(label)
            return label if is_source and has_left and package_of(new) != package else new

        is_renamed = self._labels.get(f"//{package}:{statement.name}") is not None
        labels = respell_references(draft, package, [statement], follow, is_silent=is_renamed)
        self._note_files(package, labels)

    def _note_files(self, package: str, labels: list[str]) -> None:
        draft = self._draft
        for label in labels:
            is_file = draft.base.tree.has_file(path_of(label)) and not draft.base.packages.rule(
                label
            )
            if is_file and package_of(label) != package and draft.is_open(package_of(label)):
                self._importers.setdefault(path_of(label), set()).add(package)

    def _move(self, move: Move, carrier: Carrier | None) -> None:
        draft, (old, new) = self._draft, map(package_of, move[:2])
        statement, path = draft.outline(old).rules[name_of(move.old)], self._files[move.file]
        [name] = statement.argument("name")
        renaming = Replacement(
            name.start, name.text, name.text.replace(statement.name, name_of(move.new))
        )
        self._report(move, path)
        for attr, value in self._lacking_attributes(move, path):
            draft.edit_file(new, SetAttribute(name_of(move.new), attr, value))
        if carrier is None:
            draft.edit_file(old, Respell((renaming,)))
            return
        roots = self._roots.respelled(statement, old, new, [path], is_sure=True)
        carrier.carry(statement, [renaming, *roots])
        draft.arrived.update(
            self._labels[x] for x in self._labels if self._labels[x].startswith(f"//{new}:")
        )
        if not move.is_held:
            draft.remove_rule(move.old)

    def _lacking_attributes(self, move: Move, path: str) -> Iterator[tuple[str, Value]]:
        draft, package = self._draft, package_of(move.new)
        if (target := draft.base.targets.by_label.get(move.old)) is None:
            return
        rule, name = target.rule, relative(path, package)
        is_main = main_file(target) == move.file and "srcs" in rule.arguments
        if is_main and "main" not in rule.attrs and name != f"{name_of(move.new)}.py":
            yield from [("main", name)] if rule.takes("main") else []
        if package == target.package:
            return
        if "imports" not in rule.attrs and rule.takes("imports"):
            yield from (
                [("imports", roots)]
                if (roots := import_roots(draft, package, target.role, [path]))
                else []
            )
        is_default = (
            target.role != "test" and "testonly" not in rule.attrs and rule.takes("testonly")
        )
        was_testonly = draft.package(target.package).default_testonly
        if is_default and was_testonly != draft.package(package).default_testonly:
            yield "testonly", was_testonly

    def _report(self, move: Move, path: str) -> None:
        draft, old, new = self._draft, short(move.old), short(move.new)
        cause = f"{move.file} is now {path}"
        if move.old == move.new:
            message, done = f"{cause}, which {old} has to list", f"updated {old}, as {cause}"
        else:
            verb = "renamed" if package_of(move.old) == package_of(move.new) else "moved"
            verb = "copied" if move.is_held else verb
            message, done = f"{cause}, so {old} becomes {new}", f"{verb} {old} to {new}, as {cause}"
        draft.drift("moved-source", move.old, message, move.file, (path, 1), done=done)
