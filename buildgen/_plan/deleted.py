"""Takes deleted files out of `srcs`, and removes the targets that this leaves empty."""

from buildgen._bazel.label import absolute, path_of
from buildgen._bazel.rules import Rule
from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._plan.references import References
from buildgen._plan.sources import listed_files, remove_files
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename, is_within, parent

_GENERATED_SUFFIXES = ("_pb2", "_pb2_grpc")


def drop_deleted_files(draft: Draft, references: References) -> None:
    emptied = []
    for target in list(draft.index.targets.by_label.values()):
        if not (target.absent or "pyi_srcs" in target.rule.attrs):
            continue
        if not (draft.may_edit(target) and draft.is_on("deleted-source", target.package)):
            continue
        listed = listed_files(target) | listed_files(target, "pyi_srcs")
        stubs = [path for path in listed if path.endswith(".pyi")]
        gone = [p for p in (*target.absent, *stubs) if p in listed and _is_deleted(draft, p)]
        srcs = {path_of(absolute(text, target.package)) for text in target.rule.values("srcs")}
        if srcs and srcs <= set(gone) and target.is_complete:
            emptied.append(target)
        elif _main_file(target) in gone:
            _report_stuck(draft, target, "its main file", "it has other sources")
        else:
            _drop(draft, target, gone)
    for target in emptied:
        if obstacle := references.obstacle(target):
            _report_stuck(draft, target, "all its sources", obstacle)
        else:
            _drop(draft, target, list(target.absent), ", so the target goes")
            references.remove(target)


def _drop(draft: Draft, target: Target, paths: list[str], consequence: str = "") -> None:
    listed = listed_files(target) | listed_files(target, "pyi_srcs") if paths else {}
    for path in paths:
        place = (draft.build_file(target.label), listed[path][1])
        message = f"{target.label} lists {path}, which does not exist{consequence}"
        draft.drift("deleted-source", target.label, place, message, path)
    remove_files(draft, target.label, paths)


def _main_file(target: Target) -> str:
    if target.role == "library":
        return ""
    return path_of(absolute(target.rule.text("main") or f"{target.rule.name}.py", target.package))


def _report_stuck(draft: Draft, target: Target, lost: str, obstacle: str) -> None:
    message = f"{target.label} has lost {lost}, but stays because {obstacle}"
    remedy = "Delete the target and what refers to it, or give it a source."
    draft.report(
        Finding("empty-target", *draft.place(target.label), message, target.label, remedy=remedy)
    )


def _is_deleted(draft: Draft, path: str) -> bool:
    """Whether a file is neither on disk nor possibly the output of a macro."""
    index = draft.index
    if index.tree.has_file(path) or index.facts.files.exists(path):
        return False
    if any(is_within(path, gap.path) for gap in index.tree.gaps):
        return False
    stem = path.rpartition(".")[0]
    if stem.endswith(_GENERATED_SUFFIXES) and path.endswith(".py"):
        return False
    package = index.packages.get(index.tree.enclosing_package(parent(path)) or "")
    if package is None:
        return True
    if package.problem or package.has_unknown_sources or index.provided.labels(stem):
        return False
    others = (
        rule
        for rule in package.rules + package.hidden_rules
        if not any(value.endswith(".py") for value in rule.values("srcs")) or "outs" in rule.attrs
    )
    return not any(_could_generate(rule, basename(stem)) for rule in others)


def _could_generate(rule: Rule, stem: str) -> bool:
    """A macro may derive the name of its output from its own name or any of its arguments."""
    if rule.symbol in ("filegroup", "alias", "test_suite", "package_group"):
        return False
    outputs = [held for attr, held in rule.attrs.items() if attr.startswith("out")]
    if outputs:
        is_listed = any(stem in value for held in outputs for value in held.values)
        return is_listed or not all(held.complete for held in outputs)
    if not rule.load or rule.kind.startswith("cc_"):
        return False
    texts = (rule.name, *(value for held in rule.attrs.values() for value in held.values))
    stems = {basename(text).lstrip(":").partition(".")[0] for text in texts}
    return any(stem in other or (len(other) > 3 and other in stem) for other in stems)
