"""Lets a package see what the one did whose place it has taken."""

import re
from collections.abc import Iterator, Mapping

from buildgen._bazel.edits import Respell
from buildgen._bazel.label import name_of, package_of
from buildgen._bazel.outline import Statement, Token
from buildgen._plan.draft import Draft
from buildgen._plan.moves.departures import Departures
from buildgen._plan.moves.labels import replacing
from buildgen._plan.moves.referrers import may_respell, report_reference, respell_references
from buildgen._plan.targets.empty_packages import is_needless

_SPECIFICATION = re.compile(r"(-?//)([^:]*?)(/\.\.\.)?")


def follow_emptied_packages(draft: Draft) -> None:
    """A package that goes since its rules have moved, one by one, to a new package."""
    carried = draft.carried
    departures = Departures(draft.base, {*carried.moved_packages, *carried.recalled})
    packages = {
        old: new
        for old, new in departures.whole.items()
        if old in carried.vacated and new in carried.opened
        if old in carried.recalled or is_needless(draft, old)
    }
    successors = Successors(draft, packages, subtrees={})
    users = draft.references.packages_naming(packages) if packages else []
    for name in filter(draft.is_open, users):
        for statement in draft.outline(name).statements:
            respell_references(draft, name, statement, successors.follow)
            successors.respell_group(name, statement)


class Successors:
    """The folders that are all that an old one was: as a package, or with all below it."""

    def __init__(
        self, draft: Draft, packages: Mapping[str, str], subtrees: Mapping[str, str]
    ) -> None:
        self._draft, self._packages, self._subtrees = draft, packages, subtrees

    def follow(self, _: Token, label: str) -> str:
        old, name = package_of(label), name_of(label)
        folders = {"__pkg__": self._packages, "__subpackages__": self._subtrees}.get(name, {})
        return f"//{folders[old]}:{name}" if old in folders else label

    def group_entries(self, statement: Statement) -> Iterator[tuple[Token, str]]:
        """A `package_group` names packages, not targets."""
        is_group = statement.function == "package_group"
        for token in statement.argument("packages") if is_group else ():
            found = _SPECIFICATION.fullmatch(token.string or "")
            sign, old, below = found.groups("") if found else ("", "", "")
            if (new := (self._subtrees if below else self._packages).get(old)) is not None:
                yield token, sign + new + below

    def respell_group(self, package: str, statement: Statement) -> None:
        for token, text in self.group_entries(statement):
            if may_respell(self._draft, package, statement):
                self._draft.edit_file(package, Respell((replacing(token, text),)))
                report_reference(self._draft, package, statement, token, token.string or "", text)
