"""Lets a new file join the target that holds its neighbours, in a file that people wrote."""

from functools import cached_property

from buildgen._plan.draft import Draft
from buildgen._plan.naming import preferred_name
from buildgen._plan.roles import Roles
from buildgen._plan.sources import add_files
from buildgen._policy.schema import Role
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename, join


class Joining:
    def __init__(self, draft: Draft, roles: Roles, homes: dict[str, str]) -> None:
        self._draft = draft
        self._roles = roles
        self._homes = homes
        self._hosts: dict[tuple[str, Role, bool], Target | None] = {}

    def join(self, paths: list[str], role: Role) -> list[str]:
        """Returns the files that found no target to join."""
        guests: dict[str, list[str]] = {}
        rest: list[str] = []
        for path in paths:
            host = self._host(path, role)
            (guests.setdefault(host.label, []) if host else rest).append(path)
        for label, files in guests.items():
            add_files(self._draft, label, files)
            for path in files:
                self._draft.drift("missing-target", label, (path, 1), f"{path} joins {label}", path)
        return rest

    def _host(self, path: str, role: Role) -> Target | None:
        package = self._homes.get(path)
        if package is None or role == "binary" or basename(path) == "conftest.py":
            return None
        key = (package, role, path in self._roles.testonly)
        if key not in self._hosts:
            self._hosts[key] = self._find_host(*key)
        return self._hosts[key]

    def _find_host(self, package: str, role: Role, is_testonly: bool) -> Target | None:
        generate = self._draft.policy(package).generate
        if generate.mode == "file" or self._draft.is_managed(package):
            return None
        peers = [
            target
            for target in self._by_package.get(package, ())
            if target.role == role and [*map(basename, target.sources)] != ["conftest.py"]
        ]
        if role == "library":
            alike = [target for target in peers if target.is_testonly == is_testonly]
            peers = alike or (peers if is_testonly else [])
        if generate.mode == "package" and role == "library":
            name = preferred_name(generate, join(package, "__init__.py"), role)
            peers = [target for target in peers if target.rule.name == name] or peers
        if len(peers) != 1 or not self._can_grow(host := peers[0]):
            return None
        if role == "test":
            return host if self._runs_many_tests(host) else None
        is_for_one_file = len(host.sources) == 1 and host.rule.name in (
            stem := basename(host.sources[0]).removesuffix(".py"),
            f"{stem}_lib",
            preferred_name(generate, host.sources[0], role) if stem != "__init__" else stem,
        )
        return None if is_for_one_file and generate.mode == "auto" else host

    def _can_grow(self, target: Target) -> bool:
        srcs = target.rule.attrs.get("srcs")
        return (
            target.rule.editable
            and srcs is not None
            and srcs.extendable
            and all(srcs.lines)  # a glob that passes a file over may do so on purpose
            and not (srcs.keep or target.rule.keep)
        )

    def _runs_many_tests(self, target: Target) -> bool:
        has_runner = any("__test__" in text for text in target.rule.values("main"))
        return has_runner or sum(self._roles.of(path) == "test" for path in target.sources) > 1

    @cached_property
    def _by_package(self) -> dict[str, list[Target]]:
        found: dict[str, list[Target]] = {}
        for target in self._draft.index.targets.by_label.values():
            if target.sources:
                found.setdefault(target.package, []).append(target)
        return found
