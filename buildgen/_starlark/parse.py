"""Parses Starlark with Python's parser, bridging the few places where the grammars differ."""

import ast
import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import islice

from buildgen._characters import CR_LINE_ENDS, ends_lines_with_cr, named, note_on_line, why_not_text
from buildgen._regex import regex
from buildgen._starlark.limits import MAX_FILE_BYTES, MAX_FILE_TOKENS, LimitError, StarlarkError
from buildgen._starlark.pieces import parse_in_pieces
from buildgen._starlark.tokens import STRING, TOKEN

_CODE_THEN_COMMENT = regex(rf"""(?:[^"'#]+|{STRING}){{0,500}}(#[^\n]*)?""", re.DOTALL)
_BEFORE_STRAY = regex(
    rf"""(?:(?>[^"'#\x80-\xff]++|{STRING}|#[^\n]*+))*+(?=[\x80-\xff])""", re.DOTALL
)
_HIGH_ESCAPE = regex(r"\\[23][0-7]{2}")
_OLD_OCTAL = regex(r"0[0-7]+")
_CONFLICT_MARKER = regex(r"^(?:<{7}|={7}|>{7})(?: |$)", re.MULTILINE)


def decode(data: bytes) -> str:
    """The text as Bazel sees it: a character for each byte, and only LF ends a line."""
    if len(data) > MAX_FILE_BYTES:
        raise LimitError(f"the file is larger than {MAX_FILE_BYTES // 2**20} MiB", 1)
    if reason := why_not_text(data):
        raise StarlarkError(f"the file {reason}", data.count(b"\n", 0, max(data.find(0), 0)) + 1)
    if ends_lines_with_cr(data):  # to Bazel it is one line, and all of it after a `#` a comment
        raise StarlarkError(f"the file {CR_LINE_ENDS}", 1)
    return data.removeprefix(BOM_UTF8).decode("latin-1").replace("\r\n", "\n").replace("\r", " ")


def parse(text: str) -> ast.Module:
    """The tree of a text from `decode`, with strings spelled as `os.scandir` spells file names.

    Lines are those of the file; columns are not. Raises StarlarkError.
    """
    if len(text) > MAX_FILE_TOKENS and any(islice(TOKEN.finditer(text), MAX_FILE_TOKENS, None)):
        raise LimitError(f"the file has more than {MAX_FILE_TOKENS:,} tokens", 1)
    try:
        tree = _parse_starlark(text)
    except SyntaxError as error:
        raise _explain(error, text) from None
    except (RecursionError, MemoryError):
        raise LimitError("the file is too large or too deeply nested to parse", 1) from None
    if stray := _stray_character(text):  # Python takes some of their bytes for letters
        raise stray
    if not text.isascii() or _HIGH_ESCAPE.search(text):
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                node.value = _as_utf8(node.value)
    return tree


def comments(text: str) -> Iterator[tuple[int, bool, str]]:
    """Each comment's line, whether it has that line to itself, and its text."""
    line, counted = 1, 0
    for match in _CODE_THEN_COMMENT.finditer(text):
        if match[1]:
            start = match.start(1)
            line += text.count("\n", counted, start)
            counted = start
            is_alone = not text[text.rfind("\n", 0, start) + 1 : start].strip()
            yield line, is_alone, _as_utf8(match[1]).rstrip()


def as_load(statement: ast.stmt) -> tuple[str, dict[str, str]] | None:
    """The label of a `load` statement, and the symbol for each name that it binds."""
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Name(id="load"), args=args, keywords=keywords)):
            if not args:
                raise StarlarkError("syntax error: load needs a label", statement.lineno)
            names = {_literal(arg): _literal(arg) for arg in args[1:]}
            return _literal(args[0]), names | {k.arg or "": _literal(k.value) for k in keywords}
    return None


def dotted_name(node: ast.expr) -> str:
    """`a.b.c` for that expression; empty for anything but names and dots."""
    if isinstance(node, ast.Name):
        return node.id
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def summands(node: ast.expr) -> list[ast.expr]:
    """The operands of `a + b + c`, however long it is; any other expression is its only one."""
    found, waiting = [], [node]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            waiting += (node.right, node.left)
        else:
            found.append(node)
    return found


def _literal(node: ast.expr) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    raise StarlarkError("syntax error: load takes only string literals", node.lineno)


def _as_utf8(text: str) -> str:
    # Only a \u escape, which Bazel rejects, is beyond Latin-1.
    return text.encode("latin-1", "replace").decode("utf-8", "surrogateescape")


def _parse_starlark(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            return parse_in_pieces(text)
        except SyntaxError:
            tree = parse_in_pieces(_respell(text))
    for statement in tree.body:
        match statement:
            case ast.Expr(value=ast.Call(func=ast.Name(id="load")) as call):
                _restore_renames(call)
    return tree


def _respell(text: str) -> str:
    """Python for Starlark's `0755`, `async` as a name, and `load(label, a = "b", "c")`."""
    in_load = False

    def respell_token(match: re.Match[str]) -> str:
        nonlocal in_load
        token = match[0]
        if token in ("load", ")"):
            in_load = token == "load" and text[match.start() - 1 : match.start()] in ("", "\n")
        elif token == "=" and in_load:
            return "<"
        elif token in ("async", "await"):
            return f"{token}_"
        elif _OLD_OCTAL.fullmatch(token) and text[match.start() - 1] != ".":
            return f"0o{token}"
        return token

    return TOKEN.sub(respell_token, text)


def _restore_renames(call: ast.Call) -> None:
    arguments, call.args = call.args, []
    for node in arguments:
        match node:
            case ast.Compare(left=ast.Name(id=name), ops=[ast.Lt()], comparators=[symbol]):
                call.keywords.append(ast.copy_location(ast.keyword(name, symbol), node))
            case _:
                call.args.append(node)


def _explain(error: SyntaxError, text: str) -> StarlarkError:
    if marker := _CONFLICT_MARKER.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        return StarlarkError("the file holds merge-conflict markers", line)
    if " character " in error.msg and (stray := _stray_character(text)):
        return stray
    line = error.lineno or 1
    return StarlarkError(f"syntax error: {error.msg}{note_on_line(_as_utf8(text), line)}", line)


def _stray_character(text: str) -> StarlarkError | None:
    """Only strings and comments may hold more than ASCII."""
    if text.isascii() or not (before := _BEFORE_STRAY.match(text)):
        return None
    start = before.end()
    character = named(_as_utf8(text[start : start + 4])[0])
    reason = f"syntax error: {character} is only allowed in a string or a comment"
    return StarlarkError(reason, text.count("\n", 0, start) + 1)
