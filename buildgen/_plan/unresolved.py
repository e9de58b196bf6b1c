"""Findings for imports that no target serves."""

from collections.abc import Iterator

from buildgen._bazel.label import package_of
from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._resolve.ledger import Ledger
from buildgen._resolve.needs import Need
from buildgen._workspace.paths import join, parent


def unprovided(draft: Draft, ledger: Ledger, need: Need) -> Iterator[Finding]:
    module, label = need.resolution.module, ledger.target.label
    if not need.resolution.files:
        message, remedy = f"nothing provides {module}", _remedy(draft, need)
        yield Finding(
            "unresolved-import", need.path, need.line, message, label, module, remedy=remedy
        )
    elif not _may_be_owned(draft, ledger, path := need.resolution.files[0]):
        message = f"{module} is {path}, which no target owns"
        remedy = "List it in the `srcs` of a library, or name its target under [resolve]."
        yield Finding("unowned-import", need.path, need.line, message, label, module, remedy=remedy)


def _may_be_owned(draft: Draft, ledger: Ledger, path: str) -> bool:
    """What could not be read is no proof that a file lacks an owner."""
    name = draft.index.tree.package_of[parent(path)]
    if name is None:
        return False
    package = draft.package(name)
    depends_on_it = any(package_of(dep.label) == name for dep in ledger.deps)
    return bool(package.problem) or (package.has_unknown_sources and depends_on_it)


def _remedy(draft: Draft, need: Need) -> str:
    index, module, folder = draft.index, need.resolution.module, parent(need.path)
    top = module.partition(".")[0]
    by_policy = (
        "name its target under [resolve] in buildgen.toml, or mark the import `# buildgen: ignore`."
    )
    if not top or any(
        join(root, top) in index.tree.python_folders for root in index.roots.above(folder)
    ):
        return f"Correct the import. If the module is generated, {by_policy}"
    if join(folder, f"{top}.py") in index.tree.python_files:
        return f"If it means {join(folder, top)}.py, set `sibling_imports = true`; else {by_policy}"
    hubs = index.wheels.hubs
    hub = hubs.get(index.wheels.preferred_hub(folder)) or next(iter(hubs.values()), None)
    lock = hub.locks[0] if hub and hub.locks else "a lock file that `pip.parse` names"
    return f"Add the distribution {index.wheels.likely(module, folder)} to {lock}; or {by_policy}"
