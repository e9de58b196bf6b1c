"""Every key of `buildgen.toml`.

pydantic validates against these classes and makes the JSON Schema from them. They are plain
dataclasses so that a run whose policy is cached need not import it.
"""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from buildgen._findings import Code, Severity

Role = Literal["library", "binary", "test"]
AttributeValue = bool | int | str | list[str]


class Table:
    # These methods are written once, as `dataclass` would compile them for each class in each run.
    __pydantic_config__: ClassVar[dict[str, object]] = {"extra": "forbid"}

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(**{vars(self)})"


class _CacheKey(Table):
    __eq__ = object.__eq__
    __hash__ = object.__hash__


@dataclass(frozen=True, eq=False, repr=False)
class Macro(Table):
    """A rule or macro that BUILD files call."""

    name: str | list[str]
    """Its symbol in the file that it is loaded from, or several that are alike."""
    load: str | list[str] = field(default_factory=list)
    """The files that export it; new loads take the first. Without this, any file."""
    role: Role | Literal["files"] | None = None
    """`files` only bundles or copies its sources, and so owns none."""
    strict_deps: bool | None = None
    """Overrides the folder's `strict_deps` for this macro's targets."""
    takes_strict_deps: bool = False
    """It accepts the attribute `strict_deps = True`."""
    testonly: bool = False
    """Its targets are `testonly` without saying so."""
    deps_attr: str = "deps"
    """The attribute that holds its Python deps."""
    pyi_deps: bool | None = None
    """It accepts `pyi_deps` and `pyi_srcs`. Unset, rules_python's version decides for its own."""
    implicit_deps: list[str] = field(default_factory=list)
    """Deps that it adds itself, which are therefore not written."""
    attrs: dict[str, AttributeValue] = field(default_factory=dict)
    """Attributes that its new targets get."""
    provides: list[str] | dict[str, str] = field(default_factory=list)
    """Modules that it generates, such as `{srcs}_pb2`. A table gives the target of each."""
    name_pattern: str = "{base}"
    """Takes `{base}` out of the target's name for use in `provides`, as in `{base}_gen`."""

    @property
    def targets_by_module(self) -> dict[str, str]:
        provides = self.provides
        return provides if isinstance(provides, dict) else dict.fromkeys(provides, "{name}")


@dataclass(frozen=True, eq=False, repr=False)
class GenerateRule(Table):
    """Picks the macro and attributes of targets. The last rule that matches wins."""

    files: list[str] = field(default_factory=list)
    """Patterns in gitignore syntax. Without this, every file."""
    role: Role | None = None
    """The role that it applies to. Without this, the role of its macro."""
    macro: str = ""
    """The name of an entry of `macros`."""
    attrs: dict[str, AttributeValue] = field(default_factory=dict)
    """Attributes that the target gets."""
    required: bool = False
    """Convert existing targets too."""
    replaces: list[str] = field(default_factory=list)
    """Convert the existing targets of just these macros."""


@dataclass(frozen=True, eq=False, repr=False)
class Generate(Table):
    """Targets for files that no rule owns."""

    mode: Literal["auto", "file", "package", "off"] = "auto"
    """A library for each file, one for each package, or none. `auto` follows the neighbours."""
    new_packages: bool = True
    """Create BUILD files. Otherwise a file joins the nearest package above it."""
    build_file_name: Literal["auto", "BUILD", "BUILD.bazel"] = "auto"
    """What a new BUILD file is called. `auto` follows most of the workspace."""
    include_init: bool = False
    """In `file` mode, libraries and binaries also list their package's `__init__.py`."""
    group_tests: Literal["never", "with_entry_point", "always"] = "never"
    """When the new tests of a package share one target. An entry point is called `__test__`."""
    skip: list[str] = field(default_factory=list)
    """Files that get no new target, in gitignore syntax."""
    skip_until_imported: list[str] = field(default_factory=list)
    """Files that get none until built code imports them, in gitignore syntax."""
    tests: list[str] = field(default_factory=list)
    """Files that are tests, in gitignore syntax."""
    test_helpers: list[str] = field(default_factory=list)
    """Files whose libraries are `testonly`, in gitignore syntax."""
    library_name: str = "{stem}"
    """The name of a library for one file."""
    package_name: str = "{package}"
    """The name of a library for a package or its `__init__.py`."""
    binary_name: str = "{stem}"
    """The name of a binary for a file with a main guard."""
    main_name: str = "{package}_bin"
    """The name of a binary for `__main__.py`."""
    test_name: str = "{stem}"
    """The name of a test."""
    package_test_name: str = "{package}_test"
    """The name of a test for `__test__.py`, which runs all the tests of its package."""
    test_runner: str = "tools/pytest_main.py"
    """Where `sync` writes the main file for tests that do not start themselves. Empty: nowhere."""
    repair_tests: bool = False
    """Give that runner to hand-written targets that run no test, too."""
    scripts: bool = True
    """Give each of `[project.scripts]` a binary."""
    project_version: str = ""
    """The version in a project's metadata, where no file has it in plain text."""
    protos: Literal["imported", "all"] = "imported"
    """`all`: each `proto_library` gets a `py_proto_library`, even if nothing imports it."""
    proto_name: str = "{stem}_py_pb2"
    """The name of that rule, for a `proto_library` called `{stem}_proto`."""
    proto_macro: str = ""
    """The entry of `macros` to call in its place."""
    pyi_srcs: bool = True
    """List a `.pyi` file that lies beside a source in `pyi_srcs`."""
    rules: list[GenerateRule] = field(default_factory=list)

    @property
    def groups_tests(self) -> bool:
        return self.group_tests != "never" and self.mode != "file"


@dataclass(frozen=True, eq=False, repr=False)
class Visibility(Table):
    """Who may depend on a target."""

    new: Literal["auto", "minimal", "inherit"] | list[str] = "auto"
    """For new libraries. `auto` is the package's default, widened to what importers need."""
    on_violation: Literal["report", "widen"] = "report"
    """What to do when a target here is needed where it is not visible."""
    max_packages: int = 12
    """With more importing packages than this, a new library names their common subtree."""


@dataclass(frozen=True, eq=False, repr=False)
class Forbid(Table):
    """Deps that the architecture does not allow."""

    from_: str | list[str] = field(metadata={"alias": "from"})
    """Target patterns, such as `//core/...`."""
    to: str | list[str]
    """Target patterns that those may not depend on."""
    reason: str
    """Shown with each finding."""
    except_: list[str] = field(default_factory=list, metadata={"alias": "except"})
    """Allowed all the same: `FROM` or `FROM -> TO`."""


@dataclass(frozen=True, eq=False, repr=False)
class Pip(Table):
    """Third-party distributions."""

    hubs: dict[str, list[str]] = field(default_factory=dict)
    """Lock files by hub, for hubs that `MODULE.bazel` or `WORKSPACE` do not show."""
    hub: str = ""
    """The hub to prefer where several have a distribution."""
    modules: dict[str, str] = field(default_factory=dict)
    """The distribution that provides each module."""
    manifest: str = "gazelle_python.yaml"
    """The file name of Gazelle's manifest."""
    metadata: list[str] = field(default_factory=list)
    """Environments or wheel folders whose metadata says what each distribution provides."""
    label: str = ""
    """How a wheel is written, such as `@{hub}//{name}`. Without this, as the workspace does."""
    normalize: Literal["snake_case", "pep503", "none"] = "snake_case"
    """How `{name}` is spelled in `label`."""


@dataclass(frozen=True, eq=False, repr=False)
class Helper(Table):
    """A function that gives labels for names, as in `deps = [...] + wheels(["numpy"])`."""

    name: str
    """Its symbol in the file that it is loaded from."""
    load: str
    """That file."""
    modules: dict[str, str] = field(default_factory=dict)
    """The argument to write for each module and those below it."""


@dataclass(frozen=True, eq=False, repr=False)
class ResolveRegexp(Table):
    """The label for modules that a regular expression matches. The last entry that does wins."""

    pattern: str
    """In RE2's syntax. Without `^` and `$`, it may match any part of a module's name."""
    label: str
    """With `$1`, `${1}` or `${name}` for a group, it replaces the match within the name."""


@dataclass(frozen=True, eq=False, repr=False)
class Framework(_CacheKey):
    """Something that a framework loads without an import, and the signs that it will."""

    name: str | list[str]
    """The framework's top-level module, or several that are alike."""
    settings: list[str] = field(default_factory=list)
    """Variables, keys, keywords and entries of `env` that it reads. These may hold `*`."""
    uses: list[str] = field(default_factory=list)
    """Dotted names that a source uses. `*.name` is an attribute of anything."""
    fixtures: list[str] = field(default_factory=list)
    """Fixtures that a test asks for."""
    options: list[str] = field(default_factory=list)
    """Options in a target's `args` or in `addopts`; without a dash, keys of pytest's file."""
    values: list[str] = field(default_factory=list)
    """Patterns, of which a value must match one, and none that starts with `!`."""
    loads: list[str] = field(default_factory=list)
    """Modules. `{}` is the value, `a|b` is either, and `.*` is each module in a folder."""
    data: list[str] = field(default_factory=list)
    """Files or folders that it reads beside the source. `{stem}` is that source's name."""
    adds: bool = True
    """False: the sign is too weak to add a dep, and only keeps one."""
    plugins: list[str] = field(default_factory=list)
    """Patterns of the distributions that it may load with no sign at all."""
    files: list[str] = field(default_factory=list)
    """Its configuration files, whose settings and options keep deps of the tests below them."""


@dataclass(frozen=True, eq=False, repr=False)
class Policy(_CacheKey):
    """A buildgen policy."""

    extends: list[str] = field(default_factory=list)
    """Presets, or paths of other policy files, to start from."""
    required_version: str = ""
    """The versions of buildgen that may run here, such as `>=0.1`."""
    enabled: bool = True
    """False: no edits and no findings here. Unlike `exclude`, a subfolder can turn it on again."""
    exclude: list[str] = field(default_factory=list)
    """Paths that get no edits and no findings, in gitignore syntax."""
    roots: list[str] = field(default_factory=list)
    """Import roots beyond the workspace root and `imports` attributes."""
    python_version: str = ""
    """Decides the standard library. Without this, the workspace's toolchains do."""
    strict_deps: bool | Literal["changes"] | None = None
    """False: a transitive dep is enough, and none is removed. True also marks the targets.

    `changes` is strict for the imports that come or go, and leaves the rest alone.
    """
    mark_strict: bool = True
    """False: `strict_deps = true` adds no attribute to the targets that exist."""
    remove_deps: bool | Literal["changes"] = True
    """False: only ever add. `changes`: remove a dep only when its import goes."""
    keep_deps: list[str] = field(default_factory=list)
    """Target patterns that are never removed from `deps`."""
    keep_freezes: bool = False
    """A `keep` comment on a rule or attribute stops additions too, as it does for Gazelle."""
    guarded_imports: bool | Literal["changes"] = True
    """False: an import that is guarded against ImportError gets no dep. `changes`: only if new."""
    add_data: bool | Literal["changes"] = True
    """False: hand-written targets get no data. `changes`: only a new file, or one newly read."""
    parent_inits: bool | Literal["nearest"] = False
    """Depend on parent `__init__.py` files outside managed BUILD files too, or on the nearest."""
    conftests: Literal["all", "sibling", "none"] = "all"
    """Which `conftest.py` files a test depends on."""
    sibling_imports: bool = False
    """`import x` means `x.py` beside the importing file, unless a wheel provides it."""
    pyi_deps: bool = True
    """False: type-only imports go to `deps` even where the macro has `pyi_deps`."""
    managed: bool = False
    """Target boundaries and visibility follow the imports in every BUILD file here."""
    loaders: list[str] = field(default_factory=list)
    """More functions that import the module that a literal names."""
    ignore_imports: list[str] = field(default_factory=list)
    """Modules, and those below them, that need no dep."""
    resolve: dict[str, str | list[str]] = field(default_factory=dict)
    """The label that serves each module pattern. Of a list, any will do."""
    resolve_regexp: list[ResolveRegexp] = field(default_factory=list)
    """For a name that `resolve` does not have."""
    umbrellas: dict[str, Literal["accept", "prefer"]] = field(default_factory=dict)
    """Targets that count as a direct dep on their own deps; `prefer` also writes them."""
    severity: dict[Code, Severity] = field(default_factory=dict)
    """The severity of each finding code."""
    macros: list[Macro] = field(default_factory=list)
    helpers: list[Helper] = field(default_factory=list)
    frameworks: list[Framework] = field(default_factory=list)
    generate: Generate = field(default_factory=Generate)
    visibility: Visibility = field(default_factory=Visibility)
    forbid: list[Forbid] = field(default_factory=list)
    pip: Pip = field(default_factory=Pip)
    subtree: dict[str, "Policy"] = field(default_factory=dict)
    """Each table acts as a `buildgen.toml` in that folder."""


def as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
