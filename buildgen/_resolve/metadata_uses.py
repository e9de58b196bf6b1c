"""Finds the sources that need a project of the workspace to look installed."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from buildgen._findings import Place
from buildgen._project.pyproject import Project
from buildgen._python.cues import ASKS_FOR_METADATA
from buildgen._python.lookups import OWN_PACKAGE
from buildgen._resolve.targets import Target
from buildgen._resolve.trail import WORKSPACE, lookups_in
from buildgen._wheel_name import normalize
from buildgen._workspace.paths import parent

if TYPE_CHECKING:
    from buildgen._resolve.index import Index

PYTEST_PLUGINS = "pytest11"


class MetadataUse(NamedTuple):
    """A line that asks for the version of a project, or for a group of its entry points."""

    place: Place
    project: Project
    group: str = ""
    is_guarded: bool = False


class MetadataUses:
    """A project that a hub has too is left to that wheel."""

    def __init__(self, index: "Index") -> None:
        self._index = index

    def of(self, target: Target) -> Iterator[MetadataUse]:
        if not self._projects:
            return
        for path in target.sources:
            # People who guard the call, and give it no metadata, mean it to fail.
            yield from (x for x in self._in_source(path) if target.is_managed or not x.is_guarded)
        project = self._index.projects.at(target.package) if target.is_managed else None
        is_run = target.role == "test" and self._index.testing.runner_of(target)
        if project and is_run and any(x.group == PYTEST_PLUGINS for x in project.entry_points):
            place = self._index.projects.place(project.path, PYTEST_PLUGINS)
            yield MetadataUse(place, project, PYTEST_PLUGINS)

    @cached_property
    def _projects(self) -> dict[str, list[Project]]:
        found: dict[str, list[Project]] = {}
        for project in self._index.projects.all:
            name, is_excluded = normalize(project.name), self._index.policies.is_excluded
            if name and not (self._index.wheels.labels(name) or is_excluded(project.path)):
                found.setdefault(name, []).append(project)
        return found

    def _in_source(self, path: str) -> Iterator[MetadataUse]:
        if not self._index.sources[path].cues & ASKS_FOR_METADATA:
            return
        self._index.trail.read(WORKSPACE, [lookups_in(path)])
        lookups = self._index.data.lookups_of(path, False)
        own = self._index.projects.at(parent(path))
        for lookup in lookups.distributions:
            modules = self._index.roots.module_names(path)[:1]
            name = "".join(modules).partition(".")[0] if lookup.text == OWN_PACKAGE else lookup.text
            named = self._projects.get(normalize(name), [])
            if project := own if own in named else named[0] if len(named) == 1 else None:
                yield MetadataUse(Place(path, lookup.line), project, "", not lookup.is_sure)
        for lookup in lookups.entry_point_groups:
            if own and own.name and any(x.group == lookup.text for x in own.entry_points):
                yield MetadataUse(Place(path, lookup.line), own, lookup.text, is_guarded=True)
