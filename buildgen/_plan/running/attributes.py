"""Tells whether a call can be given another entry in a list attribute."""

from buildgen._plan.draft import Draft
from buildgen._plan.targets.macro_choice import STOCK_RULES
from buildgen._resolve.targets import Target


def can_extend(draft: Draft, target: Target, attr: str) -> bool:
    """An opaque macro takes the attribute if some call passes it."""
    rule, held = target.rule, target.rule.attrs.get(attr)
    if not draft.may_edit(target) or rule.keep:
        return False
    if held and attr in rule.arguments:
        return held.extendable and not held.keep
    if rule.expansion or rule.symbol in STOCK_RULES:
        return rule.takes(attr)
    alike = (x.rule for x in draft.base.targets.by_label.values() if x.rule.symbol == rule.symbol)
    return any(x.load == rule.load and attr in x.arguments for x in alike)
