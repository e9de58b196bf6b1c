"""What `rule()` and `macro()` define, and which arguments a callee takes."""

from dataclasses import dataclass

from buildgen._bazel import label
from buildgen._starlark.functions import Failure
from buildgen._starlark.values import UNKNOWN, Function, Keywords, Label, Opaque, Struct, Value

_COMMON_ATTRS = frozenset(
    """name visibility testonly tags deprecation features licenses compatible_with restricted_to
    target_compatible_with exec_compatible_with exec_group_compatible_with exec_properties
    toolchains applicable_licenses package_metadata aspect_hints transitive_configs""".split()  # noqa: SIM905
)
_RUN_ATTRS = frozenset(["args", "size", "timeout", "flaky", "shard_count", "local", "env"])
_OPEN_ENDED = {"parent", "initializer", "build_setting", UNKNOWN}
_EMPTY_BY_TYPE = {"string": "", "bool": False, "int": 0, "label": None, "output": None}


@dataclass(slots=True, eq=False)
class Definition(Opaque):
    """A rule or a symbolic macro. Its `symbol` is the global that it is assigned to."""

    attrs: Keywords | None = None
    """As `attr_schema` gives each."""
    parameters: frozenset[str] | None = None
    """None if it may take others too."""
    implementation: Value = None
    """Only for a macro."""


def define_rule(kwargs: Keywords) -> Definition:
    attrs = kwargs.get("attrs") or {}
    if not isinstance(attrs, dict) or UNKNOWN in attrs or kwargs.keys() & _OPEN_ENDED:
        return Definition()
    is_run = kwargs.get("test") or kwargs.get("executable")
    return Definition(
        attrs=attrs, parameters=_COMMON_ATTRS.union(attrs, _RUN_ATTRS if is_run else ())
    )


def define_macro(kwargs: Keywords) -> Definition:
    attrs = kwargs.get("attrs") or {}
    attrs = attrs if isinstance(attrs, dict) else {UNKNOWN: UNKNOWN}
    own = {name for name, schema in attrs.items() if schema is not None}
    inherited = kwargs.get("inherit_attrs")
    more = _COMMON_ATTRS if inherited == "common" else parameters_of(inherited) if inherited else ()
    is_closed = more is not None and UNKNOWN not in attrs
    parameters = frozenset({"name", "visibility", *(more or ())} - attrs.keys() | own)
    return Definition(
        attrs=attrs,
        parameters=parameters if is_closed else None,
        implementation=kwargs.get("implementation", UNKNOWN),
    )


def attr_schema(kind: str, kwargs: Keywords, file: str) -> Struct:
    """The result of `attr.KIND(...)` in `file`."""
    empty: Value = [] if kind.endswith("_list") else {} if kind.endswith("_dict") else UNKNOWN
    default = kwargs.get("default", _EMPTY_BY_TYPE.get(kind, empty))
    if kind in ("label", "label_list"):
        default = _in_full(default, label.package_of(file))
    return Struct({"default": default, "mandatory": kwargs.get("mandatory") is True, "kind": kind})


def parameters_of(callee: Value) -> frozenset[str] | None:
    """The names of the arguments that it takes; None if any may do."""
    if isinstance(callee, Function) and not callee.node.args.kwarg:
        return frozenset(named_parameters(callee))
    return callee.parameters if isinstance(callee, Definition) else None


def named_parameters(callee: Value) -> list[str]:
    if isinstance(callee, Function):
        return [name for name, _ in callee.parameters]
    attrs = callee.attrs if isinstance(callee, Definition) else None
    return [name for name, schema in (attrs or {}).items() if isinstance(name, str) and schema]


def check_arguments(definition: Definition, kwargs: Keywords) -> None:
    given = {name for name, value in kwargs.items() if not isinstance(value, Opaque | None)}
    if definition.parameters is not None and not given <= {UNKNOWN, *definition.parameters}:
        raise Failure


def implementation_arguments(macro: Definition, kwargs: Keywords, package: str) -> Keywords:
    """What Bazel hands to the implementation of a symbolic macro that is called in `package`."""
    found: Keywords = dict.fromkeys(named_parameters(macro.implementation))
    found |= kwargs
    for name, schema in (macro.attrs or {}).items():
        if schema is None and name in kwargs:
            raise Failure
        if not isinstance(schema, Struct):
            continue
        if kwargs.get(name) is None and UNKNOWN not in kwargs:
            if schema.fields["mandatory"]:
                raise Failure
            found[name] = schema.fields["default"]
        if schema.fields["kind"] in ("label", "label_list"):
            found[name] = _in_full(found.get(name, UNKNOWN), package)
    return found


def _in_full(value: Value, package: str) -> Value:
    if isinstance(value, list):
        return [_in_full(item, package) for item in value]
    return Label(label.absolute(value, package)) if isinstance(value, str) else value
