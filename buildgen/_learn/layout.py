"""Learns where imports start from, and which folders are left out of the build."""

from collections import Counter

from buildgen._learn.document import Document, share
from buildgen._learn.evidence import Evidence, usual
from buildgen._policy.patterns import escaped
from buildgen._report.result import counted, printable
from buildgen._resolve.needs import parent_inits
from buildgen._workspace.paths import ancestors, is_hidden, join, parent

_MOSTLY_BUILT = 0.25


def learn_roots(evidence: Evidence, document: Document) -> None:
    """A root shows where an unresolved import names the file of one of the importer's deps."""
    index = evidence.index
    found: dict[str, set[str]] = {}
    siblings = set()
    for ledger in evidence.witnesses:
        modules = [n.resolution.module for n in evidence.imports(ledger) if n.resolution.is_unresolved]
        owners = (index.targets.by_label.get(dep.label) for dep in ledger.deps) if modules else ()
        for path in (path for owner in owners if owner for path in owner.sources):
            stem = "/" + path.removesuffix(".py").removesuffix("/__init__")
            for name in {m.replace(".", "/") for module in modules for m in (module, module.rpartition(".")[0])} - {""}:
                if stem.endswith(f"/{name}") and (root := stem[1 : -len(name) - 1]):
                    is_sibling = "/" not in name and root in map(parent, ledger.target.sources)
                    (siblings if is_sibling else found.setdefault(root, set())).add(ledger.target.label)
    roots: dict[str, str] = dict.fromkeys(sorted(index.roots.shared), "imports start below it")
    for root, users in sorted(found.items()):
        if len(users) > 1:
            roots[root] = f"{counted(len(users), 'target')} import from it"
    document.table().list("roots", list(roots.items()))
    if len(siblings) > 1:
        evidence_text = f"{counted(len(siblings), 'target')} import the files beside them by bare name"
        document.table().set("sibling_imports", True, evidence_text)


def learn_implicit_imports(evidence: Evidence, document: Document) -> None:
    index = evidence.index
    parents, conftests = [], []
    for ledger in evidence.witnesses:
        target, labels = ledger.target, {dep.label for dep in ledger.deps}
        imported = {path for need in ledger.needs if need.reason == "import" for path in need.resolution.files}
        init = next(parent_inits(index, target.sources[0]), "")
        if init in index.targets.owners and init not in imported and init not in target.sources:
            parents.append(not labels.isdisjoint(index.targets.owners[init]))
        conftests += [need not in ledger.unmet for need in ledger.needs if need.reason == "conftest"]
    if (found := usual(parents)) and found[0]:
        document.table().set("parent_inits", True, share(*found[1:], "targets depend on their parent's __init__.py"))
    if (found := usual(conftests)) and not found[0]:
        document.table().set("conftests", "none", share(*found[1:], "tests have no dep on a conftest.py above them"))


def learn_exclusions(evidence: Evidence, document: Document) -> None:
    """Folders in which no Python file has a target, nor is imported by one that has."""
    index = evidence.index
    built = {path for target in evidence.targets for path in target.sources}
    needed = {path for ledger in evidence.ledgers.by_label.values() for need in ledger.needs for path in need.resolution.files}
    in_use = {folder for path in built | needed for folder in ancestors(parent(path))}
    in_use |= {folder for t in index.targets.by_label.values() for folder in ancestors(t.package)}
    left_out: Counter[str] = Counter()
    files = [path for path in index.sources if not is_hidden(path) and printable(path) == path]
    for path in files:
        unused = [folder for folder in ancestors(parent(path)) if folder not in in_use]
        if unused and unused[-1] and index.sources[path].has_code:
            left_out[unused[-1]] += 1
    if len(built) < _MOSTLY_BUILT * len(files):
        document.table().note(f"Only {share(len(built), len(files), 'Python files')} have a target; sync adds the rest.")
        return
    items: list[tuple[object, str]] = [
        (join("", f"/{escaped(folder)}/"), f"{counted(count, 'Python file')}, none in a target")
        for folder, count in sorted(left_out.items())
    ]
    document.table().list("exclude", items)
