"""Decides which files share a library: a ring of imports always, a package by policy."""

from collections.abc import Callable, Iterable, Iterator

from buildgen._plan.graph import components
from buildgen._python.source import TYPE_ONLY
from buildgen._resolve.index import Index


def imported_files(index: Index, path: str) -> Iterator[str]:
    """What running a file runs in turn. Type-only imports give way, and so close no ring."""
    for item, resolution in index.resolver.imports_of(path):
        if not item.kind & TYPE_ONLY and not resolution.chosen:
            yield from resolution.files


def group_files(
    needs: dict[str, list[str]], unit_of: Callable[[str], str | None]
) -> list[list[str]]:
    """Files with the same unit go together, unless the units would then form a cycle."""
    units: dict[str, list[str]] = {}
    unit = {path: unit_of(path) or path for path in needs}
    for path in needs:
        units.setdefault(unit[path], []).append(path)

    def units_needed(name: str) -> Iterable[str]:
        return [unit[other] for path in units[name] for other in needs[path]]

    groups = []
    for component in components(units, units_needed):
        files = [path for name in component for path in units[name]]
        if len(component) == 1:
            groups.append(files)
        else:
            inside = set(files)
            edges = {path: [other for other in needs[path] if other in inside] for path in files}
            groups += components(files, edges.__getitem__)
    return sorted(map(sorted, groups))
