"""What a new BUILD file opens with: the header, `package()` and `licenses()` of its siblings."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import indent

from buildgen._bazel.edits import Code
from buildgen._bazel.label import VISIBILITY_NAMES, package_of
from buildgen._bazel.outline import Outline, Statement
from buildgen._edit.order import string_key
from buildgen._plan.draft import Draft
from buildgen._plan.habits.attributes import as_value, is_portable
from buildgen._plan.neighbours import most
from buildgen._regex import regex

_ABOUT_RIGHTS = regex(r"copyright|licen[sc]e|spdx-|all rights reserved", re.IGNORECASE)
_FOR_A_TOOL = regex(r"#\s*(gazelle|buildgen):")
_PARAGRAPH = regex(r"(?:^#[^\n]*\n)+", re.MULTILINE)
_OWN_PATH = "\0"


def opening(draft: Draft, folder: str) -> bytes | None:
    """None if it has no hand-written neighbours."""
    models = {name: draft.outline(name) for name in draft.neighbours.packages(folder)}
    if not models:
        return None
    arguments, loads = _package_arguments(draft, models, folder)
    calls = {"package": _package_call(arguments), "licenses": _licenses(models)}
    order = sorted(calls, key=lambda function: _usual_rank(models, function))
    paragraphs = [*_header(list(models.values())), "".join(loads), *map(calls.__getitem__, order)]
    text = "\n".join(filter(None, paragraphs))
    has_crlf = most("\r\n" in outline.text for outline in models.values())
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


def _calls(models: dict[str, Outline], function: str) -> dict[str, Statement]:
    """None unless most make the call."""
    calls = {
        name: x for name, each in models.items() for x in each.statements if x.function == function
    }
    return calls if most(name in calls for name in models) else {}


def _usual_rank(models: dict[str, Outline], function: str) -> float:
    """How many of the two opening calls come before this one."""
    ranks = [
        sum(x.function in ("package", "licenses") for x in models[name].statements[: call.number])
        for name, call in _calls(models, function).items()
    ]
    return sum(ranks) / len(ranks) if ranks else 0


def _licenses(models: dict[str, Outline]) -> str:
    """With the comment after it."""
    lines: Counter[str] = Counter()
    for name, call in _calls(models, "licenses").items():
        rest = models[name].text[call.tokens[-1].end :].partition("\n")[0].rstrip()
        if is_portable(call.tokens[1:]):
            lines[f"{models[name].code(call.tokens)}{rest}\n".replace("\r\n", "\n")] += 1
    return next((line for line, _ in lines.most_common(1)), "")


def _package_call(arguments: list[str]) -> str:
    if len(arguments) < 2:
        return "".join(f"package({argument})\n" for argument in arguments)
    body = indent("".join(f"{argument},\n" for argument in arguments), "    ")
    return f"package(\n{body})\n"


def _package_arguments(
    draft: Draft, models: dict[str, Outline], folder: str
) -> tuple[list[str], list[str]]:
    """Those that most have, and the loads that they need. Of a list, each entry counts alone."""
    lists: dict[str, Counter[str]] = {}
    others: Counter[tuple[str, str]] = Counter()
    # Being for tests says nothing of a neighbour, but opting out of the repository's default does.
    left_out = () if draft.index.facts.repo_file.default_testonly else ("default_testonly",)
    for name, call in _calls(models, "package").items():
        package = draft.package(name)
        loads = {
            x.name: x for x in package.loads if x.name == x.symbol and package_of(x.label) != name
        }
        for attr in (x for x in call.attrs if x not in left_out):
            code = models[name].code(call.argument(attr))
            value, held = as_value(code), package.default_visibility
            if code in loads:
                others[f"{attr} = {code}", f'load({_quoted(loads[code].label)}, "{code}")\n'] += 1
                continue
            if attr == "default_visibility" and held and held.complete:
                value = held.values
            if isinstance(value, tuple):
                entries = (_without_own_path(str(entry), name) for entry in value)
                lists.setdefault(attr, Counter()).update(set(filter(None, entries)))
            elif not isinstance(value, Code) and is_portable(call.argument(attr)):
                others[f"{attr} = {code}", ""] += 1
    found = {x: load for (x, load), count in others.items() if 2 * count > len(models)}
    for attr, counts in lists.items():
        usual = (x.replace(_OWN_PATH, folder) for x, n in counts.items() if 2 * n > len(models))
        if texts := list(map(_quoted, sorted(usual, key=string_key))):
            rows = "\n" + "".join(f"    {x},\n" for x in texts) if len(texts) > 1 else texts[0]
            found[f"{attr} = [{rows}]"] = ""
    return sorted(found), sorted(set(found.values()))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _without_own_path(entry: str, package: str) -> str:
    """Empty for a target of the package itself, which a new package lacks."""
    path, _, name = entry.partition(":")
    if path not in ("", f"//{package}"):
        return entry
    return f"{path and '//' + _OWN_PATH}:{name}" if name in VISIBILITY_NAMES else ""
