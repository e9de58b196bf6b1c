"""Drops what still names a file or a package that git shows to be deleted."""

from collections.abc import Iterator
from posixpath import splitext

from buildgen._bazel.label import VISIBILITY_NAMES, name_of, package_of, short
from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._plan.targets.absent_files import Absence
from buildgen._plan.targets.proto_files import proto_family, proto_imports
from buildgen._plan.targets.removal import Removal
from buildgen._workspace.paths import ancestors, basename, join, parent, relative
from buildgen._workspace.tree import BUILD_NAMES


def drop_lost_references(draft: Draft, absence: Absence) -> None:
    """Beyond the sources and deps of Python targets, which need no history."""
    removal = Removal(draft, is_proven=True)
    for label, doubt in (*_lost_files(draft, absence), *_labels_of_lost_packages(draft)):
        if not (obstacle := doubt or removal.obstacle(label)):
            removal.drop_references(label)
        elif paths := _naming(draft, label):
            path, _, line = draft.references.place_in(paths[0], label).rpartition(":")
            message, remedy = f"{short(label)} is gone, but {obstacle}", "Correct that by hand."
            draft.report(Finding("cannot-edit", path, int(line), message, "", label, remedy=remedy))


def _naming(draft: Draft, label: str) -> list[str]:
    """The files in scope that do."""
    references = draft.references
    users = (draft.index.place(use.user).path for use in references.uses(label))
    paths = dict.fromkeys([*users, *references.files_spelling(label)])
    return [x for x in paths if draft.scope.covers(x) and not draft.index.policies.is_excluded(x)]


def _lost_files(draft: Draft, absence: Absence) -> Iterator[tuple[str, str]]:
    """Each with a reason not to drop it, if there is one."""
    change, references = draft.index.change, draft.references
    suffixes = {splitext(path)[1] for path in change.added.difference(change.moves.values())}
    for path in sorted(change.deleted):
        home = draft.home_of(path)
        label, package = f"//{home}:{relative(path, home)}", draft.index.packages.get(home)
        if not (package and draft.is_on("deleted-source", home)):
            continue
        texts = references.strings(package.build_file)
        is_named = name_of(label) in texts or references.files_spelling(label)
        if not is_named or draft.index.packages.rule(label) or not absence.is_deleted(path):
            continue
        if path.endswith(".py"):
            draft.released.add(path)
            yield label, ""
        elif path.endswith(".proto"):
            yield label, _remove_proto_rules(draft, absence, path)
        elif _has_python_user(draft, label) and not path.endswith(".pyi"):
            if path in change.moves:
                yield label, f"the label cannot follow it to {change.moves[path]}"
            else:
                yield label, "a new file may have taken its place" * (splitext(path)[1] in suffixes)


def _remove_proto_rules(draft: Draft, absence: Absence, path: str) -> str:
    """Returns what stands in the way, if anything does."""
    index, removal = draft.base, Removal(draft, is_proven=True)
    draft.index.trail.read_everything()
    deleted = (x for x in index.change.deleted if x.endswith(".proto"))
    beside = [x for x in deleted if draft.home_of(x) == draft.home_of(path)]
    unused = [x for x in beside if absence.is_deleted(x) and not _import_of(draft, x)]
    if path not in unused:
        return _import_of(draft, path)
    for label in reversed([x for x in proto_family(draft, path, unused) if x not in draft.removed]):
        line, hidden = index.place(label).line, draft.package(package_of(label)).hidden_rules
        twins = [f"//{package_of(label)}:{rule.name}" for rule in hidden if rule.line == line]
        if obstacle := next(filter(None, map(removal.obstacle, [label, *twins])), ""):
            return obstacle
        message, done = (
            f"{label} is for {path}, which is gone",
            f"removed {label}, as {path} is gone",
        )
        draft.drift("deleted-source", label, message, path, done=done)
        draft.remove_rule(label)
        draft.removed.update(twins)
        for each in dict.fromkeys([label, *twins]):
            removal.drop_references(each)
    return ""


def _import_of(draft: Draft, proto: str) -> str:
    """Says who still imports a deleted `.proto` file, or a module of it."""
    index, stem = draft.base, proto.removesuffix(".proto")
    labels = {x for suffix in ("_pb2", "_pb2_grpc") for x in index.generated.labels(stem + suffix)}
    for source in index.sources if labels else ():
        for _, found in index.resolver.imports_of(source):
            if labels.intersection(found.labels) and f".{basename(stem)}_pb2" in f".{found.module}":
                return f"{source} imports {found.module}"
    existing = sorted(index.tree.ending_in(".proto"))
    rules = draft.package(draft.home_of(proto)).rules
    prefixes = {"", *(rule.text("import_prefix") for rule in rules)}
    for source in existing:
        for path in proto_imports(draft, source):
            # A rule may strip any folders from the front of a path, and put a prefix there.
            tails = (f"/{path}".removeprefix(f"/{x}" if x else "") for x in prefixes)
            if any(_is_meant(proto, tail, source, existing) for tail in tails):
                return f"{source} imports {path}"
    return ""


def _is_meant(proto: str, tail: str, importer: str, existing: list[str]) -> bool:
    """Only a namesake that the importer has beside or above it is taken for the one it means."""
    if not f"/{proto}".endswith(tail):
        return False
    near = (join(folder, tail[1:]) for folder in ancestors(parent(importer)))
    return f"/{proto}" == tail or not any(path in existing for path in near)


def _labels_of_lost_packages(draft: Draft) -> Iterator[tuple[str, str]]:
    deleted = draft.index.change.deleted
    with_python = {x for path in deleted if path.endswith(".py") for x in ancestors(parent(path))}
    for name in sorted(parent(path) for path in deleted if basename(path) in BUILD_NAMES):
        if draft.index.packages.get(name) or not draft.is_on("deleted-source", name):
            continue
        for label in draft.references.labels_of(name):
            is_ours = name in with_python or _has_python_user(draft, label)
            if is_ours and name_of(label) not in VISIBILITY_NAMES:
                yield label, ""


def _has_python_user(draft: Draft, label: str) -> bool:
    return any(use.user in draft.index.targets.by_label for use in draft.references.uses(label))
