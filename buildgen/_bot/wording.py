"""The title and body of the pull request. All that comes from the workspace is set as code."""

import re
from collections.abc import Mapping, Sequence

from buildgen._findings import Finding

CLOSING_BODY = "Closed by buildgen: the BUILD files on the base branch are in step."
DUPLICATE_BODY = "Closed by buildgen: an older pull request holds the same branch."
_INTRODUCTION = "This is the result of `buildgen sync` on the base branch."
_FOOTER = (
    "---\n"
    "buildgen keeps this pull request current, and closes it when it is no longer needed. "
    "Push a commit to the branch, and buildgen leaves it alone. "
    "Close it, and these changes are not proposed again."
)
_LONGEST_SPAN = 400
_ROOM_FOR_FIXED_TEXT = 1000


def title(paths: Sequence[str]) -> str:
    scope = f" in {_printable(', '.join(paths), 100)}" if any(paths) else ""
    return f"Sync BUILD files with Python imports{scope}"


def commit_message(paths: Sequence[str], base: str) -> str:
    return f"{title(paths)}\n\nWritten by `buildgen bot` on {base}.\n"


def marker(patch_id: str, commit: str) -> str:
    """The unseen last line of a body: what was proposed, and in which commit."""
    return f"<!-- buildgen: {patch_id} {commit} -->"


def body(findings: Sequence[Finding], sources: Mapping[str, bytes], limit: int) -> str:
    """At most `limit` bytes, with room for a marker. `sources` holds the files to quote from."""
    lines = {path: source.splitlines() for path, source in sources.items()}
    changes = [_entry(each, lines.get(each.path, [])) for each in findings if each.is_drift]
    others = [_entry(each, lines.get(each.path, [])) for each in findings if not each.is_drift]
    room = limit - _ROOM_FOR_FIXED_TEXT
    # Findings get a quarter of the room, and whatever the changes leave.
    first = _section("Changes", changes, room - min(_size(others), room // 4))
    second = _section("For a person to settle", others, room - _size([first]))
    return "\n\n".join(filter(None, [_INTRODUCTION, first, second, _FOOTER]))


def _section(heading: str, entries: Sequence[str], room: int) -> str:
    if not entries:
        return ""
    shown: list[str] = []
    for entry in entries:
        room -= _size([entry])
        if room < 0:
            shown.append(f"- and {len(entries) - len(shown)} more, which `buildgen check` lists")
            break
        shown.append(entry)
    return "\n".join([f"### {heading} ({len(entries)})", "", *shown])


def _entry(finding: Finding, source: Sequence[bytes]) -> str:
    place = _code(f"{finding.path}:{finding.line}")
    quoted = source[max(finding.line - 1, 0) : finding.line]
    notes = [line.decode(errors="replace") for line in quoted]
    if finding.is_drift:
        head = f"- {_code(finding.message)} at {place}"
    else:
        head = f"- {finding.severity} at {place}: {_code(f'{finding.code}: {finding.message}')}"
        notes += [*finding.details, finding.remedy]
    return "\n".join([head, *(f"  - {_code(note)}" for note in notes if note.strip())])


def _code(text: str) -> str:
    """A code span that nothing in `text` can end: no link, mention or HTML works inside one."""
    text = _printable(text.strip(), _LONGEST_SPAN)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " if "`" in text else ""
    return f"{fence}{space}{text}{space}{fence}"


def _printable(text: str, limit: int) -> str:
    escaped = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text[:limit])
    return escaped + "…" if len(text) > limit else escaped


def _size(entries: Sequence[str]) -> int:
    return sum(len(entry.encode()) + 1 for entry in entries)
