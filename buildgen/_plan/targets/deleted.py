"""Takes deleted files out of `srcs`, and removes the targets that this leaves empty."""

from buildgen._bazel.label import absolute, is_external, package_of, path_of
from buildgen._plan.draft import Draft
from buildgen._plan.included_inits import included_init
from buildgen._plan.targets.absent_files import Absence
from buildgen._plan.targets.joining import refill
from buildgen._plan.targets.lost_references import drop_lost_references
from buildgen._plan.targets.removal import Removal
from buildgen._plan.targets.runner_arguments import remove_arguments
from buildgen._plan.targets.sources import files_in, listed_files, main_file, remove_files
from buildgen._resolve.targets import Target


def drop_deleted_files(draft: Draft) -> None:
    absence = Absence(draft)
    losses = {
        target.label: gone
        for target in draft.targets()
        if (gone := _deleted_files(draft, absence, target))
    }
    targets = draft.index.targets.by_label
    hidden = [(targets[x], losses.pop(x)) for x in list(losses) if not targets[x].rule.editable]
    packages = {package_of(x) for x, gone in losses.items() if _is_emptied(draft, targets[x], gone)}
    if packages := {package for package in packages if not draft.is_managed(package)}:
        refill(draft, packages)
    emptied = []
    for label, gone in losses.items():
        target = targets[label]
        if _is_emptied(draft, target, gone):
            emptied.append(target)
        elif main_file(target) in gone:
            _report_stuck(draft, target, "its main file", "it has other sources")
        else:
            _drop(draft, target, gone)
    _remove_emptied(draft, emptied)
    calls_gone = {(x.package, x.rule.line) for x in emptied if x.label in draft.removed}
    for target, gone in hidden:
        if (target.package, target.rule.line) not in calls_gone:
            _drop_from_call(draft, target, gone)
    draft.on_workspace(drop_lost_references, draft, absence)


def _drop_from_call(draft: Draft, target: Target, gone: list[str]) -> None:
    """For a target that a macro declares beside the one that its call stands for."""
    listed = listed_files(target) if target.rule.call else {}
    call = draft.index.packages.rules(target.package).get(target.rule.call)
    if not listed.keys() >= set(gone):
        for path in gone:
            _report_unlisted(draft, target, path)
    elif not _is_emptied(draft, target, gone):
        _drop(draft, target, gone)
    elif call and any(call.attrs["srcs"].lines) and not Removal(draft).obstacle(target.label):
        for path in gone:
            _report_deleted(draft, target, path, listed[path][1], ", so the target goes")
        draft.remove_hidden_target(target, (listed[path][0] for path in gone))
    else:
        _report_stuck(draft, target, "all its sources", f"{target.rule.kind} declares it")


def _is_emptied(draft: Draft, target: Target, gone: list[str]) -> bool:
    shared = {draft.index.testing.runner_of(target), included_init(draft, target)}
    sources = set(files_in(target, "srcs")) - shared
    is_complete = target.is_complete
    if (maker := _main_maker(draft, target)) in sources:
        sources.remove(maker)
        srcs = target.rule.attrs["srcs"]
        is_complete = srcs.complete and not any(map(is_external, srcs.values))
    return bool(sources) and sources <= set(gone) and is_complete


def _main_maker(draft: Draft, target: Target) -> str:
    """As `files_in` gives it: the rule that generates a test's entry point, such as `:__test__`."""
    label = absolute(target.rule.text("main").removesuffix(".py"), target.package)
    is_generated = target.role == "test" and not draft.index.tree.has_file(main_file(target))
    return path_of(label) if is_generated and draft.index.packages.rule(label) else ""


def _deleted_files(draft: Draft, absence: Absence, target: Target) -> list[str]:
    candidates = [*target.absent, *files_in(target, "pyi_srcs")]
    is_of_call = bool(target.rule.expansion and target.rule.expansion.is_whole)
    if not (target.rule.editable or is_of_call):
        candidates = [path for path in candidates if path in draft.index.change.deleted]
    if not (candidates and draft.concerns(target)):
        return []
    if not draft.is_on("deleted-source", target.package):
        return []
    for path in filter(absence.to_be_added, candidates):
        new = absence.to_be_added(path)
        named = path if new == path else f"{path}, now {new}"
        message = f"{target.label} lists {named}, which git does not track"
        remedy = "Add the file with `git add`, or leave its rule out of the commit."
        draft.leave("deleted-source", target.label, message, remedy, path)
    return [
        path for path in candidates if path.endswith((".py", ".pyi")) and absence.is_deleted(path)
    ]


def _remove_emptied(draft: Draft, targets: list[Target]) -> None:
    """One that goes may have been all that referred to another."""
    while True:
        obstacles = {target.label: _obstacle(draft, target) for target in targets}
        free = [target for target in targets if not obstacles[target.label]]
        if not free:
            break
        for target in free:
            _drop(draft, target, list(target.absent), ", so the target goes")
            _removal(draft, target).drop_references(target.label)
            draft.remove_rule(target.label)
        targets = [target for target in targets if obstacles[target.label]]
    for target in targets:
        _report_stuck(draft, target, "all its sources", obstacles[target.label])


def _removal(draft: Draft, target: Target) -> Removal:
    return Removal(draft, is_proven=draft.index.change.deleted.keys() >= set(target.absent))


def _obstacle(draft: Draft, target: Target) -> str:
    if obstacle := _removal(draft, target).obstacle(target.label):
        return obstacle
    if not listed_files(target).keys() >= set(target.absent):
        return "its `srcs` is not a plain list"
    if target.rule.expansion:
        hidden = draft.index.packages.hidden_rules(target.package).values()
        labels = (f"//{target.package}:{x.name}" for x in hidden if x.line == target.rule.line)
        for other in filter(None, map(draft.index.targets.by_label.get, labels)):
            if own := [path for path in other.sources if not other.borrows(path)]:
                return f"its macro also builds {own[0]}"
    own_stubs = {f"{path}i" for path in target.absent}
    others = [path for path in files_in(target, "pyi_srcs") if path not in own_stubs]
    others += [text for text in target.rule.values("data") if text.endswith((".so", ".pyd"))]
    return f"it also holds {others[0]}" if others and target.role == "library" else ""


def _drop(draft: Draft, target: Target, paths: list[str], consequence: str = "") -> None:
    label = target.label
    listed = listed_files(target) | listed_files(target, "pyi_srcs")
    for path in paths:
        if path in listed:
            _report_deleted(draft, target, path, listed[path][1], consequence)
        else:
            _report_unlisted(draft, target, path)
    dropped = [path for path in paths if path in listed]
    remove_arguments(draft, target, dropped)
    remove_files(draft, label, dropped)
    draft.deleted.setdefault(label, []).extend(dropped)


def _report_deleted(draft: Draft, target: Target, path: str, line: int, consequence: str) -> None:
    message = f"{target.label} lists {path}, which does not exist{consequence}"
    what = f"{target.label}, as {path}" if consequence else f"{path} from {target.label}, as it"
    moved_to = draft.index.change.moves.get(path)
    done = f"removed {what} is now {moved_to}" if moved_to else f"removed {what} is gone"
    draft.drift("deleted-source", target.label, message, path, (target.build_file, line), done=done)


def _report_unlisted(draft: Draft, target: Target, path: str) -> None:
    if not _is_meant(target, path):
        message = f"{target.label} lists {path}, which does not exist, but not in a plain list"
        draft.leave("cannot-edit", target.label, message, "Take it out by hand.", path)


def _is_meant(target: Target, path: str) -> bool:
    """Whether a keep mark or a `select` says that the file may well be absent."""
    held = target.rule.attrs["pyi_srcs" if path.endswith(".pyi") else "srcs"]
    excused = {path_of(absolute(text, target.package)) for text in held.kept + held.conditional}
    return bool(target.rule.keep or held.keep) or path in excused


def _report_stuck(draft: Draft, target: Target, lost: str, obstacle: str) -> None:
    message = f"{target.label} has lost {lost}, but stays because {obstacle}"
    remedy = "Delete the target and what refers to it, or give it a source."
    if not draft.scope.is_everything:
        remedy = f"Sync the whole workspace. If it still stays: {remedy.lower()}"
    draft.leave("empty-target", target.label, message, remedy)
