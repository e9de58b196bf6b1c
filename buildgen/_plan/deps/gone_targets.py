"""The verdicts on deps whose target is gone, or has lost files to others."""

from collections.abc import Iterator

from buildgen._bazel.label import name_of, package_of, short
from buildgen._guess.labels import bears_name, library_name
from buildgen._plan.dangling import Dangling
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Reason, Verdict, Verdicts
from buildgen._resolve.dep_graph import Dep, is_marked_keep
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import is_within

_GOES = Reason("is itself removed", code="unused-dep")
_DOES_NOT_EXIST = Reason("does not exist", code="unused-dep")


def follow_targets(draft: Draft) -> Verdicts:
    dangling = Dangling(draft)
    targets = filter(draft.concerns, draft.targets())
    return {t.label: found for t in targets if (found := [*_of(draft, dangling, t)])}


def _of(draft: Draft, dangling: Dangling, target: Target) -> Iterator[Verdict]:
    known = draft.index.targets.by_label
    for dep in draft.index.graph.deps(target.label):
        named = known.get(dep.label)
        if (named and not named.real_labels) or is_marked_keep(target, dep):
            continue
        if not dep.attr:
            _check_implicit(draft, dangling, target, dep)
        elif dep.label in draft.removed and dep.line and target.rule.call:
            yield Verdict(target, dep, "remove", _GOES)
        elif dangling.has(target, dep.written):
            yield from _on_missing(draft, target, dep)
        elif path := dangling.forgotten_file(dep.written):
            label = short(dep.written)
            message = f"{target.label} depends on {label}, but git does not track {path}"
            remedy = "Add the file with `git add`, or leave the dep out of the commit."
            draft.leave("cannot-edit", target.label, message, remedy, dep.written)
    if target.is_umbrella and target.rule.editable:
        yield from _successors(draft, target)


def _check_implicit(draft: Draft, dangling: Dangling, target: Target, dep: Dep) -> None:
    found = target.rule.expansion
    if not (found and found.is_whole) or dep.written in found.conditional_deps:
        return
    if draft.is_on("unused-dep", target.package) and dangling.has(target, dep.written):
        kind, label = target.rule.kind, short(dep.written)
        message = f"{kind} gives {target.label} the dep {label}, which does not exist"
        draft.leave(
            "cannot-edit", target.label, message, "Correct the macro or its call.", dep.written
        )


def _on_missing(draft: Draft, target: Target, dep: Dep) -> Iterator[Verdict]:
    """A branch of a `select` harms only the builds that take it, so it is left in peace."""
    if not draft.is_on("unused-dep", target.package):
        return
    removes = draft.policy(target.package).remove_deps
    if removes == "changes":
        removes = bool(draft.index.history.served_before(target, dep.label, draft.deleted))
    may_go = dep.line and target.rule.call and removes
    if may_go and not _is_irreplaceable(draft, target, dep):
        yield Verdict(target, dep, "remove", _DOES_NOT_EXIST)
        if (real := draft.index.targets.real_label(dep.label)) != dep.label and not target.sources:
            yield _addition(target, real, f"the files of {dep.label}")
    elif dep.element not in target.rule.attrs[dep.attr].conditional:
        message = f"{target.label} depends on {short(dep.written)}, which does not exist"
        remedy = "Correct the label or take it out by hand, or mark it `# keep`."
        draft.leave("cannot-edit", target.label, message, remedy, dep.written)


def _is_irreplaceable(draft: Draft, target: Target, dep: Dep) -> bool:
    """Whether it stands for an imported outside library, for which no other label is known."""
    for path in target.sources:
        for _, found in draft.index.resolver.imports_of(path):
            is_its_package = is_within(found.module.replace(".", "/"), package_of(dep.label))
            has_label = found.files or found.labels or (found.wheels and not found.chosen)
            if not (has_label or is_its_package) and bears_name(
                dep.label, library_name(found.module)
            ):
                return True
    return False


def _successors(draft: Draft, umbrella: Target) -> Iterator[Verdict]:
    """An umbrella imports nothing, so no import would bring it the files that have moved."""
    deps = [dep for dep in draft.index.graph.deps(umbrella.label) if dep.attr]
    held = {dep.written for dep in deps if dep.attr != "pyi_deps"}
    moves = {new: dep.label for dep in deps for new in draft.successors.get(dep.label, ())}
    for new in sorted(moves.keys() - held):
        yield _addition(umbrella, new, f"files that leave {moves[new]}")


def _addition(umbrella: Target, label: str, why: str) -> Verdict:
    text = f":{name_of(label)}" if package_of(label) == umbrella.package else short(label)
    reason = Reason(why, code="missing-dep", subject=text)
    return Verdict(umbrella, Dep(label, text, umbrella.macro.deps_attr, 0, label), "add", reason)
