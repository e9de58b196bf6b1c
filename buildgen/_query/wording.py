"""Answers as lines of text, and as JSON."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, cast

from buildgen._findings import Place
from buildgen._query.cycles import Cycles, ImportCycle, TargetCycle
from buildgen._query.explain import Cause, Chain, Explanation, Link
from buildgen._query.policy_lines import PolicyLine
from buildgen._report.result import counted

JSON_VERSION = 1
_FILES_SHOWN = 12


def as_json(answer: NamedTuple) -> str:
    """The field names of the answers are a public format: add to them, but rename none."""
    return json.dumps({"version": JSON_VERSION, **_plain(answer)}, indent=2)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):  # every tuple in an answer is named
        return {name: _plain(item) for name, item in cast(NamedTuple, value)._asdict().items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value


def explanation_lines(answer: Explanation) -> Iterator[str]:
    kind = f" is a {answer.kind}" if answer.kind else " is not declared in a BUILD file here"
    yield f"{answer.target}{kind}{_at(answer.declared_at)}"
    for link in answer.deps:
        yield from _link_lines(link, link.dep or link.causes[0].module)
    if answer.kind and not answer.deps:
        yield "  It has no deps that buildgen reads, and needs none."


def chain_lines(answer: Chain) -> Iterator[str]:
    if not answer.chain:
        yield f"{answer.target} does not depend on {answer.dep}"
    elif len(answer.chain) == 1:
        yield f"{answer.target} depends on {answer.dep} directly"
    else:
        yield f"{answer.target} depends on {answer.dep} in {len(answer.chain)} steps"
    for link in answer.chain + answer.missing:
        yield from _link_lines(link, f"{link.target} -> {link.dep}")


def _link_lines(link: Link, title: str) -> Iterator[str]:
    status = "" if link.status in ("needed", "other") else f": {link.status}"
    yield f"  {title}{_at(link.declared_at)}{status}"
    yield from map(_cause_line, link.causes)
    if link.note:
        yield f"    {link.note}{_by(link.policy)}"


def _cause_line(cause: Cause) -> str:
    return f"    {cause.text}{_remark(cause.traits)}{_by(cause.policy)}"


def cycle_lines(answer: Cycles) -> Iterator[str]:
    yield from chain(*map(_import_cycle_lines, answer.rings))
    yield from chain(*map(_target_cycle_lines, answer.target_cycles))
    first = counted(len(answer.rings), "import cycle")
    yield f"{first}; {counted(len(answer.target_cycles), 'cycle')} of targets."


def _import_cycle_lines(cycle: ImportCycle) -> Iterator[str]:
    yield f"Import cycle of {len(cycle.files):,} files in {counted(len(cycle.targets), 'target')}"
    yield from (f"    {path}" for path in cycle.files[:_FILES_SHOWN])
    if len(cycle.files) > _FILES_SHOWN:
        yield f"    ... and {len(cycle.files) - _FILES_SHOWN:,} more"
    quality = "the fewest possible" if cycle.exact else "found by a heuristic; fewer may do"
    yield f"  To break it, remove {counted(len(cycle.breaks), 'import line')} ({quality}):"
    for path, line, imports, traits in cycle.breaks:
        yield f"    {path}:{line} imports {', '.join(imports)}{_remark(traits)}"
    yield ""


def _target_cycle_lines(cycle: TargetCycle) -> Iterator[str]:
    yield f"Cycle of {counted(len(cycle.targets), 'target')}, which Bazel refuses"
    for user, dep, place in cycle.chain:
        yield f"    {user} -> {dep}{_at(place)}"
    yield ""


def _at(place: Place | None) -> str:
    return f" ({place.path}:{place.line})" if place else ""


def _by(policy: PolicyLine | None) -> str:
    return f", by `{policy.key}` at {policy.path}:{policy.line}" if policy else ""


def _remark(words: Sequence[str]) -> str:
    return f" ({', '.join(words)})" if words else ""
