"""Finds the deps that provably serve nothing."""

from collections.abc import Iterable, Iterator, Mapping

from buildgen._bazel.label import matches
from buildgen._pip.names import is_stub
from buildgen._plan.additions import Request
from buildgen._plan.draft import Draft
from buildgen._plan.problems import report_source
from buildgen._policy.patterns import dotted_prefixes
from buildgen._resolve.ledger import Dep, Ledger, Ledgers, is_kept
from buildgen._resolve.targets import Target
from buildgen._resolve.wheels import Wheel
from buildgen._workspace.paths import ancestors, basename, is_within, parent

_KEEP_TAG = "keep_dep"


def unused_deps(
    draft: Draft, ledgers: Ledgers, requests: Mapping[str, Request]
) -> dict[str, list[Dep]]:
    suspects = {}
    for label, ledger in ledgers.by_label.items():
        idle = [dep for dep in ledger.deps if dep.line and dep.label not in ledger.served]
        is_certain = label not in requests or not requests[label].is_uncertain
        if idle and is_certain and _may_lose_deps(draft, ledger):
            suspects[label] = [dep for dep in idle if _is_idle(draft, ledger, dep)]
    # Only now do the sources get a full parse, which costs many times the skim.
    targets = [ledgers.by_label[label].target for label, deps in suspects.items() if deps]
    audits = draft.index.facts.audits(sorted({path for t in targets for path in t.sources}))
    unused = {}
    for target in targets:
        problems = {path: problem for path in target.sources if (problem := audits[path].problem)}
        for path, problem in problems.items():
            report_source(draft, path, problem)
        if not problems:
            mentions = {
                (name, parent(path)) for path in target.sources for name in audits[path].mentions
            }
            deps = suspects[target.label]
            unused[target.label] = [
                d for d in deps if not _is_mentioned(draft, target, d, mentions)
            ]
    return unused


def _may_lose_deps(draft: Draft, ledger: Ledger) -> bool:
    target, index = ledger.target, draft.index
    return (
        ledger.is_strict
        and draft.policy(target.package).remove_deps
        and draft.is_on("unused-dep", target.package)
        and draft.may_edit(target)
        and target.is_complete
        and not (target.generated or target.absent)
        # A target with no code of its own is there to gather its deps.
        and any(
            index.sources[path].has_code or basename(path) != "__init__.py"
            for path in target.sources
        )
        and not any(index.sources[path].problem for path in target.sources)
        and all(text.endswith(".py") for text in target.rule.values("main"))
    )


def _is_idle(draft: Draft, ledger: Ledger, dep: Dep) -> bool:
    target = ledger.target
    if is_kept(target, dep) or any(
        matches(p, dep.label) for p in draft.policy(target.package).keep_deps
    ):
        return False
    if wheel := draft.index.wheels.parse(dep.label):
        return not _may_use_wheel(draft, ledger, wheel)
    owner = draft.index.targets.by_label.get(dep.label)
    return (
        owner is not None
        and owner.role == "library"
        and owner.is_complete
        and bool(owner.sources)
        and not owner.absent
        and _KEEP_TAG not in owner.rule.values("tags")
        and not _may_use_library(draft, ledger, owner)
    )


def _may_use_wheel(draft: Draft, ledger: Ledger, wheel: Wheel) -> bool:
    wheels, target = draft.index.wheels, ledger.target
    if wheel.name.startswith("pytest") and target.is_testonly:
        return True  # the runner and its plugins work without an import
    if is_stub(wheel.name):
        used = (wheels.parse(label) for need in ledger.needs for label in need.providers)
        if any(other and wheel.label in wheels.stubs(other) for other in used):
            return True
    modules = wheels.modules(wheel, target.package)
    return any(
        not modules.isdisjoint(dotted_prefixes(name.lower()))
        for name in _imported_names(draft, target)
    )


def _imported_names(draft: Draft, target: Target) -> Iterator[str]:
    for path in target.sources:
        for item in draft.index.sources[path].imports:
            if not item.level:
                yield f"{item.module}.{item.name}".rstrip(".")


def _may_use_library(draft: Draft, ledger: Ledger, owner: Target) -> bool:
    """Ways to serve a target that no import of its own shows."""
    target = ledger.target
    imported = [path for need in ledger.needs for path in need.resolution.files]
    is_followed = draft.is_managed(target.package)
    runs = target.sources if is_followed else (*target.sources, *imported)
    folders = {folder for path in runs for folder in ancestors(parent(path))}
    implicit = ("__init__.py", "conftest.py", "sitecustomize.py")
    if any(basename(path) in implicit and parent(path) in folders for path in owner.sources):
        return True
    if "main" in target.rule.attrs and target.rule.text("main").lstrip(":") in map(
        basename, owner.sources
    ):
        return True
    if not set(owner.sources).isdisjoint(target.sources):
        return True  # a binary's own library
    if _is_ignored_import(draft, target, owner):
        return True
    targets = draft.index.targets.by_label
    offered = {
        root
        for label in (target.label, *ledger.served)
        if label in targets
        for root in targets[label].roots
    }
    return any(need.resolution.root in set(owner.roots) - offered for need in ledger.needs)


def _is_ignored_import(draft: Draft, target: Target, owner: Target) -> bool:
    """An import that policy ignores or sends elsewhere is an import all the same."""
    modules = {
        name
        for path in owner.sources + owner.generated
        for name in draft.index.roots.module_names(path)
    }
    modules |= {
        basename(path)[:-3] for path in owner.sources if parent(path) in map(parent, target.sources)
    }
    names = _imported_names(draft, target)
    return any(
        name in modules or name.rpartition(".")[0] in modules for name in names
    ) and not draft.is_managed(target.package)


def _is_mentioned(draft: Draft, target: Target, dep: Dep, mentions: set[tuple[str, str]]) -> bool:
    """Whether a string in the sources names one of the dep's modules, as lazy loaders do."""
    index = draft.index
    names = {prefix for name, _ in mentions for prefix in dotted_prefixes(name.replace(":", "."))}
    if wheel := index.wheels.parse(dep.label):
        return not index.wheels.modules(wheel, target.package).isdisjoint(map(str.lower, names))
    owner = index.targets.by_label[dep.label]
    stems = tuple(name for name, _ in mentions if name.endswith(".") and name.strip("."))
    for path in owner.sources + owner.generated:
        modules = index.roots.module_names(path)
        if not names.isdisjoint(modules) or any(module.startswith(stems) for module in modules):
            return True
        if _is_named_nearby(path, mentions):
            return True
    return False


def _is_named_nearby(path: str, mentions: Iterable[tuple[str, str]]) -> bool:
    """By its file name, by a relative name, or by a bare name from the package that holds it."""
    stem = path.removesuffix(".py").removesuffix("/__init__")
    return any(
        f"/{path}".endswith(f"/{name.lstrip('./')}")
        if name.endswith(".py")
        else f"/{stem}".endswith("/" + name.lstrip(".").replace(".", "/"))
        and (name.startswith(".") or is_within(stem, folder))
        for name, folder in mentions
    )
