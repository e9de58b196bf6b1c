"""Turns the directives of a workspace into layers of policy."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from buildgen._bazel.rules import Directive, Package
from buildgen._errors import BuildgenError
from buildgen._facts.facts import Facts
from buildgen._findings import Finding
from buildgen._policy.gazelle.defaults import defaults, shows_python
from buildgen._policy.gazelle.directive_files import Run, runs_of
from buildgen._policy.gazelle.general import general_settings
from buildgen._policy.gazelle.plugin import python_settings
from buildgen._policy.gazelle.state import State
from buildgen._policy.gazelle.values import UnsupportedError
from buildgen._policy.layers import DEFAULT_PRESET, Layer, Settings, merged
from buildgen._policy.schema import Pip
from buildgen._workspace.paths import ancestors


class Directives:
    """What the directives of some packages come to."""

    def __init__(
        self, packages: Iterable[Package], facts: Facts, plugin_version: Sequence[int]
    ) -> None:
        """`plugin_version` is that of Gazelle's Python plugin, if the workspace shows it."""
        self.layers: list[Layer] = []
        self.findings: list[Finding] = []
        self.failures: dict[str, BuildgenError] = {}
        """By package, why its directives are not all known."""
        runs: list[tuple[Package, Run]] = []
        for package in sorted((x for x in packages if x.directives), key=lambda x: x.name):
            try:
                runs += [(package, run) for run in runs_of(package, facts.files)]
            except BuildgenError as error:
                self.failures[package.name] = error
                runs.append((package, Run(package.build_file, list(package.directives))))
        has_signs = any(shows_python(x) for _, run in runs for x in run.directives)
        # A workspace that has Gazelle for other languages alone keeps buildgen's own defaults.
        if plugin_version or has_signs or facts.tree.ending_in(Pip.manifest):
            settings = defaults(list(plugin_version))
            self.layers.append(Layer("", settings, f"preset:{DEFAULT_PRESET}"))
        self._states = {"": State()}
        self.layers += [self._layer(package, run) for package, run in runs]

    def _layer(self, package: Package, run: Run) -> Layer:
        before = next(self._states[x] for x in ancestors(package.name) if x in self._states)
        state = self._states[package.name] = replace(before)
        settings: Settings = {}
        for directive in run.directives:
            try:
                settings = merged(settings, _said_by(directive, package, state))
            except UnsupportedError as error:
                self.findings.append(_unsupported(directive, run.path, str(error)))
        for part, inherited in zip(state.parts(), before.parts(), strict=True):
            if part != inherited:
                settings = merged(settings, part)
        return Layer(package.name, settings, run.path)


def _said_by(directive: Directive, package: Package, state: State) -> Settings:
    if directive.key.startswith("python_"):
        return python_settings(directive.key, directive.value.strip(), package.name, state)
    return general_settings(directive, package, state)


def _unsupported(directive: Directive, path: str, cause: str) -> Finding:
    text = f"gazelle:{directive.key} {directive.value}".strip()
    return Finding(
        "unsupported-directive",
        path,
        directive.line,
        f"`# {text}` has no effect on buildgen" + (cause and f": {cause}"),
        subject=directive.key,
        remedy="Correct its value, or say the same in buildgen.toml.",
    )
