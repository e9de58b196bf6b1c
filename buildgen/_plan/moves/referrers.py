"""Respells the references in the BUILD files that stay where they are."""

from buildgen._bazel.edits import Respell
from buildgen._bazel.label import short
from buildgen._bazel.outline import Statement, Token
from buildgen._plan.draft import Draft
from buildgen._plan.moves.labels import Follow, Respelling


def may_respell(draft: Draft, package: str, statement: Statement) -> bool:
    if not (draft.is_open(package) and draft.is_on("moved-source", package)):
        return False
    return draft.may_edit_rule(f"//{package}:{statement.name}")


def respell_references(
    draft: Draft, package: str, statement: Statement, follow: Follow, *, is_silent: bool = False
) -> list[str]:
    """Returns the new labels."""
    respelling = Respelling(draft, package, package, follow)
    replacements = tuple(respelling.of(statement))
    if not (replacements and may_respell(draft, package, statement)):
        return []
    draft.edit_file(package, Respell(replacements))
    for token, old, new in () if is_silent else respelling.changed:
        report_reference(draft, package, statement, token, old, new)
    return [new for _, _, new in respelling.changed if new.startswith("//")]


def report_reference(
    draft: Draft, package: str, statement: Statement, token: Token, old: str, new: str
) -> None:
    user = f"//{package}:{statement.name}" if statement.name else draft.package(package).build_file
    message = f"{user} refers to {short(old)}, which is now {short(new)}"
    before, after = (short(label.removeprefix(f"//{package}:")) for label in (old, new))
    done = f"replaced {before} with {after} in {user}, after a move"
    line = draft.outline(package).line_of(token)
    draft.file_drift("moved-source", package, message, old, line, done=done)
