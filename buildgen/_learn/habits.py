"""Learns which imports get a dep, where people may go either way."""

from collections.abc import Iterator

from buildgen._learn.document import Document, share
from buildgen._learn.evidence import Evidence, usual
from buildgen._resolve.matching import TargetDeps
from buildgen._workspace.paths import ancestors

_FEWEST_LIBRARIES = 5
_FEW = 0.1


def learn_habits(evidence: Evidence, document: Document) -> None:
    _learn_parent_inits(evidence, document)
    table, witnesses = document.table(), evidence.witnesses
    conftests = (x not in m.unmet for m in witnesses for x in m.imports if x.origin == "conftest")
    if (found := usual(conftests)) and not found[0]:
        text = "tests have no dep on a conftest.py above them"
        table.set("conftests", "none", share(*found[1:], text))
    _learn_guarded_imports(evidence, document)


def _learn_guarded_imports(evidence: Evidence, document: Document) -> None:
    """To leave out such a dep is a choice, so one example is enough for its own package."""
    found = usual(x for match in evidence.witnesses for x in _guarded(evidence, match))
    if found and not found[0]:
        why = share(*found[1:], "guarded imports have no dep")
        document.table().set("guarded_imports", False, why)
        return
    # Where many targets lack deps that they surely need, a bare one says nothing.
    lacking = sum(_lacks_a_dep(evidence, match) for match in evidence.matches)
    is_kept_up = lacking <= _FEW * len(evidence.matches)
    examples: dict[str, str] = {}
    for match in evidence.matches if is_kept_up else evidence.witnesses:
        target, have_deps = match.target, list(_guarded(evidence, match))
        if not all(have_deps):
            examples[target.package] = target.label
        elif have_deps:
            examples.setdefault(target.package, "")
    in_force: dict[str, bool] = {}
    for package, example in sorted(examples.items()):
        inherited = next((in_force[x] for x in ancestors(package) if x in in_force), True)
        in_force[package] = not example
        if in_force[package] != inherited:
            why = f"{example} has no dep for one" if example else "as elsewhere in the workspace"
            document.table(folder=package).set("guarded_imports", not example, why)


def _lacks_a_dep(evidence: Evidence, match: TargetDeps) -> bool:
    needed = (x for x in match.unmet if x.owners and not x.kind)
    return any(evidence.reached(match.target.label).isdisjoint(x.owners) for x in needed)


def _learn_parent_inits(evidence: Evidence, document: Document) -> None:
    index, with_code, nearest = evidence.index, [], []
    for match in evidence.witnesses:
        target, labels = match.target, {dep.label for dep in match.deps}
        imports = (item for item in match.imports if item.origin == "import")
        imported = {target.label, *(label for item in imports for label in item.owners)}
        init = next(index.parent_inits(target.sources[0]), "")
        if (owners := index.targets.owners.get(init)) and imported.isdisjoint(owners):
            with_code.append(not labels.isdisjoint(owners))
        item = index.matches.imports.nearest_package(target)
        if item and imported.isdisjoint(item.owners):
            nearest.append(not labels.isdisjoint(item.owners))
    if (found := usual(with_code)) and found[0]:
        text = "targets depend on their parent's __init__.py"
        document.table().set("parent_inits", True, share(*found[1:], text))
    elif (found := usual(nearest, _FEWEST_LIBRARIES)) and found[0]:
        text = "libraries depend on the nearest __init__.py"
        document.table().set("parent_inits", "nearest", share(*found[1:], text))


def _guarded(evidence: Evidence, match: TargetDeps) -> Iterator[bool]:
    """For each owner that only guarded imports need, whether the target has it."""
    sure = {item.owners for item in match.imports if not item.is_guarded}
    own = (item for item in match.imports if not match.target.borrows(item.path))
    guarded = {item.owners for item in own if item.is_guarded and item.owners} - sure
    unmet = {item.owners for item in match.unmet}
    for owners in (x for x in guarded if match.target.label not in x):
        if owners not in unmet:
            yield True
        elif evidence.reached(match.target.label).isdisjoint(owners):
            yield False
