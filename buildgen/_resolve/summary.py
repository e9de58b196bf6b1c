"""What only a look at the whole workspace shows, and what no change to imports or deps alters."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from buildgen._record import Record
from buildgen._resolve.dep_graph import Dep
from buildgen._resolve.roots import FoundRoots

if TYPE_CHECKING:
    from buildgen._resolve.index import Index


class IndexSummary(Record, frozen=True):
    """With this, an index need read only the files that it is asked about."""

    packages: list[str]
    """Those that are about Python."""
    with_directives: list[str]
    labels: list[str]
    """Of the Python targets, in their order."""
    owners: dict[str, tuple[str, ...]]
    absent: dict[str, tuple[str, ...]]
    """By label, the sources that a target lists in vain."""
    declared_by: dict[str, str]
    generated: dict[str, Sequence[str]]
    roots: FoundRoots
    root_sizes: dict[str, int]
    frameworks: dict[str, frozenset[str]]
    feature_switches: dict[str, tuple[str, int]]
    has_loaders: bool
    declared_aliases: dict[str, str]
    loaded_repositories: set[str]
    virtual_deps: dict[str, frozenset[str]]


class Part(NamedTuple):
    """The targets that are planned again, and what stands in for all the others."""

    focus: Sequence[str]
    summary: IndexSummary
    spellings: Counter[Dep]
    framework_users: set[str]
    users: Callable[[str], Iterable[str]]
    """At least the targets and unowned sources that import from a target or an unowned source."""
    explored: Container[str]
    """The nodes that have a footprint."""


def summarise(index: "Index") -> IndexSummary:
    targets, packages, imports = index.targets, index.packages.python, index.matches.imports
    is_all_managed = all(target.is_managed for target in targets.by_label.values())
    return IndexSummary(
        packages=list(packages),
        with_directives=[name for name, package in packages.items() if package.directives],
        labels=list(targets.by_label),
        owners=dict(targets.owners),
        absent={
            label: target.absent for label, target in targets.by_label.items() if target.absent
        },
        declared_by=dict(targets.declared_by),
        generated=dict(index.generated.known),
        roots=index.roots.found,
        root_sizes=dict(index.root_sizes) if index.roots.declared else {},
        frameworks=imports.frameworks.uses.imported,
        feature_switches={} if is_all_managed else dict(index.matches.feature_switches),
        has_loaders=imports.named_modules.has_loaders,
        declared_aliases=index.graph.declared_aliases,
        loaded_repositories=index.graph.loaded_repositories,
        virtual_deps=dict(index.virtual_deps.names),
    )
