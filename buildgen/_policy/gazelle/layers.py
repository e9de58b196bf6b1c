"""Turns the directives of each BUILD file into a layer of policy."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from buildgen._bazel.rules import Directive, Package
from buildgen._findings import Finding
from buildgen._policy.gazelle.defaults import defaults, shows_python
from buildgen._policy.gazelle.general import general_settings
from buildgen._policy.gazelle.plugin import python_settings
from buildgen._policy.gazelle.state import State
from buildgen._policy.gazelle.values import UnsupportedError
from buildgen._policy.layers import DEFAULT_PRESET, Layer, Settings, merged
from buildgen._policy.schema import Pip
from buildgen._workspace.paths import ancestors
from buildgen._workspace.tree import Tree


def directive_layers(
    packages: Iterable[Package], tree: Tree, plugin_version: Sequence[int] = ()
) -> tuple[list[Layer], list[Finding]]:
    """`plugin_version` is that of Gazelle's Python plugin, if the workspace shows it."""
    directed = sorted((p for p in packages if p.directives), key=lambda package: package.name)
    layers, findings = [], []
    # A workspace that has Gazelle for other languages alone keeps buildgen's own defaults.
    has_signs = any(shows_python(d) for package in directed for d in package.directives)
    if plugin_version or has_signs or tree.ending_in(Pip.manifest):
        layers.append(Layer("", defaults(list(plugin_version)), f"preset:{DEFAULT_PRESET}"))
    states = {"": State()}
    for package in directed:
        above = next(states[folder] for folder in ancestors(package.name) if folder in states)
        state = states[package.name] = replace(above)
        settings: Settings = {}
        for directive in package.directives:
            try:
                settings = merged(settings, _said_by(directive, package, state))
            except UnsupportedError:
                findings.append(_unsupported(directive, package))
        for part, inherited in zip(state.parts(), above.parts(), strict=True):
            if part != inherited:
                settings = merged(settings, part)
        layers.append(Layer(package.name, settings, package.build_file))
    return layers, findings


def _said_by(directive: Directive, package: Package, state: State) -> Settings:
    if directive.key.startswith("python_"):
        return python_settings(directive.key, directive.value.strip(), package.name, state)
    return general_settings(directive, package, state)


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
