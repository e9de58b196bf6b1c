"""Modules that no source file shows: protos, extensions and other generated code."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product

from buildgen._bazel.label import absolute, is_external, package_of, path_of
from buildgen._bazel.packages import Packages
from buildgen._bazel.rules import Rule
from buildgen._graph.search import reachable
from buildgen._guess.rules import (
    builds_extension,
    bundles_files,
    is_about_python,
    is_library,
    is_python_target,
)
from buildgen._policy.patterns import filled
from buildgen._policy.policies import Policies
from buildgen._policy.schema import Macro
from buildgen._resolve.macros import Macros
from buildgen._resolve.targets import Target, Targets
from buildgen._workspace.paths import join, parent
from buildgen._workspace.tree import Tree

_CARRYING = frozenset({"data", "pyi_srcs"})
_BINARY_SUFFIXES = (".so", ".pyd")


class GeneratedModules:
    """The rules that generate each module, by its stem: the path of its file, without suffix."""

    def __init__(
        self,
        tree: Tree,
        packages: Packages,
        policies: Policies,
        macros: Macros,
        targets: Targets,
        known: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self._tree = tree
        self._packages = packages
        self._policies = policies
        self._macros = macros
        self._targets = targets
        self._in_package = cache(self._collected)
        self.followed: set[str] = set()
        """The rules whose attributes policy has told to look at."""
        self.known = self._collected(*packages.python) if known is None else known
        """What the packages that are about Python provide."""

    def labels(self, stem: str) -> tuple[str, ...]:
        """Of a module, or else of the `__init__` of a package of that name."""
        return self._labels(stem) or self._labels(join(stem, "__init__"))

    def _labels(self, stem: str) -> tuple[str, ...]:
        found = self.known.get(stem)
        if not found and (package := self.on_demand_package(parent(stem))) is not None:
            found = self._in_package(package).get(stem)
        return tuple(dict.fromkeys(found or ()))

    def providers(self, package: str) -> set[str]:
        """The labels that provide a module there, among them those that only policy knows of."""
        return {label for labels in self._in_package(package).values() for label in labels}

    def on_demand_package(self, folder: str) -> str | None:
        """The package of a folder, if `known` leaves out what it provides."""
        package = self._tree.enclosing_package(folder)
        return None if package in self._packages.python else package

    def _collected(self, *packages: str) -> dict[str, list[str]]:
        """A call comes before the library that holds a module, and that before a bare maker."""
        found: dict[str, list[str]] = {}
        wrapped: dict[str, list[str]] = {}
        bare: dict[str, list[str]] = {}
        for package in packages:
            policy = self._policies.at(package)
            calls, hidden = self._packages.rules(package), self._packages.hidden_rules(package)
            for rule in (*calls.values(), *hidden.values()):
                macro = self._macros.declared(rule.load, rule.symbol, policy)
                label = f"//{package}:{rule.name}"
                target = self._targets.by_label.get(label)
                if macro and macro.provides:
                    for stem, owner in self._by_policy(rule, package, macro):
                        found.setdefault(stem, []).append(owner)
                    continue
                if not target and (library := _library_name(rule)):
                    for stem in self._listed_outputs(rule, package):
                        found.setdefault(stem, []).append(f"//{package}:{library}")
                if target and target.role == "library" and _may_carry(target):
                    for stem in self._carried(rule, package):
                        wrapped.setdefault(stem, []).append(label)
                if builds_extension(rule.symbol) or (is_about_python(rule.symbol) and not target):
                    is_bare = _is_bare(rule) or calls.get(rule.name) is not rule
                    for stem in _by_convention(rule, package):
                        (bare if is_bare else found).setdefault(stem, []).append(label)
        return bare | wrapped | found

    def _listed_outputs(self, rule: Rule, package: str) -> Iterator[str]:
        """A library that a macro makes of generated files alone, as for protos, is no `Target`."""
        for label in (absolute(value, package) for value in rule.values("srcs")):
            is_here = label.endswith(".py") and package_of(label) == package
            if is_here and path_of(label) not in self._tree.python_files:
                yield path_of(label).removesuffix(".py")

    def _carried(self, rule: Rule, package: str) -> Iterator[str]:
        """Extensions and bare stubs that a library holds."""
        for value in rule.values("data") + rule.values("pyi_srcs") + rule.values("srcs"):
            label = absolute(value, package)
            if value.endswith((*_BINARY_SUFFIXES, ".pyi")):
                yield posixpath.splitext(path_of(label))[0]
            elif package_of(label) == package and (held := self._packages.declared(label)):
                is_held_as_source = value in rule.values("srcs")
                yield from (
                    _by_convention(held, package) if is_held_as_source or _is_bare(held) else ()
                )

    def _by_policy(self, rule: Rule, package: str, macro: Macro) -> Iterator[tuple[str, str]]:
        before, _, after = macro.name_pattern.partition("{base}")
        if not (rule.name.startswith(before) and rule.name.endswith(after)):
            return
        names = {"name": rule.name, "base": rule.name.removeprefix(before).removesuffix(after)}
        for template, target in macro.targets_by_module.items():
            owner = f"//{package}:{filled(target, names)}"
            template = filled(template.removesuffix(".py"), names)
            keys = re.findall(r"\{([\w.]+)\}", template)[:2]
            for labels in product(*(self._followed(rule, package, key) for key in keys)):
                stems = (posixpath.splitext(label)[0] for label in labels)
                values = dict(zip(keys, stems, strict=True))
                if not template.startswith("{"):
                    values = {key: stem.partition(":")[2] for key, stem in values.items()}
                stem = path_of(absolute(filled(template, values), package))
                yield stem, owner
                if "-" in stem:  # protoc makes a name that Python can import
                    yield stem.replace("-", "_"), owner

    def _followed(self, rule: Rule, package: str, key: str) -> list[str]:
        """The labels in an attribute; `deps.srcs` is the `srcs` of each target in `deps`."""
        first, *rest = key.split(".")
        labels = [absolute(value, package) for value in rule.values(first)]
        self.followed.add(f"//{package}:{rule.name}")
        for attr in rest:
            actuals = list(map(self._packages.through_aliases, labels))
            self.followed.update(actuals if attr != "srcs" else ())
            rules = [(self._packages.declared(label), package_of(label)) for label in actuals]
            labels = [
                _as_imported(file, inner, home)
                for inner, home in rules
                if inner and not self._provides(inner, home)
                for value in inner.values(attr)
                for file in self._files_behind(absolute(value, home))
            ]
        return [label for label in labels if not is_external(label)]

    def _provides(self, rule: Rule, package: str) -> bool:
        """Such a rule among the deps of another stands for its own modules."""
        macro = self._macros.declared(rule.load, rule.symbol, self._policies.at(package))
        return bool(macro and macro.provides)

    def _files_behind(self, label: str) -> list[str]:
        """A file, or those of a rule that only bundles them."""

        def members(label: str) -> list[str]:
            rule = self._packages.declared(label)
            texts = rule.values("srcs") if rule and bundles_files(rule.symbol) else ()
            return [absolute(text, package_of(label)) for text in texts]

        return [x for x in reachable([label], members) if not members(x)]


def _as_imported(label: str, rule: Rule, package: str) -> str:
    """Where the prefix attributes of a `proto_library` put one of its files."""
    is_moved = "strip_import_prefix" in rule.attrs or "import_prefix" in rule.attrs
    if not (is_moved and label.endswith(".proto")) or is_external(label):
        return label
    strip = rule.text("strip_import_prefix") if "strip_import_prefix" in rule.attrs else "/"
    folder = posixpath.join("/", package, strip)
    path = posixpath.relpath(f"/{path_of(label)}", folder)
    return "//:" + posixpath.join(rule.text("import_prefix"), path)


def _by_convention(rule: Rule, package: str) -> Iterator[str]:
    if builds_extension(rule.symbol):
        yield join(package, rule.text("module_name") or rule.name.removesuffix(".so"))
    elif is_about_python(rule.symbol):
        for name in rule.values("out") + rule.values("outs"):
            if name.endswith(".py"):
                yield join(package, name.removesuffix(".py"))


def _library_name(rule: Rule) -> str:
    if rule.expansion:
        return (rule.expansion.names or (rule.name,))[0] if rule.expansion.has_library else ""
    return rule.name if is_python_target(rule.symbol) and is_library(rule.symbol) else ""


def _may_carry(target: Target) -> bool:
    return not (target.is_complete and _CARRYING.isdisjoint(target.rule.attrs))


def _is_bare(rule: Rule) -> bool:
    """The published extension rules make only the binary, for Python targets to hold as data."""
    return is_external(rule.load) and builds_extension(rule.symbol)
