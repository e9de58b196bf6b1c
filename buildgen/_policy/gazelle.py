"""Reads `# gazelle:` directives as layers of policy.

No schema stands between a directive and the policy, so each value is checked here.
"""

import keyword
import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from buildgen._bazel.label import absolute
from buildgen._bazel.rules import Directive, Package
from buildgen._findings import Finding
from buildgen._policy.layers import DEFAULT_PRESET, Layer, Settings, merged
from buildgen._policy.patterns import escaped, has_few_wildcards, rebased
from buildgen._policy.schema import Pip
from buildgen._regex import regex
from buildgen._workspace.paths import ancestors, basename
from buildgen._workspace.tree import Tree

_ROLES = {"py_library": "library", "py_binary": "binary", "py_test": "test"}
_BOOLEANS = dict.fromkeys(("true", "t", "1"), True) | dict.fromkeys(("false", "f", "0"), False)
_SWITCHES: dict[str, Callable[[bool], Settings]] = {
    "python_generate_pyi_srcs": lambda on: {"generate": {"pyi_srcs": on}},
    "python_resolve_sibling_imports": lambda on: {"sibling_imports": on},
    "python_include_ancestor_conftest": lambda on: {"conftests": "all" if on else "sibling"},
    "python_validate_import_statements": lambda on: {
        "severity": dict.fromkeys(("unresolved-import", "unowned-import"), "error" if on else "off")
    },
    "python_experimental_allow_relative_imports": lambda on: {},  # these always resolve
}
# Switches of which buildgen has just one position.
_FIXED_SWITCHES = {
    "python_generate_proto": False,
    "python_generation_mode_per_file_include_init": False,
    "python_generation_mode_per_package_require_test_entry_point": True,
}
# What the plugin did before each of these releases.
_OLDER_DEFAULTS: list[tuple[list[int], Settings]] = [
    ([1, 6], {"sibling_imports": True}),
    ([1, 9], {"conftests": "sibling"}),
    ([2, 1], {"pyi_deps": False, "generate": {"pyi_srcs": False}}),
]
_SEPARATORS = {"snake_case": "_", "pep503": "-"}
_MOST_ALTERNATIVES = 100

_PATH = r"""[^\s:\\"'{}$*\0-\x1f\x7f]"""
_LABEL = regex(rf"@@?[\w.~+-]+|((@@?[\w.~+-]*)?//{_PATH}*)(:{_PATH}+)?|:?(?![@/]){_PATH}+")
_LABEL_CONVENTION = regex(r"[\w.+/:-]*(\{name\}[\w.+/:-]*)+", re.ASCII)
_NAMING_CONVENTION = regex(r"([\w.+-]|\$package_name\$)+")
_MODULE = regex(r"\.*\w+(\.\w+)*")
_BRACES = regex(r"\{([^{}]*)\}")


class _UnsupportedError(Exception):
    """A directive that bears on Python and cannot be followed."""


@dataclass
class _State:
    """What several directives decide together, in a folder and those below it."""

    root: str = ""
    default_visibility: tuple[str, ...] = ("//:__subpackages__",)
    more_visibility: tuple[str, ...] = ()
    is_per_file: bool = False
    library_name: str = "{package}"
    label_convention: str = ""
    normalization: str = "snake_case"
    macros: tuple[tuple[str, str], ...] = tuple(_ROLES.items())
    """The name and role of each macro that Gazelle writes."""
    asks_for_pyi_deps: bool = False

    def parts(self) -> list[Settings]:
        visibility = sorted({*self.default_visibility, *self.more_visibility})
        typed = self.macros if self.asks_for_pyi_deps else ()
        return [
            {"visibility": {"new": visibility or "inherit"}},
            {"generate": {"package_name": "__init__" if self.is_per_file else self.library_name}},
            {"pip": {"label": self._label()}},
            {"macros": [{"name": name, "role": role, "pyi_deps": True} for name, role in typed]},
        ]

    def _label(self) -> str:
        """Gazelle normalises the text around the name too."""
        form = self.label_convention
        if separator := _SEPARATORS.get(self.normalization):
            form = re.sub(r"[-_.]+", separator, form.lower()).strip(separator)
        return form and f"@{{hub}}//{form}"


def directive_layers(
    packages: Iterable[Package], tree: Tree, plugin_version: Sequence[int] = ()
) -> tuple[list[Layer], list[Finding]]:
    """`plugin_version` is that of Gazelle's Python plugin, if the workspace shows it."""
    directed = sorted((p for p in packages if p.directives), key=lambda package: package.name)
    layers, findings = [], []
    # A workspace that has Gazelle for other languages alone keeps buildgen's own defaults.
    shows_python = any(_shows_python(d) for package in directed for d in package.directives)
    if plugin_version or shows_python or tree.ending_in(Pip.manifest):
        layers.append(Layer("", _defaults(list(plugin_version)), f"preset:{DEFAULT_PRESET}"))
    states = {"": _State()}
    for package in directed:
        above = next(states[folder] for folder in ancestors(package.name) if folder in states)
        state = states[package.name] = replace(above)
        settings: Settings = {}
        for directive in package.directives:
            try:
                settings = merged(settings, _settings(directive, package, state))
            except _UnsupportedError:
                findings.append(_unsupported(directive, package))
        for part, inherited in zip(state.parts(), above.parts(), strict=True):
            if part != inherited:
                settings = merged(settings, part)
        layers.append(Layer(package.name, settings, package.build_file))
    return layers, findings


def _shows_python(directive: Directive) -> bool:
    """Whether a directive is a sign that Gazelle keeps Python targets."""
    match [directive.key, *directive.value.split()]:
        case ["python_extension", "disabled"]:
            return False
        case ["resolve", "py", *_]:
            return True
        case ["map_kind", kind, *_] | ["alias_kind", _, kind]:
            return kind in _ROLES
    return directive.key.startswith("python_")


def _defaults(plugin_version: list[int]) -> Settings:
    """What Gazelle does where no directive says otherwise."""
    settings: Settings = {
        "keep_freezes": True,
        "generate": {"mode": "package", "test_helpers": ["conftest.py"]},
        "visibility": {"new": list(_State.default_visibility)},
    }
    for release, older in _OLDER_DEFAULTS:
        if plugin_version and plugin_version < release:
            settings = merged(settings, older)
    return settings


def _settings(directive: Directive, package: Package, state: _State) -> Settings:
    folder, key, value = package.name, directive.key, directive.value.strip()
    if key.startswith("python_"):
        return _python_settings(key, value, folder, state)
    match [key, *value.split()]:
        case ["resolve", "py", module, label] | ["resolve", "py", "py", module, label]:
            return {"resolve": {_valid(_MODULE, module): absolute(_valid(_LABEL, label), folder)}}
        case ["exclude", *_]:
            return {"exclude": [_excluded(pattern, folder) for pattern in _globs(value)]}
        case ["ignore", *_]:
            return {"exclude": [f"/{escaped(package.build_file)}"]}
        case ["map_kind", kind, name, load] if kind in _ROLES:
            state.macros += ((_identifier(name), _ROLES[kind]),)
            return _mapped_kind(kind, name, absolute(_valid(_LABEL, load), folder), folder)
        case ["alias_kind", name, kind] if role := dict(state.macros).get(kind):
            return {"macros": [{"name": _identifier(name), "role": role}]}
        case ["map_kind", "py_proto_library", name, _] | ["alias_kind", name, "py_proto_library"]:
            return {"macros": [{"name": _identifier(name), "provides": ["{deps.srcs}_pb2"]}]}
        case ["map_kind", kind, *_] if kind in dict(state.macros):
            raise _UnsupportedError
        case ["resolve" | "resolve_regexp", "py", *_]:
            raise _UnsupportedError
    return {}


def _python_settings(key: str, value: str, folder: str, state: _State) -> Settings:
    switch = _BOOLEANS.get(value.lower())
    if switch is not None:
        if key in _SWITCHES:
            return _SWITCHES[key](switch)
        if _FIXED_SWITCHES.get(key) == switch:
            return {}
    items = [item.strip() for item in value.split(",") if item.strip()]
    match key.removeprefix("python_"):
        case "extension" if value in ("enabled", "disabled"):
            return {"enabled": value == "enabled"}
        case "root":
            state.root, state.default_visibility = folder, (f"//{folder}:__subpackages__",)
            return {"roots": [folder]}
        case "generation_mode" if value in ("file", "package", "project"):
            state.is_per_file = value == "file"
            mode = "file" if state.is_per_file else "package"
            return {"generate": {"mode": mode, "new_packages": value != "project"}}
        case "generate_pyi_deps" if switch is not None:
            state.asks_for_pyi_deps = switch
            return {"pyi_deps": switch}
        case "binary_naming_convention":
            return {"generate": {"main_name": _name_template(value)}}
        case "test_naming_convention":
            return {"generate": {"package_test_name": _name_template(value)}}
        case "test_file_pattern" if items and "/" not in value:
            return {"generate": {"tests": [f"**/{x}" for item in items for x in _globs(item)]}}
        case "ignore_files" if items and "/" not in value:
            return {"generate": {"skip": [rebased(escaped(name), folder) for name in items]}}
        case "ignore_dependencies" if items:
            return {"ignore_imports": [_valid(_MODULE, item) for item in items]}
        case "manifest_file_name" if basename(value) and value.isprintable():
            return {"pip": {"manifest": value}}
        case "label_normalization" if value.lower() in (*_SEPARATORS, "none"):
            state.normalization = value.lower()
            return {"pip": {"normalize": state.normalization}}
        case "library_naming_convention":
            state.library_name = _name_template(value)
        case "label_convention" if "{" not in value and value.count(":") <= 1:
            form = value.replace("$distribution_name$", "{name}")
            state.label_convention = _valid(_LABEL_CONVENTION, form)
        case "default_visibility" if items:
            special = {"NONE": [], "DEFAULT": ["//$python_root$:__subpackages__"]}
            state.default_visibility = _visibility(special.get(value, items), state.root)
        case "visibility" if items:
            state.more_visibility += _visibility(items, state.root)
        case _:
            raise _UnsupportedError
    return {}


def _mapped_kind(kind: str, name: str, load: str, folder: str) -> Settings:
    role = _ROLES[kind]
    files = [f"/{escaped(folder)}/"] if folder else []
    return {
        "macros": [{"name": name, "load": load, "role": role}],
        "generate": {"rules": [{"files": files, "macro": name, "role": role, "replaces": [kind]}]},
    }


def _globs(pattern: str) -> list[str]:
    """Gitignore patterns for one of Gazelle's, which may hold alternatives as in `{a,b}`."""
    done, pending = [], [pattern]
    while pending:
        text = pending.pop()
        if braces := _BRACES.search(text):
            before, after = text[: braces.start()], text[braces.end() :]
            pending += [before + choice + after for choice in braces[1].split(",")]
        else:
            done.append(text)
        if len(done) + len(pending) > _MOST_ALTERNATIVES:
            raise _UnsupportedError
    if not all(map(_is_glob, done)):
        raise _UnsupportedError
    return done


def _is_glob(pattern: str) -> bool:
    """Whether it is sure to compile, and to match quickly."""
    ranges = (x for chars in re.findall(r"\[(.*?)\]", pattern) for x in re.findall(".-.", chars))
    outside_classes = re.sub(r"\[[!^]?(\w(-\w)?|\.)+\]", "", pattern)
    return (
        has_few_wildcards(pattern)
        and pattern.isprintable()
        and not re.search(r"[\\\[\]{}]", outside_classes)
        and all(low <= high for low, _, high in map(tuple, ranges))
    )


def _excluded(pattern: str, folder: str) -> str:
    path = posixpath.normpath(f"./{escaped(folder)}/{pattern}")
    if path.partition("/")[0] == "..":
        raise _UnsupportedError
    return "/*" if path == "." else f"/{path}"


def _visibility(labels: list[str], root: str) -> tuple[str, ...]:
    return tuple(_valid(_LABEL, label.replace("$python_root$", root)) for label in labels)


def _name_template(convention: str) -> str:
    return _valid(_NAMING_CONVENTION, convention).replace("$package_name$", "{package}")


def _identifier(name: str) -> str:
    if not (name.isascii() and name.isidentifier()) or keyword.iskeyword(name) or name == "load":
        raise _UnsupportedError
    return name


def _valid(form: re.Pattern[str], text: str) -> str:
    if not form.fullmatch(text):
        raise _UnsupportedError
    return text


def _unsupported(directive: Directive, package: Package) -> Finding:
    text = f"gazelle:{directive.key} {directive.value}".strip()
    return Finding(
        "unsupported-directive",
        package.build_file,
        directive.line,
        f"`# {text}` has no effect on buildgen",
        subject=directive.key,
        remedy="Correct its value, or say the same in buildgen.toml.",
    )
