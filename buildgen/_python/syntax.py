"""Full parses, kept quiet and within what the parsers can bear."""

import ast
import symtable
import warnings
from typing import TYPE_CHECKING

from buildgen._characters import note_on_line
from buildgen._python import outline
from buildgen._python.damage import find_damage
from buildgen._python.lexer import mask_with_fields
from buildgen._python.source import Problem
from buildgen._python.text import decode, line_at, unix_lines
from buildgen._regex import regex

if TYPE_CHECKING:
    import libcst

MAX_PARSED_CHARS = 2_000_000  # A syntax tree takes hundreds of times the memory of its text.

# libcst recurses on the native stack, where an overflow ends the process.
MAX_CHAIN = 2500
_LINK = regex(r"""[-+*/%@&|^~<>.("\[{]|\b(?:not|and|or|if|lambda|await|for)\b|[,)\]}]""")

# Python's own parser needs memory by the square of the length of a dotted module name.
_LONG_DOTTED_NAME = regex(r"\.(?:(?>[\s\\]*+[^\x00-/:-@\[-^`{-\x7f]++[\s\\]*+\.)){8,}+")

_TOO_COMPLEX = "the code is too deeply nested to check"


def parse(text: str) -> ast.Module | Problem:
    """Parses in the syntax of the running interpreter."""
    if refusal := _refusal(text):
        return refusal
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        return Problem(max(error.lineno or 1, 1), error.msg)
    except ValueError as error:
        return Problem(1, str(error))
    except (RecursionError, MemoryError):
        return Problem(1, _TOO_COMPLEX)


def parse_source(data: bytes) -> ast.Module | None:
    tree = parse(unix_lines(decode(data)[0]))
    return None if isinstance(tree, Problem) else tree


def syntax_problem(text: str) -> Problem | None:
    """None if `text` is Python of any version, from 2 to the newest that libcst knows."""
    if refusal := _refusal(text):
        return refusal
    if _has_symbols(text) or not isinstance(problem := parse(text), Problem):
        return None
    if damage := find_damage(text, mask_with_fields(text)):
        return damage
    if isinstance(parse(_modernized(text)), Problem) and isinstance(_parse_cst(text), Problem):
        return problem._replace(message=problem.message + note_on_line(text, problem.line))
    return None


def _has_symbols(text: str) -> bool:
    """The cheapest proof that `text` parses, as it makes no tree of Python objects."""
    try:
        with warnings.catch_warnings(action="ignore"):
            symtable.symtable(text, "", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def parse_cst(text: str) -> "libcst.Module | Problem":
    """Parses Python of any version with libcst."""
    if refusal := _refusal(text):
        return refusal
    tree = _parse_cst(text)
    if isinstance(tree, Problem) and not isinstance(old := _parse_cst(_modernized(text)), Problem):
        return old
    return tree


def _refusal(text: str) -> Problem | None:
    if len(text) > MAX_PARSED_CHARS:
        return Problem(1, f"more than {MAX_PARSED_CHARS // 10**6} MB of code is too much to check")
    if len(text) > 2 * MAX_CHAIN:
        for name in _LONG_DOTTED_NAME.finditer(text):
            if name[0].count(".") > MAX_CHAIN:
                return Problem(line_at(text, name.start()), _TOO_COMPLEX)
    return None


def _modernized(text: str) -> str:
    from buildgen._python.python2 import modernize  # Few runs need its patterns compiled.

    return modernize(text)


def _parse_cst(text: str) -> "libcst.Module | Problem":
    masked = mask_with_fields(text)
    if problem := find_damage(text, masked) or _long_chain(text, masked.code):
        return problem
    import libcst

    try:
        return libcst.parse_module(text)
    except libcst.ParserSyntaxError as error:
        return Problem(max(error.raw_line, 1), "invalid syntax")
    except (libcst.CSTValidationError, libcst.CSTLogicError, ValueError):
        return Problem(1, "invalid syntax")
    except (RecursionError, MemoryError):
        return Problem(1, _TOO_COMPLEX)


def _long_chain(text: str, code: str) -> Problem | None:
    """Finds a run of operators or `elif`s that would make a very deep tree."""
    branches: dict[int, int] = {}
    for line in outline.logical_lines(code):
        branches[line.indent] = branches.get(line.indent, 0) + 1 if line.word == "elif" else 0
        if max(branches[line.indent], _longest_run(code[line.start : line.end])) > MAX_CHAIN:
            return Problem(line_at(text, line.start), _TOO_COMPLEX)
    return None


def _longest_run(code: str) -> int:
    """The most operators on the way to any one operand."""
    starts = [0]
    longest = run = 0
    has_lambda = False  # Its commas end nothing.
    for link in _LINK.findall(code):
        if link == ",":
            run = run if has_lambda else starts[-1]
        elif link in ")]}":
            run = starts.pop() if len(starts) > 1 else run
        else:
            run += 1
            longest = max(longest, run)
            has_lambda = has_lambda or link == "lambda"
            if link in "([{":
                starts.append(run)
    return longest
