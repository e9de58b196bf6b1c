"""Gives new files their targets, and keeps the boundaries of managed ones true to the imports."""

from functools import partial

from msgspec.structs import replace

from buildgen._plan.draft import Draft
from buildgen._plan.included_inits import included_init
from buildgen._plan.naming import Names, preferred_name
from buildgen._plan.targets.inits import inits_without_library
from buildgen._plan.targets.joining import Joining
from buildgen._plan.targets.libraries import Libraries
from buildgen._plan.targets.macro_choice import MacroChoice
from buildgen._plan.targets.new_rules import NewRules
from buildgen._plan.targets.offers import open_package
from buildgen._plan.targets.package_tests import start_package_tests
from buildgen._plan.targets.roles import Roles
from buildgen._plan.targets.runners import Runners
from buildgen._plan.targets.sources import listed_files
from buildgen._plan.targets.unowned import Unowned
from buildgen._policy.schema import Role
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename, parent


def shape_targets(draft: Draft, macros: MacroChoice, names: Names, runners: Runners) -> None:
    homes = draft.on_workspace(Unowned(draft).homes) or {}
    for package in sorted(set(homes.values())):
        open_package(draft, package)
    pliable = [t for t in draft.targets() if _is_pliable(draft, t)]
    # A script that has moved without the library that had it may need a new one.
    arrived = filter(None, map(draft.index.targets.by_label.get, draft.carried.arrived))
    moves = draft.index.change.moves
    dropped = {moves[path] for paths in draft.deleted.values() for path in paths if path in moves}
    scripts = dropped.intersection(path for target in arrived for path in target.sources)
    inits = inits_without_library(draft)
    if not (homes or pliable or scripts or inits):
        return
    roles = Roles(draft.index, homes)
    new_rules = NewRules(draft, macros, roles, names, runners)
    joining = Joining(draft, roles, homes)
    files = sorted({*homes, *scripts, *(path for target in pliable for path in target.sources)})

    new_files = joining.join(_lacking(draft, roles, files, "library"), "library")
    existing = [_with_own_sources(draft, target) for target in pliable if target.role == "library"]
    Libraries(draft, new_rules, roles).settle([*new_files, *inits], existing)
    for path in _lacking(draft, roles, files, "binary"):
        new_rules.add("binary", [path], testonly=roles.is_testonly(path))
    tests = joining.join(_lacking(draft, roles, files, "test"), "test")
    if (others := start_package_tests(draft, new_rules, tests)) != tests:
        others = Joining(draft, roles, homes).join(others, "test")
    for path in others:
        new_rules.add("test", [path], testonly=roles.is_testonly(path))
    for path in filter(partial(_lacks_doctest, draft), files):
        library = preferred_name(draft.policy(parent(path)).generate, path, "library")
        new_rules.add("test", [path], testonly=True, name=f"{library}_doctest")


def _with_own_sources(draft: Draft, target: Target) -> Target:
    if init := included_init(draft, target):
        return replace(target, sources=tuple(path for path in target.sources if path != init))
    return target


def _lacks_doctest(draft: Draft, path: str) -> bool:
    owners = draft.index.targets.owning(path)
    if not owners or any(x.role == "test" for x in owners) or basename(path) == "conftest.py":
        return False
    return draft.is_managed(draft.home_of(path)) and draft.index.testing.has_doctests_to_run(path)


def _lacking(draft: Draft, roles: Roles, files: list[str], role: Role) -> list[str]:
    """The files that need a target in this role. A script or test that is imported needs two."""

    def lacks(path: str) -> bool:
        owners = draft.index.targets.owning(path)
        held = {owner.role for owner in owners}
        if role != "library":
            return held <= {"library"} and roles.of(path) == role
        is_new = not held and roles.of(path) == role
        return not any(owner.has_library for owner in owners) and (
            is_new or roles.is_imported(path)
        )

    if found := list(filter(lacks, files)):
        draft.index.trail.read_everything()  # whether they get one may depend on any other
    return found


def _is_pliable(draft: Draft, target: Target) -> bool:
    """Whether a managed target's boundaries may move, and all that decides them is known."""
    index = draft.index
    return (
        target.is_managed
        and draft.may_edit(target)
        and draft.policy(target.package).generate.mode != "off"
        and draft.is_on("regrouped-source", target.package)
        and target.is_complete
        and bool(target.sources)
        and listed_files(target).keys() == set(target.sources)
        and len(target.rule.values("srcs")) == len(target.sources)
        and not any(index.sources[path].problem for path in target.sources)
        and not any(map(index.policies.is_excluded, target.sources))
        and all(_has_open_home(draft, path) for path in target.sources)
    )


def _has_open_home(draft: Draft, path: str) -> bool:
    home = draft.home_of(path)
    return draft.index.packages.get(home) is not None and draft.is_open(home)
