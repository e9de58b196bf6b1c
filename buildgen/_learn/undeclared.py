"""Learns that a workspace leaves outside libraries to the Python that runs it."""

from collections import Counter

from buildgen._guess.labels import bears_name, library_name
from buildgen._learn.document import Document
from buildgen._learn.evidence import Evidence
from buildgen._policy.patterns import dotted_prefixes
from buildgen._report.result import counted

_FEWEST_LIBRARIES = 5


def learn_undeclared(evidence: Evidence, document: Document) -> None:
    """Where that is the habit, a library with one or two importers is taken to follow it too."""
    index = evidence.index
    witnesses = {match.target.label for match in evidence.witnesses}
    ignored = index.policies.at("").ignore_imports
    importers: Counter[str] = Counter()
    has_dep: dict[str, bool] = dict.fromkeys(ignored, False)
    for match in evidence.matches:
        libraries = {}
        for item in evidence.imports(match):
            found = item.resolution
            if evidence.is_outside(item) and not item.is_guarded:
                name = library_name(found.module)
                prefixes = reversed(dotted_prefixes(found.module))
                key = next(x for x in prefixes if x.lower().endswith(name))
                libraries[key] = found.is_unresolved
                if match.target.label in witnesses:
                    spare = evidence.unexplained(match)
                    is_met = (
                        item not in match.unmet if item.owners else item in match.served_by_guess
                    )
                    is_met = is_met or any(bears_name(x, name) for x in spare)
                    has_dep[key] = has_dep.get(key, False) or is_met
        importers.update(key for key, is_unresolved in libraries.items() if is_unresolved)
    without = sum(not x for x in has_dep.values())
    if without >= max(_FEWEST_LIBRARIES, len(has_dep) / 2):
        habit = f"as {without} of {len(has_dep)} outside libraries"
        rows: list[tuple[object, str]] = [
            (key, f"{counted(count, 'importer')} and no dep, {habit}")
            for key, count in sorted(importers.items())
            if not has_dep.get(key)
        ]
        document.table().list("ignore_imports", rows)
