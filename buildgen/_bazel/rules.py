"""What is known of one BUILD file. The cache holds these values."""

from typing import NamedTuple

from buildgen._record import Record

MANAGED_MARK = "# buildgen: managed"
OUTPUT_ATTRS = ("out", "outs", "output", "outputs")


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


class Expansion(Record, frozen=True):
    """The Python rules that a call of a macro of the workspace makes from one argument of deps."""

    load: str = ""
    symbol: str = ""
    """The main one of those rules; empty if the macro declares none that can be seen."""
    deps_attr: str = ""
    """The argument that leads to their `deps`; empty if none does."""
    implicit_deps: tuple[str, ...] = ()
    """Their other deps, in full form."""
    conditional_deps: tuple[str, ...] = ()
    """Those of the implicit ones that they may also not have."""
    separate_sources: tuple[str, ...] = ()
    """Where each file gets a test of its own, those files. They cannot import each other."""
    names: tuple[str, ...] = ()
    """What they are called, with the one to depend on first; empty if just by the rule's name."""
    has_library: bool = False
    is_testonly: bool = False
    parameters: tuple[str, ...] = ()
    """The arguments that the macro takes; empty if it takes any."""
    added_attrs: tuple[str, ...] = ()
    """The attributes of the rule that the macro sets, and the call does not."""
    is_whole: bool = True
    """False if the macro could not be followed to its end."""
    fails: bool = False
    """True if it stops with an error, as far as evaluation can tell."""
    is_reexport: bool = False
    """True if the macro is just that rule, under another name."""
    call: str = ""
    """For a hidden rule, the name of the call that has `deps_attr`, if that can be edited."""
    sharers: tuple[str, ...] = ()
    """The call's other targets that get the same argument as their deps."""
    has_deps_as_files: bool = False
    """True if the macro also hands that argument to some rule as inputs or data."""
    may_drop_deps: bool = False
    """True if the argument may be left out once it is empty. Only a reading in full tells."""


class Rule(Record, frozen=True):
    """One call of a rule or macro, with its attributes and what the macro makes of those."""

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
    expansion: Expansion | None = None

    @property
    def call(self) -> str:
        """The name of the call in which its deps can be edited; empty if there is none."""
        return self.name if self.editable else self.expansion.call if self.expansion else ""

    @property
    def arguments(self) -> set[str]:
        """The attributes that are written in the call."""
        return self.attrs.keys() - (self.expansion.added_attrs if self.expansion else ())

    @property
    def outputs(self) -> list[str]:
        """The files that it names in the usual attributes for what a rule makes."""
        return [text for attr in OUTPUT_ATTRS for text in self.values(attr)]

    def takes(self, attr: str) -> bool:
        parameters = self.expansion.parameters if self.expansion else ()
        return not parameters or attr in parameters

    def values(self, attr: str) -> tuple[str, ...]:
        found = self.attrs.get(attr)
        return found.values if found else ()

    def text(self, attr: str) -> str:
        values = self.values(attr)
        return values[0] if len(values) == 1 else ""


class Unexpanded(NamedTuple):
    """The calls that a reading leaves as they are written, to save time.

    Those of macros for C++ and the like are always among them. A macro is its symbol, alone or
    after the label of its file and a space.
    """

    with_srcs: tuple[str, ...] = ()
    """Macros whose calls need no expansion if they list their sources."""
    always: tuple[str, ...] = ()

    def covers(self, rule: Rule) -> bool:
        names = self.always + self.with_srcs if "srcs" in rule.attrs else self.always
        return rule.compiled or rule.symbol in names or f"{rule.load} {rule.symbol}" in names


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


class RepoFile(NamedTuple):
    """What REPO.bazel says. The defaults hold for each package that does not set its own."""

    ignored: tuple[str, ...] = ()
    """The patterns of `ignore_directories`."""
    default_visibility: Attribute | None = None
    default_testonly: bool = False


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
    """What its macros declare, but for the rules that an `Expansion` stands for."""
    has_unknown_sources: bool = False
    """True if something that could not be evaluated may own Python files here."""
    has_unknown_names: bool = False
    """True if something that could not be evaluated may declare targets here."""
    closing_line: int = 0
    """Where the calls start that end the file and look at `existing_rules()`; else 0."""
    loaded: tuple[str, ...] = ()
    """The paths of the `.bzl` files that reading it took."""
    problem: tuple[int, str] | None = None
    """Line and reason, if the file cannot be read. Nothing else is then known of it."""
