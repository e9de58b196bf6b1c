"""The quick scanner: it lexes only as far as an import could be, and parses only what matters."""

import re
from collections.abc import Iterator, Sequence

from buildgen._python import comments, horizon, meaning, outline, statements
from buildgen._python.damage import find_damage, looks_whole
from buildgen._python.lexer import mask, mask_with_fields, match_end
from buildgen._python.plain import read_plain_imports
from buildgen._python.source import Import, Problem, Source
from buildgen._python.syntax import syntax_problem
from buildgen._python.text import decode, unix_lines
from buildgen._python.walk import Walk

SMALL_FILE_BYTES = 2048  # Below this a full syntax check costs next to nothing.

_MARGIN_IF = re.compile(r"^\f*if\b", re.MULTILINE)
_NO_CODE = re.compile(
    r"""(?:(?>[\s#;\\"]+|[rRuUbB]{1,2}"
    |from[\s\\]+__future__[\s\\]+import\b[\s\\]*(?:\([^)]*\)|(?:\\\n|[^\n;])*+)))*+""",
    re.VERBOSE,
)
# Numbers, conversions such as `!r` and string prefixes are matched only to be passed over.
_WORD = re.compile(
    r"""\d[\d_]*+(?:\.[\d_]*+)?(?:[eE][-+]?[\d_]+)?(?:[jJ]|[xXoObB][\da-fA-F_]+)?|![rsa]\b|[rRbBuUfFtT]{1,2}"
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
        problem = syntax_problem(unix_lines(text))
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
    words = [word for word in (meaning.PLUGINS, *loaders) if word in text and word.isidentifier()]
    has_markers = comments.MARKER.search(text) is not None
    main = text.rfind("__main__")
    has_plain_guard = main >= 0 and horizon.is_plain_guard(text, main)
    end = len(text)
    if is_whole and not is_package and not has_markers:
        end = horizon.head_end(text, [-1 if has_plain_guard else main, *map(text.rfind, words)])
    head = unix_lines(text[:end])
    imports: list[Import] = []
    position = read_plain_imports(head, 0, 0, imports)
    has_import = bool(imports) and imports[-1].module != "__future__"
    needs_no_more = end < len(text) and has_import and not words and (main < 0 or has_plain_guard)
    if needs_no_more and not _may_import(head[position:]):
        return Source(tuple(imports), has_plain_guard, has_code=True), None
    masked = mask_with_fields(head) if is_package or has_markers else mask(head)
    if masked.unterminated is not None and end < len(text):
        return _skim(text, False, is_package, loaders)
    code = masked.code
    walk = Walk(head, code, loaders, is_package)
    walk.imports += imports
    walk.run(position, [*words, "__getattr__"] if is_package else words)
    source = Source(
        imports=tuple(walk.imports),
        has_main_guard=has_plain_guard or (main >= 0 and _has_main_guard(head, code)),
        has_code=end < len(text) or match_end(_NO_CODE, code, 0) < len(code),
        names=_supplied_names(code, walk) if is_package else (),
        problem=None if end < len(text) else find_damage(head, masked),
    )
    if has_markers:
        source = comments.apply_comments(source, _comments(head, code), walk.last_lines)
    return source, walk.unsure


def _may_import(text: str) -> bool:
    return "import" in text or "\nfrom " in text or text.startswith("from ")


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
