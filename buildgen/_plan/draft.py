"""The workspace as the plan would leave it, and the edits that lead there."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TypeVar, cast

from msgspec.structs import replace

from buildgen._bazel import edits
from buildgen._bazel.edits import Call, Edit, Element, Value
from buildgen._bazel.label import absolute, name_of, package_of
from buildgen._bazel.outline import Outline
from buildgen._bazel.rules import Attribute, Package, Rule
from buildgen._findings import Code, Finding
from buildgen._memo import recent
from buildgen._plan.loads import Loads
from buildgen._plan.neighbours import Neighbours
from buildgen._plan.references import References
from buildgen._plan.scope import Scope
from buildgen._policy.schema import Policy
from buildgen._resolve.index import Index
from buildgen._resolve.overlay import Overlay
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename, join, parent
from buildgen._workspace.tree import BUILD_NAMES

_Result = TypeVar("_Result")


@dataclass
class Carried:
    """What one round of a plan tells the later ones."""

    moved_packages: dict[str, str] = field(default_factory=dict)
    """The new folder by the old."""
    arrived: set[str] = field(default_factory=set)
    """Targets that were moved or made, which their users have to see."""
    vacated: set[str] = field(default_factory=set)
    """Packages that have lost a rule."""
    opened: set[str] = field(default_factory=set)
    """Packages that are new."""
    recalled: set[str] = field(default_factory=set)
    """Packages whose deleted BUILD file is back, for as long as its rules take to move."""


class Draft:
    """Each change goes into an overlay of the index, where later steps see it, and into an edit."""

    def __init__(self, base: Index, scope: Scope, carried: Carried | None = None) -> None:
        self.base = base
        self.overlay = Overlay(base)
        self.index = self.overlay.index
        self.scope = scope
        self.references, self.loads = References(self), Loads(self)
        self.neighbours = Neighbours(self)
        self.findings: list[Finding] = []
        self.workspace_findings: list[Finding] = []
        """Those of the findings that came from `on_workspace`."""
        self.new_rules: dict[str, dict[str, Value]] = {}
        self.removed: set[str] = set()
        self.successors: dict[str, set[str]] = {}
        """For a library that has lost files to others, the labels of those."""
        self.deleted: dict[str, list[str]] = {}
        """The deleted files that each target has lost."""
        self.exported: set[str] = set()
        """Files that a target of another package now lists."""
        self.released: set[str] = set()
        """Files whose export may have become needless."""
        self.carried = deepcopy(carried or Carried())
        self.moved_files: dict[str, str] = {}
        """The new path by the one that BUILD files have."""
        self.wanted_files: dict[str, bytes] = {}
        """Sources that the workspace must get before this plan can be whole."""
        self.is_edited = False
        """Set by every edit."""
        self._lists: dict[str, dict[str, tuple[list[Element], list[Element]]]] = {}
        self._rule_edits: dict[str, list[Edit]] = {}
        self._file_edits: dict[str, list[Edit]] = {}
        self.is_open = cache(self._is_open)
        self.outline = cache(
            lambda name: Outline(self.references.read(self.package(name).build_file))
        )

    def targets(self) -> list[Target]:
        """Those that are being planned, as they now stand."""
        by_label, part = self.index.targets.by_label, self.index.part
        return [by_label[x] for x in part.focus if x in by_label] if part else [*by_label.values()]

    def sources(self) -> Iterable[str]:
        """Those that are being planned."""
        if not self.index.part:
            return self.index.sources
        return dict.fromkeys(path for target in self.targets() for path in target.sources)

    def on_workspace(self, step: Callable[..., _Result], *arguments: object) -> _Result | None:
        """Take a step that is about no one target, unless only some are being planned."""
        if self.index.part:
            return None
        known = len(self.findings)
        result = step(*arguments)
        self.workspace_findings += self.findings[known:]
        return result

    def policy(self, package: str) -> Policy:
        return self.index.policies.at(package)

    def package(self, name: str) -> Package:
        package = self.index.packages.get(name)
        assert package, name
        return package

    def is_managed(self, package: str) -> bool:
        return self.package(package).managed or self.policy(package).managed

    def home_of(self, path: str) -> str:
        """The package of a file, counting those that the plan creates."""
        packages, existing = self.index.packages.python, self.index.tree.build_files
        folder = parent(path)
        while folder and folder not in packages and folder not in existing:
            folder = parent(folder)
        return folder

    def is_ours(self, target: Target) -> bool:
        """Whether it is managed or new, and so holds nothing that people chose."""
        return target.is_managed or target.label in self.new_rules

    def deps_of(self, label: str) -> list[str]:
        """At run time, with every change so far, which `index.graph` may not have seen."""
        if (target := self.index.targets.by_label.get(label)) is None:
            return []
        written = (absolute(x, target.package) for x in target.rule.values(target.macro.deps_attr))
        implicit = (absolute(text, "") for text in target.macro.implicit_deps)
        return list(map(self.index.canonical, (*written, *implicit)))

    def _is_open(self, name: str) -> bool:
        """Whether a package is buildgen's to edit and report on."""
        package = self.package(name)
        return not (
            package.problem
            or package.build_file in self.scope.locked
            or name in self.index.tree.links
            or self.index.policies.is_excluded(package.build_file)
        )

    def concerns(self, target: Target) -> bool:
        return self.is_open(target.package) and (
            self.scope.is_everything
            or target.label in self.new_rules
            or any(
                map(self.scope.covers_target, [target, *self.index.targets.sharing_with(target)])
            )
        )

    def may_edit(self, target: Target) -> bool:
        return target.rule.editable and self.concerns(target)

    def may_edit_rule(self, label: str) -> bool:
        """For a rule of any kind."""
        if target := self.index.targets.by_label.get(label):
            return self.concerns(target)
        return self.may_edit_file(package_of(label))

    def may_edit_file(self, package: str) -> bool:
        return self.is_open(package) and self.scope.covers(self.package(package).build_file)

    def is_on(self, code: Code, package: str) -> bool:
        return self.policy(package).severity.get(code) != "off"

    def report(self, finding: Finding) -> None:
        folder = parent(finding.build_file or finding.path)
        severity = self.policy(folder).severity.get(cast(Code, finding.code), "error")
        if severity != "off" or finding.is_drift:
            is_error = severity == finding.severity == "error"
            self.findings.append(finding._replace(severity="error" if is_error else "warning"))

    def drift(
        self,
        code: Code,
        label: str,
        message: str,
        subject: str,
        at: tuple[str, int] | None = None,
        *,
        done: str,
    ) -> None:
        """Report what an edit to a rule fixes. The cause is the rule, or lies `at` a line."""
        rule = self.index.place(label)
        about = message, label, subject
        self.report(Finding(code, *(at or rule), *about, build_file=rule.path, done=done))

    def file_drift(
        self, code: Code, package: str, message: str, subject: str, line: int = 1, *, done: str
    ) -> None:
        """Report what an edit to a BUILD file fixes, where that is about no one rule."""
        path = self.package(package).build_file
        self.report(Finding(code, path, line, message, "", subject, build_file=path, done=done))

    def leave(self, code: Code, label: str, message: str, remedy: str, subject: str = "") -> None:
        """Report what a person has to do to a rule."""
        self.report(Finding(code, *self.index.place(label), message, label, subject, remedy=remedy))

    def add_package(self, name: str, opening: bytes | None, file_name: str = "") -> None:
        """With no `opening`, it is managed."""
        if opening is None:
            repo = self.index.facts.repo_file
            visibility, testonly = repo.default_visibility, repo.default_testonly
            package = Package(
                name, "", default_visibility=visibility, default_testonly=testonly, managed=True
            )
        else:
            package = self.index.facts.trial(name, opening.decode(errors="surrogateescape"), ())
            self.edit_file(name, edits.StartFile(opening))
        build_file = self.new_build_file(name, file_name)
        self.overlay.add_package(package._replace(build_file=build_file))
        self.carried.opened.add(name)
        self.is_edited = True

    def new_build_file(self, folder: str, preferred: str = "") -> str:
        """Its path. Where case is ignored, `BUILD` cannot stand beside anything called `build`."""
        tree, exists = self.index.tree, self.index.facts.files.exists
        beside = (*tree.folders.get(folder, ()), *tree.subfolders.get(folder, ()))
        taken = set(map(str.lower, beside))
        wanted = preferred or self.policy(folder).generate.build_file_name
        names = (self._usual_build_name if wanted == "auto" else wanted, *BUILD_NAMES)
        # The tree lacks a folder that is ignored, as one for the output of a build often is.
        free = (x for x in names if not (x.lower() in taken or exists(join(folder, x.lower()))))
        return join(folder, next(free, names[0]))

    def can_create(self, build_file: str) -> bool:
        """Whether policy allows this new BUILD file, Bazel would read it, and its name is free."""
        index, folder = self.index, parent(build_file)
        return (
            index.policies.at(folder).generate.new_packages
            and index.tree.takes_package(folder)
            and not index.policies.is_excluded(build_file)
            and not index.facts.files.exists(build_file)
        )

    @cached_property
    def _usual_build_name(self) -> str:
        names = Counter(map(basename, self.index.tree.build_files.values()))
        return max(BUILD_NAMES, key=names.__getitem__)

    def add_rule(
        self, package: str, rule: Rule, attrs: Mapping[str, Value], hidden: Iterable[Rule] = ()
    ) -> str:
        label = f"//{package}:{rule.name}"
        self.overlay.add_hidden_rules(package, hidden)
        self.new_rules[label], self.is_edited = dict(attrs), True
        new = with_attributes(rule, attrs)
        if set(rule.values("srcs")) > set(new.values("srcs")):  # its macro adds some, as a runner
            new = replace(new, attrs=new.attrs | {"srcs": rule.attrs["srcs"]})
        self.overlay.put_rule(label, new)
        return label

    def remove_rule(self, label: str) -> None:
        self.overlay.remove_rule(label)
        self.removed.add(label)
        self.carried.vacated.add(package_of(label))
        self._lists.pop(label, None)
        self._rule_edits[label] = []
        self.edit_rule(label, edits.RemoveRule(name_of(label)))

    def remove_hidden_target(self, target: Target, srcs: Iterable[str]) -> None:
        """Its macro declares it for these entries of the call's `srcs`."""
        edit = edits.ChangeList(target.rule.call, "srcs", remove=tuple(srcs))
        self.edit_file(target.package, edit)
        self.overlay.remove_target(target.label)
        self.removed.add(target.label)

    def change_kind(self, label: str, changed: Rule) -> None:
        if changed.kind != self._rule(label).kind:
            self.edit_rule(label, edits.ChangeKind(changed.name, changed.kind))
        self.overlay.put_rule(label, changed)

    def set_attribute(self, label: str, attr: str, value: Value | None) -> None:
        rule = self._rule(label)
        attrs = {key: held for key, held in rule.attrs.items() if key != attr}
        if value is not None:
            attrs[attr] = _attribute(value, rule.line)
        if label not in self.new_rules:
            self.edit_rule(label, edits.SetAttribute(rule.name, attr, value))
        elif value is None:
            del self.new_rules[label][attr]
        else:
            self.new_rules[label][attr] = value
        self.overlay.put_rule(label, replace(rule, attrs=attrs))

    def change_list(
        self, label: str, attr: str, add: Iterable[Element] = (), remove: Iterable[Element] = ()
    ) -> None:
        add, remove = list(add), list(remove)
        if not (add or remove):
            return
        self.is_edited = True
        if (attrs := self.new_rules.get(label)) is not None:
            first = attrs.get(attr, ())
            attrs[attr] = _without([*(first if isinstance(first, tuple) else ()), *add], remove)
        else:
            added, removed = self._lists.setdefault(label, {}).setdefault(attr, ([], []))
            added += add
            removed += remove
        rule = self._rule(label)
        held = rule.attrs.get(attr) or Attribute((), (), rule.line)
        gone = set(remove)
        pairs = zip(held.values, held.lines, strict=True)
        kept = [(text, line) for text, line in pairs if not (line and text in gone)]
        kept += [(text, held.line) for text in add if not isinstance(text, Call)]
        values, lines = tuple(text for text, _ in kept), tuple(line for _, line in kept)
        held = replace(held, values=values, lines=_shared(lines))
        rule = replace(rule, attrs=rule.attrs | {attr: held})
        self.overlay.put_rule(label, rule, has_same_sources=attr != "srcs")

    def edit_rule(self, label: str, edit: Edit) -> None:
        self.is_edited = True
        self._rule_edits.setdefault(label, []).append(edit)

    def edit_file(self, package: str, edit: Edit) -> None:
        self.is_edited = True
        self._file_edits.setdefault(package, []).append(edit)

    def withdraw_edit(self, package: str, edit: Edit) -> None:
        self._file_edits[package] = [x for x in self._file_edits.get(package, ()) if x != edit]

    def edits(self) -> dict[str, list[Edit]]:
        """By BUILD file."""
        found = {package: list(listed) for package, listed in self._file_edits.items()}
        for label in dict.fromkeys([*self.new_rules, *self._rule_edits, *self._lists]):
            found.setdefault(package_of(label), []).extend(self._edits_of(label))
        return {self.package(name).build_file: found[name] for name in sorted(found) if found[name]}

    def _edits_of(self, label: str) -> list[Edit]:
        name, others = name_of(label), self._rule_edits.get(label, [])
        lists = self._lists.get(label, {}).items()
        if label not in self.new_rules:
            changes = [
                edits.ChangeList(
                    self._rule(label).call,
                    attr,
                    _without(add, gone),
                    _without(gone, add),
                    stays_if_empty=bool(gone) and self._needs_empty_argument(label, attr),
                )
                for attr, (add, gone) in lists
            ]
            return others + [change for change in changes if change.add or change.remove]
        filled = tuple(item for item in self.new_rules[label].items() if item[1] != ())
        before_line = self.package(package_of(label)).closing_line
        return [edits.AddRule(name, self._rule(label).kind, filled, before_line), *others]

    def _needs_empty_argument(self, label: str, attr: str) -> bool:
        """A macro may require its deps, or put defaults in their place."""
        rule = self._rule(label)
        found = rule.expansion
        if label not in self.index.targets.by_label:
            return attr != "visibility"
        if not found or found.is_reexport or attr != found.deps_attr or rule.values(attr):
            return False
        package = self.index.packages.in_full(package_of(label))
        rules = package.rules + package.hidden_rules if package else ()
        return not any(
            x.name == rule.name and x.expansion and x.expansion.may_drop_deps for x in rules
        )

    def _rule(self, label: str) -> Rule:
        if target := self.index.targets.by_label.get(label):
            return target.rule
        return self.index.packages.rules(package_of(label))[name_of(label)]


def with_attributes(rule: Rule, attrs: Mapping[str, Value]) -> Rule:
    written = {attr: _attribute(value, 1) for attr, value in attrs.items()}
    return replace(rule, attrs=rule.attrs | written)


def _attribute(value: Value, line: int) -> Attribute:
    if isinstance(value, edits.Code):
        return Attribute((), (), line, complete=False, extendable=False)
    values = tuple(map(str, value)) if isinstance(value, tuple) else (str(value),)
    return Attribute(values, _shared((line,) * len(values)), line)


@recent
def _shared(lines: tuple[int, ...]) -> tuple[int, ...]:
    """New rules come by the thousand, and all stand at one line."""
    return lines


def _without(elements: list[Element], others: list[Element]) -> tuple[Element, ...]:
    unwanted = set(others)
    return tuple(element for element in dict.fromkeys(elements) if element not in unwanted)
