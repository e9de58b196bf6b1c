"""Keeps under a `select` the wheels that exist only on some platforms or Python versions."""

import ast
from functools import cache
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from buildgen._bazel.edits import ChangeSelect, Element
from buildgen._bazel.label import short
from buildgen._bazel.selects import DEFAULT_CONDITION, plain_branches
from buildgen._bazel.selects_in_macros import Definition, bears_select, read_definitions
from buildgen._environment import Environment
from buildgen._findings import Finding
from buildgen._guess.wheels import completes_the_platform
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Verdict
from buildgen._python.cues import TESTS_VERSION
from buildgen._resolve.dep_graph import Dep, is_marked_keep
from buildgen._resolve.target_imports import ResolvedImport
from buildgen._resolve.targets import Target
from buildgen._resolve.trail import users_of
from buildgen._starlark.parse import summands


class _Entry(NamedTuple):
    """An element of a branch that can be edited."""

    key: str
    element: Element
    line: int
    taken_in: frozenset[Environment]


class Selects:
    """Any other `select`, and one with a comment in it, is left as it is."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._index = draft.index
        self._entries = cache(self._read_entries)

    def obstacle(self, target: Target, label: str) -> str:
        """Why a wheel that needs a `select` cannot be given one; empty if all is well."""
        if (keys := self._keys_for(target, label)) is None:
            return ""
        if not keys:
            return "that exists only for some Python versions on some platforms"
        if not self._takes_select(target):
            return f"that needs a `select`, which {target.rule.kind} is not known to take"
        return ""

    def report_absence(self, verdict: Verdict) -> None:
        """A library may be for one platform, but `bazel test //...` runs every test everywhere."""
        target, exists = verdict.target, self._index.wheels.limited_to(verdict.dep.label)
        if not exists or target.role != "test" or "target_compatible_with" in target.rule.attrs:
            return
        for item in (x for x in verdict.imports if x.origin == "import" and not x.kind):
            running = {where.platform for where in self._index.conditions.running(item.place)}
            if "linux" in running.difference(where.platform for where in exists):
                module = item.resolution.module
                about = f"nothing provides {module} on Linux", target.label, module
                remedy = "Lock it for Linux too, guard the import, or set `target_compatible_with`."
                finding = Finding("unresolved-import", *item.place, *about, remedy=remedy)
                self._draft.report(finding._replace(severity="warning"))

    def editable(self, target: Target, dep: Dep) -> Dep:
        """With its line, if it stands in a branch that follows the lock files."""
        wheels = self._index.wheels
        if (wheel := wheels.parse(dep.label)) and completes_the_platform(wheel.name):
            return dep
        is_wheel = wheels.lacking(dep.label) or (target.is_managed and wheels.parse(dep.label))
        if not (is_wheel or (dep.label.startswith("@") and wheels.limited_to(dep.label))):
            return dep
        entries = self._entries_of(target, dep)
        return replace(dep, line=entries[0].line) if entries else dep

    def add(self, target: Target, dep: Dep, element: Element) -> bool:
        """False if it belongs in the plain list."""
        if keys := self._keys_for(target, dep.label):
            # `osx` and `macos` are one constraint, and Bazel rejects a `select` with both.
            if "os:osx" in self._code(target.package, target.rule.call, dep.attr)[0]:
                keys = [key.replace("os:macos", "os:osx") for key in keys]
            edit = ChangeSelect(target.rule.call, dep.attr, add=tuple((x, element) for x in keys))
            self._draft.edit_rule(target.label, edit)
        return bool(keys)

    def remove(self, target: Target, dep: Dep) -> bool:
        """False if it stands in the plain list."""
        if entries := self._entries_of(target, dep):
            edit = ChangeSelect(target.rule.call, dep.attr, remove=tuple(x[:2] for x in entries))
            self._draft.edit_rule(target.label, edit)
        return bool(entries)

    def correct(self, verdict: Verdict) -> None:
        """Move a wheel that is imported, if the lock files now put it elsewhere."""
        draft, target, dep = self._draft, verdict.target, verdict.dep
        if not (dep.attr and self._is_misplaced(verdict)) or self.obstacle(target, dep.label):
            return
        if not draft.is_on("wrong-attribute", target.package):
            return
        if not self.remove(target, dep):
            draft.change_list(target.label, dep.attr, remove=[dep.element])
        if not self.add(target, dep, dep.element):
            draft.change_list(target.label, dep.attr, add=[dep.element])
        keys, shown = self._keys_for(target, dep.label), short(dep.written)
        where = f"under {' and '.join(keys)}" if keys else "in the plain list"
        message = f"{target.label} needs {shown} {where}, as the lock files have it"
        done = f"put {shown} of {target.label} {where}, as the lock files have it"
        draft.drift("wrong-attribute", target.label, message, dep.label, done=done)

    def _keys_for(self, target: Target, label: str) -> list[str] | None:
        """None for the plain list. Empty if no keys can say where the wheel exists."""
        wheel = self._index.wheels.parse(label) if label.startswith("@") else None
        exists = self._index.wheels.limited_to(label)
        if not (wheel and exists) or "target_compatible_with" in target.rule.attrs:
            return None
        every = self._index.wheels.hubs[wheel.hub].environments
        keys = self._index.conditions.select_keys(exists, every)
        if target.is_managed or {x.platform for x in exists} != {x.platform for x in every}:
            return keys
        # People who always import it run the target only on the versions that have it.
        imports = [x for x in self._index.matches.of(target.label).imports if label in x.owners]
        self._index.trail.read(target.label, (users_of(x.path) for x in imports))
        return None if any(map(self._is_made_on_any_version, imports)) else keys

    def _is_made_on_any_version(self, item: ResolvedImport) -> bool:
        index = self._index
        files = [item.path, *(user for user, _ in index.resolver.importers(item.path))]
        return not (item.kind or any(index.sources[x].cues & TESTS_VERSION for x in files))

    def _is_misplaced(self, verdict: Verdict) -> bool:
        """People may know that a target, or an import, is for fewer platforms than it shows."""
        target, dep = verdict.target, verdict.dep
        wheel = self._index.wheels.parse(dep.label)
        if not (wheel and target.rule.call) or "target_compatible_with" in target.rule.attrs:
            return False
        hub = self._index.wheels.hubs[wheel.hub]
        is_limited = wheel.name in hub.limited
        is_unknown = hub.is_broken or hub.is_unified
        if is_unknown or not (is_limited or target.is_managed) or is_marked_keep(target, dep):
            return False
        entries = self._entries_of(target, dep)
        if not (entries or (dep.line and is_limited and not self._has_comment(target, dep))):
            return False
        exists = hub.limited.get(wheel.name, hub.environments)
        held = frozenset().union(*(x.taken_in for x in entries)) if entries else hub.environments
        running = {
            x for item in verdict.imports for x in self._index.conditions.running(item.place)
        }
        if target.is_managed:
            has_idle_key = not all(entry.taken_in for entry in entries)
            return has_idle_key or bool(held - exists or (exists - held) & running)
        is_guarded = all(x.is_guarded for x in verdict.imports) or running.isdisjoint(held - exists)
        return bool(held - exists) and bool(entries or is_guarded)

    def _has_comment(self, target: Target, dep: Dep) -> bool:
        self._index.trail.read(target.label, [target.build_file])
        outline = self._draft.outline(target.package)
        call = outline.rules.get(target.rule.call)
        tokens = call.argument(dep.attr) if call else []
        return any(outline.has_comment(x) for x in tokens if outline.line_of(x) == dep.line)

    def _code(self, package: str, call: str, attr: str) -> tuple[str, int]:
        """An argument as it is written, and the number of lines above it."""
        outline = self._draft.outline(package)
        span = outline.rules[call].argument(attr) if call in outline.rules else []
        return (f"({outline.code(span)})", outline.line_of(span[0]) - 1) if span else ("", 0)

    def _entries_of(self, target: Target, dep: Dep) -> list[_Entry]:
        held = target.rule.attrs.get(dep.attr)
        is_there = (
            held and (held.conditional or held.calls) and target.label not in self._draft.new_rules
        )
        wheel = self._index.wheels.parse(dep.label) or self._index.wheels.lacking(dep.label)
        if not (is_there and wheel and target.rule.call):
            return []
        self._index.trail.read(target.label, [target.build_file])
        entries = self._entries(target.package, target.rule.call, dep.attr, wheel.hub)
        return [entry for entry in entries if entry.element == dep.element]

    def _read_entries(self, package: str, call: str, attr: str, hub: str) -> list[_Entry]:
        (code, above), found = self._code(package, call, attr), list[_Entry]()
        every = self._index.wheels.hubs[hub].environments
        for node in summands(ast.parse(code, mode="eval").body) if "select" in code else ():
            branches = plain_branches(node) or {}
            keys = branches.keys() - {DEFAULT_CONDITION}
            meanings = {key: self._index.conditions.meaning(key, every) for key in keys}
            taken = {key: where for key, where in meanings.items() if where is not None}
            if taken.keys() != keys or "#" in (ast.get_source_segment(code, node) or ""):
                continue
            taken[DEFAULT_CONDITION] = every.difference(*taken.values())
            found += (_Entry(k, x, above + n, taken[k]) for k in branches for x, n in branches[k])
        return found

    def _takes_select(self, target: Target) -> bool:
        """A macro that loops over its deps fails on one."""
        rule, attr = target.rule, target.macro.deps_attr
        if rule.expansion.is_reexport if rule.expansion else rule.symbol == f"py_{target.role}":
            return True
        self._index.trail.read_everything(target.label)
        alike = (
            x.rule for x in self._index.targets.by_label.values() if x.rule.symbol == rule.symbol
        )
        if any(
            x.load == rule.load and attr in x.attrs and x.attrs[attr].conditional for x in alike
        ):
            return True
        facts, loaded = self._index.facts, self._draft.package(target.package).loaded
        if not (rule.expansion and rule.expansion.is_whole):
            return False
        each = (facts.examined(path, list[Definition], read_definitions) for path in loaded)
        return bears_select(rule.symbol, list(chain.from_iterable(each)))
