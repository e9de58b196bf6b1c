"""The rounds that come before a plan, each on the workspace as the last has left it.

They bring in rules whose meaning only a new reading shows: moved ones, and those for protos.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from buildgen._findings import Finding
from buildgen._plan.draft import Carried, Draft
from buildgen._plan.protos.wrappers import add_wrappers, remove_stale_wrappers, wants_wrappers
from buildgen._plan.scope import Scope
from buildgen._resolve.index import Index, build_index

_Round = Callable[[Draft], None]


@dataclass(frozen=True)
class Prepared:
    """The workspace after the rounds, and what they did."""

    index: Index
    carried: Carried = field(default_factory=Carried)
    findings: tuple[Finding, ...] = ()
    contents: dict[str, bytes | None] = field(default_factory=dict)


def prepare(index: Index, scope: Scope, stage: Callable[[str], None]) -> Prepared:
    """A BUILD file that cannot be edited is locked, and all is tried again without it."""
    failed: list[Finding] = []
    while isinstance(outcome := _attempt(index, scope, stage), list):
        scope.lock([failure.path for failure in outcome])
        failed += outcome
    return replace(outcome, findings=(*outcome.findings, *failed))


def with_runner(
    done: Prepared, files: Mapping[str, bytes], stage: Callable[[str], None]
) -> Prepared:
    """The workspace with the test runner that a plan has asked for."""
    after = replace(build_index(done.index.facts.as_if(files), stage), change=done.index.change)
    findings = (
        Finding(
            "runs-no-test",
            path,
            1,
            "tests that do not start themselves need this runner",
            subject=path,
            build_file=path,
            done="wrote this runner for tests that do not start themselves; it is yours to change",
        )
        for path in files
    )
    return Prepared(after, done.carried, (*done.findings, *findings), {**done.contents, **files})


def _attempt(index: Index, scope: Scope, stage: Callable[[str], None]) -> Prepared | list[Finding]:
    done = Prepared(index)
    for plan_round in _rounds(index):
        draft = Draft(done.index, scope, done.carried)
        plan_round(draft)
        if edits := draft.edits():
            from buildgen._edit.workspace import edited_files

            facts = done.index.facts
            contents, failures = edited_files(facts.tree, facts.files, edits, workers=1)
            if failures:
                return failures
            after = replace(build_index(facts.as_if(contents), stage), change=index.change)
            findings = (*done.findings, *draft.findings)
            done = Prepared(after, draft.carried, findings, done.contents | contents)
    return done


def _rounds(index: Index) -> Iterator[_Round]:
    if index.change.moves:
        from buildgen._plan.moves.files import follow_files, recall_build_files
        from buildgen._plan.moves.packages import follow_packages
        from buildgen._plan.moves.visibility import follow_emptied_packages

        yield from (follow_packages, recall_build_files, follow_files, follow_emptied_packages)
    if has_wrappers := wants_wrappers(index):
        yield add_wrappers
    if index.tree.ending_in(".proto"):
        from buildgen._plan.protos.targets import add_proto_targets

        yield add_proto_targets
    if has_wrappers:
        # An import may have brought new proto_library rules, or the one that a wrapper had lost.
        yield from (add_wrappers, remove_stale_wrappers)
