"""Everything that is known of a workspace, before any decision.

Ask `targets.owners` which targets list a file, `resolver` what a file imports and who imports it,
`graph` for deps and dependents, `matches` which dep serves which import, `testing` what starts a
test, and `data` which files a source reads.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import chain, takewhile

from buildgen._bazel.label import package_of, without_own_name
from buildgen._bazel.packages import Packages
from buildgen._bazel.rules import Package, Unexpanded
from buildgen._bazel.visibility import Sight
from buildgen._facts.facts import Facts
from buildgen._findings import Finding, Place
from buildgen._history.change import Change
from buildgen._pip.declarations import Declared
from buildgen._policy.policies import Policies, PolicyFiles
from buildgen._python.source import Source
from buildgen._resolve.conditions import Conditions
from buildgen._resolve.data_files import DataFiles
from buildgen._resolve.dep_graph import DepGraph
from buildgen._resolve.environment import read_declarations
from buildgen._resolve.generated import GeneratedModules
from buildgen._resolve.import_history import ImportHistory
from buildgen._resolve.imports import Resolver
from buildgen._resolve.macros import Macros, described_macros
from buildgen._resolve.matching import Matches
from buildgen._resolve.metadata_uses import MetadataUses
from buildgen._resolve.projects import Projects
from buildgen._resolve.root_signs import find_roots
from buildgen._resolve.roots import Roots
from buildgen._resolve.summary import Part
from buildgen._resolve.targets import Target, TargetReader, Targets
from buildgen._resolve.testing import Testing
from buildgen._resolve.trail import Trail
from buildgen._resolve.umbrellas import Umbrellas
from buildgen._resolve.virtual_deps import VirtualDeps
from buildgen._resolve.wheels import Wheels
from buildgen._workspace.paths import ancestors, basename, join, parent
from buildgen._workspace.tree import Tree


@dataclass(frozen=True)
class Index:
    """All that is known of a workspace. A plan changes an `Overlay` of it, never the index."""

    facts: Facts
    tree: Tree
    policies: Policies
    packages: Packages
    macros: Macros
    targets: Targets
    sources: Mapping[str, Source]
    generated: GeneratedModules
    roots: Roots
    wheels: Wheels
    projects: Projects
    declared: Declared
    findings: Sequence[Finding]
    change: Change = field(default_factory=Change)
    habitual_deps: Mapping[str, Mapping[str, bool]] = field(default_factory=dict)
    """For a new target, the deps that its neighbours have, each with whether they mark it kept."""
    trail: Trail = field(default_factory=Trail)
    part: Part | None = None
    """Set if only some targets are planned. The tables then answer only for single keys."""

    # What follows from the above, worked out as far as it is asked for.
    resolver = cached_property(Resolver)
    graph = cached_property(DepGraph)
    umbrellas = cached_property(Umbrellas)
    matches = cached_property(Matches)
    history = cached_property(ImportHistory)
    conditions = cached_property(Conditions)
    testing = cached_property(Testing)
    data = cached_property(DataFiles)
    metadata_uses = cached_property(MetadataUses)
    virtual_deps = cached_property(VirtualDeps)
    sight = cached_property(lambda self: Sight(self.packages))

    def canonical(self, label: str) -> str:
        """The one label for all the aliases of a target and spellings of a wheel."""
        label = self.as_declared(self.packages.through_aliases(self.as_declared(label)))
        wheel = self.wheels.parse(label) if label.startswith("@") else None
        return wheel.label if wheel else label

    def as_declared(self, label: str) -> str:
        """The label of the call that declares a target, without this repository's name."""
        label = without_own_name(label, self.facts.own_prefixes)
        if label in self.targets.by_label:
            return label
        return self.targets.declared_by.get(label, label)

    def place(self, label: str) -> Place:
        """Where a rule is declared; the first line of its package's BUILD file if not plainly."""
        package, rule = self.packages.get(package_of(label)), self.packages.rule(label)
        assert package, label
        return Place(package.build_file, rule.line if rule else 1)

    def home_root(self, folder: str) -> str:
        """The import root that a new target in this folder has to name in `imports`."""
        for root in self.roots.above(folder):
            if root in self.roots.shared or 2 * self.roots.declared[root] > self.root_sizes[root]:
                return root
        return ""

    @cached_property
    def root_sizes(self) -> Counter[str]:
        """How many targets lie below each import root."""
        if self.part:
            return Counter(self.part.summary.root_sizes)
        owning = (target for target in self.targets.by_label.values() if target.sources)
        return Counter(root for t in owning for root in self.roots.above(parent(t.sources[0])))

    def targets_in(self, package: str) -> list[Target]:
        names = {**self.packages.rules(package), **self.packages.hidden_rules(package)}
        return [x for name in names if (x := self.targets.by_label.get(f"//{package}:{name}"))]

    def is_empty_init(self, path: str) -> bool:
        source = self.sources.get(path)
        return bool(source and not source.has_code and basename(path) == "__init__.py")

    def parent_inits(self, path: str) -> Iterator[str]:
        """The `__init__.py` files with code that Python runs before this file."""
        return (init for init in self._inits_above(parent(path)) if init != path)

    @cached_property
    def _inits_above(self) -> Callable[[str], list[str]]:
        @cache
        def inits(folder: str) -> list[str]:
            root = self.home_root(folder)
            paths = (join(f, "__init__.py") for f in takewhile(root.__ne__, ancestors(folder)))
            return [path for path in paths if path in self.sources and self.sources[path].has_code]

        return inits


def generated_stems(tree: Tree, generated: GeneratedModules, targets: Targets) -> list[str]:
    return [*generated.known, *(x[:-3] for x in targets.owners if x not in tree.python_files)]


def package_reader(facts: Facts, unexpanded: Unexpanded) -> Callable[..., Iterator[Package]]:
    def read(names: Iterable[str], *, in_full: bool = False) -> Iterator[Package]:
        existing = list(filter(facts.tree.build_files.__contains__, names))
        left_out = None if in_full else unexpanded
        if len(existing) == 1:
            return iter([facts.package(existing[0], left_out)])
        return facts.packages(existing, left_out)

    return read


def build_index(
    facts: Facts, stage: Callable[[str], None], policy_text: str | None = None
) -> Index:
    tree = facts.tree
    stage("read BUILD files")
    with_python = {tree.package_of[parent(path)] for path in tree.python_files}
    policy_files = PolicyFiles(facts, policy_text)
    unexpanded = described_macros(policy_files.default + policy_files.written)
    # The largest come first, or one process would still be at them when the others are done.
    names = sorted(tree.build_files.keys() & with_python, key=lambda x: (-len(tree.folders[x]), x))
    begun = facts.packages(names, unexpanded)
    others = filter(facts.concerns_python, sorted(tree.build_files.keys() - with_python))
    pending = chain(begun, facts.packages(others, unexpanded))
    declared = read_declarations(facts)
    by_name = {package.name: package for package in sorted(pending, key=lambda x: x.name)}
    packages = Packages(by_name, package_reader(facts, unexpanded))
    policies, findings = policy_files.with_directives(by_name.values(), declared.gazelle_plugin)

    stage("scan sources")
    paths = [path for path in tree.python_files if not policies.is_excluded(path)]
    loaders = tuple(
        sorted({name.rpartition(".")[2] for p in policies.distinct.values() for name in p.loaders})
    )
    scanned = facts.sources(paths, loaders)
    macros = Macros(facts, declared.rules_python)
    targets = TargetReader(tree, packages, policies, macros).all_targets()
    generated = GeneratedModules(tree, packages, policies, macros, targets)
    wheels = Wheels(facts, policies, declared)
    sources = dict(zip(paths, scanned, strict=True))
    # Excluded targets are not edited, but what they rely on must not be taken from them.
    excluded = [
        path for path in targets.owners if path not in sources and path in tree.python_files
    ]
    sources.update(zip(excluded, facts.sources(excluded, loaders), strict=True))

    facts.has_read_all = True

    stage("index")
    projects = Projects(facts)
    found = find_roots(tree, policies, targets, sources, projects, wheels)
    roots = Roots(tree, found, partial(generated_stems, tree, generated, targets))
    return Index(
        facts, tree, policies, packages, macros, targets, sources, generated, roots, wheels,
        projects, declared, findings,
    )  # fmt: skip
