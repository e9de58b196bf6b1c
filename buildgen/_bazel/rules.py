"""What is known of one BUILD file. The cache holds these values."""

from typing import NamedTuple

from buildgen._record import Record

MANAGED_MARK = "# buildgen: managed"


class HelperCall(NamedTuple):
    """A call with literal strings inside a list attribute: `requirement("x")`, `wheels(["x"])`."""

    function: str
    """The name by which the BUILD file calls it."""
    arguments: tuple[str, ...]
    line: int
    is_element: bool
    """True for an element of a plain list; False for an operand of `+` or inside `select`."""
    keep: bool


class Attribute(Record, frozen=True):
    """One attribute of a rule. A string is a list of one; True and 1 are "True", 0 is "False"."""

    values: tuple[str, ...]
    """Every string that it may hold, with all branches of `select` united."""
    lines: tuple[int, ...]
    """For each value, its line if it is a literal in a plain list that can be edited, else 0."""
    line: int
    complete: bool = True
    """False if some part could not be evaluated, so that it may hold more than `values`."""
    extendable: bool = True
    """True if a value can be added: to a plain list, or by putting one before a complete value."""
    keep: str = ""
    """The comment that marks the whole attribute as kept."""
    kept: tuple[str, ...] = ()
    """Values that a comment marks as kept."""
    calls: tuple[HelperCall, ...] = ()
    conditional: tuple[str, ...] = ()
    """Values that only a `select` branch, or an argument of an opaque call, gives."""


class Rule(Record, frozen=True):
    """One call of a rule or macro, with its attributes."""

    name: str
    kind: str
    """The name by which the BUILD file calls it."""
    load: str
    """The label of the file that it is loaded from; empty for a native rule."""
    symbol: str
    """Its name in that file."""
    line: int
    attrs: dict[str, Attribute]
    editable: bool = True
    """True for a top-level call with a literal name, and no `*args` or `**kwargs`."""
    keep: str = ""
    """The comment that marks the whole rule as kept."""
    compiled: bool = False
    """True for C, C++ and the like. Their deps are not read: no Python import needs them."""

    def values(self, attr: str) -> tuple[str, ...]:
        found = self.attrs.get(attr)
        return found.values if found else ()

    def text(self, attr: str) -> str:
        values = self.values(attr)
        return values[0] if len(values) == 1 else ""


class Load(NamedTuple):
    """One symbol of a `load`. The BUILD file knows it by `name`."""

    name: str
    label: str
    symbol: str


class Glob(NamedTuple):
    include: tuple[str, ...]
    exclude: tuple[str, ...]


class Export(NamedTuple):
    """One file of an `exports_files` call."""

    file: str
    visibility: tuple[str, ...] | None
    editable: bool


class Directive(NamedTuple):
    """A `# gazelle:KEY VALUE` comment."""

    key: str
    value: str
    line: int


class Package(NamedTuple):
    """A BUILD file as it was read."""

    name: str
    build_file: str
    rules: tuple[Rule, ...] = ()
    loads: tuple[Load, ...] = ()
    default_visibility: Attribute | None = None
    default_testonly: bool = False
    managed: bool = False
    exports: tuple[Export, ...] = ()
    globs: tuple[Glob, ...] = ()
    directives: tuple[Directive, ...] = ()
    variables: tuple[str, ...] = ()
    """Names that the file assigns, which a new `load` must not take."""
    hidden_rules: tuple[Rule, ...] = ()
    """What its macros declare, looked into only if a Python file here is unnamed or absent."""
    has_unknown_sources: bool = False
    """True if something that could not be evaluated may own Python files here."""
    problem: tuple[int, str] | None = None
    """Line and reason, if the file cannot be read. Nothing else is then known of it."""
