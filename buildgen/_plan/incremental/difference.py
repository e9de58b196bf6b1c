"""Compares changed files with what they were, and turns down all but the everyday changes.

Those are changes to the text of owned sources, and to the `deps` and `visibility` of targets.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from msgspec.structs import astuple, replace

from buildgen._bazel.rules import Attribute, Package, Rule
from buildgen._errors import WholePlanNeeded
from buildgen._plan.footprints import ends_of, goals_of
from buildgen._plan.references import commented_strings, mention_keys
from buildgen._python.lookups import Lookup
from buildgen._python.source import OPTIONAL
from buildgen._resolve.dep_graph import Dep, count_spellings
from buildgen._resolve.index import Index
from buildgen._resolve.root_signs import signs_in
from buildgen._resolve.summary import IndexSummary
from buildgen._resolve.trail import (
    WORKSPACE,
    Trail,
    comments_of,
    lookups_in,
    users_of,
    visibility_of,
)
from buildgen._workspace.paths import parent
from buildgen._workspace.tree import Tree


def require_everyday(tree: Tree, summary: IndexSummary, paths: Iterable[str]) -> None:
    """No index can be made from the summary once any other file has changed."""
    for path in paths:
        is_source = path in summary.owners and path in tree.python_files
        if not (is_source or tree.build_files.get(parent(path)) == path):
            raise WholePlanNeeded(f"{path} has changed")


class Difference:
    """Between two indexes with one summary. Raises `WholePlanNeeded` if it is too deep."""

    def __init__(self, before: Index, after: Index, paths: Collection[str], trail: Trail) -> None:
        self._shared = trail.keys.get(WORKSPACE, ())
        self._before, self._after = before, after
        self.targets: dict[str, set[str]] = {}
        """Those whose sources or rule have changed, each with where its changed edges lead."""
        self.keys: set[str] = set()
        """The keys of a trail under which something else would now be read."""
        self.deps: set[str] = set()
        """The labels on which some target has gained, lost, moved or respelled a dep."""
        self.imported: set[str] = set()
        """The labels and names that would serve the imports which have come or gone."""
        self.with_new_visibility: set[str] = set()
        self._old_deps: list[Dep] = []
        self._new_deps: list[Dep] = []
        # Until the BUILD files are known to declare what they did, the summary may mislead.
        build_files = (path for path in paths if not path.endswith(".py"))
        for rules in [rules for path in build_files for rules in self._changed_rules(path)]:
            self._compare_rule(*rules)
        for path in (path for path in paths if path.endswith(".py")):
            self._compare_source(path)
        self.keys.update(paths, self.targets, map(users_of, self.deps))

    def spellings(self, old: Counter[Dep]) -> Counter[Dep]:
        """Aliases and repositories are known by their uses, so each must keep some."""
        aliased, new = self._before.graph.aliases, old.copy()
        new.subtract(count_spellings(self._old_deps, aliased))
        new.update(count_spellings(self._new_deps, aliased))
        if {dep.written for dep in +new} != {dep.written for dep in old}:
            raise WholePlanNeeded("a wheel or alias has its first user, or has lost its last")
        return +new

    def _compare_source(self, path: str) -> None:
        before, after = self._before, self._after
        if _outline(after, path) != _outline(before, path):
            raise WholePlanNeeded(f"{path} shows other targets something new")
        if lookups_in(path) in self._shared and _lookups(after, path) != _lookups(before, path):
            self.keys.add(lookups_in(path))
        old, new = (
            {
                (x.resolution.module, x.resolution.files, x.kind): x
                for x in index.matches.imports.of_file(path)
            }
            for index in (before, after)
        )
        items = [(old | new)[key] for key in old.keys() ^ new.keys()]
        self.keys.update(users_of(file) for item in items for file in item.resolution.files)
        self.imported.update(*goals_of(items))
        for label in after.targets.owners[path]:
            self.targets.setdefault(label, set()).update(ends_of(after, items))

    def _changed_rules(self, path: str) -> Iterator[tuple[str, Rule, Rule]]:
        name, facts = parent(path), self._after.facts
        if facts.concerns_python(name) != (name in self._after.packages.python):
            raise WholePlanNeeded(f"{path} has begun or ceased to speak of Python")
        try:
            self.keys.update(mention_keys(path, facts.files.read(path)))
        except OSError as error:
            raise WholePlanNeeded(f"{path} cannot be read") from error
        is_asked = comments_of(path) in self._shared
        if is_asked and commented_strings(facts, path) != commented_strings(
            self._before.facts, path
        ):
            self.keys.add(comments_of(path))
        if path not in facts.audited:
            return
        old, new = (_without_lines(x.packages.get(name)) for x in (self._before, self._after))
        if _with_names_alone(old) != _with_names_alone(new) or new.problem:
            raise WholePlanNeeded(f"{path} has changed beyond its rules' attributes")
        for was, now in zip(
            old.rules + old.hidden_rules, new.rules + new.hidden_rules, strict=True
        ):
            if was != now:
                yield f"//{name}:{now.name}", was, now

    def _compare_rule(self, label: str, old: Rule, new: Rule) -> None:
        target = self._after.targets.by_label.get(label)
        attrs = {x for x in old.attrs | new.attrs if old.attrs.get(x) != new.attrs.get(x)}
        is_same_call = replace(old, attrs={}) == replace(new, attrs={})
        if not (target and is_same_call and attrs <= {*target.deps_attrs, "visibility"}):
            raise WholePlanNeeded(f"{label} has changed beyond its deps and visibility")
        if "visibility" in attrs:
            self.with_new_visibility.add(label)
            self.keys.add(visibility_of(label))
        was, now = (
            [replace(x, line=0) for x in y.graph.deps(label)] for y in (self._before, self._after)
        )
        changed = set(was).symmetric_difference(now)
        is_named_as_file = any(dep.written.endswith(".py") for dep in changed)
        is_umbrella = target.is_umbrella or self._after.umbrellas.is_umbrella(label)
        stands_for_others = is_umbrella and attrs != {"visibility"}
        if is_named_as_file or stands_for_others or ("visibility" in attrs and target.real_labels):
            raise WholePlanNeeded(f"{label} bears on more than its own deps")
        sure = set(self._before.graph.sure_deps(label)) ^ set(self._after.graph.sure_deps(label))
        self.targets[label] = sure.union(dep.label for dep in changed)
        self.deps |= self.targets[label]
        self._old_deps += was
        self._new_deps += now


def _outline(index: Index, path: str) -> tuple[object, ...]:
    """All that the summary, and the steps for the whole workspace, take from an owned source."""
    source, frameworks = index.sources[path], index.matches.imports.frameworks.uses.names
    return (
        source._replace(imports=(), extra_deps=tuple((x, 0) for x, _ in source.extra_deps)),
        {
            (top, not x.level)
            for x in source.imports
            if (top := x.module.partition(".")[0]) in frameworks
        },
        {replace(x, line=0) for x in source.imports if x.kind & OPTIONAL},
        index.testing.is_named_as_test(path),
        signs_in(index, path),
    )


def _lookups(index: Index, path: str) -> list[set[Lookup]]:
    kinds = astuple(index.data.lookups_of(path, False))
    return [{replace(lookup, line=0) for lookup in each} for each in kinds]


def _with_names_alone(package: Package) -> tuple[object, ...]:
    names = [[rule.name for rule in rules] for rules in (package.rules, package.hidden_rules)]
    return package._replace(rules=(), hidden_rules=()), names


def _without_lines(package: Package | None) -> Package:
    """A rule's line becomes the number of its call, as hidden rules are known by sharing that."""
    assert package
    lines = sorted(
        {package.closing_line, 0, *(x.line for x in package.rules + package.hidden_rules)}
    )
    calls = {line: number for number, line in enumerate(lines)}
    default = package.default_visibility
    return package._replace(
        rules=tuple(_rule_without_lines(rule, calls) for rule in package.rules),
        hidden_rules=tuple(_rule_without_lines(rule, calls) for rule in package.hidden_rules),
        default_visibility=default and _attribute_without_lines(default),
        directives=tuple(x._replace(line=0) for x in package.directives),
        closing_line=calls[package.closing_line],
    )


def _rule_without_lines(rule: Rule, calls: Mapping[int, int]) -> Rule:
    attrs = {name: _attribute_without_lines(held) for name, held in rule.attrs.items()}
    return replace(rule, line=calls[rule.line], attrs=attrs)


def _attribute_without_lines(held: Attribute) -> Attribute:
    calls = held.calls and tuple(call._replace(line=0) for call in held.calls)
    return replace(held, line=0, lines=tuple(map(bool, held.lines)), calls=calls)
