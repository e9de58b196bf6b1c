"""What uses each file and each target: the build graph backwards, with doubtful edges left in."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator

from buildgen._bazel.label import (
    absolute,
    is_external,
    name_of,
    package_of,
    path_of,
    without_own_name,
)
from buildgen._bazel.rules import Package, Rule
from buildgen._guess.rules import is_about_python
from buildgen._query.outputs import Outputs
from buildgen._query.statements import NEVER_DEPS, Outline, outline
from buildgen._resolve.index import Index
from buildgen._resolve.matching import TargetDeps
from buildgen._workspace.paths import basename, join, parent
from buildgen._workspace.root import ROOT_MARKERS
from buildgen._workspace.tree import BUILD_NAMES

# Nodes are paths, labels, and these. No path or label starts with a null character.
WHEELS = "\0wheels"
EVERYTHING = "\0everything"

_NAME_BREAK = re.compile(r"[_.-]")


class Users:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._users: defaultdict[str, list[str]] = defaultdict(list)
        self._named: set[str] = set()
        others = sorted(index.tree.build_files.keys() - index.packages.python.keys())
        packages = (*index.packages.python.values(), *index.packages.read(others))
        self.packages = {package.name: package for package in packages}
        self.rules = {
            f"//{package.name}:{rule.name}": rule
            for package in self.packages.values()
            for rule in package.hidden_rules + package.rules
        }
        outputs = Outputs(index.tree, self.rules)
        for package in self.packages.values():
            self._add_package(package, outputs)
        for makers, path in outputs.makers():
            self._link(makers, path)
        for path in index.facts.loadable:
            self._add_statements(path, outline(index.facts, path))
        self._add_repository_files()
        for match in index.matches.all():
            self._add_target(match)

    def of(self, node: str) -> list[str]:
        return self._users.get(node, []) + [
            path for path, _ in self._index.resolver.importers(node)
        ]

    def _link(self, nodes: Iterable[str], user: str) -> None:
        for node in nodes:
            self._users[node].append(user)

    def _add_package(self, package: Package, outputs: Outputs) -> None:
        path = package.build_file
        found = outline(self._index.facts, path)
        self._add_statements(path, found)
        starts = [statement.line for statement in found.statements]
        for rule in package.rules + package.hidden_rules:
            label = f"//{package.name}:{rule.name}"
            self._link([path], label)
            self._add_rule(label, rule)
            if position := bisect_right(starts, rule.line):
                self._link([_statement_node(path, starts[position - 1])], label)
            outputs.add(label, rule, found.statements[position - 1].outputs if position else ())

    def _add_rule(self, label: str, rule: Rule) -> None:
        package = package_of(label)
        for attr, held in rule.attrs.items():
            if _may_name_inputs(rule, attr):
                self._link_labels((absolute(text, package) for text in held.values if text), label)

    def _add_statements(self, path: str, found: Outline) -> None:
        """A statement uses the labels that it spells, and the globals that it names."""
        package = self._index.tree.package_of[parent(path)] or ""
        for name, source, symbol in found.loads:
            if not is_external(label := self._local(absolute(source, package))):
                self._link([path_of(label)], path)
                self._link([_global_node(path_of(label), symbol)], _global_node(path, name))
        starts = (*_label_starts(path), *self._index.facts.own_prefixes)
        for line, defines, names, strings, own_labels, _ in found.statements:
            node = _statement_node(path, line)
            texts = [*own_labels, *(text for text in strings if text.startswith(starts))]
            self._link_labels((absolute(text, package) for text in texts), node)
            self._link((_global_node(path, name) for name in names), node)
            for name in defines:
                self._link([node], _global_node(path, name))

    def _add_repository_files(self) -> None:
        """What sets up other repositories may change any target."""
        tree = self._index.tree
        included = [path for path in self._index.facts.loadable if not path.endswith(".bzl")]
        for path in filter(tree.has_file, [*ROOT_MARKERS, "WORKSPACE.bzlmod", *included]):
            found = outline(self._index.facts, path)
            self._add_statements(path, found)
            self._link(
                [path, *(_statement_node(path, s.line) for s in found.statements)], EVERYTHING
            )

    def _add_target(self, match: TargetDeps) -> None:
        target = match.target
        self._link(target.sources + target.generated, target.label)
        self._link_labels((dep.label for dep in match.deps), target.label)
        self._link_labels((x for item in match.unmet for x in item.owners), target.label)
        resolutions = (item.resolution for item in match.imports)
        if any(found.wheels or not (found.files or found.labels) for found in resolutions):
            self._link([WHEELS], target.label)

    def _link_labels(self, labels: Iterable[str], user: str) -> None:
        for label in map(self._local, labels):
            self._users[label].append(user)
            if label not in self.rules and label not in self._named:
                self._named.add(label)
                self._link(self._behind(label), label)

    def _local(self, label: str) -> str:
        return without_own_name(label, self._index.facts.own_prefixes)

    def _behind(self, label: str) -> Iterator[str]:
        """What a label that names no rule may stand for."""
        package, name = package_of(label), name_of(label)
        if is_external(label):
            yield from [WHEELS] if self._index.wheels.parse(label) else []
            return
        if not name or name in ("__pkg__", "__subpackages__"):
            return
        yield path_of(label)
        if self._index.tree.has_file(path_of(label)):
            return
        # A target that is gone, or one that a macro or rule names after itself: `libNAME.so`.
        yield from (join(package, build_name) for build_name in BUILD_NAMES)
        for found in _NAME_BREAK.finditer(basename(name)):
            head, tail = found.string[: found.start()], found.string[found.end() :]
            for part in (head, head.removeprefix("lib"), tail):
                rule = self.rules.get(f"//{package}:{part}")
                if rule and (rule.load or "." in name):
                    yield f"//{package}:{part}"


def _may_name_inputs(rule: Rule, attr: str) -> bool:
    """To other rules than Python's and `package_group`, these two may be lists like any other."""
    if attr in ("imports", "packages"):
        return not (is_about_python(rule.symbol) or rule.symbol == "package_group")
    return attr not in NEVER_DEPS


def _label_starts(path: str) -> tuple[str, ...]:
    """How the strings of a file begin that may be labels of this workspace."""
    if basename(path) in BUILD_NAMES:
        return ("",)
    absolute_starts = ("//", "@//", "@@//")
    # The relative labels of a macro belong to the package that calls it.
    return absolute_starts if path.endswith(".bzl") else (*absolute_starts, ":")


def _statement_node(path: str, line: int) -> str:
    return f"\0{path}:{line}"


def _global_node(path: str, name: str) -> str:
    return f"\0{path}%{name}"
