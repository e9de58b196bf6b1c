"""Learns which imports get a dep, where people may go either way."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from buildgen._learn.document import Document, share
from buildgen._learn.evidence import Evidence, usual
from buildgen._resolve.matching import TargetDeps
from buildgen._workspace.paths import ancestors

_FEWEST_LIBRARIES = 5
_FEW_LACKING = 0.1


def learn_habits(evidence: Evidence, document: Document) -> None:
    table, witnesses = document.table(), evidence.witnesses
    _learn_parent_inits(evidence, document)
    conftests = (x not in m.unmet for m in witnesses for x in m.imports if x.origin == "conftest")
    if (found := usual(conftests)) and not found[0]:
        text = "tests have no dep on a conftest.py above them"
        table.set("conftests", "none", share(*found[1:], text))
    guarded = partial(_has_guarded, evidence)
    if (found := usual(x for match in witnesses for x in guarded(match))) and not found[0]:
        table.set("guarded_imports", False, share(*found[1:], "guarded imports have no dep"))
    else:
        _except_where_broken(
            evidence, document, guarded, "guarded_imports", True, exception="changes"
        )


def _learn_parent_inits(evidence: Evidence, document: Document) -> None:
    witnesses, nearest = evidence.witnesses, partial(_has_nearest_init, evidence)
    with_code = usual(x for match in witnesses for x in _has_parent_init(evidence, match))
    if with_code and with_code[0]:
        text = "targets depend on their parent's __init__.py"
        document.table().set("parent_inits", True, share(*with_code[1:], text))
        return
    found = usual((x for match in witnesses for x in nearest(match)), _FEWEST_LIBRARIES)
    if found and found[0]:
        text = "libraries depend on the nearest __init__.py"
        _except_where_broken(
            evidence, document, nearest, "parent_inits", "nearest", exception=False
        )
        document.table().set("parent_inits", "nearest", share(*found[1:], text))


def _except_where_broken(
    evidence: Evidence,
    document: Document,
    follows: Callable[[TargetDeps], Iterable[bool]],
    key: str,
    value: str | bool,
    *,
    exception: str | bool,
) -> None:
    """The build works without such a dep, so to leave one out is its package's own choice."""
    # Where many targets lack deps that they surely need, a bare one says nothing.
    lacking = sum(_lacks_a_dep(evidence, match) for match in evidence.matches)
    is_kept_up = lacking <= _FEW_LACKING * len(evidence.matches)
    exceptions = {x.target.package: "" for x in evidence.matches if list(follows(x))}
    for match in evidence.matches if is_kept_up else evidence.witnesses:
        if not all(follows(match)):
            exceptions[match.target.package] = match.target.label
    is_on: dict[str, bool] = {}
    for package, label in sorted(exceptions.items()):
        inherited = next((is_on[x] for x in ancestors(package) if x in is_on), True)
        is_on[package] = not label
        if is_on[package] != inherited:
            why = f"{label} does without such a dep" if label else "as is usual in the workspace"
            document.table(folder=package).set(key, exception if label else value, why)


def _lacks_a_dep(evidence: Evidence, match: TargetDeps) -> bool:
    needed = (x for x in match.unmet if x.owners and not x.kind)
    return any(evidence.reached(match.target.label).isdisjoint(x.owners) for x in needed)


def _has_parent_init(evidence: Evidence, match: TargetDeps) -> Iterator[bool]:
    init = next(evidence.index.parent_inits(match.target.sources[0]), "")
    return _has_unimported(match, evidence.index.targets.owners.get(init, ()))


def _has_nearest_init(evidence: Evidence, match: TargetDeps) -> Iterator[bool]:
    item = evidence.index.matches.imports.nearest_package(match.target)
    return _has_unimported(match, item.owners if item else ())


def _has_unimported(match: TargetDeps, owners: tuple[str, ...]) -> Iterator[bool]:
    """Whether it depends on one of these. It tells nothing if an import explains that."""
    imports = (item for item in match.imports if item.origin == "import")
    imported = {match.target.label, *(label for item in imports for label in item.owners)}
    if owners and imported.isdisjoint(owners):
        yield any(dep.label in owners for dep in match.deps)


def _has_guarded(evidence: Evidence, match: TargetDeps) -> Iterator[bool]:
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
