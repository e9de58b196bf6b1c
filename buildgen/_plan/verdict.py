"""What is decided about one dep. Edits, findings and `explain` are all read off verdicts."""

from collections.abc import Sequence
from typing import Literal

from buildgen._findings import Code, Place
from buildgen._graph.search import Edge
from buildgen._record import Record
from buildgen._resolve.dep_graph import Dep
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._resolve.targets import Target

Action = Literal["keep", "remove", "add", "refuse", "skip"]
"""A dep that is there is kept or removed. One that is wanted is added, or refused, so that its
imports have a transitive dep at best. An import that turns out to need no dep is skipped."""

Certainty = Literal["proven", "guessed"]


class Reason(Record, frozen=True):
    """Why a verdict is what it is."""

    text: str
    place: Place | None = None
    """The line that shows it, unless that is the verdict's first import or the dep itself."""
    policy_key: str = ""
    """The key or string of the policy that decided."""
    code: Code | None = None
    """The finding that it gives, if any. The fields below are for that finding."""
    remedy: str = ""
    details: tuple[str, ...] = ()
    subject: str = ""
    """What it is about, if not the dep."""
    is_mild: bool = False
    """The finding is a warning at most."""


class Verdict(Record, frozen=True, eq=False):
    """What becomes of one dep of a target, present or wanted."""

    target: Target
    dep: Dep
    action: Action
    reason: Reason
    imports: Sequence[ResolvedImport] = ()
    """Those that the dep serves or would serve. The first is the one to show."""
    certainty: Certainty = "proven"
    has_lost_import: bool = False
    """True for the removal of a dep whose import has just gone, which leaves nothing unsure."""

    @property
    def edge(self) -> Edge:
        return self.target.label, self.dep.label

    @property
    def is_present(self) -> bool:
        return self.action in ("keep", "remove")

    @property
    def evidence(self) -> Place:
        if place := self.reason.place or (self.imports and self.imports[0].place):
            return place
        return Place(self.target.build_file, self.dep.line or self.target.rule.line)


Verdicts = dict[str, list[Verdict]]
"""By the label of their target."""

NO_DEP = Dep("", "", "", 0, "")
"""In the verdict on imports for which no dep is chosen."""

UNUSED = Reason("none of its sources imports", code="unused-dep")
