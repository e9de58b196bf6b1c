"""The quick scanner: it lexes only as far as an import could be, and parses only what matters."""

import re
from collections.abc import Iterator, Sequence

from buildgen._python import comments, meaning, outline, statements
from buildgen._python.damage import find_damage, looks_whole
from buildgen._python.lexer import Mask, mask, mask_with_fields, match_end
from buildgen._python.source import Problem, Source
from buildgen._python.syntax import syntax_problem
from buildgen._python.text import decode
from buildgen._python.walk import Walk

SMALL_FILE_BYTES = 2048  # Below this a full syntax check costs next to nothing.

_DEFINITION = re.compile(r"\n(?:def|class) ")
_IMPORT_WORD = re.compile(r"(?<!\w)import\b|import_module\b|(?<=__)import__")
_BEFORE_IMPORT = re.compile(
    r"""[ \t\f]*+(?:from\b.*|(?:[^#].*|#.*["'].*)?[;:][ \t\f]*(?:from\b.*)?|lazy .*)?"""
)
_MAIN_GUARD = re.compile(r"""(?<!\\)\nif __name__ == (["'])__main__\1:""")
_MARGIN_IF = re.compile(r"^\f*if\b", re.MULTILINE)
_NO_CODE = re.compile(
    r"""(?:(?>[\s#;\\"]+|[rRuUbB]{1,2}"
    |from[\s\\]+__future__[\s\\]+import\b[\s\\]*(?:\([^)]*\)|(?:\\\n|[^\n;])*+)))*+""",
    re.VERBOSE,
)
_WORD = re.compile(
    r"""\d[\d_]*\.?[\d_]*[eE][-+]?\d\w*|\d[\d_]*\.\d*[jJ]|\d\w*|![rsa]\b|[rRbBuUfFtT]{1,2}"
    |([^\x00-/:-@\[-^`{-\x7f]+)""",
    re.VERBOSE,
)


def scan(data: bytes, *, is_package: bool = False, loaders: tuple[str, ...] = ()) -> Source:
    """What a source file imports. Never raises: what is wrong with it is `Source.problem`.

    `is_package` says that it is an `__init__.py`. `loaders` name more functions that import.
    """
    text, problem = decode(data)
    source, unsure = _skim(text, looks_whole(data), is_package, loaders)
    problem = problem or source.problem
    if not problem and len(data) < SMALL_FILE_BYTES:
        problem = syntax_problem(text)
        if problem and unsure and problem.line == unsure.line:
            problem = unsure
    if unsure and not problem:
        from buildgen._python import reference  # It loads libcst.

        exact = reference.scan(data, is_package=is_package, loaders=loaders)
        if not exact.problem:
            return exact
        problem = unsure
    return source._replace(problem=problem) if problem else source


def _skim(
    text: str, is_whole: bool, is_package: bool, loaders: Sequence[str]
) -> tuple[Source, Problem | None]:
    """What the text shows, and the first statement that the skim could not read."""
    words = [word for word in (meaning.PLUGINS, *loaders) if word.isidentifier() and word in text]
    markers = [marker for marker in comments.MARKERS if marker in text]
    main = text.rfind("__main__")
    has_plain_guard = main >= 0 and _is_plain_guard(text, main)
    if is_package:
        masked = mask_with_fields(text)
        words.append("__getattr__")
    elif is_whole:
        last = max([0 if has_plain_guard else main, *map(text.rfind, words + markers)])
        masked = _mask_past(text, max(last, _last_import(text)))
    else:
        masked = mask(text)
    code = masked.code
    walk = Walk(text, code, loaders, is_package)
    walk.run(words + [name for name in meaning.IMPORT_FUNCTIONS if name in code])
    source = Source(
        imports=tuple(walk.imports),
        has_main_guard=has_plain_guard or (main >= 0 and _has_main_guard(text, code)),
        has_code=len(code) < len(text) or match_end(_NO_CODE, code, 0) < len(code),
        names=_supplied_names(code, walk) if is_package else (),
        problem=find_damage(text, masked),
    )
    if markers:
        source = comments.apply_comments(source, _comments(text, code), walk.last_lines)
    return source, walk.unsure


def _last_import(text: str) -> int:
    """The offset of the last `import` that its own line does not show to be prose."""
    offset = len(text)
    while (offset := text.rfind("import", 0, offset)) >= 0:
        word = _IMPORT_WORD.match(text, offset)
        if not word:
            continue
        start = text.rfind("\n", max(offset - 200, 0), offset) + 1
        if word[0] != "import" or not start or text[start - 2] == "\\":
            break
        if _BEFORE_IMPORT.fullmatch(text, start, offset):
            break
    return offset


def _mask_past(text: str, offset: int) -> Mask:
    """Masks the text up to the first top-level definition after `offset`."""
    if definition := _DEFINITION.search(text, max(offset, 0)):
        masked = mask(text[: definition.start() + 1])
        if masked.unterminated is None:
            return masked
    return mask(text)


def _is_plain_guard(text: str, main: int) -> bool:
    """Spares lexing a whole file for its last lines: no string that holds them could ever end."""
    start = text.rfind("\n", 0, main)
    return (
        _MAIN_GUARD.match(text, max(start, 0)) is not None
        and text.find('"""', main) < 0
        and text.find("'''", main) < 0
    )


def _has_main_guard(text: str, code: str) -> bool:
    position = 0
    while found := _MARGIN_IF.search(code, position):
        line = next(outline.logical_lines(code, found.start()))
        position = line.end
        if "__name__" in code[line.start : line.end] and (span := outline.split(code, line)[0]):
            header = statements.parse_header("if", text[slice(*span)])
            if statements.is_main_guard(header):
                return True
    return False


def _supplied_names(code: str, walk: Walk) -> tuple[str, ...]:
    is_open = walk.has_getattr or any(item.name == "*" for item in walk.imports)
    return meaning.supplied_names({word[1] for word in _WORD.finditer(code) if word[1]}, is_open)


def _comments(text: str, code: str) -> Iterator[tuple[int, str]]:
    line, position = 1, 0
    for found in re.finditer("#", code):
        line += text.count("\n", position, found.start())
        position = found.start()
        yield line, text[position : text.index("\n", position)]
