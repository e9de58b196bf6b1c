"""Respells the references in the BUILD files that stay where they are."""

from collections.abc import Iterable

from buildgen._bazel.edits import Replacement, Respell
from buildgen._bazel.label import short
from buildgen._bazel.outline import Statement
from buildgen._plan.draft import Draft
from buildgen._plan.moves.labels import Follow, Respelling


def may_respell(draft: Draft, package: str, statement: Statement) -> bool:
    if not (draft.is_open(package) and draft.is_on("moved-source", package)):
        return False
    return draft.may_edit_rule(f"//{package}:{statement.name}")


def respell_references(
    draft: Draft,
    package: str,
    statements: Iterable[Statement],
    follow: Follow,
    *,
    is_silent: bool = False,
) -> list[str]:
    """Returns the new labels."""
    replacements: list[Replacement] = []
    labels = []
    for statement in statements:
        if may_respell(draft, package, statement):
            respelling = Respelling(draft, package, package, follow)
            replacements += respelling.of(statement)
            labels += [new for _, _, new in respelling.changed]
            for token, old, new in () if is_silent else respelling.changed:
                report_reference(
                    draft, package, statement, draft.outline(package).line_of(token), old, new
                )
    if replacements:
        draft.edit_file(package, Respell(tuple(replacements)))
    return labels


def report_reference(
    draft: Draft, package: str, statement: Statement, line: int, old: str, new: str
) -> None:
    user = f"//{package}:{statement.name}" if statement.name else draft.package(package).build_file
    message = f"{user} refers to {short(old)}, which is now {short(new)}"
    done = f"pointed {user} to {short(new)}, as {short(old)} has moved"
    draft.file_drift("moved-source", package, message, old, line, done=done)
