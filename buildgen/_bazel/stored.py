"""Turns a Package into nested lists for JSON, and back."""

from typing import Any

from buildgen._bazel.rules import (
    Attribute,
    Directive,
    Export,
    Glob,
    HelperCall,
    Load,
    Package,
    Rule,
)

# Skips the argument handling of a named tuple's constructor, which would double the time.
_new = tuple.__new__
_DEFAULTS = Attribute((), (), 0)[3:]


def package_to_json(package: Package) -> object:
    """Most attributes end in defaults, and leaving those out halves the text."""

    def shortened(rules: tuple[Rule, ...]) -> list[object]:
        return [
            (
                *rule[:5],
                {k: a[:3] if a[3:] == _DEFAULTS else a for k, a in rule.attrs.items()},
                *rule[6:],
            )
            for rule in rules
        ]

    lists: Any = {
        "rules": shortened(package.rules),
        "hidden_rules": shortened(package.hidden_rules),
    }
    return package._replace(**lists)


def package_from_json(value: Any) -> Package:
    """The inverse of `json.loads(json.dumps(package_to_json(package)))`."""
    raw: Any = Package(*value)
    return Package(*value)._replace(
        rules=tuple(map(_rule, raw.rules)),
        loads=tuple(map(Load._make, raw.loads)),
        default_visibility=raw.default_visibility and _attribute(raw.default_visibility),
        exports=tuple(
            Export(file, None if visibility is None else tuple(visibility), editable)
            for file, visibility, editable in raw.exports
        ),
        globs=tuple(Glob(tuple(include), tuple(exclude)) for include, exclude in raw.globs),
        directives=tuple(map(Directive._make, raw.directives)),
        variables=tuple(raw.variables),
        hidden_rules=tuple(map(_rule, raw.hidden_rules)),
        problem=raw.problem and tuple(raw.problem),
    )


def _rule(value: Any) -> Rule:
    name, kind, load, symbol, line, attrs, editable, keep, compiled = value
    attrs = {key: _attribute(attribute) for key, attribute in attrs.items()}
    return _new(Rule, (name, kind, load, symbol, line, attrs, editable, keep, compiled))


def _attribute(value: Any) -> Attribute:
    if len(value) == 3:
        return _new(Attribute, (tuple(value[0]), tuple(value[1]), value[2], *_DEFAULTS))
    values, lines, line, complete, extendable, keep, kept, calls, conditional = value
    calls = tuple(map(_call, calls)) if calls else ()
    values, lines, kept, conditional = tuple(values), tuple(lines), tuple(kept), tuple(conditional)
    return _new(
        Attribute, (values, lines, line, complete, extendable, keep, kept, calls, conditional)
    )


def _call(value: Any) -> HelperCall:
    function, arguments, *rest = value
    return HelperCall(function, tuple(arguments), *rest)
