"""Gives new files their targets, and keeps the boundaries of managed ones true to the imports."""

from buildgen._plan.draft import Draft
from buildgen._plan.habits.opening import opening
from buildgen._plan.targets.joining import Joining
from buildgen._plan.targets.libraries import Libraries
from buildgen._plan.targets.macro_choice import MacroChoice
from buildgen._plan.targets.new_rules import NewRules
from buildgen._plan.targets.roles import Roles
from buildgen._plan.targets.sources import listed_files
from buildgen._plan.targets.unowned import Unowned
from buildgen._policy.schema import Role
from buildgen._resolve.targets import Target


def shape_targets(draft: Draft, macros: MacroChoice) -> None:
    homes = Unowned(draft).homes()
    for package in sorted(set(homes.values())):
        open_package(draft, package)
    pliable = [t for t in draft.index.targets.by_label.values() if _is_pliable(draft, t)]
    # A script that has moved without the library that had it may need a new one.
    arrived = filter(None, map(draft.index.targets.by_label.get, draft.carried.arrived))
    moves = draft.index.change.moves
    dropped = {moves[path] for paths in draft.deleted.values() for path in paths if path in moves}
    scripts = dropped.intersection(path for target in arrived for path in target.sources)
    if not (homes or pliable or scripts):
        return
    roles = Roles(draft.index, homes)
    new_rules, joining = NewRules(draft, macros, roles), Joining(draft, roles, homes)
    files = sorted({*homes, *scripts, *(path for target in pliable for path in target.sources)})

    new_files = joining.join(_lacking(draft, roles, files, "library"), "library")
    existing = [target for target in pliable if target.role == "library"]
    Libraries(draft, new_rules, roles).settle(new_files, existing)
    for role in ("binary", "test"):
        for path in joining.join(_lacking(draft, roles, files, role), role):
            new_rules.add(role, [path], testonly=path in roles.testonly)


def open_package(draft: Draft, folder: str) -> None:
    """Give a folder a BUILD file, unless it has one."""
    if draft.index.packages.get(folder) is None:
        draft.add_package(folder, opening(draft, folder))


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

    return list(filter(lacks, files))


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
