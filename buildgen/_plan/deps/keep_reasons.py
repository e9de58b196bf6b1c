"""The reasons for which a dep stays although no import needs it."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from buildgen._bazel.label import absolute, matches, path_of
from buildgen._guess.wheels import is_pytest_or_plugin, is_stub
from buildgen._plan.deps.usage import Usage
from buildgen._plan.draft import Draft
from buildgen._python.source import OPTIONAL
from buildgen._resolve.environment import standard_library
from buildgen._resolve.ledger import Dep, Ledger, Ledgers, is_kept
from buildgen._resolve.targets import Target
from buildgen._resolve.wheels import Wheel
from buildgen._workspace.paths import basename, is_within, parent

_KEEP_TAG = "keep_dep"
_RUN_UNASKED = ("__init__.py", "conftest.py", "sitecustomize.py")


class Hold(NamedTuple):
    reason: str
    policy_key: str = ""


class Holds:
    def __init__(self, draft: Draft, ledgers: Ledgers) -> None:
        self._draft = draft
        self._index = draft.index
        self._ledgers = ledgers
        self._usage: Usage | None = None

    def on_all_deps(self, ledger: Ledger) -> Iterator[Hold]:
        target, policy = ledger.target, self._draft.policy(ledger.target.package)
        if not self._draft.is_open(target.package):
            yield Hold(
                "policy leaves this package alone", "exclude" if policy.enabled else "enabled"
            )
        if not ledger.is_strict:
            is_policy = policy.strict_deps is False and "strict_deps" not in target.rule.attrs
            yield Hold("deps are not strict here", "strict_deps" * is_policy)
        if not policy.remove_deps:
            yield Hold("policy only adds deps", "remove_deps")
        if not self._draft.is_on("unused-dep", target.package):
            yield Hold("unused-dep is off", "unused-dep")
        if not target.rule.editable:
            yield Hold("the target is not declared by a plain call")
        has_odd_main = not all(
            text.endswith(".py") and not self._is_unowned(path_of(absolute(text, target.package)))
            for text in target.rule.values("main")
        )
        if target.generated or target.absent or not target.is_complete or has_odd_main:
            yield Hold("the target's sources are not all known")
        for path in target.sources:
            if self._index.sources[path].problem:
                yield Hold(f"{path} cannot be read")
        if self._gathers_its_deps(ledger):
            yield Hold("the target is there to gather its deps")

    def on_dep(self, ledger: Ledger, dep: Dep) -> Iterator[Hold]:
        target = ledger.target
        if not dep.attr:
            yield Hold(f"{target.rule.kind} adds it", str(dep.element))
        elif is_kept(target, dep):
            yield Hold("a comment marks it as kept")
        elif not dep.line:
            yield Hold("it does not stand in a plain list")
        for pattern in self._draft.policy(target.package).keep_deps:
            if matches(pattern, dep.label):
                yield Hold("`keep_deps` covers it", pattern)
        owner = self._index.targets.by_label.get(dep.label)
        if wheel := self._index.wheels.parse(dep.label):
            yield from self._on_wheel(self._usage_of(ledger), wheel)
        elif owner is None or owner.role != "library":
            yield Hold("it is no Python library or wheel that buildgen knows")
        elif not owner.sources or owner.absent or not owner.is_complete:
            yield Hold("its modules are not all known")
        elif _KEEP_TAG in owner.rule.values("tags"):
            yield Hold(f"it is tagged {_KEEP_TAG}")
        else:
            yield from self._on_library(self._usage_of(ledger), owner)

    def _is_unowned(self, path: str) -> bool:
        return path in self._index.sources and path not in self._index.targets.owners

    def _gathers_its_deps(self, ledger: Ledger) -> bool:
        """People hang a package's modules on its `__init__.py`, for binaries and wheels to ship."""
        sources = ledger.target.sources
        if any(basename(path) != "__init__.py" for path in sources):
            return False
        if not sources or ledger.target.is_managed:
            return not sources
        idle = (dep.label for dep in ledger.deps if dep.label not in ledger.served)
        owners = filter(None, map(self._index.targets.by_label.get, idle))
        members = (path for owner in owners for path in owner.sources)
        has_code = any(self._index.sources[path].has_code for path in sources)
        return not has_code or any(is_within(path, parent(sources[0])) for path in members)

    def _usage_of(self, ledger: Ledger) -> Usage:
        """Callers go through the deps of one target before the next."""
        if self._usage is None or self._usage.ledger is not ledger:
            self._usage = Usage(self._draft, ledger)
        return self._usage

    def _on_wheel(self, usage: Usage, wheel: Wheel) -> Iterator[Hold]:
        wheels, target = self._index.wheels, usage.ledger.target
        if wheels.hubs[wheel.hub].is_broken:
            yield Hold("a lock file or manifest of its hub is broken")
        if usage.has_unknown_module:
            yield Hold("it may have a module that nothing else provides")
        if is_pytest_or_plugin(wheel.name) and target.is_testonly:
            yield Hold("the test runner and its plugins work without an import")
        if is_stub(wheel.name) and wheel.label in usage.stubs:
            yield Hold("it holds the stubs of an imported wheel")
        if not wheels.modules(wheel, target.package).isdisjoint(usage.lower_prefixes):
            yield Hold("it may have a module that the sources import")

    def _on_library(self, usage: Usage, owner: Target) -> Iterator[Hold]:
        for path in owner.sources:
            if basename(path) in _RUN_UNASKED and parent(path) in usage.folders_entered:
                yield Hold(f"{path} runs without being imported")
        if not usage.ledger.target.is_managed:
            yield from self._outside_managed_files(usage, owner)
        if not usage.foreign_roots.isdisjoint(owner.roots):
            yield Hold("it brings an import root that the sources use")

    def _outside_managed_files(self, usage: Usage, owner: Target) -> Iterator[Hold]:
        packages = (parent(path.removesuffix("/__init__.py")) for path in owner.sources)
        if any(f"{folder}/__init__.py" in usage.starred_with_all for folder in packages):
            yield Hold("a star import of its package may load it through `__all__`")
        if not usage.own_files.isdisjoint(owner.sources):
            yield Hold("it holds the target's own code")
        if self._is_imported_all_the_same(usage, owner):
            yield Hold("the sources import it, though policy says that this needs no dep")
        if owner.label in self._switches:
            yield Hold("other code behaves differently if it can import it")

    @cached_property
    def _switches(self) -> set[str]:
        """Libraries with a module that holds nothing: all that matters is whether it imports."""
        sources = self._index.sources
        return {
            label
            for ledger in self._ledgers.by_label.values()
            if ledger.plainly_used is None
            for need in ledger.needs
            if need.kind & OPTIONAL
            if any(p not in sources or not sources[p].has_code for p in need.resolution.files)
            for label in need.providers
        }

    def _is_imported_all_the_same(self, usage: Usage, owner: Target) -> bool:
        files = owner.sources + owner.generated
        modules = {name for path in files for name in self._index.roots.module_names(path)}
        modules |= {basename(x).removesuffix(".py") for x in files if parent(x) in usage.folders}
        return not usage.modules.isdisjoint(modules - standard_library(()).certain)
