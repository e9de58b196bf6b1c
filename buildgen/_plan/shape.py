"""Gives new files their targets, and keeps the boundaries of managed ones true to the imports."""

from buildgen._plan.draft import Draft
from buildgen._plan.joining import Joining
from buildgen._plan.libraries import Libraries
from buildgen._plan.new_rules import NewRules
from buildgen._plan.references import References
from buildgen._plan.roles import Roles
from buildgen._plan.sources import listed_files
from buildgen._plan.unowned import Unowned
from buildgen._resolve.targets import Target


def shape_targets(draft: Draft, references: References, new_rules: NewRules) -> None:
    targets = draft.index.targets
    homes = Unowned(draft, references).homes()
    pliable = [target for target in targets.by_label.values() if _is_pliable(draft, target)]
    if not (homes or pliable):
        return
    for package in sorted(set(homes.values())):
        draft.add_package(package)
    roles = Roles(draft.index, homes)
    joining = Joining(draft, roles, homes)
    files = sorted({*homes, *(path for target in pliable for path in target.sources)})
    role_of = {path: roles.of(path) for path in files}

    def lacks_library(path: str) -> bool:
        owners = targets.owning(path)
        is_wanted = path in roles.imported or (role_of[path] == "library" and not owners)
        return is_wanted and all(owner.role != "library" for owner in owners)

    new_files = joining.join(list(filter(lacks_library, files)), "library")
    existing = [target for target in pliable if target.role == "library"]
    Libraries(draft, references, new_rules, roles).settle(new_files, existing)
    for role in ("binary", "test"):
        unrun = [
            path
            for path in files
            if role_of[path] == role and all(o.role == "library" for o in targets.owning(path))
        ]
        for path in joining.join(unrun, role):
            new_rules.add(role, [path], testonly=path in roles.testonly)


def _is_pliable(draft: Draft, target: Target) -> bool:
    """Whether its boundaries are buildgen's to draw, and all that decides them is known."""
    return (
        draft.is_managed(target.package)
        and draft.may_edit(target)
        and draft.policy(target.package).generate.mode != "off"
        and draft.is_on("regrouped-source", target.package)
        and target.is_complete
        and bool(target.sources)
        and listed_files(target).keys() == set(target.sources)
        and len(target.rule.values("srcs")) == len(target.sources)
        and not any(draft.index.sources[path].problem for path in target.sources)
        and not any(map(draft.index.policies.is_excluded, target.sources))
    )
