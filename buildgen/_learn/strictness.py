"""Learns where every import has a direct dep, and where a transitive one is enough."""

from collections.abc import Iterable

from buildgen._learn.document import Document, share
from buildgen._learn.evidence import Evidence, by_subtree
from buildgen._resolve.matching import TargetDeps
from buildgen._workspace.paths import is_within

_STRICT_SHARE = 0.9
_MOSTLY_STRICT_SHARE = 2 / 3
# What one target needs to count as strict, where it stands among strict or among non-strict ones.
_SHARE_AMONG = {True: 0.8, False: 1.0}


def learn_strictness(evidence: Evidence, document: Document) -> bool:
    """Returns whether any part of the workspace is non-strict."""
    witnesses = [match for match in evidence.witnesses if _direct_share([match])[1]]
    default = is_strict(witnesses)
    if not default:
        document.table().set("strict_deps", _laxness(witnesses), strictness_evidence(witnesses))
    elif witnesses:
        document.table().note(f"Deps are strict: {strictness_evidence(witnesses)}.")
    observed = [(x.target.package, is_strict([x], _SHARE_AMONG[default])) for x in witnesses]
    # Strict targets lose deps, so amid lax ones a single counter-example is too many.
    subtrees = by_subtree(observed, default, _STRICT_SHARE if default else 1.0)
    subtrees.pop("", None)
    has_marks = any("strict_deps" in target.rule.attrs for target in evidence.targets)
    for folder, (strict, count, total) in subtrees.items():
        habit = "declare every import" if strict else "lean on transitive deps"
        table = document.table(folder=folder)
        value = strict or _laxness(x for x in witnesses if is_within(x.target.package, folder))
        table.set("strict_deps", value, share(count, total, f"targets {habit}"))
        if strict and has_marks:
            table.set("mark_strict", False)
    return not default or bool(subtrees)


def _laxness(matches: Iterable[TargetDeps]) -> bool | str:
    """People who mostly declare their imports mean to, and the rest are slips."""
    return "changes" if is_strict(matches, _MOSTLY_STRICT_SHARE) else False


def is_strict(matches: Iterable[TargetDeps], least: float = _STRICT_SHARE) -> bool:
    direct, total = _direct_share(matches)
    return direct >= least * total


def strictness_evidence(matches: Iterable[TargetDeps]) -> str:
    return share(*_direct_share(matches), "first-party imports have a direct dep")


def _direct_share(matches: Iterable[TargetDeps]) -> tuple[int, int]:
    """Of the imports of other targets' files, how many have a direct dep."""
    direct = total = 0
    for match in matches:
        imports = [n for n in match.imports if n.resolution.files and n.origin == "import"]
        wanted = {n.owners for n in imports if match.target.label not in n.owners} - {()}
        total += len(wanted)
        direct += len(wanted - {item.owners for item in match.unmet})
    return direct, total
