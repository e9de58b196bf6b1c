"""The entries of `resolve_regexp`, which match and expand as Go's regexp package does.

Python's `re` has another syntax than RE2, and some patterns take it time without end.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from buildgen._regex import regex

_REFERENCE = regex(r"\$(?:\$|(\w+)|\{(\w+)\})")
_LABEL = regex(r"@@?[\w.~+-]+|(@@?[\w.~+-]*)?//[\w./@~+=,-]*(:[\w./@~+=,-]+)?")


@cache
def _compiled(pattern: str) -> Any:
    import re2  # type: ignore[import-untyped]

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from error


def problem_with(pattern: str, label: str) -> str:
    """Empty if the two make a sound entry."""
    try:
        _compiled(pattern)
    except ValueError as error:
        return f"the pattern is not valid RE2: {error}"
    if not _LABEL.fullmatch(_REFERENCE.sub("x", label)):
        return f"{label!r} should be a label that starts with // or @"
    return ""


def label_for(module: str, pattern: str, label: str) -> str | None:
    """None if the pattern matches no part of the module's name, or the result is no label.

    A label with `$` replaces each match in the name, and so the text around a match stays.
    """
    pieces, end = [], 0
    for match in _matches(pattern, module):
        if "$" not in label:
            return label
        pieces += [module[end : match.start()], _expanded(label, match)]
        end = match.end()
    result = "".join(pieces) + module[end:]
    return result if pieces and _LABEL.fullmatch(result) else None


def _matches(pattern: str, text: str) -> Iterator[Any]:
    """Go leaves out an empty match that touches the one before it."""
    end = -1
    for match in _compiled(pattern).finditer(text):
        if match.end() > end:
            yield match
        end = match.end()


def _expanded(template: str, match: Any) -> str:
    """A group that the pattern lacks is empty. So is `$1_pb`, which names the group `1_pb`."""
    numbered = {str(number): match[number] for number in range(match.re.groups + 1)}
    groups: dict[str, str | None] = match.groupdict() | numbered

    def text_of(reference: re.Match[str]) -> str:
        name = reference[1] or reference[2]
        return (groups.get(name) or "") if name else "$"

    return _REFERENCE.sub(text_of, template)
