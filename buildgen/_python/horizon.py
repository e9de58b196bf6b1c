"""Finds how much of a file needs lexing, from plain searches of its text with any line ends."""

import re
from collections.abc import Sequence

_DEFINITION = re.compile(r"\n(?:def|class) ")
_IMPORT_WORD = re.compile(r"(?<!\w)import\b|import_module\b|(?<=__)import__")
# A line that looks like a comment may be the end of a string, if it has a quote.
_BEFORE_IMPORT = re.compile(
    r"""(?:(?![ \t]*\#[^"']*\Z).*[;:])? [ \t\f]* (?:from\b.*|lazy[ ].*)? | .*\r.*""", re.VERBOSE
)
_MAIN_GUARD = re.compile(r"""(?<!\\)(?<!\\\r)\nif __name__ == (["'])__main__\1:""")
_LONGEST_PREFIX = 200


def head_end(text: str, offsets: Sequence[int]) -> int:
    """Where the first top-level definition starts that follows every import and all `offsets`.

    It may turn out to be inside a string.
    """
    definition = _DEFINITION.search(text, max(0, _last_import(text), *offsets))
    return definition.start() + 1 if definition else len(text)


def _last_import(text: str) -> int:
    """The offset of the last `import` that its own line does not show to be prose."""
    offset = len(text)
    while (offset := text.rfind("import", 0, offset)) >= 0:
        word = _IMPORT_WORD.match(text, offset)
        if not word:
            continue
        start = text.rfind("\n", max(offset - _LONGEST_PREFIX, 0), offset) + 1
        if word[0] != "import" or not start or text.endswith(("\\\n", "\\\r\n"), 0, start):
            break
        if _BEFORE_IMPORT.fullmatch(text, start, offset):
            break
    return offset


def is_plain_guard(text: str, main: int) -> bool:
    """Whether the `__main__` at `main` is surely a main guard: no string around it could end."""
    return (
        _MAIN_GUARD.match(text, max(text.rfind("\n", 0, main), 0)) is not None
        and text.find('"""', main) < 0
        and text.find("'''", main) < 0
    )
