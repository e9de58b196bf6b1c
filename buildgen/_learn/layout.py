"""Learns where imports start from, and which folders are left out of the build."""

from collections import Counter
from collections.abc import Iterator

from buildgen._learn.document import Document, share
from buildgen._learn.evidence import Evidence, usual
from buildgen._plan.draft import Draft
from buildgen._plan.references import References
from buildgen._plan.scope import Scope
from buildgen._plan.targets.unowned import Unowned
from buildgen._policy.patterns import dotted_prefixes, escaped
from buildgen._report.result import counted
from buildgen._resolve.ledger import Ledger
from buildgen._resolve.needs import parent_inits
from buildgen._workspace.paths import ancestors, basename, is_within, join, parent

_MOSTLY_BUILT = 0.25


def learn_roots(evidence: Evidence, document: Document) -> None:
    """A root shows where an unresolved import names the file of one of the importer's deps."""
    importers: Counter[str] = Counter()
    users: dict[tuple[str, str], list[Ledger]] = {}
    for ledger in evidence.witnesses:
        needs = evidence.imports(ledger)
        modules = {need.resolution.module for need in needs if need.resolution.is_unresolved}
        importers.update({module.partition(".")[0] for module in modules})
        for root, top in set(_roots_shown(evidence, ledger, modules)):
            users.setdefault((root, top), []).append(ledger)
    found: Counter[str] = Counter()
    for (root, top), ledgers in users.items():
        is_beside = all(root in map(parent, ledger.target.sources) for ledger in ledgers)
        is_sibling = is_beside and join(root, f"{top}.py") in evidence.index.sources
        if not is_sibling and 2 * len(ledgers) > importers[top]:
            found[root] += len(ledgers)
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
    for target in evidence.targets:
        for need in evidence.ledgers.by_label[target.label].needs:
            sibling = join(parent(need.path), need.resolution.module.partition(".")[0] + ".py")
            if (
                need.resolution.is_unresolved
                and sibling in evidence.index.sources
                and sibling != need.path
            ):
                yield need.path, sibling


def _roots_shown(
    evidence: Evidence, ledger: Ledger, modules: set[str]
) -> Iterator[tuple[str, str]]:
    """Each root under which an unresolved import would be a dep's file, with its first name."""
    stems = {prefix.replace(".", "/") for m in modules for prefix in dotted_prefixes(m)[:2]}
    owners = (evidence.index.targets.by_label.get(dep.label) for dep in ledger.deps if stems)
    for path in (path for owner in owners if owner for path in owner.sources):
        stem = path.removesuffix(".py").removesuffix("/__init__")
        for tail in stems:
            if stem.endswith(f"/{tail}"):
                yield stem.removesuffix(f"/{tail}"), tail.partition("/")[0]


def learn_implicit_imports(evidence: Evidence, document: Document) -> None:
    index = evidence.index
    parents, conftests = [], []
    for ledger in evidence.witnesses:
        target, labels = ledger.target, {dep.label for dep in ledger.deps}
        imported = {
            path
            for need in ledger.needs
            if need.reason == "import"
            for path in need.resolution.files
        }
        init = next(parent_inits(index, target.sources[0]), "")
        if init in index.targets.owners and init not in imported and init not in target.sources:
            parents.append(not labels.isdisjoint(index.targets.owners[init]))
        conftests += [
            need not in ledger.unmet for need in ledger.needs if need.reason == "conftest"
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
    unbuilt = [path for path in Unowned(draft, References(draft)).homes() if path.isprintable()]
    built = {path for target in evidence.targets for path in target.sources}
    if len(built) < _MOSTLY_BUILT * (total := len(built) + len(unbuilt)):
        text = f"Only {share(len(built), total, 'Python files')} have a target; sync adds the rest."
        document.table().note(text)
        return
    needs = (need for ledger in evidence.ledgers.by_label.values() for need in ledger.needs)
    in_use = {parent(path) for need in needs for path in need.resolution.files} | set(
        map(parent, built)
    )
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
