"""Reads `# gazelle:` directives as layers of policy."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from buildgen._bazel.label import absolute
from buildgen._bazel.rules import Directive, Package
from buildgen._findings import Finding
from buildgen._policy.layers import Layer, Settings, merged
from buildgen._policy.patterns import escaped, has_few_wildcards, rebased
from buildgen._workspace.paths import ancestors
from buildgen._workspace.tree import Tree

_ROLES = {"py_library": "library", "py_binary": "binary", "py_test": "test"}
_DEFAULT_VISIBILITY = "//$python_root$:__subpackages__"
# What Gazelle does where no directive says otherwise.
_DEFAULTS = {"keep_freezes": True, "generate": {"mode": "package"}}
_SWITCHES: dict[str, Callable[[bool], Settings]] = {
    "python_generate_pyi_deps": lambda on: {"pyi_deps": on},
    "python_generate_pyi_srcs": lambda on: {"generate": {"pyi_srcs": on}},
    "python_resolve_sibling_imports": lambda on: {"sibling_imports": on},
    "python_include_ancestor_conftest": lambda on: {"conftests": "all" if on else "sibling"},
    "python_validate_import_statements": lambda on: {
        "severity": {"unresolved-import": "error" if on else "off"}
    },
    "python_experimental_allow_relative_imports": lambda on: {},  # these always resolve
}
_NAMES = {
    "python_library_naming_convention": "package_name",
    "python_binary_naming_convention": "main_name",
    "python_test_naming_convention": "package_test_name",
}
_MODES = {
    "file": {"mode": "file", "new_packages": True},
    "package": {"mode": "package", "new_packages": True},
    "project": {"mode": "package", "new_packages": False},
}


@dataclass
class _Inherited:
    """What a directive means depends on those above it."""

    root: str = ""
    default_visibility: str = _DEFAULT_VISIBILITY
    more_visibility: list[str] = field(default_factory=list)

    def visibility(self) -> list[str]:
        labels = self.default_visibility.split(",") + self.more_visibility
        return sorted({x.replace("$python_root$", self.root) for x in labels if x != "NONE"})


def directive_layers(packages: Iterable[Package], tree: Tree) -> tuple[list[Layer], list[Finding]]:
    packages = [package for package in packages if package.directives]
    layers, findings = [], []
    states = {"": _Inherited()}
    # A workspace that has Gazelle for other languages alone keeps buildgen's own defaults.
    keeps_python = bool(tree.ending_in("gazelle_python.yaml")) or any(
        d.key.startswith("python_") and d.key != "python_extension"
        for package in packages
        for d in package.directives
    )
    if keeps_python:
        visibility = {"visibility": {"new": states[""].visibility()}}
        layers.append(Layer("", _DEFAULTS | visibility, "preset:rules_python"))
    for package in packages:
        above = next(states[folder] for folder in ancestors(package.name) if folder in states)
        state = states[package.name] = replace(above)
        settings: Settings = {}
        for directive in package.directives:
            try:
                settings = merged(settings, _settings(directive, package, state))
            except ValueError:
                findings.append(_unsupported(directive, package))
        if state != above:
            settings["visibility"] = {"new": state.visibility()}
        layers.append(Layer(package.name, settings, package.build_file))
    return layers, findings


def _settings(directive: Directive, package: Package, state: _Inherited) -> Settings:
    """Raises ValueError for a Python directive that cannot be followed."""
    folder, key, value = package.name, directive.key, directive.value
    items = [item.strip() for item in value.split(",") if item.strip()]
    if key in _SWITCHES and value.lower() in ("true", "false", "1", "0", "t", "f"):
        return _SWITCHES[key](value.lower() in ("true", "1", "t"))
    if key in _NAMES and value:
        return {"generate": {_NAMES[key]: value.replace("$package_name$", "{package}")}}
    match [key, *value.split()]:
        case ["resolve", "py", module, label] | ["resolve", "py", "py", module, label]:
            return {"resolve": {module: absolute(label, folder)}}
        case ["exclude", _, *_] if has_few_wildcards(value):
            return {"exclude": [rebased("/" + value.removeprefix("./").replace("\\", "/"), folder)]}
        case ["ignore", *_]:
            return {"exclude": [f"/{escaped(package.build_file)}"]}
        case ["map_kind", kind, name, load] if kind in _ROLES and name.isidentifier():
            macro = {"name": name, "load": absolute(load, folder), "role": _ROLES[kind]}
            rule = {"files": [f"/{escaped(folder)}/"] if folder else [], "macro": name}
            rule |= {"role": _ROLES[kind], "replaces": [kind]}
            return {"macros": [macro], "generate": {"rules": [rule]}}
        case ["alias_kind", name, kind] if kind in _ROLES:
            return {"macros": [{"name": name, "role": _ROLES[kind]}]}
        case ["python_extension", "enabled" | "disabled"]:
            return {"enabled": value == "enabled"}
        case ["python_root"]:
            state.root = folder
            return {"roots": [folder]}
        case ["python_generation_mode", mode] if mode in _MODES:
            return {"generate": _MODES[mode]}
        case ["python_default_visibility", _]:
            state.default_visibility = _DEFAULT_VISIBILITY if value == "DEFAULT" else value
        case ["python_visibility", label]:
            state.more_visibility = [*state.more_visibility, label]
        case ["python_test_file_pattern", _, *_] if _are_patterns(items):
            return {"generate": {"tests": items}}
        case ["python_ignore_files", _, *_]:
            return {"generate": {"skip": [rebased(escaped(name), folder) for name in items]}}
        case ["python_ignore_dependencies", _, *_]:
            return {"ignore_imports": items}
        case ["python_manifest_file_name", name]:
            return {"pip": {"manifest": name}}
        case ["python_label_convention", form] if "$distribution_name$" in form:
            return {"pip": {"label": "@{hub}//" + form.replace("$distribution_name$", "{name}")}}
        case ["python_label_normalization", "snake_case" | "pep503" | "none"]:
            return {"pip": {"normalize": value}}
        case ["resolve" | "resolve_regexp", "py", *_]:
            raise ValueError(key)
        case _ if key.startswith("python_"):
            raise ValueError(key)
    return {}


def _are_patterns(items: list[str]) -> bool:
    return all(has_few_wildcards(item) and not re.search(r"[\\!]", item) for item in items)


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
