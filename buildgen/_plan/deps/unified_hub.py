"""Tells whether a wheel of rules_python's unified hub would build for a target."""

from itertools import pairwise

from buildgen._plan.verdict import Reason
from buildgen._resolve.index import Index
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._resolve.targets import Target

_VENV_FLAG = "//python/config_settings:venv"


def routing_objection(
    index: Index, user: Target, item: ResolvedImport, label: str
) -> Reason | None:
    """The label exists for a wheel of any member, but builds only if the chosen member has it."""
    wheel = index.wheels.parse(label) if label.startswith("@") else None
    hub = wheel and index.wheels.hubs[wheel.hub]
    if not (wheel and hub and hub.is_unified) or wheel.name in hub.abstract:
        return None
    settings = pairwise(user.rule.values("config_settings"))
    venvs = (value for key, value in settings if key.endswith(_VENV_FLAG))
    member = index.wheels.serving(wheel.hub, user.package, *venvs)
    if wheel.name not in member.distributions:
        text = f"the hub that @{wheel.hub} stands for here lacks it"
        locks = " and ".join(member.locks) or "the lock file of that hub"
        remedy = f"Add it to {locks}, or set `pip.hub` to the hub that this folder is built with."
    elif wheel.name in member.limited:
        text = f"@{wheel.hub} leaves out wheels of only some platforms or Python versions"
        remedy = "Name the hub that locks it in `use_repo`, and sync again."
    else:
        return None
    return Reason(text, code=None if item.is_guarded else "unresolved-import", remedy=remedy)
