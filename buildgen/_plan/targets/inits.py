"""Lists a package's `__init__.py` in its libraries and binaries, where policy asks for that."""

from collections.abc import Iterable
from functools import cache, partial

from buildgen._graph.search import reachable
from buildgen._plan.draft import Draft
from buildgen._plan.included_inits import included_init, init_to_include, is_blank
from buildgen._plan.targets.grouping import imported_files
from buildgen._plan.targets.joining import can_grow
from buildgen._plan.targets.sources import spell_files
from buildgen._policy.patterns import path_matches
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename, parent

_BUILT_ALONE = ("__init__.py", "__main__.py", "conftest.py")


def inits_without_library(draft: Draft) -> list[str]:
    """Those that only the targets of other files list, so that an import has no clear owner."""
    index, found = draft.index, set()
    for target in draft.targets() if _is_asked_for(draft) else ():
        init = included_init(draft, target)
        if init not in target.sources or _is_left_out(draft, init):
            continue
        if all(included_init(draft, owner) for owner in index.targets.owning(init)):
            index.trail.read_everything()
            if draft.concerns(target) and draft.is_on("missing-target", target.package):
                found.add(init)
    return sorted(found)


def include_inits(draft: Draft) -> None:
    run_by = cache(partial(_run_by, draft))
    for target in draft.targets() if _is_asked_for(draft) else ():
        init, label = init_to_include(draft, target.package), target.label
        if not _lacks(draft, target, init):
            continue
        draft.index.trail.read(label, [init])
        if is_blank(draft, init):
            continue
        # The target would take on the deps of that file, and none of them may lead back to it.
        others = frozenset(imported_files(draft.index, init)).difference(target.sources)
        if not run_by(others).isdisjoint(target.sources):
            draft.index.trail.read_everything(label)
            continue
        draft.change_list(label, "srcs", add=spell_files(draft, target.package, [init]))
        message, done = f"{label} needs {init} in srcs", f"added {init} to {label}, as policy asks"
        draft.drift("wrong-attribute", label, message, init, done=done)


def _is_asked_for(draft: Draft) -> bool:
    return any(policy.generate.include_init for policy in draft.index.policies.distinct.values())


def _is_left_out(draft: Draft, init: str) -> bool:
    index, skipped = draft.index, draft.policy(parent(init)).generate.skip
    is_broken = index.sources[init].problem is not None
    return is_broken or index.policies.is_excluded(init) or path_matches(skipped, init)


def _lacks(draft: Draft, target: Target, init: str) -> bool:
    """A library of several files that people wrote is not the per-file kind."""
    index, files = draft.index, target.sources
    if target.role == "test" or not (init in index.sources and init in index.targets.owners):
        return False
    is_per_file = len(files) == 1 or (bool(files) and draft.is_ours(target))
    return (
        is_per_file
        and not any(basename(path) in _BUILT_ALONE for path in files)
        and not _is_left_out(draft, init)
        and can_grow(target)
        and draft.concerns(target)
        and draft.is_on("wrong-attribute", target.package)
    )


def _run_by(draft: Draft, files: Iterable[str]) -> set[str]:
    """These, and all that they import, include or share a library with, however indirectly."""

    def needs(path: str) -> list[str]:
        if path not in draft.index.sources:
            return []
        owners = (x for x in draft.index.targets.owning(path) if x.role == "library")
        beside = (file for x in owners if included_init(draft, x) != path for file in x.sources)
        init = init_to_include(draft, draft.home_of(path))
        return [*imported_files(draft.index, path), *beside, init]

    return set(reachable(files, needs))
