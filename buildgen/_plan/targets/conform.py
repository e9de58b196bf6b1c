"""Brings existing targets to the macros and attributes that policy requires.

This comes before the verdicts. It moves the deps to the attribute that the new macro takes, and
leaves out those that the macro adds itself, so no dep is won or lost.
"""

from collections import Counter

from msgspec.structs import replace

from buildgen._bazel.edits import Value
from buildgen._bazel.label import absolute, package_of, short
from buildgen._bazel.rules import Attribute, Rule
from buildgen._plan.draft import Draft
from buildgen._plan.targets.macro_choice import MacroChoice, Symbol, as_values, loads_of
from buildgen._plan.targets.macro_fit import unfit_dep
from buildgen._plan.targets.sources import add_stubs, is_out_of_reach, listed_files, spell_files
from buildgen._policy.schema import GenerateRule, Macro, Policy
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import imports_entry, join, parent


def conform_targets(draft: Draft, choice: MacroChoice) -> None:
    conversions: list[tuple[Target, Symbol]] = []
    policies = draft.index.policies.distinct.values()
    has_demands = any(r.required or r.replaces for p in policies for r in p.generate.rules)
    for target in draft.targets():
        if not (has_demands or target.is_managed):
            continue
        if target.rule.keep or not draft.concerns(target):
            continue
        policy = draft.policy(target.package)
        rules = _rules_for(draft, target, choice)
        if rules and (symbol := _required_macro(policy, target, rules, choice)):
            conversions.append((target, symbol))
        if not target.rule.editable:
            continue
        attrs = {key: value for r in rules if r.required for key, value in r.attrs.items()}
        _require(draft, target.label, as_values(attrs))
        if target.is_managed and draft.is_on("wrong-attribute", target.package):
            _follow_files(draft, target)
    _convert_all(draft, conversions)


def _rules_for(draft: Draft, target: Target, choice: MacroChoice) -> list[GenerateRule]:
    """The rules that match a target, if policy requires any of existing targets."""
    policy, rule = draft.policy(target.package), target.rule
    if not any(entry.required or entry.replaces for entry in policy.generate.rules):
        return []
    if target.sources:
        return choice.matching_rules(policy, target.sources[0], target.role)
    # With no sources, only the stock name shows that it is an ordinary Python target.
    if rule.symbol != f"py_{target.role}":
        return []
    return choice.matching_rules(policy, join(target.package, f"{rule.name}.py"), target.role)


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


def _convert_all(draft: Draft, conversions: list[tuple[Target, Symbol]]) -> None:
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
        bind = (
            draft.loads.take_over if leaving[*key, symbol] == callers[key] > 0 else draft.loads.name
        )
        kind = bind(target.package, *symbol)
        converted = _converted(draft, draft.index.targets.by_label[target.label], symbol)
        draft.change_kind(target.label, replace(converted, kind=kind))
        _fit_attributes(draft, draft.index.targets.by_label[target.label], target.macro)
        source = f" from {symbol.load}" if symbol.load else ""
        message = f"{target.label} must be a {symbol.name}{source}"
        done = f"made {target.label} a {symbol.name}{source}, as policy requires"
        draft.drift("wrong-macro", target.label, message, symbol.name, done=done)


def _can_convert(draft: Draft, target: Target, symbol: Symbol) -> bool:
    if not draft.is_on("wrong-macro", target.package):
        return False
    if not (obstacle := _obstacle(draft, target, symbol)):
        return True
    message = f"{target.label} must be a {symbol.name}, but {obstacle}"
    # What a macro declares inside is its own affair.
    if target.rule.name in draft.index.packages.rules(target.package):
        draft.leave("cannot-edit", target.label, message, "Convert it by hand.")
    return False


def _obstacle(draft: Draft, target: Target, symbol: Symbol) -> str:
    if not target.rule.editable:
        return "it is not declared by a plain call"
    if "srcs" in target.rule.attrs.keys() - target.rule.arguments:
        return f"{target.rule.kind} chooses its sources"
    draft.index.trail.read_everything(target.label)
    rule = _converted(draft, target, symbol)
    macro = draft.index.macros.of(rule, draft.policy(target.package))
    if dep := unfit_dep(draft, target.package, [rule], {target.label}):
        return f"that adds the dep {short(dep)}, which it cannot have"
    names = rule.expansion.names if rule.expansion else ()
    if names and rule.name not in names and draft.index.graph.dependents.get(target.label):
        return f"that calls it {names[0]}, and others depend on it"
    for attr in sorted(rule.attrs.keys() - {*_misfits(target.macro, macro), "strict_deps"}):
        if not rule.takes(attr):
            return f"that takes no `{attr}`"
    for attr in _misfits(target.macro, macro):
        held = rule.attrs.get(attr)
        if held and (held.calls or held.kept or not (held.complete and all(held.lines))):
            return f"its `{attr}` has to move and is not a plain list"
    return ""


def _converted(draft: Draft, target: Target, symbol: Symbol) -> Rule:
    rule, srcs = target.rule, target.rule.values("srcs")
    arguments: dict[str, Value] = {"name": rule.name, "srcs": srcs}
    tried = draft.index.macros.tried(target.package, *symbol, arguments, list(srcs))
    expansion = replace(x, added_attrs=()) if tried and (x := tried[0].expansion) else None
    attrs = {attr: held for attr, held in rule.attrs.items() if attr in rule.arguments}
    return replace(rule, load=symbol.load, symbol=symbol.name, attrs=attrs, expansion=expansion)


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
    fixed = as_values(macro.attrs)
    _require(draft, target.label, {attr: fixed[attr] for attr in fixed if attr not in rule.attrs})


def _require(draft: Draft, label: str, attrs: dict[str, Value]) -> None:
    if not draft.is_on("wrong-attribute", package_of(label)):
        return
    for attr, value in attrs.items():
        held = draft.index.targets.by_label[label].rule.attrs.get(attr)
        if held and (held.keep or not held.complete or _has(held, value)):
            continue
        if not (rule := draft.index.targets.by_label[label].rule).takes(attr):
            message = f"{label} needs `{attr}`, but {rule.kind} takes none"
            draft.leave("cannot-edit", label, message, "Let the macro take it.", attr)
            continue
        if isinstance(value, tuple) and (held is None or held.extendable):
            if not (lacking := [item for item in value if not held or item not in held.values]):
                continue
            draft.change_list(label, attr, add=lacking)
        else:
            draft.set_attribute(label, attr, value)
        shown = list(value) if isinstance(value, tuple) else value
        message = f"{label} needs {attr} = {shown!r}"
        draft.drift(
            "wrong-attribute", label, message, attr, done=f"gave {label} {attr} = {shown!r}"
        )


def _has(held: Attribute, value: Value) -> bool:
    """The reader gives 0 and 1 as "False" and "True"."""
    if isinstance(value, tuple):
        return set(value) <= set(held.values)
    return held.values == (str(bool(value) if value in (0, 1) else value),)


def _follow_files(draft: Draft, target: Target) -> None:
    """In a managed file, `imports`, `pyi_srcs` and the labels of sources keep up with the files."""
    label = target.label
    roots = {draft.index.home_root(parent(path)) for path in target.sources} - {"", *target.roots}
    if roots:
        entries = tuple(sorted(imports_entry(target.package, root) for root in roots))
        _require(draft, label, {"imports": entries})
    for stub in add_stubs(draft, label, target.sources):
        message, done = f"{label} needs {stub} in pyi_srcs", f"added {stub} to {label} in pyi_srcs"
        draft.drift("wrong-attribute", label, message, stub, (stub, 1), done=done)
    for path, (text, line) in listed_files(target).items():
        if path in target.sources and is_out_of_reach(draft, target, path, text):
            spelled = spell_files(draft, target.package, [path])
            if text not in spelled:
                draft.change_list(label, "srcs", add=spelled, remove=[text])
            message = f"{label} cannot reach {path} as {text}"
            done = f"made {path} available to {label}, which could not reach it as {text}"
            at = draft.index.place(label).path, line
            draft.drift("wrong-attribute", label, message, path, at, done=done)
