"""Respells the visibility entries and `package_group` patterns that name a moved package."""

from collections.abc import Iterable, Iterator, Mapping

from buildgen._bazel.edits import Respell
from buildgen._bazel.label import name_of, package_of
from buildgen._bazel.outline import Statement, Token
from buildgen._plan.draft import Draft
from buildgen._plan.moves.departures import Departures
from buildgen._plan.moves.labels import Follow, replacing
from buildgen._plan.moves.referrers import may_respell, report_reference, respell_references
from buildgen._plan.targets.deleted import drop_deleted_files
from buildgen._plan.targets.empty_packages import is_needless
from buildgen._regex import regex
from buildgen._workspace.paths import ancestors, join, relative

_SPECIFICATION = regex(r"(-?//)([^:]*?)(/\.\.\.)?")


def follow_emptied_packages(draft: Draft) -> None:
    """For a package that will go, since its rules have moved one by one to a new package."""
    carried = draft.carried
    departures = Departures(draft.base, {*carried.moved_packages, *carried.recalled})
    moved = departures.whole.items()
    left = {a: b for a, b in moved if a in carried.vacated and b in carried.opened}
    if not left:
        return
    # What rules remain may be those of deleted files, which only the plan removes.
    preview = Draft(draft.base, draft.scope, carried)
    drop_deleted_files(preview)
    gone = {a: b for a, b in left.items() if a in carried.recalled or is_needless(preview, a)}
    successors = Successors(draft, departures, gone)
    successors.respell_in(successors.users(), successors.follow)


class Successors:
    """The folders that are all that an old one was, and so should see as much."""

    def __init__(self, draft: Draft, departures: Departures, moved: Mapping[str, str]) -> None:
        self._draft, self._departures = draft, departures
        self._packages = {old: new for old, new in moved.items() if old in departures.whole}
        self._subtrees = self._moved_subtrees(moved)
        self._old_folders = {*moved, *self._subtrees}

    def _moved_subtrees(self, moved: Mapping[str, str]) -> dict[str, str]:
        """The folders of which every package has gone to the same place below one other."""
        found: dict[str, set[str | None]] = {}
        for old, new in moved.items():
            for folder in ancestors(old)[:-1]:
                top = new.removesuffix(old.removeprefix(folder))
                is_alike = old in self._packages and join(top, relative(old, folder)) == new
                found.setdefault(folder, set()).add(top if is_alike else None)
        staying = self._draft.base.tree.build_files.keys() - moved.keys()
        for folder in {x for name in staying for x in ancestors(name)} & found.keys():
            del found[folder]
        return {folder: top for folder, (top, *others) in found.items() if top and not others}

    def users(self) -> list[str]:
        """The packages that may name a folder which has moved."""
        folders = self._old_folders
        return self._draft.references.packages_naming(folders) if folders else []

    def respell_in(self, packages: Iterable[str], follow: Follow) -> None:
        for name in filter(self._draft.is_open, packages):
            for statement in self._draft.outline(name).statements:
                respell_references(self._draft, name, statement, follow)
                self._respell_group(name, statement)

    def follow(self, _: Token, label: str) -> str:
        old, name = package_of(label), name_of(label)
        folders = {"__pkg__": self._packages, "__subpackages__": self._subtrees}.get(name, {})
        return f"//{folders[old]}:{name}" if old in folders else label

    def group_entries(self, statement: Statement) -> Iterator[tuple[Token, str]]:
        """A `package_group` names packages, not targets. None comes to stand in it twice."""
        tokens = statement.argument("packages") if statement.function == "package_group" else []
        present = {token.string for token in tokens}
        for token in tokens:
            if (new := self._followed_pattern(token.string or "")) and new not in present:
                present.add(new)
                yield token, new

    def _followed_pattern(self, pattern: str) -> str:
        found = _SPECIFICATION.fullmatch(pattern)
        sign, old, below = found.groups("") if found else ("", "", "")
        if (new := (self._subtrees if below else self._packages).get(old)) is None:
            return ""
        # An exclusion must not shut out the code that has joined from elsewhere.
        if sign == "-//" and self._departures.is_shared(old, new, with_subfolders=bool(below)):
            return ""
        return sign + new + below

    def _respell_group(self, package: str, statement: Statement) -> None:
        for token, text in self.group_entries(statement):
            if may_respell(self._draft, package, statement):
                self._draft.edit_file(package, Respell((replacing(token, text),)))
                report_reference(self._draft, package, statement, token, token.string or "", text)
