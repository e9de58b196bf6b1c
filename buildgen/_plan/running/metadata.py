"""Gives a project that asks `importlib.metadata` about itself that metadata, and keeps it true."""

from collections.abc import Iterator
from itertools import groupby

from buildgen._bazel.edits import Value
from buildgen._bazel.label import PUBLIC, absolute, name_of
from buildgen._bazel.rules import Rule
from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._plan.naming import Names
from buildgen._plan.running.project_rules import (
    add_printing_rule,
    add_stock_rule,
    may_describe,
    project_in,
)
from buildgen._plan.targets.removal import Removal
from buildgen._project.pyproject import Project
from buildgen._regex import regex
from buildgen._resolve.metadata_uses import MetadataUse
from buildgen._resolve.project_rules import (
    is_printing,
    metadata_folder,
    metadata_library,
    metadata_rules,
    printing,
)
from buildgen._wheel_name import normalize
from buildgen._workspace.paths import basename, parent

_LIBRARY_SUFFIX = "_metadata"
_RULE_NAMES = {"METADATA": "version", "entry_points.txt": "entry_points"}
_VERSION = regex(r"[\w.!+-]+")
_VERSION_LINE = regex(r"(?<='Version: )[^']*")


def follow_metadata(draft: Draft, names: Names) -> None:
    index = draft.index
    projects = [x for x in index.projects.all if x.name]
    targets = filter(draft.concerns, index.targets.by_label.values()) if projects else ()
    every = [use for target in targets for use in index.metadata_uses.of(target)]
    for project in projects:
        uses = [use for use in every if use.project.path == project.path]
        if uses or any(metadata_rules(index, project)):
            _follow(draft, names, project, uses)
    _remove_orphans(draft)


def _follow(draft: Draft, names: Names, project: Project, uses: list[MetadataUse]) -> None:
    rules = list(metadata_rules(draft.index, project))
    version, source = draft.index.projects.version(project)
    if not may_describe(draft, project, is_asked_for=bool(uses) or draft.scope.covers(source)):
        return
    version = version or draft.policy(project.folder).generate.project_version
    if not _VERSION.fullmatch(version):
        for use in uses if all(is_printing(x) and not x.keep for x in rules) else ():
            _report_unknown(draft, use)
        return
    for rule in filter(is_printing, rules):
        _update(draft, project, rule, version)
    if uses and draft.is_on("missing-target", project.folder):
        _add_lacking(draft, names, project, version, rules, uses)


def _remove_orphans(draft: Draft) -> None:
    """The metadata of a project that has gone, moved or been renamed."""
    targets = draft.index.targets.by_label.values()
    for library in [x for x in targets if x.rule.name.endswith(_LIBRARY_SUFFIX) and x.is_umbrella]:
        labels = [absolute(text, library.package) for text in library.rule.values("data")]
        if not (labels and all(_writes_metadata(draft.index.packages.rule(x)) for x in labels)):
            continue
        project = project_in(draft, library.package)
        if project is None or metadata_library(draft.index, project) == library:
            continue
        may_go = draft.may_edit(library) and draft.is_on("deleted-source", library.package)
        if may_go and not Removal(draft).obstacle(library.label):
            message = f"{library.label} is for a project that {project.path} does not describe"
            done = f"removed {library.label}, as its project is gone from {project.path}"
            draft.drift("deleted-source", library.label, message, project.path, done=done)
            for label in (library.label, *labels):
                draft.remove_rule(label)


def _writes_metadata(rule: Rule | None) -> bool:
    return bool(rule and is_printing(rule) and ".dist-info/" in rule.text("outs"))


def _add_lacking(
    draft: Draft,
    names: Names,
    project: Project,
    version: str,
    rules: list[Rule],
    uses: list[MetadataUse],
) -> None:
    stem, library = normalize(project.name), metadata_library(draft.index, project)
    outputs = [out for rule in rules for out in rule.values("outs")]
    if rules and not (library and all(map(is_printing, rules))):
        return  # people provide it in a way of their own
    folder = parent(outputs[0]) if outputs else f"{stem}_metadata/{metadata_folder(project)}"
    files = {"METADATA": ["Metadata-Version: 2.1", f"Name: {project.name}", f"Version: {version}"]}
    if any(use.group for use in uses):
        files["entry_points.txt"] = list(_entry_point_lines(project))
    labels = [
        add_printing_rule(draft, names, project, f"{stem}_{_RULE_NAMES[x]}", f"{folder}/{x}", lines)
        for x, lines in files.items()
        if x not in map(basename, outputs)
    ]
    if not (data := tuple(f":{name_of(label)}" for label in labels)):
        return
    if library:
        draft.change_list(label := library.label, "data", data)
    else:
        attrs: dict[str, Value] = {
            "data": data,
            "imports": (parent(folder),),
            "visibility": (PUBLIC,),
        }
        label = add_stock_rule(draft, names, project, stem + _LIBRARY_SUFFIX, "library", attrs)
    message = f"the metadata of {project.name} needs {label}"
    done = f"added the metadata of {project.name} {version} as {label}"
    draft.drift("missing-target", label, message, project.name, uses[0].place, done=done)


def _entry_point_lines(project: Project) -> Iterator[str]:
    for group, entries in groupby(sorted(project.entry_points), lambda x: x.group):
        yield f"[{group}]"
        yield from (f"{x.name} = {x.module}:{x.function}".rstrip(":") for x in entries)


def _update(draft: Draft, project: Project, rule: Rule, version: str) -> None:
    label, old = f"//{project.folder}:{rule.name}", rule.text("cmd")
    is_for_entry_points = basename(rule.text("outs")) == "entry_points.txt"
    new = (
        printing(_entry_point_lines(project))
        if is_for_entry_points
        else _VERSION_LINE.sub(version, old)
    )
    if new != old and not rule.keep and draft.is_on("wrong-attribute", project.folder):
        draft.set_attribute(label, "cmd", new)
        what = "entry points" if is_for_entry_points else f"version {version}"
        message = f"{label} must have the {what} of {project.name}"
        done = f"gave {label} the {what}"
        draft.drift("wrong-attribute", label, message, "cmd", done=done)


def _report_unknown(draft: Draft, use: MetadataUse) -> None:
    project = use.project
    message = (
        f"the metadata of {project.name} is needed here, but its version takes code to compute"
    )
    remedy = (
        f"Set `version` in {project.path}; or, for Bazel alone, "
        '`generate.project_version = "0.0.0"` in buildgen.toml.'
    )
    if not use.is_guarded:
        draft.report(
            Finding("unknown-version", *use.place, message, "", project.name, remedy=remedy)
        )
