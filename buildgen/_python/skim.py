"""The quick scanner: it lexes only as far as an import could be, and parses only what matters."""

from collections.abc import Sequence, Set

from buildgen._python import meaning, traits
from buildgen._python.comments import apply_comments
from buildgen._python.damage import find_damage, looks_whole
from buildgen._python.horizon import Survey, survey
from buildgen._python.importers import FUNCTIONS, MODULES
from buildgen._python.lexer import mask, mask_with_fields, match_end
from buildgen._python.plain import read_plain_imports
from buildgen._python.source import Import, Problem, Source
from buildgen._python.syntax import syntax_problem
from buildgen._python.text import decode, unix_lines
from buildgen._python.walk import Walk
from buildgen._regex import regex

MAX_NAME_LENGTH = 1000
SMALL_FILE_BYTES = 2048  # Below this a full syntax check costs next to nothing.

_INVISIBLE = regex(r"[\x80-\xa0\xad\u2000-\u200f\u2028-\u202f\u205f-\u2064\u3000\ufeff]")
_COMMENT_LINES = regex(r"(?:(?>(?:#[^\n]*+|)\n))*+")


def scan(data: bytes, *, is_package: bool = False, loaders: tuple[str, ...] = ()) -> Source:
    """What a source file imports. Never raises: what is wrong with it is `Source.problem`.

    `is_package` says that it is an `__init__.py`. `loaders` name more functions that import.
    """
    text, problem = decode(data)
    source, unsure = _skim(text, not is_package and looks_whole(data), is_package, loaders)
    if too_long := [item for item in source.imports if len(item.module) > MAX_NAME_LENGTH]:
        reason = f"a module name is longer than the limit of {MAX_NAME_LENGTH:,} characters"
        imports = tuple(item for item in source.imports if len(item.module) <= MAX_NAME_LENGTH)
        source = source._replace(imports=imports, problem=Problem(too_long[0].line, reason))
    problem = problem or source.problem
    if not problem and (0 < len(data) < SMALL_FILE_BYTES or _has_invisible_code(text)):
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


def _has_invisible_code(text: str) -> bool:
    """A line that is indented with no-break spaces would pass for prose, and hide its import."""
    if text.isascii() or not _INVISIBLE.search(text):
        return False
    return _INVISIBLE.search(mask(unix_lines(text)).code) is not None


def _skim(
    text: str,
    may_cut: bool,
    is_package: bool,
    loaders: Sequence[str],
    names: Set[str] = frozenset(),
) -> tuple[Source, Problem | None]:
    """What the text shows, and the first statement that the skim could not read.

    A file that may call an importer is read again, with the `names` that may stand for one.
    """
    seen = survey(text, (meaning.PLUGINS, *loaders, *names), may_cut)
    head = seen.head
    imports: list[Import] = []
    position = 0 if names else read_plain_imports(head, 0, 0, imports)
    is_plain = seen.has_main_guard is not None and _needs_no_lexing(seen, imports, head[position:])
    if is_plain and not _may_call_importer(text, imports):
        return Source(tuple(imports), bool(seen.has_main_guard), has_code=True), None
    masked = mask_with_fields(head) if is_package or seen.has_markers else mask(head)
    if seen.is_cut and masked.unterminated is not None:
        return _skim(text, False, is_package, loaders, names)
    walk = Walk(head, masked.code, imports, loaders, is_package)
    words = [*seen.words, "__getattr__"] if is_package else seen.words
    aliases = walk.run(position, words, sees_aliases=bool(names))
    if not aliases.names <= names and _may_call_importer(text, imports, walk.has_other_statements):
        return _skim(text, may_cut, is_package, loaders, aliases.names | names)
    source = _source(seen, masked.code, walk, is_package)
    if not seen.is_cut:
        source = source._replace(problem=find_damage(head, masked))
    return source, walk.unsure


def _may_call_importer(text: str, imports: list[Import], has_cue: bool = False) -> bool:
    has_cue = has_cue or not MODULES.isdisjoint([item.module for item in imports])
    return has_cue and any(name in text for name in FUNCTIONS)


def _needs_no_lexing(seen: Survey, imports: list[Import], rest: str) -> bool:
    """Whether the plain `imports` at the top are all, and show that the file has code."""
    if seen.words or not seen.is_cut or not imports or imports[-1].module == "__future__":
        return False
    rest = rest[match_end(_COMMENT_LINES, rest, 0) :]
    return "import" not in rest and "\nfrom " not in "\n" + rest


def _source(seen: Survey, code: str, walk: Walk, is_package: bool) -> Source:
    has_guard = seen.has_main_guard
    is_open = is_package and (walk.has_getattr or any(item.name == "*" for item in walk.imports))
    source = Source(
        imports=tuple(walk.imports),
        has_main_guard=traits.has_main_guard(seen.head, code) if has_guard is None else has_guard,
        has_code=seen.is_cut or traits.has_code(code),
        names=meaning.supplied_names(traits.identifiers(code), is_open) if is_package else (),
    )
    if seen.has_markers:
        return apply_comments(source, traits.comments(seen.head, code), walk.last_lines)
    return source
