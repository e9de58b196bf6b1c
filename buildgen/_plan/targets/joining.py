"""Lets a new file join the target that holds its neighbours, in a file that people wrote."""

from functools import cache, cached_property
from itertools import takewhile

from buildgen._graph.reach import met_demands
from buildgen._plan.draft import Draft
from buildgen._plan.naming import is_named_after, package_test_name, preferred_name
from buildgen._plan.targets.grouping import imported_files
from buildgen._plan.targets.roles import Roles
from buildgen._plan.targets.runner_arguments import add_arguments, can_be_told_of, starts_any_file
from buildgen._plan.targets.sources import add_files
from buildgen._plan.targets.unowned import Unowned
from buildgen._policy.schema import Role
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import ancestors, basename, is_within, join, parent

_MOST_FILES = 2 / 3
_LARGE = 3


def refill(draft: Draft, packages: set[str]) -> None:
    """Let new files join the libraries of these packages, which are about to be left empty."""
    homes = Unowned(draft).homes()
    roles = Roles(draft.index, homes)
    files = [p for p, home in homes.items() if home in packages and roles.of(p) == "library"]
    Joining(draft, roles, homes).join(files, "library")


class Joining:
    """Finds the target that a new file belongs in, if its package has such a custom."""

    def __init__(self, draft: Draft, roles: Roles, homes: dict[str, str]) -> None:
        self._draft = draft
        self._index = draft.index
        self._roles = roles
        self._homes = homes
        self._main_library = cache(self._find_main_library)
        self._host_in = cache(self._find_host)

    def join(self, paths: list[str], role: Role) -> list[str]:
        """Returns the files that found no target to join."""
        guests: dict[str, list[str]] = {}
        rest: list[str] = []
        hosts = {path: host.label for path in paths if (host := self.host(path, role))}
        cyclic = self._closing_cycles(hosts) if role == "library" else ()
        for path in paths:
            if path in hosts and path not in cyclic:
                guests.setdefault(hosts[path], []).append(path)
            else:
                rest.append(path)
        for label, files in guests.items():
            add_arguments(self._draft, self._index.targets.by_label[label], files)
            add_files(self._draft, label, files)
            for path in files:
                message, done = f"{path} joins {label}", f"added {path} to {label}"
                self._draft.drift("missing-target", label, message, path, (path, 1), done=done)
        return rest

    def host(self, path: str, role: Role) -> Target | None:
        package = self._homes.get(path)
        if package is None or role == "binary" or basename(path) == "conftest.py":
            return None
        is_testonly = self._roles.is_testonly(path)
        host = self._host_in(package, role, is_testonly)
        draft = self._draft
        if host and role == "test":
            return host if can_be_told_of(draft, host, path) else None
        if host or role != "library" or draft.is_managed(package):
            return host
        if draft.policy(package).generate.mode == "file":
            return None
        hosts = self._only_user(path, package), self._main_library(parent(path), package)
        return next((x for x in hosts if x and can_grow(x) and self._suits(x, is_testonly)), None)

    def _find_main_library(self, folder: str, package: str) -> Target | None:
        """The one that has most of the files of a folder, or of the nearest above with any."""
        libraries = [x for x in self._by_package.get(package, ()) if x.role == "library"]
        for above in takewhile(lambda x: is_within(x, package), ancestors(folder)):
            files = {x.label: {y for y in x.sources if parent(y) == above} for x in libraries}
            if total := len(set().union(*files.values())):
                main = max(libraries, key=lambda x: (len(files[x.label]), -len(x.sources)))
                is_main = len(files[main.label]) >= _MOST_FILES * total
                return main if is_main and len(main.sources) >= _LARGE else None
        return None

    def _only_user(self, path: str, package: str) -> Target | None:
        """The large library of its package, if nothing else but tests imports the file."""
        index = self._index
        importers = (user for user, _ in index.resolver.importers(path))
        code = (user for user in importers if self._roles.of(user) != "test")
        users = {label for user in code for label in index.targets.owners.get(user, ())}
        host = index.targets.by_label[users.pop()] if len(users) == 1 else None
        is_fit = host and host.role == "library" and host.package == package
        return host if host and is_fit and len(host.sources) >= _LARGE else None

    def _find_host(self, package: str, role: Role, is_testonly: bool) -> Target | None:
        generate = self._draft.policy(package).generate
        peers = [target for target in self._by_package.get(package, ()) if target.role == role]
        if role == "test" and generate.groups_tests:
            name = package_test_name(generate, package)
            for target in (x for x in peers if x.rule.name == name):
                if can_grow(target, with_runner=True) and self._runs_many_tests(target):
                    return target
        if generate.mode == "file" or self._draft.is_managed(package):
            return None
        if role == "library":
            peers = [target for target in peers if self._suits(target, is_testonly)]
        if role == "library" and generate.mode == "package":
            name = preferred_name(generate, join(package, "__init__.py"), role)
            peers = [target for target in peers if target.rule.name == name] or peers
        if len(peers) != 1 or not can_grow(host := peers[0]):
            return None
        if role == "test":
            return host if self._runs_many_tests(host) else None
        return None if generate.mode == "auto" and self._is_for_one_file(host) else host

    def _suits(self, library: Target, is_testonly: bool) -> bool:
        """Test code and other code do not share a library."""
        if [basename(path) for path in library.sources] == ["conftest.py"]:
            return False
        if library.is_testonly or not (is_testonly and library.sources):
            return library.is_testonly == is_testonly
        return all(map(self._roles.looks_like_test_code, library.sources))

    def _is_for_one_file(self, library: Target) -> bool:
        path, *others = library.sources + library.absent
        if others:
            return False
        if basename(path) == "__init__.py":
            return library.rule.name in ("__init__", "init")
        generate = self._draft.policy(library.package).generate
        return is_named_after(generate, library.rule.name, path)

    def _runs_many_tests(self, target: Target) -> bool:
        has_runner = any("__test__" in text for text in target.rule.values("main"))
        tests = [path for path in target.sources if self._roles.of(path) == "test"]
        generate, name = self._draft.policy(target.package).generate, target.rule.name
        package_test = package_test_name(generate, target.package)
        has_main = "main" in target.rule.attrs or f"{name}.py" in map(basename, target.sources)
        if generate.group_tests == "always" and name == package_test:
            return starts_any_file(self._draft, target.rule, target.package, tests)
        return has_runner or len(tests) > 1 or (name == package_test and not has_main)

    def _closing_cycles(self, hosts: dict[str, str]) -> set[str]:
        """The files that need a target that depends on their host, and so are better alone."""
        # A file may import its host, so the goal is a node that only a declared dep leads to.
        as_dep = {label: f"dep on {label}" for label in hosts.values()}

        @cache
        def needs(node: str) -> list[str]:
            if node in self._homes:
                files = list(imported_files(self._index, node))
                return [x for file in files for x in self._index.targets.owners.get(file, [file])]
            deps = self._draft.deps_of(node)
            return deps + [as_dep[label] for label in deps if label in as_dep]

        demands = [(path, (as_dep[label],)) for path, label in hosts.items()]
        return {path for path, _ in met_demands(demands, needs)}

    @cached_property
    def _by_package(self) -> dict[str, list[Target]]:
        found: dict[str, list[Target]] = {}
        for target in self._index.targets.by_label.values():
            if target.sources or target.absent:
                found.setdefault(target.package, []).append(target)
        return found


def can_grow(target: Target, *, with_runner: bool = False) -> bool:
    """`with_runner` allows for labels in `srcs` that the call does not list, as a macro adds."""
    srcs = target.rule.attrs.get("srcs")
    if srcs is None or srcs.keep or target.rule.keep:
        return False
    unlisted = [text for text, line in zip(srcs.values, srcs.lines, strict=True) if not line]
    # A glob that passes a file over may do so on purpose.
    is_plain = all(with_runner and text.startswith((":", "//", "@")) for text in unlisted)
    return target.rule.editable and srcs.extendable and is_plain
