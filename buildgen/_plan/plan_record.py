"""What a later plan needs of one that changes only deps and visibility."""

from collections import Counter
from typing import NamedTuple

from buildgen._findings import Finding
from buildgen._plan.deps.across_targets import Outcome
from buildgen._plan.draft import Draft
from buildgen._plan.footprints import Footprint, Footprints, explore
from buildgen._plan.protos.wanted import unbuilt_modules
from buildgen._plan.protos.wrappers import has_wrappers_to_settle
from buildgen._plan.verdict import Verdicts
from buildgen._resolve.dep_graph import Dep
from buildgen._resolve.summary import IndexSummary, summarise
from buildgen._resolve.trail import WORKSPACE, Trail


class PlanRecord(NamedTuple):
    """For the targets that were planned."""

    footprints: dict[str, Footprint]
    unexplored: set[str]
    """Rules that have no footprint, as no verdict has needed their BUILD file."""
    trail: Trail
    framework_users: set[str]
    spellings: Counter[Dep]
    summary: IndexSummary
    findings: list[Finding]
    workspace_findings: list[Finding]


def may_be_built_on(draft: Draft) -> bool:
    """Once it is settled which targets exist."""
    has_read_everything = WORKSPACE in draft.index.trail.always_stale
    if has_read_everything or draft.is_edited:
        return False
    return not (any(unbuilt_modules(draft)) or has_wrappers_to_settle(draft))


def begin_record(
    draft: Draft, taken: Footprints, verdicts: Verdicts, outcome: Outcome
) -> PlanRecord:
    """Before the verdicts are carried out."""
    index, found = draft.index, taken.of_targets(verdicts, outcome)
    if not index.part:
        found.update(taken.of_unowned_sources())
    ends = {end for x in found.values() for end in x.ends if end not in found}
    others, unexplored = explore(
        index, ends, index.part.explored if index.part else found, may_read=bool(index.part)
    )
    found |= others
    uses = index.matches.imports.frameworks.uses
    users = {target.label for target in draft.targets() if uses.sure_ones(target)}
    summary = index.part.summary if index.part else summarise(index)
    return PlanRecord(found, unexplored, index.trail, users, index.graph.spellings, summary, [], [])


def complete_record(draft: Draft, record: PlanRecord) -> PlanRecord | None:
    index, of_workspace = draft.index, draft.workspace_findings
    # Some of these files are read on demand, so that their findings come and go with any import.
    if WORKSPACE in index.trail.always_stale or index.wheels.findings or index.projects.findings:
        return None
    index.trail.read(WORKSPACE, [*index.projects.files_read, *index.generated.followed])
    findings = list(Counter(draft.findings) - Counter(of_workspace))
    return record._replace(findings=findings, workspace_findings=of_workspace)
