"""Has the runner import the submodules that a test uses, and that only other tests import.

`shop.cart.total()` after a bare `import shop` works under plain pytest if any file that was
collected has imported `shop.cart`. In a target of its own, the file is alone.
"""

from collections.abc import Iterator
from functools import cache, partial

from buildgen._findings import Place
from buildgen._graph.search import reachable
from buildgen._plan.draft import Draft
from buildgen._plan.running.attributes import can_extend
from buildgen._policy.patterns import dotted_prefixes
from buildgen._python.source import DEFERRED, TYPE_ONLY
from buildgen._resolve.index import Index
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, join, parent

PRELOAD = "--preload="


def follow_preloads(draft: Draft) -> None:
    index = draft.index
    takes_option = cache(partial(_takes_option, index))
    for target in filter(draft.is_ours, draft.targets()):
        runner = index.testing.runner_of(target)
        if not (runner in index.sources and can_extend(draft, target, "args")):
            continue
        if not draft.is_on("wrong-attribute", target.package) or not takes_option(runner):
            continue
        held = [
            x.removeprefix(PRELOAD) for x in target.rule.values("args") if x.startswith(PRELOAD)
        ]
        for module, place in dict(_unimported(index, target)).items():
            if module not in held:
                _add(draft, target, module, place)
        for module in held:
            if (found := index.resolver.resolve(module, target.package)) and found.is_unresolved:
                _remove(draft, target, module)


def _takes_option(index: Index, runner: str) -> bool:
    return PRELOAD.rstrip("=") in index.facts.text_of_source(runner)


def _unimported(index: Index, target: Target) -> Iterator[tuple[str, Place]]:
    loaded: set[str] | None = None
    for path in (paths := index.testing.own_sources(target)):
        for lookup in reversed(index.data.lookups_of(path, True).attributes):
            for module in dotted_prefixes(lookup.text)[:-1]:
                if file := _submodule_file(index, module, parent(path)):
                    if not loaded:
                        index.trail.read(target.label, loaded := _loaded_with(index, paths))
                    if file not in loaded:
                        yield module, Place(path, lookup.line)
                    break


def _submodule_file(index: Index, module: str, folder: str) -> str:
    """Empty if it is none, or if its package may give that name to something else."""
    package, _, name = module.rpartition(".")
    found = index.resolver.resolve(module, folder) if module[0] != "." else None
    if not (found and found.module == module and len(found.files) == 1):
        return ""
    outer = index.resolver.resolve(package, folder)
    inits = filter(None, map(index.sources.get, outer.files if outer else ()))
    return "" if any(name in init.names for init in inits) else found.files[0]


def _loaded_with(index: Index, paths: list[str]) -> set[str]:
    """The files that have run once these are imported, or that these import in a function."""

    def imported(path: str) -> Iterator[str]:
        yield from (join(folder, "__init__.py") for folder in ancestors(parent(path)))
        for item, found in index.resolver.imports_of(path) if path in index.sources else ():
            if not item.kind & TYPE_ONLY and (path in paths or not item.kind & DEFERRED):
                yield from found.files

    conftests = (join(x, "conftest.py") for path in paths for x in ancestors(parent(path)))
    return set(reachable([*paths, *conftests], imported))


def _add(draft: Draft, target: Target, module: str, place: Place) -> None:
    draft.change_list(target.label, "args", [PRELOAD + module])
    message = f"{target.label} uses {module}, but does not import it"
    done = f"made the runner of {target.label} import {module}, which it uses and does not import"
    draft.drift("wrong-attribute", target.label, message, module, place, done=done)


def _remove(draft: Draft, target: Target, module: str) -> None:
    draft.change_list(target.label, "args", remove=[PRELOAD + module])
    message = f"{target.label} has its runner import {module}, which is gone"
    done = f"removed {module} from the args of {target.label}, as it is gone"
    draft.drift("wrong-attribute", target.label, message, module, done=done)
