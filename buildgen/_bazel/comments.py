"""What the comments of a BUILD file say: keep marks, Gazelle's directives, the managed mark."""

import re

from buildgen._bazel.rules import MANAGED_MARK, Directive
from buildgen._regex import regex
from buildgen._starlark.parse import comments

# The word comes first, and its left boundary after it, as that makes the search far quicker.
_KEEP = regex(r"keep(?<!\wkeep)\b(?![ \t-]+sorted)")
_DIRECTIVE = regex(r"#\s*gazelle:(\w+)\s*(.*)")
_CODE_LINE = regex(r"^[ \t\f]*[^#\s]", re.MULTILINE)


class Comments:
    def __init__(self, text: str) -> None:
        self.trailing: dict[int, str] = {}
        """Keep marks that follow code, by line."""
        self.above: dict[int, str] = {}
        """Keep marks on lines of their own, by the line that follows their block of comments."""
        self.directives: list[Directive] = []
        self.managed = MANAGED_MARK in text and _opens_with_mark(text)
        if "gazelle:" in text or _KEEP.search(text.lower()):
            self._collect(text)
        self.marked_lines = sorted({*self.trailing, *self.above})

    def mark(self, line: int, *more_lines: int) -> str:
        """The keep mark above or after `line`, or after one of the others."""
        if not self.marked_lines:
            return ""
        found = [self.above.get(line), *map(self.trailing.get, (line, *more_lines))]
        return next(filter(None, found), "")

    def _collect(self, text: str) -> None:
        for line, is_alone, comment in comments(text):
            directive = _DIRECTIVE.fullmatch(comment) if is_alone else None
            if directive:
                self.directives.append(Directive(directive[1], directive[2], line))
            mark = comment if not directive and _KEEP.search(comment.lower()) else ""
            if is_alone:
                mark = self.above.pop(line, mark)
            if mark and is_alone:
                self.above[line + 1] = mark
            elif mark:
                self.trailing[line] = mark


def _opens_with_mark(text: str) -> bool:
    code = _CODE_LINE.search(text)
    return MANAGED_MARK in map(str.strip, text[: code.start() if code else None].split("\n"))
