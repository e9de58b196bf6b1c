"""Collects the imports of masked code, entering only the blocks that could hold one."""

import ast
import re
from bisect import bisect_left
from collections.abc import Sequence

from buildgen._characters import note_on
from buildgen._python import meaning, outline, statements
from buildgen._python.importers import Aliases, Binding
from buildgen._python.meaning import Call
from buildgen._python.outline import Line, Span
from buildgen._python.plain import read_plain_imports
from buildgen._python.source import OPTIONAL, TYPE_ONLY, Import, Problem
from buildgen._regex import regex

# Each starts with plain text, which makes the search quick. A `from` may have lost its `import`.
_CUES = (
    re.compile(r"import(?:(?<!\wimport)(?:_module)?|(?<=\b__import)__)\b"),
    re.compile(r"from (?<![^\n]from )"),
)
_IMPORT_START = regex(r"(?:import|from)\b")
_FUNCTION = regex(r"(?:async[\s\\]+)?def\b")
# The bits of a context beyond those of `Import.kind`.
_IN_SCOPE = 1 << 8  # inside a function or a class
_KIND = _IN_SCOPE - 1


class Walk:
    """One pass over `code`, the mask of `text`, that adds to `imports`."""

    def __init__(
        self, text: str, code: str, imports: list[Import], loaders: Sequence[str], is_package: bool
    ) -> None:
        self.imports = imports
        self.last_lines: dict[int, int] = {}
        self.has_getattr = False
        self.unsure: Problem | None = None
        """A statement that matters but did not parse: it is broken, or of another version."""
        self._calls: list[tuple[int, Call, int, int]] = []
        """Each with its place among the imports, its last line and its kind."""
        self.has_other_statements = False
        """Whether a statement that is no import has mattered."""
        self._bindings: list[Binding] = []
        self._text = text
        self._code = code
        self._loaders = loaders
        self._is_package = is_package
        self._cues: list[int] = []
        self._offset = self._above = 0

    def run(self, position: int, words: Sequence[str], sees_aliases: bool) -> Aliases:
        """Reads on from a statement's start. `words` make a statement matter, as `import` does."""
        code = self._code
        self._cues = _cues(code, position, words)
        for cue in self._cues:
            if cue >= position:
                # A definition at the margin starts a statement, whatever came before.
                starts = (code.rfind(word, position, cue) + 1 for word in ("\ndef ", "\nclass "))
                lines = outline.blocks(code, max(position, *starts), cue)
                self._block(lines, 0)
                position = lines[-1].block_end
                if not sees_aliases:
                    above = self._lines_above(position)
                    position = read_plain_imports(self._text, position, above, self.imports)
        aliases = Aliases(self._bindings if sees_aliases else ())
        # From the last, so that each call's imports go where the call stood among the others.
        for place, call, last_line, kind in reversed(self._calls):
            importer = aliases.full_name(call.callee)
            found = meaning.called_imports(call, importer, kind, self._loaders, self._is_package)
            self.imports[place:place] = found
            self._note_lines([(item, last_line) for item in found])
        self.imports.sort(key=lambda item: item.line)
        return aliases

    def _block(self, lines: list[Line], context: int) -> None:
        clauses: list[Line] = []
        for line in lines:
            if clauses and not line.continues:
                self._compound(clauses, context)
                clauses = []
            clauses.append(line)
        if clauses:
            self._compound(clauses, context)

    def _compound(self, clauses: list[Line], context: int) -> None:
        first = clauses[0]
        if not self._has_cue(first.start, clauses[-1].block_end):
            return
        if first.word == "try":
            self._try(clauses, context)
            return
        for clause in clauses:
            branch = None
            if clause.word in ("if", "elif") and self._mentions(clause, "TYPE_CHECKING"):
                branch = statements.type_checking_branch(self._header(clause))
            self._clause(clause, context, context | TYPE_ONLY if branch else None)
            if branch is False:
                context |= TYPE_ONLY

    def _try(self, clauses: list[Line], context: int) -> None:
        guarded = False
        for clause in clauses[1:]:
            catches = clause.word == "except" and self._catches(clause)
            self._clause(clause, context, context | OPTIONAL if catches else context)
            guarded |= catches
        self._clause(clauses[0], context, context | OPTIONAL if guarded else context)

    def _clause(self, line: Line, context: int, inner: int | None) -> None:
        """Reads the header in `context` and the body in `inner`, if the caller knows it."""
        if not self._has_cue(line.start, line.block_end):
            return
        if inner is None:
            inner = self._body_context(line, context)
        if self._has_cue(line.start, line.end):
            header, simple = outline.split(self._code, line)
            if header and self._has_cue(*header):
                self._read(self._header(line), header, context)
            for start, end in simple:
                if self._has_cue(start, end):
                    node = statements.parse_statement(self._text[start:end])
                    self._read(node, (start, end), inner)
        self._block(line.children, inner)

    def _body_context(self, line: Line, context: int) -> int:
        if _FUNCTION.match(self._code, line.start):
            return meaning.inside_function(context) | _IN_SCOPE
        if line.word == "class":
            return context | _IN_SCOPE
        if line.word == "with" and self._mentions(line, "suppress") and self._catches(line):
            return context | OPTIONAL
        return context

    def _read(self, node: ast.AST | None, span: Span, context: int) -> None:
        if node is None:
            self._doubt(*span)
            return
        above, kind = self._lines_above(span[0]), context & _KIND
        found = statements.static_imports(node, above, kind)
        if not context & _IN_SCOPE:
            found += statements.plugin_imports(node, above, kind)
            self.has_getattr |= bool(re.search(r"\b__getattr__\b", self._code[slice(*span)]))
        self.imports += [item for item, _ in found]
        self._note_lines(found)
        self._bindings += statements.bindings(node, kind, not context & _IN_SCOPE)
        if not _IMPORT_START.match(self._code, span[0]):
            self.has_other_statements = True
            self._calls += [(len(self.imports), *x, kind) for x in statements.calls(node, above)]

    def _note_lines(self, found: list[statements.Found]) -> None:
        for item, last_line in found:
            self.last_lines[item.line] = max(last_line, self.last_lines.get(item.line, 0))

    def _header(self, line: Line) -> ast.AST | None:
        span, _ = outline.split(self._code, line)
        header = statements.parse_header(line.word, self._text[slice(*span)]) if span else None
        if header is None:
            self._doubt(line.start, line.end)
        return header

    def _catches(self, line: Line) -> bool:
        return statements.catches_import_error(self._header(line))

    def _mentions(self, line: Line, word: str) -> bool:
        return self._code.find(word, line.start, line.end) >= 0

    def _has_cue(self, start: int, end: int) -> bool:
        index = bisect_left(self._cues, start)
        return index < len(self._cues) and self._cues[index] < end

    def _lines_above(self, offset: int) -> int:
        """Counts from the last offset asked for, which is never far."""
        if offset >= self._offset:
            self._above += self._text.count("\n", self._offset, offset)
        else:
            self._above -= self._text.count("\n", offset, self._offset)
        self._offset = offset
        return self._above

    def _doubt(self, offset: int, end: int) -> None:
        if self.unsure is None:
            is_import = _IMPORT_START.match(self._code, offset)
            message = "malformed import statement" if is_import else "invalid syntax"
            message += note_on(self._code[offset:end])
            self.unsure = Problem(self._lines_above(offset) + 1, message)


def _cues(code: str, start: int, words: Sequence[str]) -> list[int]:
    patterns = [*_CUES, *(re.compile(rf"{word}\b(?<!\w{word})") for word in words)]
    return sorted([found.start() for cue in patterns for found in cue.finditer(code, start)])
