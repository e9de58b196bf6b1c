"""Learns where imports start from, and which folders are left out of the build."""

from collections import Counter
from collections.abc import Container, Iterator

from buildgen._graph.search import reachable
from buildgen._learn.document import Document, share
from buildgen._learn.evidence import Evidence
from buildgen._plan.draft import Draft
from buildgen._plan.scope import Scope
from buildgen._plan.targets.unowned import Unowned
from buildgen._policy.patterns import dotted_prefixes, escaped
from buildgen._report.result import counted
from buildgen._resolve.index import Index
from buildgen._resolve.matching import TargetDeps
from buildgen._resolve.project_rules import launcher_of
from buildgen._workspace.paths import ancestors, basename, is_within, join, parent, relative

_MOSTLY_BUILT = 0.25
_FEWEST_TO_TRUST = 10
"""With this many targets, a file that has none was more likely left out than forgotten."""


def learn_roots(evidence: Evidence, document: Document) -> None:
    """A root shows where an unresolved import names the file of one of the importer's deps."""
    importers: Counter[str] = Counter()
    users: dict[tuple[str, str], list[TargetDeps]] = {}
    for match in evidence.witnesses:
        imports = evidence.imports(match)
        modules = {item.resolution.module for item in imports if item.resolution.is_unresolved}
        importers.update({module.partition(".")[0] for module in modules})
        for root, top in set(_roots_shown(evidence, match, modules)):
            users.setdefault((root, top), []).append(match)
    found: Counter[str] = Counter()
    for (root, top), matches in users.items():
        is_beside = all(root in map(parent, match.target.sources) for match in matches)
        is_sibling = is_beside and join(root, f"{top}.py") in evidence.index.sources
        if not is_sibling and 2 * len(matches) > importers[top]:
            found[root] += len(matches)
    roots: dict[object, str] = {
        root: "imports start below it"
        for root in sorted(evidence.index.roots.shared)
        if not evidence.targets or any(is_within(t.sources[0], root) for t in evidence.targets)
    }
    roots |= {
        root: f"{counted(n, 'import')} start here" for root, n in sorted(found.items()) if n > 1
    }
    roots = dict(_roots_of_projects(evidence, document)) | roots
    document.table().list("roots", list(roots.items()))
    if (siblings := len(set(_sibling_imports(evidence)))) > 1:
        document.table().set("sibling_imports", True, f"{siblings} imports name a file beside them")


def _roots_of_projects(evidence: Evidence, document: Document) -> Iterator[tuple[object, str]]:
    """Packaging may use a root that Bazel does not, so imports that spell its path refute it."""
    index = evidence.index
    imported = Counter(
        prefix.replace(".", "/")
        for source in index.sources.values()
        for item in source.imports
        for prefix in ([] if item.level else dotted_prefixes(item.module))
    )
    for project in index.projects.all:
        for root in sorted(index.tree.python_folders.intersection(project.roots) - index.roots.all):
            inside = (relative(x, root) for x in index.sources if is_within(x, root))
            tops = {x.partition("/")[0].removesuffix(".py") for x in inside}
            if sum(imported[top] for top in tops) >= imported[root]:
                yield root, f"{project.path} names it"
    for finding in index.projects.findings:
        document.table().note(f"Nothing was taken from {finding.path}, which is broken")


def _sibling_imports(evidence: Evidence) -> Iterator[tuple[str, str]]:
    for match in evidence.matches:
        for item in match.imports:
            sibling = join(parent(item.path), item.resolution.module.partition(".")[0] + ".py")
            if (
                item.resolution.is_unresolved
                and sibling in evidence.index.sources
                and sibling != item.path
            ):
                yield item.path, sibling


def _roots_shown(
    evidence: Evidence, match: TargetDeps, modules: set[str]
) -> Iterator[tuple[str, str]]:
    """Each root under which an unresolved import would be a dep's file, with its first name."""
    stems = {prefix.replace(".", "/") for m in modules for prefix in dotted_prefixes(m)[:2]}
    explained = {label for item in match.imports for label in item.owners}
    chosen = (dep.label for dep in match.deps if stems and dep.attr and dep.label not in explained)
    owners = map(evidence.index.targets.by_label.get, chosen)
    for path in (path for owner in owners if owner for path in owner.sources):
        stem = path.removesuffix(".py").removesuffix("/__init__")
        for tail in stems:
            if stem.endswith(f"/{tail}"):
                yield stem.removesuffix(f"/{tail}"), tail.partition("/")[0]


def learn_exclusions(evidence: Evidence, document: Document, moved: Container[str]) -> None:
    """The folders and files that have no target, and that no file with a target imports.

    Those that have just `moved` will get their old targets.
    """
    index = evidence.index
    draft = Draft(index, Scope())
    unbuilt = [path for path in Unowned(draft).homes() if path.isprintable() and path not in moved]
    built = {path for target in evidence.targets for path in target.sources}
    if len(built) < _MOSTLY_BUILT * (total := len(built) + len(unbuilt)):
        text = f"Only {share(len(built), total, 'Python files')} have a target; sync adds the rest."
        document.table().note(text)
        return
    implied = (
        x for match in evidence.matches for item in match.imports for x in item.resolution.files
    )
    needed = set(reachable([*built, *implied], index.resolver.files_imported_by))
    in_use = set(map(parent, needed))
    in_use |= {target.package for target in index.targets.by_label.values()}
    in_use = {above for folder in in_use for above in ancestors(folder)}
    left_out: Counter[str] = Counter()
    skipped: list[tuple[object, str]] = []
    unused_files: list[tuple[object, str]] = []
    is_maintained = len(evidence.targets) >= _FEWEST_TO_TRUST
    for path in unbuilt:
        if unused := [folder for folder in ancestors(parent(path)) if folder not in in_use]:
            left_out[unused[-1]] += 1
        elif basename(path) == "conftest.py":
            skipped.append((f"/{escaped(path)}", "the tests below it do without it"))
        elif is_maintained and path not in needed and not _is_in_managed_package(index, path):
            unused_files.append((f"/{escaped(path)}", "no target lists or imports it"))
    folders: list[tuple[object, str]] = [
        (f"/{escaped(folder)}/", f"{counted(count, 'Python file')}, none in a target")
        for folder, count in sorted(left_out.items())
    ]
    document.table().list("exclude", folders)
    document.table("generate").list("skip", skipped)
    document.table("generate").list("skip_until_imported", unused_files)


def learn_scripts(evidence: Evidence, document: Document) -> None:
    """People who have built a script's module, and no binary for it, do without such binaries."""
    index = evidence.index
    for project in index.projects.all:
        found = (index.resolver.resolve(x.module, project.folder) for x in project.scripts)
        files = (file for resolution in found if resolution for file in resolution.files)
        owners = [target for file in files for target in index.targets.owning(file)]
        is_maintained = len(evidence.targets) >= _FEWEST_TO_TRUST
        if is_maintained and owners and not any(x.is_managed for x in owners):
            labels = (f"//{project.folder}:{x}" for x in index.packages.rules(project.folder))
            beside = filter(None, map(index.targets.by_label.get, labels))
            if not any(launcher_of(index, target) for target in beside):
                why = f"those of {project.path} are left to hand-written targets"
                document.table("generate", folder=project.folder).set("scripts", False, why)


def _is_in_managed_package(index: Index, path: str) -> bool:
    package = index.packages.python.get(index.tree.package_of[parent(path)] or "")
    return bool(package and package.managed)
