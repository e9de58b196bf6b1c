"""Gives each group of files one library, keeping the names that managed libraries have."""

from buildgen._bazel.label import absolute
from buildgen._plan.dangling import Dangling
from buildgen._plan.draft import Draft
from buildgen._plan.naming import is_named_after
from buildgen._plan.targets.grouping import Grouping
from buildgen._plan.targets.new_rules import NewRules
from buildgen._plan.targets.removal import Removal
from buildgen._plan.targets.roles import Roles
from buildgen._plan.targets.runfiles import Runfiles
from buildgen._plan.targets.sources import add_files, remove_files
from buildgen._resolve.targets import Target
from buildgen._workspace.paths import basename, join


class Libraries:
    def __init__(self, draft: Draft, new_rules: NewRules, roles: Roles) -> None:
        self._draft = draft
        self._index = draft.index
        self._new_rules = new_rules
        self._roles = roles
        self._dangling = Dangling(draft)
        self._runfiles = Runfiles(draft)

    def settle(self, new_files: list[str], existing: list[Target]) -> None:
        """`existing` are the libraries whose boundaries follow the imports."""
        grouping, heirs, existing = self._arrange(new_files, existing)
        shares = {target.label: grouping.groups[number] for number, target in heirs.items()}
        for target in existing:
            self._reshape(target, shares.get(target.label, []))
            if target.label not in shares:
                self._draft.remove_rule(target.label)
        self._create(grouping, heirs)
        for target in existing:
            if moved := set(target.sources).difference(shares.get(target.label, ())):
                owners = (owner for path in moved for owner in self._index.targets.owning(path))
                self._draft.successors[target.label] = {
                    x.label for x in owners if x.role == "library"
                }

    def _create(self, grouping: Grouping, heirs: dict[int, Target]) -> None:
        new = [number for number in range(len(grouping.groups)) if number not in heirs]
        # A package's name goes to its code rather than to its test helpers.
        new.sort(
            key=lambda n: grouping.is_whole_package(n) and self._is_testonly(grouping.groups[n])
        )
        for number in new:
            files = sorted(grouping.groups[number], key=self._rank)
            self._new_rules.add(
                "library",
                files,
                testonly=self._is_testonly(files),
                whole_package=grouping.is_whole_package(number),
                is_test=self._roles.of(files[0]) == "test",
            )

    def _is_testonly(self, files: list[str]) -> bool:
        return all(map(self._roles.is_testonly, files))

    def _arrange(
        self, new_files: list[str], existing: list[Target]
    ) -> tuple[Grouping, dict[int, Target], list[Target]]:
        """The groups, the library that carries on as each, and the libraries that may change."""
        ties: dict[str, tuple[str, ...]] = {}
        while True:
            files = sorted({*new_files, *(path for target in existing for path in target.sources)})
            grouping = Grouping(self._draft, self._roles, files, ties.values())
            heirs = self._heirs(grouping, existing)
            shares = {target.label: set(grouping.groups[n]) for n, target in heirs.items()}
            losers = [t for t in existing if not shares.get(t.label, set()).issuperset(t.sources)]
            new_ties = {
                target.label: target.sources
                for target in losers
                if target.label not in ties and self._needs_its_files(target)
            }
            if new_ties:
                ties |= new_ties
                continue
            fixed = {t.label for t in losers if t.label not in shares and self._must_stay(t)}
            if not fixed:
                return grouping, heirs, existing
            existing = [target for target in existing if target.label not in fixed]
            ties = {label: tie for label, tie in ties.items() if label not in fixed}

    def _heirs(self, grouping: Grouping, existing: list[Target]) -> dict[int, Target]:
        group_of = {path: number for number, group in enumerate(grouping.groups) for path in group}
        claims: dict[int, list[Target]] = {}
        for target in existing:
            if anchor := self._anchor(target):
                number = group_of[anchor]
                is_whole = grouping.is_whole_package(number)
                if not (is_whole and self._is_for_file(target, anchor)) or self._must_stay(target):
                    claims.setdefault(number, []).append(target)
        return {
            number: min(targets, key=self._right_to_stay) if len(targets) > 1 else targets[0]
            for number, targets in claims.items()
        }

    def _is_for_file(self, target: Target, path: str) -> bool:
        """Whether a library is named after this file rather than after its package."""
        generate, name = self._draft.policy(target.package).generate, target.rule.name
        init = join(target.package, "__init__.py")
        return is_named_after(generate, name, path) and not is_named_after(generate, name, init)

    def _anchor(self, target: Target) -> str | None:
        """The file that a library is named after, and so follows when its files part."""
        draft, name = self._draft, target.rule.name
        generate = draft.policy(target.package).generate
        own = [path for path in target.sources if draft.home_of(path) == target.package]
        if len(own) == 1 and target.label not in draft.deleted:
            return own[0]
        if named := [path for path in own if is_named_after(generate, name, path)]:
            return min(named, key=self._rank)
        deleted = draft.deleted.get(target.label, ())
        has_lost_its_name = generate.mode != "package" and any(
            is_named_after(generate, name, path) for path in deleted
        )
        if not own or has_lost_its_name:
            return min(own or target.sources, key=self._rank) if self._must_stay(target) else None
        return min(own, key=self._rank)

    def _right_to_stay(self, target: Target) -> tuple[object, ...]:
        rank = self._rank(self._anchor(target) or "")
        return not self._must_stay(target), -len(target.sources), rank

    def _must_stay(self, target: Target) -> bool:
        """Whether removing a library would lose what a person put there or refers to."""
        self._index.trail.read_everything()
        return (
            self._new_rules.is_customised(target)
            or self._draft.references.has_comment(target)
            or self._needs_its_files(target)
        )

    def _needs_its_files(self, target: Target) -> bool:
        """Whether any one file may count on what the library has, or be why others use it."""
        self._index.trail.read_everything()
        return (
            ("data" in target.rule.attrs and not self._runfiles.is_all_read(target))
            or self._has_foreign_deps(target)
            or bool(Removal(self._draft).obstacle(target.label))
        )

    def _has_foreign_deps(self, target: Target) -> bool:
        """Deps that the imports would not bring back."""
        index, held = self._index, target.rule.attrs.get(target.macro.deps_attr)
        if held is None:
            return False
        unlisted = (text for text, line in zip(held.values, held.lines, strict=True) if not line)
        is_plain = all(index.wheels.limited_to(absolute(x, target.package)) for x in unlisted)
        if not (is_plain and (held.complete or held.calls)):
            return True
        found = [r for path in target.sources for _, r in index.resolver.imports_of(path)]
        imported = {index.canonical(label) for r in found for label in (*r.chosen, *r.labels)}
        labels = {index.canonical(absolute(text, target.package)) for text in held.values}
        return any(
            label not in index.targets.by_label
            and label not in self._draft.removed
            and not index.wheels.parse(label)
            and not self._dangling.has(target, label)
            for label in labels - imported
        )

    def _rank(self, path: str) -> tuple[object, ...]:
        """The first file of a group gives its library a package and a name."""
        is_managed = self._draft.is_managed(self._draft.home_of(path))
        return not is_managed, path.count("/"), basename(path) != "__init__.py", path

    def _reshape(self, target: Target, share: list[str]) -> None:
        draft, label = self._draft, target.label
        leaving = sorted(set(target.sources).difference(share))
        joining = sorted(set(share).difference(self._index.targets.by_label[label].sources))
        for path in leaving:
            message = f"{path} leaves {label}, as its imports group it otherwise"
            done = f"removed {path} from {label}, as its imports group it otherwise"
            draft.drift("regrouped-source", label, message, path, done=done)
        for path in joining:
            message, done = f"{path} joins {label}", f"moved {path} to {label}, as its imports ask"
            draft.drift("regrouped-source", label, message, path, (path, 1), done=done)
        if leaving:
            remove_files(draft, label, leaving)
        if joining:
            add_files(draft, label, joining)
