"""Decides whether a target may depend on another: by policy, `testonly` and visibility."""

from functools import cache, lru_cache

from buildgen._bazel.label import package_of
from buildgen._bazel.rules import Rule
from buildgen._bazel.visibility import declared_visibility
from buildgen._plan.access.forbid import broken_rule
from buildgen._plan.draft import Draft
from buildgen._plan.verdict import Reason
from buildgen._resolve.dep_graph import Dep
from buildgen._resolve.matching import TargetDeps
from buildgen._resolve.targets import Target


class Access:
    """Finds the objections to a dep."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._index = draft.index
        self._has_forbids = any(policy.forbid for policy in draft.index.policies.distinct.values())
        self._allowed = lru_cache(2)(lambda package, is_testonly: set[str]())
        self._is_testonly = cache(self._is_declared_testonly)
        self.may_widen = cache(self._may_widen)

    def objections(self, match: TargetDeps) -> dict[Dep, Reason]:
        """To the deps that a target has and uses."""
        user, found = match.target, {}
        # But for [[forbid]], what is allowed to one target is allowed to its like neighbours.
        allowed = set() if self._has_forbids else self._allowed(user.package, user.is_testonly)
        for dep in match.deps:
            if dep.written not in allowed and dep.attr and dep.label in match.served:
                if objection := self.objection(user, dep.label, dep.written):
                    found[dep] = objection
                else:
                    allowed.add(dep.written)
        return found

    def objection(self, user: Target, label: str, written: str) -> Reason | None:
        """`written` is the name under which the dep on `label` is, or would be, declared."""
        if self._has_forbids and (reason := self.forbidden(user, label)):
            return reason
        if not user.is_testonly and self._is_testonly(label):
            remedy = f"Move the shared code out of it, or make {user.label} testonly."
            return Reason("it is testonly", code="testonly-import", remedy=remedy)
        if self.is_hidden(written, user.package) and not self.may_widen(written):
            return self.invisibility(written, user.package)
        return None

    def invisibility(self, label: str, viewer: str) -> Reason:
        remedy = (
            f'Add "//{viewer}:__pkg__" to its visibility, or set '
            '`visibility.on_violation = "widen"`.'
        )
        if self._wants_widening(label) and not self._draft.scope.is_everything:
            remedy = f"Sync {self._index.place(label).path} too, or widen its visibility by hand."
        return Reason(f"it is not visible from //{viewer}", code="not-visible", remedy=remedy)

    def forbidden(self, user: Target, label: str) -> Reason | None:
        names = [label, *self._index.graph.aliases.get(label, ())] if self._has_forbids else []
        if rule := broken_rule(self._draft, user.label, names):
            remedy = "Remove the import, or add the pair to `except` in that [[forbid]]."
            text = f"policy forbids it: {rule.reason}"
            return Reason(text, code="forbidden-import", remedy=remedy)
        return None

    def is_hidden(self, label: str, viewer: str) -> bool:
        """Whether Bazel would certainly refuse the dep."""
        rule = self._index.sight.is_hidden(label, viewer) and self._index.packages.rule(label)
        return bool(rule and not self._index.macros.may_set_visibility(rule))

    def follows_importers(self, label: str) -> bool:
        package = package_of(label)
        is_ours = label in self._draft.new_rules or self._draft.is_managed(package)
        return is_ours and self._draft.policy(package).visibility.new in ("auto", "minimal")

    def visibility_holder(self, label: str) -> str:
        """For a twin such as `NAME_lib`, its call, if the argument there decides who sees it."""
        index = self._index
        call = index.targets.by_label.get(index.targets.declared_by.get(label, ""))
        twin = index.packages.rule(label)
        if twin and not call and not twin.editable:
            return self._call_behind(label, twin)
        if not (call and twin) or twin.values("visibility") != call.rule.values("visibility"):
            return label
        follows = index.macros.hands_on_visibility(call.package, call.rule, twin.name)
        return call.label if follows else label

    def _call_behind(self, label: str, hidden: Rule) -> str:
        """For a rule that a call with no Python sources declares, as for a proto."""
        package = package_of(label)
        for call in self._index.packages.rules(package).values():
            if (
                call.line == hidden.line
                and f"//{package}:{call.name}" in self._draft.carried.arrived
            ):
                return f"//{package}:{call.name}" if call.takes("visibility") else label
        return label

    def _may_widen(self, label: str) -> bool:
        draft, package, label = self._draft, package_of(label), self.visibility_holder(label)
        rule, target = self._index.packages.rule(label), self._index.targets.by_label.get(label)
        if not (rule and rule.editable and self._wants_widening(label) and draft.is_open(package)):
            return False
        held = declared_visibility(self._index.packages, label)
        build_file = draft.package(package).build_file
        is_plain = held is None or (held.complete and held.extendable and not held.keep)
        is_plain &= rule.takes("visibility")
        is_in_scope = draft.concerns(target) if target else draft.scope.covers(build_file)
        return is_plain and is_in_scope and not rule.keep

    def _wants_widening(self, label: str) -> bool:
        is_on = self._draft.is_on("wrong-visibility", package := package_of(label))
        is_wanted = self._draft.policy(package).visibility.on_violation == "widen"
        return is_on and (is_wanted or self._has_arrived(label) or self.follows_importers(label))

    def _has_arrived(self, label: str) -> bool:
        return not self._draft.carried.arrived.isdisjoint((label, self.visibility_holder(label)))

    def _is_declared_testonly(self, label: str) -> bool:
        target = self._index.targets.by_label.get(label)
        if target and "testonly" not in target.rule.attrs:
            return target.is_testonly
        rule = self._index.packages.rule(label)
        return rule is not None and rule.text("testonly") == "True"
