"""Findings for imports that no target serves."""

import re
from collections.abc import Iterator

from buildgen._bazel.label import package_of
from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._resolve.environment import standard_library, versions_with
from buildgen._resolve.ledger import Ledger
from buildgen._resolve.needs import Need
from buildgen._resolve.wheels import Wheels
from buildgen._workspace.paths import join, parent

_VERSION_TEST = re.compile(r"\b(version_info|PY[23])\b")
_BY_POLICY = (
    "name its target under [resolve] in buildgen.toml, or mark the import `# buildgen: ignore`."
)


def unprovided(draft: Draft, ledger: Ledger, need: Need) -> Iterator[Finding]:
    module, label = need.resolution.module, ledger.target.label
    if not need.resolution.files:
        if _is_for_another_python(draft, need):
            return
        message, remedy = f"nothing provides {module}", _remedy(draft, ledger, need)
        yield Finding(
            "unresolved-import", need.path, need.line, message, label, module, remedy=remedy
        )
    elif not _may_be_owned(draft, ledger, path := need.resolution.files[0]):
        message = f"{module} is {path}, which no target owns"
        remedy = "List it in the `srcs` of a library, or name its target under [resolve]."
        yield Finding("unowned-import", need.path, need.line, message, label, module, remedy=remedy)


def _is_for_another_python(draft: Draft, need: Need) -> bool:
    """A file that asks which Python runs it may import what only other versions have."""
    top = need.resolution.module.partition(".")[0]
    is_standard = top in standard_library(()).possible
    return is_standard and bool(_VERSION_TEST.search(draft.index.facts.files.text(need.path)))


def _may_be_owned(draft: Draft, ledger: Ledger, path: str) -> bool:
    """What could not be read is no proof that a file lacks an owner."""
    name = draft.index.tree.package_of[parent(path)]
    if name is None:
        return False
    package = draft.package(name)
    depends_on_it = any(package_of(dep.label) == name for dep in ledger.deps)
    return bool(package.problem) or (package.has_unknown_sources and depends_on_it)


def _remedy(draft: Draft, ledger: Ledger, need: Need) -> str:
    index, module, folder = draft.index, need.resolution.module, parent(need.path)
    top = module.partition(".")[0]
    homes = (join(root, top) for root in index.roots.above(folder))
    if not top or any(home in index.tree.python_folders for home in homes):
        return f"Correct the import. If the module is generated, {_BY_POLICY}"
    if (sibling := join(folder, f"{top}.py")) in index.tree.python_files and sibling != need.path:
        return f"If it means {sibling}, set `sibling_imports = true`; else {_BY_POLICY}"
    if versions := versions_with(top):
        return (
            f"Only Python {versions} has {top} in its standard library. Use a backport, set "
            "`python_version` in buildgen.toml, or guard the import against ImportError."
        )
    distribution = index.wheels.likely(module, folder)
    return f"Add the distribution {distribution} to {_locks(index.wheels, ledger)}; or {_BY_POLICY}"


def _locks(wheels: Wheels, ledger: Ledger) -> str:
    """The lock files of the hub that a target would take a new wheel from."""
    package = ledger.target.package
    used = [wheel.hub for dep in ledger.deps if (wheel := wheels.parse(dep.label))]

    def standing(hub: str) -> tuple[int, ...]:
        return hub == wheels.preferred_hub(package), used.count(hub), wheels.nearness(hub, package)

    hub = max(wheels.hubs, key=standing, default="")
    if not hub:
        return "a lock file that `pip.parse` names"
    first, *others = wheels.hubs[hub].locks or [f"the lock file of @{hub}"]
    return f"{first} and the other lock files of @{hub}" if others else first
