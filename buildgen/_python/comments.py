"""The comments that steer buildgen: its own, and Gazelle's annotations."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping

from buildgen._python.source import Import, Source
from buildgen._regex import regex

MARKER = regex(r"#[ \t]*+(?:buildgen|gazelle):")

IGNORE = regex(r"#[ \t]*buildgen:\s*ignore(?![\w-])")
_DEP = regex(r"#[ \t]*buildgen:\s*dep\s+([^\s,#]+(?:\s*,\s*[^\s,#]+)*)")
_GAZELLE = regex(r"[# ]*gazelle:(\w+) ([^#]*)")
_BOOLEANS = dict.fromkeys(("1", "t", "T", "true", "True", "TRUE"), True) | dict.fromkeys(
    ("0", "f", "F", "false", "False", "FALSE"), False
)


def apply_comments(
    source: Source, comments: Iterable[tuple[int, str]], last_lines: Mapping[int, int]
) -> Source:
    """Follows `comments`, each given with its line, in order.

    `last_lines` maps the line where an import starts to the line where it ends, if that is another.
    """
    ignored_lines: list[int] = []
    ignored_modules: set[str] = set()
    deps: dict[str, int] = {}
    wants_conftest = None
    for line, comment in comments:
        if IGNORE.search(comment):
            ignored_lines.append(line)
        labels = [label for listed in _DEP.findall(comment) for label in _items(listed)]
        annotation = _GAZELLE.match(comment)
        match annotation.groups() if annotation else None:
            case "ignore", value:
                ignored_modules.update(_items(value))
            case "include_dep", value:
                labels += _items(value)
            case "include_pytest_conftest", value:
                wants_conftest = _BOOLEANS.get(value.strip(), wants_conftest)
        for label in labels:
            deps.setdefault(label, line)
    imports = tuple(
        item
        for item in source.imports
        if not _any_between(ignored_lines, item.line, last_lines.get(item.line, item.line))
        and ignored_modules.isdisjoint(_spellings(item))
    )
    return source._replace(
        imports=imports, extra_deps=tuple(deps.items()), wants_conftest=wants_conftest
    )


def _items(listed: str) -> list[str]:
    return [item.strip() for item in listed.split(",") if item.strip()]


def _any_between(lines: list[int], first: int, last: int) -> bool:
    index = bisect_left(lines, first)
    return index < len(lines) and lines[index] <= last


def _spellings(item: Import) -> tuple[str, str]:
    """Gazelle knows `from a import b` as both `a` and `a.b`."""
    dots = "." * item.level
    return dots + item.module, dots + ".".join(filter(None, (item.module, item.name)))
