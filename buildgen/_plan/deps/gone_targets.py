"""The verdicts on deps whose target is gone, or has lost files to others."""

from collections.abc import Iterator

from buildgen._bazel.label import name_of, package_of, short
from buildgen._plan.dangling import is_dangling
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Reason, Verdict, Verdicts
from buildgen._resolve.dep_graph import Dep, is_removable
from buildgen._resolve.targets import Target

_GOES = Reason("is itself removed", code="unused-dep")
_DOES_NOT_EXIST = Reason("does not exist", code="unused-dep")


def follow_targets(draft: Draft) -> Verdicts:
    has_moves = draft.removed or draft.successors
    targets = [t for t in draft.index.targets.by_label.values() if has_moves or t.is_managed]
    return {t.label: found for t in targets if draft.may_edit(t) and (found := [*_of(draft, t)])}


def _of(draft: Draft, target: Target) -> Iterator[Verdict]:
    for dep in draft.index.graph.deps(target.label):
        if dep.label in draft.removed and is_removable(target, dep):
            yield Verdict(target, dep, "remove", _GOES)
        elif is_dangling(draft, target, dep.written) and is_removable(target, dep):
            yield Verdict(target, dep, "remove", _DOES_NOT_EXIST)
    if target.is_umbrella:
        yield from _successors(draft, target)


def _successors(draft: Draft, umbrella: Target) -> Iterator[Verdict]:
    """An umbrella imports nothing, so no import would bring it the files that have moved."""
    deps = [dep for dep in draft.index.graph.deps(umbrella.label) if dep.attr]
    held = {dep.written for dep in deps if dep.attr != "pyi_deps"}
    moves = {new: dep.label for dep in deps for new in draft.successors.get(dep.label, ())}
    for new in sorted(moves.keys() - held):
        text = f":{name_of(new)}" if package_of(new) == umbrella.package else short(new)
        reason = Reason(f"files that leave {moves[new]}", code="missing-dep", subject=text)
        yield Verdict(umbrella, Dep(new, text, umbrella.macro.deps_attr, 0, new), "add", reason)
