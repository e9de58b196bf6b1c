"""Learns where imports start from, and which folders are left out of the build."""

from collections import Counter
from collections.abc import Iterator

from buildgen._learn.document import Document, share
from buildgen._learn.evidence import Evidence, usual
from buildgen._plan.draft import Draft
from buildgen._plan.scope import Scope
from buildgen._plan.targets.unowned import Unowned
from buildgen._policy.patterns import dotted_prefixes, escaped
from buildgen._report.result import counted
from buildgen._resolve.matching import TargetDeps
from buildgen._workspace.paths import ancestors, basename, is_within, join, parent

_MOSTLY_BUILT = 0.25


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
    document.table().list("roots", list(roots.items()))
    if (siblings := len(set(_sibling_imports(evidence)))) > 1:
        document.table().set("sibling_imports", True, f"{siblings} imports name a file beside them")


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
    owners = (evidence.index.targets.by_label.get(dep.label) for dep in match.deps if stems)
    for path in (path for owner in owners if owner for path in owner.sources):
        stem = path.removesuffix(".py").removesuffix("/__init__")
        for tail in stems:
            if stem.endswith(f"/{tail}"):
                yield stem.removesuffix(f"/{tail}"), tail.partition("/")[0]


def learn_implicit_imports(evidence: Evidence, document: Document) -> None:
    index = evidence.index
    parents, conftests = [], []
    for match in evidence.witnesses:
        target, labels = match.target, {dep.label for dep in match.deps}
        imported = {
            path
            for item in match.imports
            if item.origin == "import"
            for path in item.resolution.files
        }
        init = next(index.parent_inits(target.sources[0]), "")
        if init in index.targets.owners and init not in imported and init not in target.sources:
            parents.append(not labels.isdisjoint(index.targets.owners[init]))
        conftests += [
            item not in match.unmet for item in match.imports if item.origin == "conftest"
        ]
    if (found := usual(parents)) and found[0]:
        document.table().set(
            "parent_inits", True, share(*found[1:], "targets depend on their parent's __init__.py")
        )
    if (found := usual(conftests)) and not found[0]:
        document.table().set(
            "conftests", "none", share(*found[1:], "tests have no dep on a conftest.py above them")
        )


def learn_exclusions(evidence: Evidence, document: Document) -> None:
    """Folders in which no Python file has a target, nor is imported by one that has."""
    index = evidence.index
    draft = Draft(index, Scope())
    unbuilt = [path for path in Unowned(draft).homes() if path.isprintable()]
    built = {path for target in evidence.targets for path in target.sources}
    if len(built) < _MOSTLY_BUILT * (total := len(built) + len(unbuilt)):
        text = f"Only {share(len(built), total, 'Python files')} have a target; sync adds the rest."
        document.table().note(text)
        return
    imports = (item for match in evidence.index.matches.all() for item in match.imports)
    imported = (path for item in imports for path in item.resolution.files)
    in_use = set(map(parent, built.union(imported)))
    in_use |= {target.package for target in index.targets.by_label.values()}
    in_use = {above for folder in in_use for above in ancestors(folder)}
    left_out: Counter[str] = Counter()
    conftests: list[tuple[object, str]] = []
    for path in unbuilt:
        if unused := [folder for folder in ancestors(parent(path)) if folder not in in_use]:
            left_out[unused[-1]] += 1
        elif basename(path) == "conftest.py":
            conftests.append((f"/{escaped(path)}", "the tests below it do without it"))
    folders: list[tuple[object, str]] = [
        (f"/{escaped(folder)}/", f"{counted(count, 'Python file')}, none in a target")
        for folder, count in sorted(left_out.items())
    ]
    document.table().list("exclude", folders)
    document.table("generate").list("skip", conftests)
