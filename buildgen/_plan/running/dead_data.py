"""Takes out of managed files the data that is gone. What exists stays, whoever put it there."""

from buildgen._bazel.label import absolute, is_external, package_of, path_of
from buildgen._plan.draft import Draft
from buildgen._plan.running.data import GROUP_SUFFIX
from buildgen._plan.targets.absent_files import Absence
from buildgen._plan.targets.removal import Removal
from buildgen._plan.targets.sources import listed_files
from buildgen._resolve.targets import Target


def drop_dead_data(draft: Draft) -> None:
    absence, base = Absence(draft), draft.base.targets.by_label
    for target in (x for x in base.values() if x.is_managed and "data" in x.rule.attrs):
        if not (draft.concerns(target) and draft.is_on("deleted-source", target.package)):
            continue
        for label in (absolute(text, target.package) for text in target.rule.values("data")):
            if not is_external(label) and label not in draft.removed:
                _drop_group(draft, label, is_orphan=target.label in draft.removed)
        if (current := draft.index.targets.by_label.get(target.label)) and draft.may_edit(current):
            _drop_files(draft, absence, current)


def _drop_files(draft: Draft, absence: Absence, target: Target) -> None:
    for path, (text, line) in listed_files(target, "data").items():
        label = absolute(text, target.package)
        is_file = "." in label.rpartition(":")[2] and not draft.base.packages.rule(label)
        if (
            is_file
            and f"{text})" not in " ".join(target.rule.values("args"))
            and absence.is_deleted(path)
        ):
            draft.change_list(target.label, "data", remove=[text])
            draft.released.add(path_of(label))
            message = f"{target.label} has {path} in its data, which does not exist"
            done = f"removed {path} from the data of {target.label}, as it is gone"
            at = target.build_file, line
            draft.drift("deleted-source", target.label, message, path, at, done=done)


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
