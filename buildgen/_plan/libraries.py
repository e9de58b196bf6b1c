"""Gives each group of files one library, keeping the names that managed libraries have."""

from collections import Counter

from buildgen._plan.draft import Draft
from buildgen._plan.grouping import group_files, imported_files
from buildgen._plan.naming import preferred_name
from buildgen._plan.new_rules import NewRules
from buildgen._plan.references import References
from buildgen._plan.roles import Roles
from buildgen._plan.sources import add_files, home_of, remove_files
from buildgen._resolve.needs import parent_inits
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename


class Libraries:
    def __init__(
        self, draft: Draft, references: References, new_rules: NewRules, roles: Roles
    ) -> None:
        self._draft = draft
        self._index = draft.index
        self._references = references
        self._new_rules = new_rules
        self._roles = roles

    def settle(self, new_files: list[str], existing: list[Target]) -> None:
        """`existing` are the libraries whose boundaries follow the imports."""
        while True:
            files = sorted({*new_files, *(path for target in existing for path in target.sources)})
            groups = group_files(self._needs_among(files), self._unit)
            heirs = self._heirs(groups, existing)
            share = {target.label: groups[number] for number, target in heirs.items()}
            fixed = {t.label for t in existing if self._must_stay(t, share.get(t.label))}
            if not fixed:
                break
            existing = [target for target in existing if target.label not in fixed]
        for target in existing:
            self._reshape(target, share.get(target.label, []))
        unit_sizes = Counter(map(self._unit, files))
        for number, group in enumerate(groups):
            if number not in heirs:
                unit, *others = set(map(self._unit, group))
                is_whole = bool(unit) and not others and unit_sizes[unit] == len(group)
                self._create(sorted(group, key=self._rank), is_whole)

    def _needs_among(self, paths: list[str]) -> dict[str, list[str]]:
        free = set(paths)
        needs = {}
        for path in paths:
            files = list(imported_files(self._index, path))
            home = home_of(self._draft, path)
            if self._draft.is_managed(home) or self._draft.policy(home).parent_inits:
                files += parent_inits(self._index, path)
            needs[path] = [file for file in files if file in free]
        return needs

    def _unit(self, path: str) -> str | None:
        home = home_of(self._draft, path)
        if self._draft.policy(home).generate.mode != "package" or basename(path) == "conftest.py":
            return None
        return f"//{home}:{path in self._roles.testonly}"

    def _heirs(self, groups: list[list[str]], existing: list[Target]) -> dict[int, Target]:
        """The library that carries on as each group."""
        group_of = {path: number for number, group in enumerate(groups) for path in group}
        claims: dict[int, list[Target]] = {}
        for target in existing:
            if anchor := self._anchor(target):
                claims.setdefault(group_of[anchor], []).append(target)
        return {
            number: min(targets, key=self._right_to_stay) if targets[1:] else targets[0]
            for number, targets in claims.items()
        }

    def _anchor(self, target: Target) -> str | None:
        """The file that a library is named after, and so follows when its files part."""
        own = [path for path in target.sources if home_of(self._draft, path) == target.package]
        if len(own) > 1:
            generate = self._draft.policy(target.package).generate
            name = target.rule.name.removesuffix("_lib")
            named = [
                p for p in own if preferred_name(generate, p, "library") in (name, f"{name}_lib")
            ]
            return min(named or own, key=self._rank)
        return own[0] if own else None

    def _right_to_stay(self, target: Target) -> tuple[object, ...]:
        rank = self._rank(self._anchor(target) or "")
        return not self._must_stay(target, None), -len(target.sources), rank

    def _must_stay(self, target: Target, share: list[str] | None) -> bool:
        """Whether leaving a library just `share` would lose what a person put there or needs."""
        if share is None and self._new_rules.is_customised(target):
            return True
        return not set(target.sources) <= set(share or ()) and bool(
            self._references.obstacle(target)
        )

    def _rank(self, path: str) -> tuple[object, ...]:
        is_managed = self._draft.is_managed(home_of(self._draft, path))
        return not is_managed, path.count("/"), basename(path) != "__init__.py", path

    def _reshape(self, target: Target, share: list[str]) -> None:
        draft, label = self._draft, target.label
        had, has = set(target.sources), set(share)
        if had == has:
            return
        for path in sorted(had - has):
            message = f"{path} leaves {label}, as its imports group it otherwise"
            draft.drift("regrouped-source", label, draft.place(label), message, path)
        remove_files(draft, label, had - has)
        if not share:
            self._references.remove(target)
            return
        add_files(draft, label, sorted(has - had))
        for path in sorted(has - had):
            draft.drift("regrouped-source", label, (path, 1), f"{path} joins {label}", path)
        if "testonly" in target.rule.attrs and not self._roles.testonly.issuperset(share):
            draft.set_attribute(label, "testonly", None)

    def _create(self, files: list[str], is_whole: bool) -> None:
        testonly = self._roles.testonly.issuperset(files)
        self._new_rules.add("library", files, testonly=testonly, whole_package=is_whole)
