"""Learns which modules a macro generates, from the deps of those who import them."""

from collections.abc import Iterator
from typing import NamedTuple

from buildgen._bazel.label import absolute, name_of, package_of, path_of
from buildgen._bazel.rules import Rule
from buildgen._guess.rules import is_cc_rule
from buildgen._learn.document import Document
from buildgen._learn.evidence import Evidence
from buildgen._report.result import counted
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._workspace.paths import is_within, join, parent, relative

_SHORTEST_NAME = 3


class _Recipe(NamedTuple):
    """How a call of a macro yields a module."""

    symbol: str
    load: str
    name_pattern: str
    target: str
    provides: str


def learn_generated(evidence: Evidence, document: Document) -> None:
    modules: dict[_Recipe, set[str]] = {}
    for match in evidence.witnesses:
        unresolved = [item for item in evidence.imports(match) if item.resolution.is_unresolved]
        for label in evidence.unexplained(match) if unresolved else ():
            target = evidence.index.targets.by_label.get(label)
            if label.startswith("//") and not (target and (target.sources or target.is_umbrella)):
                for item in unresolved:
                    for stem in _stems(evidence, item, package_of(label)):
                        for recipe in _recipes(evidence, label, stem):
                            modules.setdefault(recipe, set()).add(stem)
    _write(_fewest(modules), evidence, document)


def _stems(evidence: Evidence, item: ResolvedImport, package: str) -> Iterator[str]:
    """Where in a package the file of an unresolved import would lie."""
    tree = evidence.index.tree
    for root in evidence.index.roots.above(parent(item.path)):
        stem = join(root, item.resolution.module.replace(".", "/"))
        if is_within(parent(stem), package) and tree.enclosing_package(parent(stem)) == package:
            # The last part may be a name inside the module, and the folder may be generated too.
            yield parent(stem) if parent(stem).endswith(("_pb2", "_pb2_grpc")) else stem


def _recipes(evidence: Evidence, label: str, stem: str) -> Iterator[_Recipe]:
    package, name = package_of(label), name_of(label)
    rules = evidence.index.packages.rules(package)
    # A macro may add words to the name that it is given.
    words = name.split("_")
    spans = ((a, b) for a in range(len(words)) for b in range(a + 1, len(words) + 1))
    makers = [name] if name in rules else ["_".join(words[a:b]) for a, b in spans]
    for rule in (rules[maker] for maker in makers if maker in rules):
        if rule.load and not is_cc_rule(rule.kind):
            target = name.replace(rule.name, "{name}", 1)
            for pattern, template in _templates(rule, package, relative(stem, package)):
                yield _Recipe(rule.symbol, rule.load, pattern, target, template)


def _templates(rule: Rule, package: str, module: str) -> Iterator[tuple[str, str]]:
    parts = [("{base}", "{name}", rule.name)]
    head, _, tail = rule.name.rpartition("_")
    parts.append((f"{{base}}_{tail}", "{base}", head))
    for attr in filter(rule.arguments.__contains__, ("out", "outs", "srcs", "src", "module_name")):
        paths = (path_of(absolute(value, package)) for value in rule.values(attr))
        stems = (
            relative(path, package).rsplit(".", 1)[0] for path in paths if is_within(path, package)
        )
        parts += [("{base}", f"{{{attr}}}", stem) for stem in stems]
    for pattern, placeholder, text in parts:
        if len(text) >= _SHORTEST_NAME and text in module:
            yield pattern, module.replace(text, placeholder, 1)


def _fewest(modules: dict[_Recipe, set[str]]) -> dict[_Recipe, int]:
    """The recipes that explain most, each with the number of modules that it adds."""
    chosen: dict[_Recipe, int] = {}
    explained: set[str] = set()

    def merit(recipe: _Recipe) -> tuple[object, ...]:
        is_from_file = "{name}" not in recipe.provides and "{base}" not in recipe.provides
        return len(modules[recipe] - explained), is_from_file, -len(recipe.provides), recipe

    while modules and (gain := modules[best := max(modules, key=merit)] - explained):
        # One example proves a recipe only if the module's name starts as the rule's does.
        if len(gain) > 1 or best.provides.startswith(("{name}", "{out}", "{srcs}_pb2")):
            chosen[best] = len(gain)
            explained |= gain
        del modules[best]
    return chosen


def _write(recipes: dict[_Recipe, int], evidence: Evidence, document: Document) -> None:
    by_macro: dict[tuple[str, str], list[_Recipe]] = {}
    for recipe in recipes:
        by_macro.setdefault((recipe.symbol, recipe.load), []).append(recipe)
    for (symbol, load), found in sorted(by_macro.items()):
        pattern = found[0].name_pattern
        found = [recipe for recipe in found if recipe.name_pattern in (pattern, "{base}")]
        provides = {"{out}": found[0].target} if _names_output(evidence, symbol) else {}
        provides |= {recipe.provides: recipe.target for recipe in found}
        entry = document.entry("[[macros]]")
        entry.set("name", symbol)
        entry.set("load", load)
        if pattern != "{base}":
            entry.set("name_pattern", pattern)
        is_own_target = set(provides.values()) == {"{name}"}
        explains = f"explains {counted(sum(map(recipes.__getitem__, found)), 'imported module')}"
        entry.set("provides", list(provides) if is_own_target else provides, explains)


def _names_output(evidence: Evidence, symbol: str) -> bool:
    rules = (rule for package in evidence.index.packages.python.values() for rule in package.rules)
    return any(rule.symbol == symbol and rule.text("out").endswith(".py") for rule in rules)
