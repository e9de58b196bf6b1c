"""Brings existing targets to the macros and attributes that policy requires."""

from collections import Counter

from buildgen._bazel.edits import Value
from buildgen._bazel.label import absolute
from buildgen._findings import Finding
from buildgen._plan.draft import Draft
from buildgen._plan.loads import Loads
from buildgen._plan.macro_choice import MacroChoice, Symbol, as_values, loads_of
from buildgen._plan.new_rules import imports_entry
from buildgen._plan.sources import add_stubs
from buildgen._policy.schema import GenerateRule, Macro, Policy
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import parent


def conform_targets(draft: Draft, loads: Loads, choice: MacroChoice) -> None:
    conversions: list[tuple[Target, Symbol]] = []
    for target in list(draft.index.targets.by_label.values()):
        if not (target.sources and draft.may_edit(target)) or target.rule.keep:
            continue
        policy = draft.policy(target.package)
        if any(rule.required or rule.replaces for rule in policy.generate.rules):
            rules = choice.matching_rules(policy, target.sources[0], target.role)
            if symbol := _required_macro(policy, target, rules, choice):
                conversions.append((target, symbol))
            attrs = {key: value for r in rules if r.required for key, value in r.attrs.items()}
            _require(draft, target.label, as_values(attrs))
        if draft.is_managed(target.package) and draft.is_on("wrong-attribute", target.package):
            _follow_files(draft, target)
    _convert_all(draft, loads, conversions)


def _required_macro(
    policy: Policy, target: Target, rules: list[GenerateRule], choice: MacroChoice
) -> Symbol | None:
    """The macro to convert to. A later rule's will do as well, since new targets get that."""
    rule = target.rule
    binding = [r for r in rules if r.macro and (r.required or rule.symbol in r.replaces)]
    if not binding:
        return None
    allowed = [r.macro for r in rules[rules.index(binding[-1]) :]]
    loads = loads_of(policy, rule.symbol)
    is_allowed = rule.symbol in allowed and (not loads or rule.load in loads)
    return None if is_allowed else choice.by_rules(policy, binding)


def _convert_all(draft: Draft, loads: Loads, conversions: list[tuple[Target, Symbol]]) -> None:
    conversions = [c for c in conversions if _can_convert(draft, *c)]
    leaving = Counter((target.package, target.rule.kind, symbol) for target, symbol in conversions)
    callers = Counter(
        (package, rule.kind)
        for package in {target.package for target, _ in conversions}
        for rule in draft.index.packages.rules(package).values()
    )
    for target, symbol in conversions:
        # If every caller of a name converts, the name can stay and only its load change.
        key = (target.package, symbol.name)
        kind = loads.name(
            target.package, *symbol, take_over=leaving[*key, symbol] == callers[key] > 0
        )
        draft.change_kind(target.label, kind, *symbol)
        _fit_attributes(draft, draft.index.targets.by_label[target.label], target.macro)
        source = f" from {symbol.load}" if symbol.load else ""
        message = f"{target.label} must be a {symbol.name}{source}"
        draft.drift("wrong-macro", target.label, draft.place(target.label), message, symbol.name)


def _can_convert(draft: Draft, target: Target, symbol: Symbol) -> bool:
    if not draft.is_on("wrong-macro", target.package):
        return False
    rule = target.rule._replace(load=symbol.load, symbol=symbol.name)
    macro = draft.index.macros.of(rule, draft.policy(target.package))
    moving = [rule.attrs[attr] for attr in _misfits(target.macro, macro) if attr in rule.attrs]
    if all(held.complete and all(held.lines) and not (held.calls or held.kept) for held in moving):
        return True
    message = f"{target.label} must be a {symbol.name}, whose deps go in another attribute"
    remedy = "Convert it by hand: its deps are not a plain list."
    draft.report(
        Finding("cannot-edit", *draft.place(target.label), message, target.label, remedy=remedy)
    )
    return False


def _misfits(old: Macro, new: Macro) -> list[str]:
    """Attributes of deps that the new macro does not take."""
    attrs = [old.deps_attr] if old.deps_attr != new.deps_attr else []
    return [*attrs, "pyi_deps"] if new.pyi_deps is False else attrs


def _fit_attributes(draft: Draft, target: Target, old: Macro) -> None:
    rule, macro = target.rule, target.macro
    held = {absolute(text, target.package): text for text in rule.values(macro.deps_attr)}
    implicit = {absolute(label, "") for label in macro.implicit_deps}
    misfits = [attr for attr in _misfits(old, macro) if attr in rule.attrs]
    moved = {absolute(text, target.package): text for a in misfits for text in rule.values(a)}
    if macro.pyi_deps is False:
        misfits.append("pyi_srcs")
    if old.takes_strict_deps and not macro.takes_strict_deps:
        misfits.append("strict_deps")
    for attr in misfits:
        if attr in rule.attrs:
            draft.set_attribute(target.label, attr, None)
    draft.change_list(
        target.label,
        macro.deps_attr,
        add=[text for label, text in moved.items() if label not in held and label not in implicit],
        remove=[text for label, text in held.items() if label in implicit],
    )
    _require(
        draft,
        target.label,
        {k: v for k, v in as_values(macro.attrs).items() if k not in rule.attrs},
    )


def _require(draft: Draft, label: str, attrs: dict[str, Value]) -> None:
    for attr, value in attrs.items():
        target = draft.index.targets.by_label[label]
        held = target.rule.attrs.get(attr)
        if not draft.is_on("wrong-attribute", target.package) or (
            held and (held.keep or not held.complete)
        ):
            continue
        values = held.values if held else ()
        if isinstance(value, tuple):
            if not (lacking := [item for item in value if item not in values]):
                continue
            draft.change_list(label, attr, add=lacking)
        elif values == (str(value),) or (value in (0, 1) and values == (str(bool(value)),)):
            continue
        else:
            draft.set_attribute(label, attr, value)
        shown = list(value) if isinstance(value, tuple) else value
        draft.drift(
            "wrong-attribute", label, draft.place(label), f"{label} needs {attr} = {shown!r}", attr
        )


def _follow_files(draft: Draft, target: Target) -> None:
    """In a managed file, `imports` and `pyi_srcs` keep up with the files."""
    roots = {draft.index.roots.home(parent(path)) for path in target.sources} - {"", *target.roots}
    if roots:
        entries = tuple(sorted(imports_entry(target.package, root) for root in roots))
        _require(draft, target.label, {"imports": entries})
    for stub in add_stubs(draft, target.label, target.sources):
        message = f"{target.label} needs {stub} in pyi_srcs"
        draft.drift("wrong-attribute", target.label, (stub, 1), message, stub)
