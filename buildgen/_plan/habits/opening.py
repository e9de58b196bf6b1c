"""What a new BUILD file opens with: the header, `package()` and `licenses()` of its siblings."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import indent

from buildgen._bazel.edits import Code
from buildgen._bazel.label import VISIBILITY_NAMES
from buildgen._bazel.outline import Outline, Statement
from buildgen._edit.order import string_key
from buildgen._plan.draft import Draft
from buildgen._plan.habits.attributes import as_value, is_portable

_ABOUT_RIGHTS = re.compile(r"copyright|licen[sc]e|spdx-|all rights reserved", re.IGNORECASE)
_FOR_A_TOOL = re.compile(r"#\s*(gazelle|buildgen):")
_PARAGRAPH = re.compile(r"(?:^#[^\n]*\n)+", re.MULTILINE)
_OWN_PATH = "\0"


def opening(draft: Draft, folder: str) -> bytes | None:
    """None if it has no hand-written neighbours."""
    models = {name: draft.outline(name) for name in draft.neighbours.packages(folder)}
    if not models:
        return None
    calls = sorted(filter(None, (_call(models, x, folder) for x in ("package", "licenses"))))
    text = "\n".join([*_header(list(models.values())), *(code for _, code in calls)])
    has_crlf = 2 * sum("\r\n" in outline.text for outline in models.values()) > len(models)
    return text.replace("\n", "\r\n" if has_crlf else "\n").encode("utf-8", "surrogateescape")


def _header(models: Sequence[Outline]) -> Iterator[str]:
    """The paragraphs of comments that most start with. Their years may differ."""
    alike: dict[str, list[str]] = {}
    for outline in models:
        for paragraph in dict.fromkeys(filter(None, _paragraphs(outline))):
            alike.setdefault(re.sub(r"\d+", "", paragraph), []).append(paragraph)
    for texts in alike.values():
        is_general = len(texts) > 1 or _ABOUT_RIGHTS.search(texts[0])
        if 2 * len(texts) > len(models) and is_general and not _FOR_A_TOOL.search(texts[0]):
            yield max(texts)


def _paragraphs(outline: Outline) -> Iterator[str]:
    end = outline.statements[0].tokens[0].start if outline.statements else None
    text = outline.text[:end].lstrip("\ufeff").replace("\r\n", "\n")
    for found in _PARAGRAPH.finditer(text):
        is_about_a_rule = found.end() == len(text) and outline.statements[0].name
        if _ABOUT_RIGHTS.search(found[0]) or not is_about_a_rule:
            # What a package is for may follow its licence without a gap.
            yield re.split(r"(?im)^(?:#\s*\n)*#\s*description:", found[0])[0]


def _call(models: dict[str, Outline], function: str, folder: str) -> tuple[float, str] | None:
    """The call as most make it, after where it usually stands."""
    calls = {
        name: statement
        for name, outline in models.items()
        for statement in outline.statements
        if statement.function == function
    }
    if 2 * len(calls) <= len(models):
        return None
    position = sum(_rank(models[name], call) for name, call in calls.items()) / len(calls)
    if function == "licenses":
        lines = Counter(
            _with_comment(models[name], x) for name, x in calls.items() if is_portable(x.tokens[1:])
        )
        return next(((position, line) for line, _ in lines.most_common(1)), None)
    arguments = list(_shared_arguments(models, calls, folder))
    if len(arguments) == 1:
        return position, f"package({arguments[0]})\n"
    body = indent("".join(f"{argument},\n" for argument in arguments), "    ")
    return (position, f"package(\n{body})\n") if arguments else None


def _rank(outline: Outline, call: Statement) -> int:
    return sum(x.function in ("package", "licenses") for x in outline.statements[: call.number])


def _with_comment(outline: Outline, call: Statement) -> str:
    rest = outline.text[call.tokens[-1].end :].partition("\n")[0]
    return (outline.code(call.tokens) + rest.rstrip()).replace("\r\n", "\n") + "\n"


def _shared_arguments(
    models: dict[str, Outline], calls: dict[str, Statement], folder: str
) -> Iterator[str]:
    """Of a list, the entries that most have. An entry for a package's own folder counts as one."""
    lists: dict[str, Counter[str]] = {}
    others: Counter[str] = Counter()
    for name, call in calls.items():
        for attr in (x for x in call.attrs if x != "default_testonly"):
            span = call.argument(attr)
            if isinstance(value := as_value(models[name].code(span)), tuple):
                entries = (_without_own_path(str(entry), name) for entry in value)
                lists.setdefault(attr, Counter()).update(list(dict.fromkeys(filter(None, entries))))
            elif is_portable(span) and not isinstance(value, Code):
                others[f"{attr} = {models[name].code(span)}"] += 1
    found = [argument for argument, count in others.items() if 2 * count > len(models)]
    for attr, counts in lists.items():
        usual = (x for x, count in counts.items() if 2 * count > len(models))
        if texts := [json.dumps(x.replace(_OWN_PATH, folder), ensure_ascii=False) for x in usual]:
            rows = (
                "\n" + "".join(f"    {text},\n" for text in sorted(texts, key=string_key))
                if texts[1:]
                else texts[0]
            )
            found.append(f"{attr} = [{rows}]")
    return iter(sorted(found))


def _without_own_path(entry: str, package: str) -> str:
    """Empty for a target of the package itself, which a new package lacks."""
    path, _, name = entry.partition(":")
    if path not in ("", f"//{package}"):
        return entry
    return f"{path and '//' + _OWN_PATH}:{name}" if name in VISIBILITY_NAMES else ""
