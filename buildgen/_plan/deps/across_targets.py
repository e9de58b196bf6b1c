"""Overrules the verdicts that other targets bear on: through cycles, and by transitive use."""

from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from buildgen._graph.routes import Routes
from buildgen._graph.search import Edge, by_tail
from buildgen._plan.deps.additions import Additions, laziness
from buildgen._plan.deps.cycles import closing_cycles, cycle_verdict, cycles_through, gives_way
from buildgen._plan.deps.keep_reasons import NAMED_IN_STRING, kept_after_parsing
from buildgen._plan.deps.shared_arguments import kept_for_sharers
from buildgen._plan.deps.transitive_use import kept_for_transitive_use
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Verdict, Verdicts
from buildgen._workspace.paths import basename, is_within, parent


class Outcome(NamedTuple):
    """What the final verdicts no longer show."""

    unused: dict[str, list[str]]
    """By target, the deps that it would lose if judged alone."""
    closing: dict[str, list[str]]
    """By target, the deps that were found to close a cycle."""
    named_in_sources: set[Edge]
    """The unused deps that a string keeps, whatever other targets do."""


def is_provisional(verdict: Verdict) -> bool:
    return verdict.action in ("add", "remove") or gives_way(verdict)


def _weakness(verdict: Verdict) -> tuple[int, bool]:
    """A dep that is there for a framework gives way only to an import that is sure to run.

    A module's dep on its own package gives way to the reverse, as that `__init__.py` runs first.
    """
    item = verdict.imports[0]
    if verdict.is_present and item.is_by_convention:
        return 0, True
    inits = (x for x in item.resolution.files if basename(x) == "__init__.py")
    return laziness(item), any(is_within(item.path, parent(init)) for init in inits)


def decide_until_stable(draft: Draft, verdicts: Verdicts, additions: Additions) -> Outcome:
    """Keeping an unused dep can close a cycle, and refusing a new dep can make an unused one
    necessary. Repeat both checks until neither changes, and put the outcome in `verdicts`.
    """
    index, every = draft.index, list(chain.from_iterable(verdicts.values()))
    removals = [x for x in every if x.action == "remove"]
    unused = {x.edge: x for x in removals}
    giving_way = [x for x in every if gives_way(x) and draft.may_edit(x.target)]
    lacking = list(dict.fromkeys(x.target.label for x in every if not x.is_present))
    kept: dict[Edge, Verdict] = {}
    ever_refused, named = set[Edge](), set[Edge]()
    cycles = last_refused = None
    while True:
        wanted = [x for label in lacking for x in verdicts[label] if not x.is_present]
        tried = giving_way + [x for x in wanted if x.action == "add"]
        if cycles is None:  # with nothing removed, so that they include all that could form
            cycles = (
                {} if index.part else cycles_through((x.edge for x in tried), index.graph.edges)
            )
        risky = sorted((x for x in tried if x.target.label in cycles), key=_weakness)
        leaving = unused.keys() - kept.keys() | {x.edge for x in giving_way}
        refused = closing_cycles([x.edge for x in risky], index.graph.changed(leaving), cycles)
        closing = [x for x in risky if x.edge in refused]
        ever_refused |= refused
        if additions.choose_again(verdicts, closing):
            cycles = last_refused = None
            continue
        accepted = [x for x in tried if x.target.label not in cycles]
        accepted += (x for x in risky if x.edge not in refused)
        if refused == last_refused:
            break
        in_question = unused.keys() - kept.keys()
        unserved = [x for x in wanted if x.action == "refuse" or x.edge in refused]
        if not index.part:
            kept |= kept_for_transitive_use(index, unused, in_question, unserved, accepted)
        parsed = kept_after_parsing(draft, [x for edge, x in unused.items() if edge not in kept])
        named.update(edge for edge, x in parsed.items() if x.reason.text == NAMED_IN_STRING)
        kept |= parsed
        if remaining := [x for x in removals if x.edge not in kept]:
            from buildgen._plan.deps.run_time_use import kept_for_run_time

            gone = refused.union(x.edge for x in remaining)
            kept |= kept_for_run_time(
                index, remaining, index.graph.changed(gone, (x.edge for x in accepted))
            )
        kept |= kept_for_sharers(draft, unused, unused.keys() - kept.keys())
        if not any(user in cycles and dep in cycles for user, dep in kept.keys() & in_question):
            break
        last_refused = refused

    leaving = unused.keys() - kept.keys() | refused.intersection(x.edge for x in giving_way)
    added = {x.edge: x for x in accepted if x.action == "add" and x.target.label in cycles}
    routes = Routes(cycles, index.graph.changed(leaving, added))
    overruled = {x: cycle_verdict(index, x, added, routes) for x in closing}
    overruled |= {x: replace(kept[x.edge], dep=x.dep) for x in removals if x.edge in kept}
    for user in {user for user, _ in (*kept, *refused)}:
        verdicts[user] = [overruled.get(verdict, verdict) for verdict in verdicts[user]]
    return Outcome(by_tail(unused), by_tail(sorted(ever_refused)), named)
