"""Finds the `.proto` files whose modules are imported, but which no Python target builds."""

from collections.abc import Iterator
from typing import NamedTuple

from buildgen._findings import Place
from buildgen._graph.search import by_tail
from buildgen._guess.rules import is_about_protos
from buildgen._plan.draft import Draft
from buildgen._python.source import Import
from buildgen._resolve.index import Index
from buildgen._workspace.paths import ancestors, basename, join, parent

MESSAGES, SERVICES = "_pb2", "_pb2_grpc"


class Wanted(NamedTuple):
    """A module that protoc would make."""

    proto: str
    suffix: str
    root: str
    """The folder that the module's name counts from."""
    importer: Place


def wanted_modules(draft: Draft) -> list[Wanted]:
    found, changed = dict[tuple[str, str], Wanted](), draft.scope.changed
    for wanted in unbuilt_modules(draft):
        paths = [x for x in (wanted.importer.path, wanted.proto) if changed is None or x in changed]
        if any(map(draft.scope.covers, paths)):
            found.setdefault(wanted[:2], wanted)
    return sorted(found.values())


def unbuilt_modules(draft: Draft) -> Iterator[Wanted]:
    """In or out of scope."""
    index = draft.index
    imports = [
        (path, item)
        for path in draft.sources()
        for item in index.sources[path].imports
        if "_pb2" in item.module or "_pb2" in item.name
    ]
    paths = index.tree.ending_in(".proto") if imports else ()
    protos = by_tail((_module_stem(basename(x)), x) for x in paths)
    for path, item in imports:
        yield from (x for x in _meant_by(index, protos, path, item) if _is_ours(draft, x, item))


def _module_stem(path: str) -> str:
    return path.removesuffix(".proto").replace("-", "_")


def _meant_by(
    index: Index, protos: dict[str, list[str]], path: str, item: Import
) -> Iterator[Wanted]:
    module = (
        item.module if item.module.endswith((MESSAGES, SERVICES)) else join(item.module, item.name)
    )
    suffix = SERVICES if module.endswith(SERVICES) else MESSAGES
    stem = module.removesuffix(suffix).replace(".", "/")
    if item.level:
        stem = join(ancestors(parent(path))[: item.level][-1], stem)
    for proto in protos.get(basename(stem), ()):
        full = _module_stem(proto)
        root = full.removesuffix(stem).rstrip("/")
        is_named = join(root, stem) == full and not index.generated.labels(full + suffix)
        if is_named and (not root or (not item.level and _is_root(index, root, proto))):
            yield Wanted(proto, suffix, root, Place(path, item.line))


def _is_root(index: Index, folder: str, proto: str) -> bool:
    rules = index.packages.rules(index.tree.package_of[parent(proto)] or "").values()
    prefixes = {rule.text("strip_import_prefix") for rule in rules}
    return folder in index.roots.above(parent(proto)) or f"/{folder}" in prefixes


def _is_ours(draft: Draft, wanted: Wanted, item: Import) -> bool:
    index, path, folder = draft.index, wanted.importer.path, parent(wanted.proto)
    policies = index.policies
    if not any(found.is_unresolved for _, found in index.resolver.as_made_in(path, [item])):
        return False
    if policies.is_excluded(path) or policies.is_excluded(wanted.proto):
        return False
    if policies.at(folder).generate.mode == "off" or not draft.is_on("missing-target", folder):
        return False
    return not _may_be_served(index, wanted)


def _may_be_served(index: Index, wanted: Wanted) -> bool:
    """By a dep of the importer on some rule for protos there whose modules are not known."""
    package = index.tree.package_of[parent(wanted.proto)]
    known = index.generated.providers(package) if package is not None else set()
    owners = index.targets.owners.get(wanted.importer.path, ())
    return any(
        dep.label.startswith(f"//{package}:")
        and dep.label not in known
        and (is_about_protos(dep.label.partition(":")[2]) or MESSAGES in dep.label)
        and index.packages.rules(package or "").keys() & _prefixes(dep.label.partition(":")[2])
        for owner in owners
        for dep in index.graph.deps(owner)
    )


def _prefixes(name: str) -> set[str]:
    """The names of the calls that could declare it."""
    return {name[:end] for end in range(1, len(name) + 1)}
