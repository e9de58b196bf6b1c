"""The imports in the `>>>` examples of a source."""

from buildgen._python.clues import find_clues
from buildgen._python.skim import scan
from buildgen._python.text import decode, unix_lines
from buildgen._record import Record
from buildgen._regex import regex

_PROMPT = regex(r"[ \t]*(?:.*(?:\"\"\"|''')[ \t]*)?(?:>>>|\.\.\.) (.*)")
_RUNNERS = ("doctest.testmod", "doctest.DocTestSuite")
_OWN_MODULE = regex(
    r"(?:testmod|DocTestSuite)\(\s*(?:\)|(?!m\b|module\b)\w+=|(?:\w+=)?(?:sys\.modules\[)?__name__)"
)
_TO_FAIL_OR_SKIP = regex(r"doctest:.*\+SKIP|\n\s*Traceback ")


class Example(Record, frozen=True):
    """An import in a doctest."""

    name: str
    line: int
    must_succeed: bool
    is_run_by_its_file: bool


def example_imports(data: bytes) -> list[Example]:
    """If the file has any example, the first item marks that, and names no module."""
    if b">>>" not in data:
        return []
    text = unix_lines(decode(data)[0])
    lines = text.split("\n")
    uses = find_clues(data, ("testmod", "DocTestSuite")) if _OWN_MODULE.search(text) else []
    is_run = any(x.kind == "uses" and x.name in _RUNNERS for x in uses)
    found: list[Example] = []
    for above, code in _examples(lines):
        if not found:
            found.append(Example("", above + 1, False, is_run))
        for item in scan(code.encode()).imports if "import" in code else ():
            line, name = above + item.line, f"{item.module}.{item.name}".rstrip(".*")
            is_sure = not _TO_FAIL_OR_SKIP.search("\n".join(lines[line - 1 : line + 1]))
            found += [] if item.level else [Example(name, line, is_sure, is_run)]
    return found


def _examples(lines: list[str]) -> list[tuple[int, str]]:
    """The code of each, with the number of lines above it."""
    found: list[tuple[int, list[str]]] = []
    for above, line in enumerate(lines):
        if (">>> " in line or "... " in line) and (prompt := _PROMPT.fullmatch(line)):
            code = prompt[1].removesuffix('"""').removesuffix("'''")
            if line[: prompt.start(1)].endswith(">>> "):
                found.append((above, [code]))
            elif found and found[-1][0] + len(found[-1][1]) == above:
                found[-1][1].append(code)
    return [(above, "\n".join(code)) for above, code in found]
