"""Takes out of managed files the data that is gone, and mends labels. What exists stays."""

from buildgen._bazel.edits import RemoveExport
from buildgen._bazel.label import absolute, is_external, name_of, package_of
from buildgen._plan.draft import Draft
from buildgen._plan.running.data import GROUP_SUFFIX
from buildgen._plan.targets.absent_files import Absence
from buildgen._plan.targets.offers import can_offer, label_for, offer_file
from buildgen._plan.targets.removal import Removal
from buildgen._plan.targets.sources import listed_files
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import join


def drop_dead_data(draft: Draft) -> None:
    absence, base, part = Absence(draft), draft.base.targets.by_label, draft.index.part
    targets = map(base.__getitem__, part.focus if part else base)
    for target in (x for x in targets if x.is_managed and "data" in x.rule.attrs):
        if not (draft.concerns(target) and draft.is_on("deleted-source", target.package)):
            continue
        for label in (absolute(text, target.package) for text in target.rule.values("data")):
            if not is_external(label) and label not in draft.removed:
                _drop_group(draft, label, is_orphan=target.label in draft.removed)
        if (current := draft.index.targets.by_label.get(target.label)) and draft.may_edit(current):
            _drop_files(draft, absence, current)
    draft.on_workspace(_drop_cut_off_exports, draft)


def _drop_files(draft: Draft, absence: Absence, target: Target) -> None:
    expanded = " ".join(target.rule.values("args"))
    for path, (text, line) in listed_files(target, "data").items():
        label, at = absolute(text, target.package), (target.build_file, line)
        if "." not in name_of(label) or draft.base.packages.rule(label) or f"{text})" in expanded:
            continue
        if absence.is_deleted(path):
            draft.change_list(target.label, "data", remove=[text])
            draft.released.add(path)
            message = f"{target.label} has {path} in its data, which does not exist"
            done = f"removed {path} from the data of {target.label}, as it is gone"
            draft.drift("deleted-source", target.label, message, path, at, done=done)
        elif draft.home_of(path) != package_of(label) and draft.index.tree.has_file(path):
            _respell(draft, target, path, text, at)


def _respell(draft: Draft, target: Target, path: str, text: str, at: tuple[str, int]) -> None:
    """A BUILD file has come or gone between the file and the package in its label."""
    if can_offer(draft, path, target.package):
        new = label_for(draft, path, target.package)
        draft.change_list(target.label, "data", add=[new], remove=[text])
        others = draft.references.packages_using(absolute(text, target.package))
        offer_file(draft, path, [target.package, *others])
        message = f"{target.label} cannot reach {path} as {text}"
        done = f"changed {text} to {new} in {target.label}"
        draft.drift("missing-data", target.label, message, path, at, done=done)


def _drop_cut_off_exports(draft: Draft) -> None:
    for package in [x for x in draft.base.packages.python.values() if x.managed and x.exports]:
        for export in package.exports if draft.may_edit_file(package.name) else ():
            path = join(package.name, export.file)
            if export.editable and draft.home_of(path) != package.name:
                draft.edit_file(package.name, RemoveExport(export.file))
                message = f"{path} is exported from above its own package"
                done = f"removed the export of {path}, as it now lies in another package"
                draft.file_drift("missing-data", package.name, message, path, done=done)


def _drop_group(draft: Draft, label: str, *, is_orphan: bool) -> None:
    """A filegroup as `sync` writes them, once it has no file or has lost its last user."""
    rule, home = draft.index.packages.rule(label), package_of(label)
    if not (rule and rule.kind == "filegroup" and GROUP_SUFFIX in rule.name and rule.editable):
        return
    srcs, removal = rule.attrs.get("srcs"), Removal(draft, is_proven=True)
    is_empty = srcs is not None and srcs.complete and not srcs.values
    if not (is_empty or (is_orphan and not draft.references.uses(label))):
        return
    if draft.is_managed(home) and draft.is_open(home) and not removal.obstacle(label):
        why = "has no file left" if is_empty else "has lost its last user"
        done = f"removed {label}, as it {why}"
        draft.drift("deleted-source", label, f"{label} {why}", label, done=done)
        removal.drop_references(label)
        draft.remove_rule(label)
