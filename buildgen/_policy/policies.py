"""The policy that holds in each folder."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from buildgen._bazel.rules import Package
from buildgen._errors import BuildgenError
from buildgen._facts.facts import Facts
from buildgen._findings import Finding
from buildgen._policy.gazelle.layers import Directives
from buildgen._policy.layers import (
    DEFAULT_PRESET,
    Layer,
    Settings,
    as_policy,
    merged,
    preset_texts,
    read_layers,
)
from buildgen._policy.patterns import path_matches
from buildgen._policy.schema import Policy, as_list
from buildgen._workspace.paths import ancestors, is_hidden, is_within, join, parent
from buildgen._workspace.tree import POLICY_FILE


class Policies:
    """The layers of policy, merged for each folder."""

    def __init__(self, layers: Iterable[Layer], text_of: Callable[[str], str]) -> None:
        self._text_of = text_of
        self._layers: dict[str, list[Layer]] = {}
        for layer in layers:
            self._layers.setdefault(layer.folder, []).append(layer)
        self.distinct: dict[str, Policy] = {}
        """The policy of each folder that has a layer of its own."""
        self._settings: dict[str, Settings] = {}
        for folder in sorted(self._layers):
            inherited = (self._settings[f] for f in ancestors(folder) if f in self._settings)
            settings = next(inherited, {})
            for layer in self._layers[folder]:
                settings = merged(settings, layer.settings)
            self._settings[folder] = settings
            self.distinct[folder] = as_policy(settings)
            self._check_macro_names(folder)
        self.at = cache(self._at)
        presets = (x.settings["generate"].get("tests") for x in self._layers[""])
        self.default_tests = next(filter(None, presets))
        """`generate.tests`, as the default preset has it."""

    def _at(self, folder: str) -> Policy:
        return next(self.distinct[above] for above in ancestors(folder) if above in self.distinct)

    def sets(self, folder: str, table: str, key: str) -> bool:
        """Whether some layer states a key, if only at its default."""
        settings = next(self._settings[x] for x in ancestors(folder) if x in self._settings)
        return key in settings.get(table, ())

    def is_excluded(self, path: str) -> bool:
        policy = self.at(parent(path))
        return not policy.enabled or path_matches(policy.exclude, path)

    def locate(self, folder: str, text: str) -> tuple[str, int]:
        return self.find(folder, text) or (POLICY_FILE, 1)

    def find(self, folder: str, text: str) -> tuple[str, int] | None:
        """The file and line of the nearest layer that has `text` as a key or a string."""
        word = re.compile(rf"""(^\s*|["'\s,]){re.escape(text)}(["'\s=,]|$)""")
        for above in ancestors(folder):
            for layer in reversed(self._layers.get(above, ())):
                for number, line in enumerate(self._text_of(layer.origin).split("\n"), start=1):
                    is_comment = line.lstrip().startswith("#") and "gazelle:" not in line
                    if not is_comment and word.search(line):
                        return layer.origin, number
        return None

    def _check_macro_names(self, folder: str) -> None:
        policy = self.distinct[folder]
        known = {name for macro in policy.macros if macro.role for name in as_list(macro.name)}
        name = policy.generate.proto_macro
        if name and not any(x.load and name in as_list(x.name) for x in policy.macros):
            raise BuildgenError(
                f"{self.locate(folder, name)[0]}: generate.proto_macro: "
                f"no entry of [[macros]] says where to load {name!r} from"
            )
        for rule in policy.generate.rules:
            if rule.macro and rule.macro not in known:
                raise BuildgenError(
                    f"{self.locate(folder, rule.macro)[0]}: generate.rules.macro: "
                    f"no entry of [[macros]] gives {rule.macro!r} a role"
                )


class PolicyFiles:
    """The layers that the default preset and the workspace's policy files give."""

    def __init__(self, facts: Facts, root_text: str | None = None) -> None:
        """`root_text` stands in for the root's policy file."""
        self._facts = facts
        self._texts = {name: facts.modules.spell(text) for name, text in preset_texts().items()}
        folders = [f for f, names in facts.tree.folders.items() if POLICY_FILE in names]
        if root_text is not None:
            self._texts[POLICY_FILE] = root_text
            folders = sorted({"", *folders})
        self.default = read_layers(f"preset:{DEFAULT_PRESET}", "", self._settings)
        self.written: list[Layer] = []
        for folder in folders:
            path = join(folder, POLICY_FILE)
            above = (layer for layer in self.written if is_within(folder, layer.folder))
            excluded = [p for layer in above for p in layer.settings.get("exclude", ())]
            if _is_heeded(folder, excluded):
                self.written += read_layers(path, folder, self._settings)

    def with_directives(
        self, packages: Iterable[Package], plugin_version: Sequence[int]
    ) -> tuple[Policies, list[Finding]]:
        """The whole policy, and the findings on Gazelle's directives in these packages."""
        directives = Directives(packages, self._facts, plugin_version)
        policies = Policies(self.default + directives.layers + self.written, self.text)
        for folder, error in directives.failures.items():
            if _is_heeded(folder, policies.at(folder).exclude):
                raise error
        return policies, directives.findings

    def text(self, origin: str) -> str:
        return self._texts[origin] if origin in self._texts else self._facts.files.text(origin)

    def _settings(self, origin: str) -> Settings:
        def parse(data: bytes) -> Settings:
            import tomllib

            from buildgen._policy.plain import plainly_valid

            if origin.startswith("preset:"):  # the tests validate these
                return tomllib.loads(data.decode())
            if (settings := plainly_valid(data)) is not None:
                return settings
            from buildgen._policy.validation import validated

            return validated(origin, data)

        try:
            text = self._texts.get(origin)
            settings: Settings = (
                self._facts.parsed(origin, "policy", parse)
                if text is None
                else self._facts.remember((origin, text), lambda: parse(text.encode()))
            )
        except OSError as error:
            raise BuildgenError(f"{origin}: cannot read this policy: {error.strerror}") from error
        return settings


def _is_heeded(folder: str, excluded: Sequence[str]) -> bool:
    """Whether the policy of a folder counts, so that a run cannot do without it."""
    return not (path_matches(excluded, join(folder, POLICY_FILE)) or is_hidden(folder))
